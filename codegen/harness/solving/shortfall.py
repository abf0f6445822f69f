"""The audit of a solution: all that its model misses, and what to tell a user if it falls short."""

import math
from dataclasses import dataclass, replace

import numpy as np
from torch import nn

from codegen.harness.audit.misses import SHORT, Miss, condition_misses, equation_misses, error_in_words, explanation
from codegen.harness.audit.residual import field_at
from codegen.harness.linear import ratio, root_mean_square
from codegen.harness.problems import Piece, Problem
from codegen.harness.solving.answer import Answer

_MET = 1e-11
"""A misfit that is this small a share of the field is rounding error, or close to it."""
_NEAR = 0.02
_LONG = 300
"""Over so many natural lengths, exponentials overflow and waves outnumber the neurons."""


@dataclass(frozen=True)
class Audit:
    error: float
    """The relative error that the misses could cause."""
    residual: float
    worst: Miss | None
    misses: float
    """Their joint size, in `Scales.sizes`."""
    field: float
    """The field's size, in the same."""


def audit(model: nn.Module, answer: Answer) -> Audit:
    solution, task = answer.solution, answer.solution.task
    field = field_at(model, task.watched)
    size = root_mean_square(field / task.scales.sizes)
    inside, residual = equation_misses(model, task.problem, task.scales)
    # What is left of a proved equation is rounding in the derivatives, which does not act as a source would.
    # A true source acts over the whole domain, and only collocation has that in its gain already.
    reach = 0.0 if solution.is_proved else task.spans.max() if solution.derivation else 1.0
    misses = [replace(miss, size=miss.size * reach) for miss in inside if reach]
    misses += condition_misses(model, task.problem, task.scales, size)
    total = math.hypot(*(miss.size for miss in misses))
    worst = max(misses, key=lambda miss: (miss.is_lost, miss.size), default=None)
    return Audit(ratio(answer.gain * total, root_mean_square(field)) + residual, residual, worst, total, size)


def shortfall(answer: Answer, found: Audit, tolerance: float | None) -> str | None:
    """Where and why the answer falls short, if it does."""
    is_lost = found.worst is not None and found.worst.is_lost and tolerance is None
    if answer.error <= (tolerance or SHORT) and not is_lost:
        return None
    wanted = f"the tolerance of {tolerance:g}" if tolerance else "a usable answer"
    return f"the solution falls short of {wanted}: {error_in_words(answer.error)}. {_cause(answer, found)}"


def _cause(answer: Answer, found: Audit) -> str:
    problem, worst, own = answer.solution.task.problem, found.worst, answer.misfit
    if not math.isfinite(found.residual + found.field):
        return "The neurons overflow or are undefined in part of the domain; rescale the problem, or shrink the domain"
    if worst and worst.is_lost:
        return explanation(worst, problem.domain)
    if worst is None or max(own.norm, found.misses, found.residual * found.field) < _MET * found.field:
        gain = answer.gain / answer.solution.task.scales.sizes.min()
        cause = f"the problem amplifies that {gain:.0e} times" if gain > 100 else "double precision allows no better"
        return f"The equation and the conditions are met almost to rounding error, but {cause}"
    is_audited = found.misses >= own.norm / 3  # The solver's own points crowd into corners, and may see more there.
    point = worst.point if is_audited else own.points[np.argmax(own.weighted)]
    where = f"The misfit is largest near {problem.domain.describe(point)}"
    if _is_overdetermined(problem):
        return f"{where}. There are more conditions than the equation's order allows, so they may contradict each other"
    if is_audited and (worst.condition is None or worst.width is not None):
        return explanation(worst, problem.domain)
    if (spans := answer.solution.task.spans).max() > _LONG:
        axis = problem.domain.coords[spans.argmax()]
        return f"{where}. Along {axis}, the domain is {2 * spans.max():.0e} times as long as the equation's own scale"
    if _is_at_a_corner(problem, point):
        return f"{where}, where pieces of the boundary meet. The field is singular there, or has a thin layer"
    return f"{where}. The field has more detail there than the neurons resolve within the limits on work"


def _is_overdetermined(problem: Problem) -> bool:
    """Two opposite faces take as many conditions as the equation has derivatives across them."""
    operator, domain = problem.operator, problem.domain

    def order(face: Piece) -> int:
        (axes,) = np.nonzero(abs(face.sample(4, np.random.default_rng(0)).normals).max(axis=0))
        return sum(
            max((sum(t.orders[axis] for axis in axes) for t in operator.terms if t.unknown == k), default=0)
            for k in range(len(operator.unknowns))
        )

    given = sum(piece.dimension == len(domain.coords) - 1 for c in problem.conditions for piece in c.pieces)
    return given > sum(map(order, domain.faces)) / 2


def _is_at_a_corner(problem: Problem, point: np.ndarray) -> bool:
    domain = problem.domain
    on_faces = (abs(np.array(domain.box) - point[:, None]).min(axis=1) < _NEAR * domain.extent)[list(domain.intervals)]
    if section := domain.section:
        place, near = point[list(section.axes)], _NEAR * section.size
        is_near_corner = (np.linalg.norm(section.corners - place, axis=1) < near).any()
        return bool(is_near_corner or on_faces.sum() + (section.depth(place[None])[0] < near) > 1)
    return bool(on_faces.sum() > 1)
