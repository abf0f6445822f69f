"""Collocation: plain Fourier waves, which are the features of a stationary kernel, with the equation among the rows."""

from dataclasses import replace

import sympy

from codegen.harness.solving.layout import Strategy
from codegen.harness.solving.strategies.lattices import lattices
from codegen.harness.solving.task import Task
from derive.family import Family
from derive.operator import Operator
from derive.rules.constant.sheets import free_waves

_STRETCHES = (3, 1.5, 1)
"""Long periods suit the smoothest fields. The shortest resolves most with a given width."""


def _in_each_unknown(operator: Operator) -> Family:
    """exp(i w.x) in each unknown. They obey no equation."""
    profiles = tuple(tuple(row) for row in sympy.eye(len(operator.unknowns)).tolist())
    return replace(free_waves(operator, "free waves"), profiles=profiles, group="free waves")


def collocations(task: Task) -> list[Strategy]:
    family = _in_each_unknown(task.problem.operator)
    return [_collocating(lattices(task, [family], (), stretch)) for stretch in _STRETCHES]


def _collocating(strategy: Strategy) -> Strategy:
    for layout in strategy:
        yield replace(layout, collocates=True)
