"""The two terms of a physics-informed loss, as weighted rows: on quadrature nodes, or at random points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from codegen.checks import checked_seed, whole_number
from codegen.diagnostics.features import MOST_ROWS, check_rows
from codegen.geometry import Nodes
from codegen.harness.problem import Problem
from codegen.harness.problem.observations import read_observations
from codegen.harness.rows import Probe, Rows


@dataclass(frozen=True)
class Loss:
    """eta times the sum of squares of some weighted rows."""

    groups: Sequence[Rows]
    eta: float

    def __len__(self) -> int:
        return sum(map(len, self.groups))

    @property
    def weights(self) -> np.ndarray:
        return np.concatenate([np.zeros(0), *(np.broadcast_to(rows.weights, len(rows)) for rows in self.groups)])

    @property
    def targets(self) -> np.ndarray:
        return self.weights * np.concatenate([np.zeros(0), *(rows.values for rows in self.groups)])

    @property
    def at_zero(self) -> float:
        """The loss of the zero function."""
        return float(self.eta * np.linalg.norm(self.targets) ** 2)

    def less(self, known: Callable[[Rows], np.ndarray]) -> Loss:
        """The loss of what remains of the field once a known part is taken off."""
        return replace(self, groups=[replace(rows, values=rows.values - known(rows)) for rows in self.groups])


def equation_loss(problem: Problem, count: int, eta: float) -> Loss:
    """eta * integral of |L f - source|^2, with about `count` nodes along each coordinate."""
    return Loss(problem.interior_rows(problem.domain.rule(count)), eta)


def condition_loss(problem: Problem, count: int, eta: float) -> Loss:
    mesh = problem.domain.mesh(count)
    return Loss([*(condition.rows(condition.rule(mesh)) for condition in problem.conditions), *data_rows(problem)], eta)


def sampled_rows(problem: Problem, count: int, boundary_count: int | None, seed: int) -> tuple[list[Rows], list[Rows]]:
    """Uniform random points, weighted so that sums estimate integrals.

    The boundary's points are shared among its pieces by measure. A condition at a single point gets that one point.
    """
    count = whole_number("number of points", count, 1, MOST_ROWS)
    if boundary_count is None:
        boundary_count = math.ceil(len(problem.domain.faces) * count ** (1 - 1 / len(problem.operator.coords)))
    boundary_count = whole_number("number of boundary points", boundary_count, 1, MOST_ROWS)
    generator = np.random.default_rng(checked_seed(seed))
    pieces = dict.fromkeys(piece for condition in problem.conditions for piece in condition.pieces)
    measures = {piece: piece.sample(1, generator).weights.sum() if piece.dimension else 0.0 for piece in pieces}
    density = boundary_count / (sum(measures.values()) or 1.0)
    nodes = {piece: piece.sample(max(1, round(density * measures[piece])), generator) for piece in pieces}
    conditions = [c.rows(Nodes.joined(nodes[piece] for piece in c.pieces)) for c in problem.conditions]
    return problem.interior_rows(problem.domain.interior.sample(count, generator)), [*conditions, *data_rows(problem)]


def value_rows(points: np.ndarray, unknown: int) -> Rows:
    probe = Probe(points, {(unknown, (0,) * points.shape[1]): 1.0})
    return Rows("the values", (probe,), np.zeros(len(points)))


def boundary_measure(problem: Problem) -> float:
    """Of the places where conditions hold, with 1 for each single point."""
    pieces = {piece for condition in problem.conditions for piece in condition.pieces}
    return float(sum(piece.rule(problem.domain.mesh(4)).weights.sum() for piece in pieces)) or 1.0


def data_rows(problem: Problem) -> list[Rows]:
    """Each measurement counts as a condition at a point."""
    if problem.data is None:
        return []
    observations = read_observations(problem.operator, problem.data)
    check_rows(observations.size)
    return [replace(rows, weights=1.0) for rows in observations.rows]
