"""Check points: quadrature nodes that show every narrow feature of an equation's formulas."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from codegen.geometry import Domain, Nodes, Piece
from codegen.harness.problem.conditions import Condition
from derive.numeric.survey import Survey, survey
from derive.numeric.values import evaluate
from derive.operator import Operator

_FEWEST, _PER_CELL = 48, 12
_NULL_SET = 1e-9
"""A formula may be undefined on this share of a piece, as where rounding puts a node on a singular end."""


@dataclass(frozen=True)
class CheckPoints:
    nodes: Nodes
    cells: np.ndarray
    """The cell of the survey that each node lies in."""
    survey: Survey
    unseen: np.ndarray
    """(n, coords): places where a formula is too narrow for any node to show."""

    @property
    def shares(self) -> np.ndarray:
        return self.nodes.weights / self.nodes.weights.sum()

    @property
    def narrow(self) -> Nodes:
        """Those on narrow features, which an even mesh may pass over."""
        return self.nodes.take(self.survey.is_narrow[self.cells])


@lru_cache(maxsize=1024)
def condition_survey(condition: Condition, piece: Piece) -> Survey:
    def chart(unit: np.ndarray) -> np.ndarray:
        return condition.arguments_at(piece.mapped(unit))

    return survey(condition.equation.parts, condition.arguments, chart, piece.dimension)


@lru_cache(maxsize=4)
def equation_survey(operator: Operator, domain: Domain) -> Survey:
    inside = domain.interior
    return survey(operator.parts, operator.variables, lambda unit: inside.mapped(unit).points, inside.dimension)


def on_condition(condition: Condition, piece: Piece, most: int, seed: int = 0) -> CheckPoints:
    def values(nodes: Nodes) -> list[np.ndarray]:
        return [evaluate(part, condition.arguments, condition.arguments_at(nodes)) for part in condition.equation.parts]

    return _thinned(piece, condition_survey(condition, piece), values, most, seed)


def inside(operator: Operator, domain: Domain, most: int, seed: int = 0) -> CheckPoints:
    def values(nodes: Nodes) -> list[np.ndarray]:
        return [evaluate(part, operator.variables, nodes.points) for part in operator.parts]

    return _thinned(domain.interior, equation_survey(operator, domain), values, most, seed)


def _thinned(
    piece: Piece, cells: Survey, values: Callable[[Nodes], list[np.ndarray]], most: int, seed: int
) -> CheckPoints:
    """About `most` of the survey's samples at the most. `values` gives those of the formulas."""
    unit, shares = cells.samples()
    nodes = piece.mapped(unit)
    weights = nodes.weights * shares
    sizes = np.abs(values(nodes))
    if weights[is_undefined := ~np.isfinite(sizes).all(axis=0)].sum() < _NULL_SET * weights.sum():
        weights[is_undefined] = 0
    chances = _chances(weights, np.nan_to_num(sizes, posinf=0), min(max(_PER_CELL * len(cells.low), _FEWEST), most))
    kept = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
    weights = weights[kept] / chances[kept]
    unseen = piece.mapped(cells.unseen)
    return CheckPoints(
        Nodes(nodes.points[kept], weights, nodes.normals[kept]),
        kept * len(cells.low) // len(unit),
        cells,
        unseen.points[unseen.weights > 0],
    )


def _chances(weights: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    """Importance sampling: shares go to each cell, to the measure, and to each formula's integral and its square's."""
    if np.count_nonzero(weights) <= count:
        return np.sign(weights)
    sizes = sizes / np.maximum(sizes.max(axis=1, keepdims=True), np.finfo(float).tiny)
    laws = np.vstack([weights > 0, weights, weights * sizes, weights * sizes**2])
    laws = laws[laws.sum(axis=1) > 0]
    density = (laws / laws.sum(axis=1, keepdims=True)).max(axis=0)
    return np.minimum(count * density / density.sum(), 1)
