"""Gauss-Newton on the coefficients, with the amplitudes projected out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import scipy.linalg

from codegen.harness.basis import Basis
from codegen.harness.fitting.design import Design
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.trial import Task, Trial
from codegen.harness.learning.wanted import Wanted
from codegen.harness.linear import realified, triangle

UNSEEN = 1e-8
"""A combination of coefficients whose effect the amplitudes can undo to this share has no effect of its own."""
_BLOCK_ROWS = 8192
_NEAR_PEAK = 50.0
_STEP = 1e-5
"""For central differences, as a share of each coefficient's unit."""
_LEAST_UNIT = 1e-2
"""A coefficient that passes through zero keeps this share of its first size as its unit."""


@dataclass(frozen=True)
class Point:
    """Values of the coefficients, and how the data judge them."""

    numbers: np.ndarray
    first: np.ndarray
    task: Task
    trial: Trial

    @property
    def units(self) -> np.ndarray:
        units = np.maximum(abs(self.numbers), _LEAST_UNIT * abs(self.first))
        return np.where(units > 0, units, 1.0)


@dataclass(frozen=True)
class Slopes:
    """The problem linearised in the coefficients, each in its unit, and in units of the noise."""

    jacobian: np.ndarray
    """Of the residuals, once the amplitudes have made up for what they can; compressed to a few rows."""
    gradient: np.ndarray
    """Of the log evidence."""
    amplitudes: np.ndarray
    """(neurons, coefficients): how the best amplitudes follow."""
    influence: np.ndarray
    """The length of each column of the Jacobian before the amplitudes follow."""


class Descent:
    def __init__(self, task: Task, wanted: Wanted, observations: Observations) -> None:
        self.task, self.wanted, self.observations = task, wanted, observations

    def point(
        self, numbers: np.ndarray, design: Design, first: np.ndarray | None = None, precise: bool = False
    ) -> Point:
        task = self.task.at(self.wanted.values(numbers))
        with np.errstate(all="ignore"):
            trial = task.attempt(design, self.observations, precise)
        return Point(numbers, numbers if first is None else first, task, trial)

    def again(self, point: Point) -> Point:
        """The same values and design, on this descent's observations."""
        return self.point(point.numbers, point.trial.design, point.first, point.trial.posterior.is_blurred)

    def run(self, point: Point, steps: int) -> Point:
        for _ in range(steps if np.isfinite(point.trial.score) else 0):
            slopes = self.slopes(point)
            step = newton_step(slopes)
            if not np.isfinite(step).all() or step @ slopes.gradient < 1e-3 or abs(step).max() < 1e-15:
                break
            moved = self._search(point, step / max(1, abs(step).max() / 1.5), step @ slopes.gradient)
            if moved is point:
                break
            point = moved
        return point

    def slopes(self, point: Point, observations: Observations | None = None) -> Slopes:
        """On other `observations`, which are streamed, the prior's small pull on the coefficients is left out."""
        trial, width = point.trial, len(point.trial.basis)
        posterior, count = trial.posterior, len(point.numbers)
        changes = [] if observations else list(self._changes(point, trial.observations))
        ridge = (posterior.ratio * np.eye(width, width + count), np.zeros(width))
        blocks = (
            self._blocks(point, observations)
            if observations
            else [(self._columns(point, trial.matrix, changes), trial.values)]
        )
        upper, values = triangle(chain(blocks, [ridge]))
        noise = posterior.noise / (np.sqrt(2) if np.iscomplexobj(upper) else 1)
        jacobian = realified(upper[width:, width:]) / noise
        gradient = jacobian.T @ realified(values[width:]) / noise
        solve = partial(scipy.linalg.solve_triangular, upper[:width, :width], check_finite=False)
        if changes and not posterior.is_blurred:
            pull = solve(solve(trial.matrix.conj().T, trans="C")).T * (2 if np.iscomplexobj(upper) else 1)
            gradient -= [np.sum(pull * matrix).real for matrix, _ in changes]
        return Slopes(
            jacobian, gradient, -solve(upper[:width, width:]), np.linalg.norm(upper[:, width:], axis=0) / noise
        )

    def _search(self, point: Point, step: np.ndarray, promise: float) -> Point:
        """Shorten a step that loses, and lengthen one that gains more than was promised."""

        def at(length: float) -> Point:
            numbers = self.wanted.confine(point.numbers + length * step * point.units)
            return self.point(numbers, point.trial.design, point.first, point.trial.posterior.is_blurred)

        for length in (1, 0.3, 0.08):
            if (moved := at(length)).trial.score > point.trial.score:
                break
        else:
            return point
        # Near the peak, the prior's curvature can make Gauss-Newton steps far too short.
        while length >= 1 and abs(length * step).max() < 0.5 and 1 < promise < _NEAR_PEAK:
            is_straight = moved.trial.score - point.trial.score > 0.75 * length * promise
            if not is_straight or (further := at(length := 3 * length)).trial.score <= moved.trial.score:
                break
            moved = further
        return moved

    def _changes(self, point: Point, observations: Observations) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The derivatives of the matrix and of the targets by each coefficient, with the inner weights held."""
        for shift in np.diag(_STEP * point.units):
            sides = []
            for numbers in (point.numbers + shift, point.numbers - shift):
                task = self.task.at(self.wanted.values(numbers))
                basis = Basis(tuple(replace(block, given=task.workshop.given) for block in point.trial.basis.blocks))
                sides.append((basis.matrix(observations.rows), task.targets(observations)))
            matrix, targets = (
                np.nan_to_num(a - b, posinf=0, neginf=0) / (2 * _STEP) for a, b in zip(*sides, strict=True)
            )
            yield matrix, targets

    def _columns(
        self, point: Point, matrix: np.ndarray, changes: Iterable[tuple[np.ndarray, np.ndarray]]
    ) -> np.ndarray:
        return np.column_stack(
            [matrix, *(change @ point.trial.posterior.mean - targets for change, targets in changes)]
        )

    def _blocks(self, point: Point, observations: Observations) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start in range(0, len(observations), _BLOCK_ROWS):
            block = observations.take(slice(start, start + _BLOCK_ROWS))
            matrix = point.trial.basis.matrix(block.rows)
            yield self._columns(point, matrix, self._changes(point, block)), point.task.targets(block)


def newton_step(slopes: Slopes) -> np.ndarray:
    """In the coefficients' units. Directions that the data do not see are left alone."""
    scales = np.where(slopes.influence > 0, slopes.influence, 1)
    _, singular, right = np.linalg.svd(slopes.jacobian / scales, full_matrices=False)
    seen = singular > UNSEEN
    return right[seen].T @ (right[seen] @ (slopes.gradient / scales) / singular[seen] ** 2) / scales
