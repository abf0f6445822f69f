"""Collocation: plain Fourier waves, which are the features of a stationary kernel, with the equation among the rows."""

from dataclasses import replace

import sympy

from codegen.harness.solving.layout import Strategy
from codegen.harness.solving.strategies.lattices import lattices
from codegen.harness.solving.task import Task
from derive.family import Family, Part
from derive.operator import Operator
from derive.rules.constant.sheets import free_frequencies

_STRETCHES = (3, 1.5, 1)
"""Long periods suit the smoothest fields. The shortest resolves most with a given width."""


def free_waves(operator: Operator) -> Family:
    """exp(i w.x) in each unknown. They obey no equation."""
    weights = free_frequencies(operator, "w", range(len(operator.coords)))
    profiles = tuple(tuple(row) for row in sympy.eye(len(operator.unknowns)).tolist())
    rates = tuple(sympy.I * weight.symbol for weight in weights)
    part: Part = "whole" if operator.is_complex else "both"
    return Family("free waves", "exponential", operator.variables, profiles, rates, weights, part, group="free waves")


def collocations(task: Task) -> list[Strategy]:
    family = free_waves(task.problem.operator)
    return [_collocating(lattices(task, [family], (), stretch)) for stretch in _STRETCHES]


def _collocating(strategy: Strategy) -> Strategy:
    for layout in strategy:
        yield replace(layout, collocates=True)
