"""The likelihood of coefficients given data alone: the evidence, with the amplitudes projected out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import scipy.linalg

from codegen.harness.linear import compressed, realified
from codegen.harness.outer.coefficients import best_of, best_start, descended
from codegen.harness.outer.guesses import guesses, sampling_limit
from codegen.harness.outer.likelihood import Estimate, Likelihood, Slopes
from codegen.harness.placement.ascent import design_of
from codegen.harness.placement.design import Design, candidates
from codegen.harness.placement.layout import Layout
from codegen.harness.placement.trial import DataTrial
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.search import noise
from codegen.harness.search.evidence import BATCH, Evidence
from codegen.harness.search.from_data import ascended, designed, reweighted
from codegen.harness.search.solution import Solution
from derive import Derivation, Error
from derive.numeric.survey import switches
from derive.shapes import MergingModes

_STEP = 1e-5
"""For central differences, as a share of each coefficient's unit. They are then good to `_RESOLUTION`."""
_RESOLUTION = 1e-8


def parts_of(estimate: Estimate) -> tuple[Evidence, DataTrial]:
    solution = estimate.solution
    assert solution and isinstance(solution.judge, Evidence) and isinstance(solution.trial, DataTrial)
    return solution.judge, solution.trial


@dataclass(frozen=True)
class Projected(Likelihood):
    judge: Evidence
    derivation: Derivation
    """With the coefficients as symbols, so that one set of compiled neurons serves every value."""

    def start(self) -> Estimate:
        """A long record has peaks too sharp to scan for, so short windows of it are scanned too, and then widened."""
        self._refuse_moving_switches()
        judges = [
            self.judge.around(window).on(window.first(Policy.first_rows)) for window in _windows(self.observations)
        ]
        scanned, found = range(0, len(judges), 2), list[Estimate]()
        for k in reversed(scanned) if self.derivation.is_finite else scanned[:3]:
            self.trace.advance("scanning for the coefficients", 1 - k / len(judges))
            estimate = self._scan(judges[k])
            for wider in reversed(judges[:k]):
                estimate = descended(self, self._at(wider, self._broad(wider), estimate.numbers, estimate.first), 3)
            found += [estimate] * self._is_below_aliases(estimate, self.observations)
            if found and _leaves_noise(best := max(found, key=lambda estimate: estimate.score)):
                return best
        if not found:
            names = ", ".join(self.coefficients.names)
            raise Error(f"no values of {names} give solutions on these points; give bounds in `learn`")
        return max(found, key=lambda estimate: estimate.score)

    def moved(self, estimate: Estimate, numbers: np.ndarray) -> Estimate:
        judge, trial = parts_of(estimate)
        return self._at(judge, trial.layout, numbers, estimate.first)

    def refined(self, estimate: Estimate, turn: int) -> Estimate:
        judge, trial = parts_of(estimate)
        if turn == 0 and not self.derivation.is_finite:
            trial = designed(judge.on(self.observations), self.derivation)
        else:
            trial = reweighted(judge, ascended(judge, trial))
        rows = replace(self.observations, scales=trial.observations.scales).first(max(trial.rows, Policy.descent_rows))
        return self._at(self.judge.on(rows), trial.layout, estimate.numbers, estimate.first)

    def rivals(self, estimate: Estimate) -> list[Estimate]:
        """Near a double root, as at critical damping, the usual modes are nearly dependent and stop a descent short."""
        judge, trial = parts_of(estimate)
        merging = tuple(family for family in self.derivation.families if isinstance(family.shape, MergingModes))
        singular = trial.posterior.svd.singular
        if not merging or singular.min() > Policy.merging_share * singular.max():
            return []
        others = () if sum(family.size or 0 for family in merging) == len(singular) else design_of(trial).families
        return [self._at(judge, Design(others + merging), estimate.numbers, estimate.first)]

    def is_admissible(self, estimate: Estimate) -> bool:
        return self._is_below_aliases(estimate, estimate.observations)

    def slopes(self, estimate: Estimate, observations: Observations | None = None) -> Slopes:
        """On given `observations`, which are streamed, the prior's small pull on the coefficients is left out."""
        judge, trial = parts_of(estimate)
        posterior, width = trial.posterior, len(trial.basis)

        def extended(matrix: np.ndarray, changes: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
            return np.column_stack([matrix, *(change @ posterior.mean - targets for change, targets in changes)])

        def block(batch: Observations) -> tuple[np.ndarray, np.ndarray]:
            matrix = extended(trial.basis.matrix(batch.rows), self._changes(estimate, batch))
            return matrix, judge.particular.targets(batch.rows)

        changes = [] if observations else list(self._changes(estimate, trial.observations))
        blocks = (
            map(block, observations.batches(2 * BATCH))
            if observations
            else [(extended(trial.matrix, changes), trial.values)]
        )
        prior = posterior.ratio * np.eye(width, width + len(estimate.numbers)), np.zeros(width)
        upper, values = compressed(chain(blocks, [prior]))
        parts = 2 if np.iscomplexobj(upper) else 1
        deviation = posterior.noise / np.sqrt(parts)
        jacobian = realified(upper[width:, width:]) / deviation
        gradient = jacobian.T @ realified(values[width:]) / deviation
        solve = partial(scipy.linalg.solve_triangular, upper[:width, :width], check_finite=False)
        if changes and not posterior.needs_precision:
            pull = solve(solve(trial.matrix.conj().T, trans="C")).T * parts
            gradient -= [np.sum(pull * matrix).real for matrix, _ in changes]
        influence = np.linalg.norm(upper[:, width:], axis=0) / deviation
        found = Slopes(jacobian, gradient, influence, _RESOLUTION, posterior.noise)
        if judge.particular.layout:  # In the model, an expansion of the source does not follow the coefficients.
            rows = observations or trial.observations
            return replace(found, field=jacobian * deviation / (rows.level * np.sqrt(rows.size) or 1))
        return replace(found, amplitudes=-solve(upper[:width, width:]))

    def alias_notes(self, estimate: Estimate) -> tuple[str, ...]:
        step = self._grid_step(self.observations)
        if step is None or _frequency(estimate) * np.ptp(self.observations.points) < 1:
            return ()
        return (f"the samples are {step:.4g} apart, so frequencies are taken below the limit of {np.pi / step:.4g}",)

    def _refuse_moving_switches(self) -> None:
        """No one formula answers such a source for all values, and the widest expansion would fail on each guess."""
        operator = self.derivation.operator
        levels = (level for source in operator.sources for level in switches(source) if level.has(*operator.variables))
        if self.derivation.particular is None and any(level.has(*operator.parameters) for level in levels):
            raise Error(
                "`fit` cannot learn where a source jumps or kinks; use `solve` with `data`, and bounds in `learn`"
            )

    def _at(self, judge: Evidence, layout: Layout, numbers: np.ndarray, first: np.ndarray) -> Estimate:
        judge = judge.at(self.coefficients.values(numbers))
        with np.errstate(all="ignore"):
            trial = judge(layout)
        solution = Solution.of(judge, self.derivation, trial)
        return Estimate(numbers, first, trial.observations, solution, trial.score, trial.misfit)

    def _changes(self, estimate: Estimate, observations: Observations) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The derivatives of the matrix and of the targets by each coefficient, with the inner weights held."""
        judge, trial = parts_of(estimate)
        for shift in np.diag(_STEP * estimate.units):
            judges = (judge.at(self.coefficients.values(estimate.numbers + side * shift)) for side in (1, -1))
            sides = [
                (trial.basis.at(j.space).matrix(observations.rows), j.particular.targets(observations.rows))
                for j in judges
            ]
            matrix, targets = (
                np.nan_to_num(a - b, posinf=0, neginf=0) / (2 * _STEP) for a, b in zip(*sides, strict=True)
            )
            yield matrix, targets

    def _scan(self, judge: Evidence) -> Estimate:
        """A handful of rows has many false peaks, so it is scanned until it is fitted exactly or a peak recurs."""
        rows, layout = judge.observations, self._broad(judge)
        count = Policy.guesses[self.derivation.is_finite] * (len(self.coefficients) + 1)

        def scanned(again: int) -> Estimate:
            starts = guesses(self.derivation.operator, self.coefficients, rows, count, judge.problem.seed + again)
            return best_start(self, (self._at(judge, layout, numbers, numbers) for numbers in starts))

        best = scanned(0)
        for again in range(1, Policy.most_scans if rows.size < Policy.handful else 1):
            if best.misfit < _RESOLUTION:
                break
            has_recurred = abs((estimate := scanned(again)).score - best.score) < 0.1
            best = best_of(self, [best, estimate])
            if has_recurred and best.misfit < (Policy.unexplained_misfit if again > 1 else Policy.tolerated_structure):
                break
        return best

    def _broad(self, judge: Evidence) -> Design:
        """A prior that covers all that the points resolve, so that a guess is not judged by a wrong bandwidth."""
        bandwidth = min(float(sampling_limit(judge.observations.points).max()), Policy.fastest_guess)
        return replace(candidates(self.derivation)[0], bandwidth=bandwidth, depth=Policy.broad_depth, tail=1.0)

    def _is_below_aliases(self, estimate: Estimate, observations: Observations) -> bool:
        """On a grid, a frequency above the sampling limit fits exactly as well as its alias below."""
        if not np.isfinite(estimate.score):
            return False
        return (step := self._grid_step(observations)) is None or _frequency(estimate) <= np.pi / step

    def _grid_step(self, observations: Observations) -> float | None:
        """The spacing of a regular grid on one coordinate, whose aliases no bounds of the user's choose between."""
        low, high = self.coefficients.low, self.coefficients.high
        if ((low > 0) | (high < 0)).any() and np.isfinite(high - low).any():
            return None
        if observations.points.shape[1] > 1 or len(gaps := np.diff(np.unique(observations.points))) < 2:
            return None
        multiples = gaps / gaps.min()
        return float(gaps.min()) if np.allclose(multiples, multiples.round(), rtol=0, atol=1e-2) else None


def _frequency(estimate: Estimate) -> float:
    return max(block.frequency for block in parts_of(estimate)[1].basis.blocks)


def _leaves_noise(estimate: Estimate) -> bool:
    structure = noise.unexplained(estimate.observations, parts_of(estimate)[1].residuals)
    return structure <= Policy.tolerated_structure and estimate.misfit < Policy.unexplained_misfit / 2


def _windows(observations: Observations) -> Iterator[Observations]:
    """All points, then ever fewer around the strongest signal, halving their extent."""
    yield observations
    points, values = observations.points, observations.values
    strength = np.nansum(abs(values - np.nanmean(values, axis=0)) / observations.scales, axis=1)
    extent, count = np.ptp(points, axis=0), len(points)
    distances = (abs(points - points[strength.argmax()]) / np.where(extent > 0, extent, 1)).max(1)
    while (count := count // 2 ** int((extent > 0).sum() or 1)) >= Policy.smallest_window:
        yield observations.take(np.sort(np.argpartition(distances, count)[:count]))
