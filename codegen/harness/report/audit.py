"""The audit of a solution: all that its model misses, and what to tell a user if it falls short."""

import math
from dataclasses import dataclass, replace

import numpy as np
from torch import nn

from codegen.geometry import Piece
from codegen.harness.linear import ratio, root_mean_square
from codegen.harness.placement.trial import Misses
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from codegen.harness.report.defects import Defect, condition_defects, equation_defects, explanation
from codegen.harness.report.residual import measure_residual, values_at
from codegen.harness.search.solution import Solution
from derive.numeric.values import evaluate

_MET = 1e-11
"""A misfit that is this small a share of the field is rounding error, or close to it."""
_NEAR = 0.02
_LONG = 300
"""Over so many natural lengths, exponentials overflow and waves outnumber the neurons."""


@dataclass(frozen=True)
class Audit:
    error: float
    """The relative error that the defects could cause."""
    residual: float
    worst: Defect | None = None
    defects: float = 0.0
    """Their joint size, in `Scales.sizes`."""
    field: float = 1.0
    """The field's size, in the same."""
    gain: float = 1.0


def audit(model: nn.Module, solution: Solution, probes: np.ndarray) -> Audit:
    """Measure by autograd what the written model misses of the equation and the conditions, on points of its own."""
    problem = solution.judge.problem.with_values(solution.judge.space.values)
    if solution.is_proved and not problem.conditions:  # Between the data, a proved neuron may have a pole.
        return Audit(residual := measure_residual(model, problem.operator, probes), residual)
    field, scales = values_at(model, probes, model), problem.scales
    size = root_mean_square(field / scales.sizes)
    inside, residual = equation_defects(model, problem, scales)
    # What is left of a proved equation is rounding in the derivatives, which does not act as a source would.
    # A true source acts over the whole domain, and only collocation has that in its gain already.
    reach = 0.0 if solution.is_proved else problem.spans.max() if solution.derivation else 1.0
    defects = [replace(defect, size=defect.size * reach) for defect in inside if reach]
    defects += condition_defects(model, problem, scales, size)
    total = math.hypot(*(defect.size for defect in defects))
    worst = max(defects, key=lambda defect: (defect.is_lost, defect.size), default=None)
    gain = solution.conditioning.gain if solution.conditioning else scales.sizes.max()
    error = ratio(gain * total, root_mean_square(field)) + residual
    return Audit(error, residual, worst, total, size, gain / scales.sizes.min())


def shortfall(solution: Solution, found: Audit, error: float) -> str | None:
    """Where and why a solution with this estimated error falls short, if it does."""
    problem = solution.judge.problem.with_values(solution.judge.space.values)
    is_lost = found.worst is not None and found.worst.is_lost and problem.tolerance is None
    if error <= (problem.tolerance or Policy.usable_error) and not is_lost:
        return None
    wanted = f"the tolerance of {problem.tolerance:g}" if problem.tolerance else "a usable answer"
    size = f"its estimated error is {error:.1e}" if error < 1 else "none of its digits can be trusted"
    return f"the solution falls short of {wanted}: {size}. {_cause(problem, solution.trial.misses, found)}"


def _cause(problem: Problem, own: Misses, found: Audit) -> str:
    """`own` are the misses that the search saw."""
    worst = found.worst
    if not math.isfinite(found.residual + found.field) or (worst is None and found.residual > Policy.usable_error):
        return "The neurons overflow or are undefined in part of the domain; rescale the problem, or shrink the domain"
    if worst and worst.is_lost:
        return explanation(worst, problem.domain)
    if worst is None or max(own.norm, found.defects, found.residual * found.field) < _MET * found.field:
        gain = found.gain
        cause = f"the problem amplifies that {gain:.0e} times" if gain > 100 else "double precision allows no better"
        return f"The equation and the conditions are met almost to rounding error, but {cause}"
    is_audited = found.defects >= own.norm / 3  # The solver's own points crowd into corners, and may see more there.
    point = worst.point if is_audited else own.points[np.argmax(own.weighted)]
    where = f"The misfit is largest near {problem.domain.describe(point)}"
    if (singular := _singular_point(problem)) is not None:
        near = problem.domain.describe(singular)
        return f"{where}. The equation is singular near {near}, and its solutions may be; treat each side alone"
    if _is_overdetermined(problem):
        return f"{where}. There are more conditions than the equation's order allows, so they may contradict each other"
    if is_audited and (worst.condition is None or worst.width is not None):
        return explanation(worst, problem.domain)
    inner = [condition.text for condition, piece in problem.places if piece.dimension < len(problem.spans) - 1]
    if inner and found.defects > Policy.converging_misfit * found.field:
        return (
            f"{where}. The conditions may contradict each other: the others may already fix what `{inner[0]}` gives, "
            "or the fluxes on the boundary may not balance the source"
        )
    if (spans := problem.spans).max() > _LONG:
        axis = problem.domain.coords[spans.argmax()]
        return f"{where}. Along {axis}, the domain is {2 * spans.max():.0e} times as long as the equation's own scale"
    if _is_at_a_corner(problem, point):
        return f"{where}, where pieces of the boundary meet. The field is singular there, or has a thin layer"
    return f"{where}. The field has more detail there than the neurons resolve within the limits on work"


def _singular_point(problem: Problem) -> np.ndarray | None:
    """Where the leading coefficient of an ordinary differential equation changes its sign."""
    operator, points = problem.operator, problem.samples
    if len(operator.coords) > 1 or not operator.is_scalar:
        return None
    values = evaluate(max(operator.terms, key=lambda term: term.orders).coefficient, operator.variables, points)
    return points[abs(values).argmin()] if np.isrealobj(values) and values.min() < 0 < values.max() else None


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
