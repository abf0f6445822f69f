"""A particular solution for any source, for `solve` and `fit` alike."""

from dataclasses import replace

import numpy as np
import sympy

from codegen.harness.solving.attempt import attempt
from codegen.harness.solving.known import EXACT_EXPANSION, Known
from codegen.harness.solving.race import race
from codegen.harness.solving.strategies.free_waves import collocations
from codegen.harness.solving.task import Task
from derive.particular import particular_solution

_CANCELLATION = 1e5
"""A formula this much larger than its sources call for would cancel against the other neurons, and lose digits."""


def answer_sources(task: Task) -> Known:
    operator = task.problem.operator
    nothing = Known(len(operator.unknowns))
    if operator.is_homogeneous:
        return nothing
    if (formula := particular_solution(operator, _centre(task))) is not None:
        known = replace(nothing, parts=[(task.workshop.particular(formula), np.ones(1))])
        size = abs(known.jets(task.watched) / task.scales.sizes).max()
        if size <= _CANCELLATION * _source_size(task) * task.spans.max():
            return known
    return expansion(task, None)


def expansion(task: Task, earlier: Known | None) -> Known:
    """In the waves of an `earlier` expansion of a like source if they will do, or else in as many as it takes."""
    free, size = replace(task, problem=replace(task.problem, conditions=())), _source_size(task)
    nothing = Known(len(task.scales.sizes))
    best = attempt(free, nothing, earlier.layout) if earlier and earlier.layout else None
    if not (earlier and best) or best.misfit.norm / size > max(EXACT_EXPANSION / 10, 10 * (earlier.share or 0)):
        best = race(free, nothing, collocations(free), expanding=size).best
    parts = list(zip(best.basis.blocks, best.basis.split(best.amplitudes), strict=True))
    return Known(nothing.unknowns, parts, best.misfit.norm * task.spans.max(), best.misfit.norm / size, best.layout)


def _source_size(task: Task) -> float:
    """In units of the field."""
    rows = map(task.in_natural_units, task.problem.interior_rows(task.features_inside.nodes))
    return float(np.linalg.norm([part.weights * part.values for part in rows])) or 1.0


def _centre(task: Task) -> list[sympy.Expr]:
    """The origin if it is near, and otherwise a round number in the domain."""
    domain, centre = task.problem.domain, []
    for low, extent, free in zip(domain.low, domain.extent, task.problem.operator.invariant, strict=True):
        step = sympy.Integer(10) ** int(np.floor(np.log10(extent)))
        centre.append(step * round((low + extent / 2) / float(step)) if free and abs(low) > 2 * extent else 0 * step)
    return centre
