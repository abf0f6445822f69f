"""How far a model is from its equation and its conditions, in units of the field, and where."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from torch import nn

from codegen.geometry import Domain, Nodes
from codegen.harness.policy import Policy
from codegen.harness.problem import Condition, Problem
from codegen.harness.problem.features import CheckPoints, inside, on_condition
from codegen.harness.problem.scales import Scales
from codegen.harness.report.residual import Residual, relative_residual, residuals
from derive.numeric.survey import NARROW

_MOST_INSIDE, _MOST_ON_CONDITIONS = 800, 4000


@dataclass(frozen=True)
class Defect:
    """Of one condition on one piece, or of one equation."""

    condition: Condition | None
    size: float
    """The error that it causes in a problem that amplifies nothing, in `Scales.sizes`."""
    point: np.ndarray
    """Where it is largest."""
    width: float | None = None
    """Of the formulas' narrow feature there, as a share of the piece: 0 for a jump, a kink or a singularity."""
    is_lost: bool = False
    """Whether the model fails to resolve that feature, which a mean square hardly shows."""


def equation_defects(model: nn.Module, problem: Problem, scales: Scales) -> tuple[list[Defect], float]:
    """With the relative residual."""
    operator, domain = problem.operator, problem.domain
    points = inside(operator, domain, _MOST_INSIDE)
    if not len(points.nodes):
        return [], 0.0
    parts = residuals(model, problem.interior_rows(points.nodes))
    found = [_defect(None, points, part.values, part.rows.scale(scales.sizes, scales.lengths), 2) for part in parts]
    return [*found, *_unseen(None, points)], relative_residual(parts, points.shares, domain.extent)


def condition_defects(model: nn.Module, problem: Problem, scales: Scales, field_size: float) -> Iterator[Defect]:
    most = min(_MOST_ON_CONDITIONS // max(sum(len(c.pieces) for c in problem.conditions), 1) + 16, _MOST_INSIDE)
    for condition in problem.conditions:
        pieces = [points for piece in condition.pieces if len((points := on_condition(condition, piece, most)).nodes)]
        if not pieces:
            continue
        (residual,) = residuals(model, [condition.rows(Nodes.joined(points.nodes for points in pieces))])
        ends = np.cumsum([len(points.nodes) for points in pieces])[:-1]
        for points, (values, scale, data) in zip(pieces, _split(residual, scales, ends), strict=True):
            # A missed derivative moves the field by its integral, and may be unbounded at a jump.
            yield _defect(condition, points, values, scale, 1 if condition.order else 2)
            yield from _unseen(condition, points)
            yield from () if condition.order else _lost(condition, points, values / scale, data / scale, field_size)


def explanation(defect: Defect, domain: Domain) -> str:
    """What is missed where, and what the formulas do there."""
    subject = f"`{defect.condition.text}`" if defect.condition else "The equation"
    where, formulas = domain.describe(defect.point), "its data" if defect.condition else "its source or a coefficient"
    if np.isinf(defect.size) and defect.is_lost:
        return f"{subject} cannot be checked near {where}, where a feature of {formulas} is too narrow to sample"
    if defect.width is None:
        return f"{subject} is missed most near {where}, where the field has more detail than the neurons resolve"
    feature = (
        f"a feature about {defect.width / 2:.0e} of the domain wide" if defect.width else "a jump, a kink or a pole"
    )
    return f"{subject} is missed most near {where}, where the neurons do not resolve {feature} in {formulas}"


def _split(residual: Residual, scales: Scales, ends: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    scale = residual.rows.scale(scales.sizes, scales.lengths)
    columns = residual.values, np.where(scale > 0, scale, np.inf), residual.rows.values
    return zip(*(np.split(column, ends) for column in columns), strict=True)


def _defect(
    condition: Condition | None, points: CheckPoints, values: np.ndarray, scale: np.ndarray, power: int
) -> Defect:
    """The larger of two means of the residual: over the local size of the terms, and over their mean size.

    The first sees where the coefficients are small. The second sees a thin layer in which they are large.
    """
    weights, is_empty = points.shares, ~np.isfinite(scale) | (scale == 0)
    with np.errstate(all="ignore"):
        values = np.nan_to_num(values, nan=np.inf, posinf=np.inf)
        local = weights * np.where(is_empty, 0, values / scale) ** power
        overall = weights * values / (weights @ np.where(is_empty, 0, scale) or 1)
    size, shares = max((local.sum() ** (1 / power), local), (overall.sum(), overall), key=lambda pair: pair[0])
    worst = int(shares.argmax())
    return Defect(condition, float(size), points.nodes.points[worst], _width(points, worst))


def _width(points: CheckPoints, node: int) -> float | None:
    """Cells shrink geometrically towards a feature, so it is the smallest one nearby."""
    survey, cell = points.survey, points.cells[node]
    if survey.sides[cell].min(initial=1) > NARROW:
        return None
    centres = survey.low + survey.sides / 2
    (near,) = np.nonzero((abs(centres - centres[cell]) <= 3 * survey.sides[cell]).all(axis=1))
    smallest = near[survey.sides[near].min(axis=1).argmin()]
    return float(survey.sides[smallest].min()) if survey.is_smooth[near].all() else 0.0


def _unseen(condition: Condition | None, points: CheckPoints) -> Iterator[Defect]:
    for point in points.unseen[:1]:
        yield Defect(condition, np.inf, point, float(points.survey.sides.min()), is_lost=True)


def _lost(
    condition: Condition, points: CheckPoints, misses: np.ndarray, data: np.ndarray, field_size: float
) -> Iterator[Defect]:
    """The narrow, smooth cell on which the data change most, among those where the model does not follow them."""
    survey, cells = points.survey, points.cells
    _, first, index = np.unique(cells, return_index=True, return_inverse=True)
    change, miss = (np.maximum.reduceat(values, first) for values in (abs(data - data[first][index]), misses))
    is_narrow = survey.is_narrow[cells[first]]
    if (
        is_lost := is_narrow & (change > Policy.visible_feature * field_size) & (miss > Policy.lost_feature * change)
    ).any():
        node = int(np.argmax(misses * (index == np.argmax(change * is_lost))))
        if width := _width(points, node):
            yield Defect(condition, 0.0, points.nodes.points[node], width, is_lost=True)
