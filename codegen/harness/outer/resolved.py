"""The likelihood of coefficients given conditions too: the problem is solved again for each value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from codegen.geometry import Domain
from codegen.harness.linear import realified, root_mean_square
from codegen.harness.outer.coefficients import best_of, best_start
from codegen.harness.outer.guesses import guesses
from codegen.harness.outer.likelihood import Estimate, Likelihood, Slopes
from codegen.harness.outer.projected import Projected
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations, Problem
from codegen.harness.problem.scales import Scales
from codegen.harness.search import noise
from codegen.harness.search.evidence import Evidence
from codegen.harness.search.from_conditions import solved
from codegen.harness.search.particular import Forcing
from codegen.harness.search.solution import Solution
from codegen.harness.search.trace import Trace
from codegen.harness.space import Space
from derive import Error
from derive.deadline import unless_refused

_DECADES = np.arange(-20, 20.1, 0.5)
_DIGITS = 14
"""Of a coefficient. SymPy works with exact values, and is slower on longer ones."""
_FINEST_RESOLUTION = 1e-7


@dataclass(frozen=True)
class _Solved(Estimate):
    goal: float
    residuals: np.ndarray


@dataclass(frozen=True)
class Resolved(Likelihood):
    problem: Problem
    device: Any = None
    nests: bool = True
    """Whether it also starts from the searches in which one coefficient is held at its first guess."""

    def start(self) -> Estimate:
        """The cheap starts come first. Those that explain little wait for better company."""
        found, waiting = list[Estimate](), list[Estimate]()
        for k, starts in enumerate(self._starts(found)):
            self.trace.advance("scanning for the coefficients", 1 - 0.7**k)
            waiting += starts
            if any(estimate.misfit < Policy.unexplained_misfit for estimate in waiting):
                found.append(best_start(self, waiting))
                waiting.clear()
                if self.is_final(found[-1]):
                    break
        best = best_of(self, found + ([best_start(self, waiting)] if waiting else []))
        if best.solution is None:  # The same refusal is then the user's to read.
            solved(self._problem(best.numbers), self.observations, Policy.scan_goal, Trace(), self.device)
            raise Error(f"no values of {', '.join(self.coefficients.names)} give a solution; give bounds in `learn`")
        return best

    def moved(self, estimate: Estimate, numbers: np.ndarray, observations: Observations | None = None) -> _Solved:
        assert isinstance(estimate, _Solved)
        return self._at(
            numbers, estimate.first, observations or estimate.observations, estimate.goal, estimate.solution
        )

    def refined(self, estimate: Estimate, turn: int) -> Estimate:
        """The solver's error is kept below the statistical one."""
        goal = np.clip(estimate.misfit / np.sqrt(self.observations.size), self.problem.tolerance or Policy.goal, None)
        rows = self.observations.first(Policy.descent_rows)
        found = self._at(estimate.numbers, estimate.first, rows, min(goal, Policy.scan_goal / 100), None)
        return found if found.solution else estimate

    def is_final(self, estimate: Estimate) -> bool:
        """It leaves only noise, or no more than the solver's own error."""
        if not isinstance(estimate, _Solved) or not estimate.solution:
            return False
        floor, rows = estimate.solution.error + Policy.good_enough, estimate.observations
        is_noise = rows.size >= Policy.handful and noise.unexplained(rows, estimate.residuals) <= floor
        return estimate.misfit <= floor or (is_noise and estimate.misfit < Policy.unexplained_misfit / 2)

    def slopes(self, estimate: Estimate, observations: Observations | None = None) -> Slopes:
        """By central differences, equal in the logarithm, so that a product of coefficients stays exactly constant."""
        assert isinstance(estimate, _Solved) and estimate.solution is not None
        here = self.moved(estimate, estimate.numbers, observations) if observations else estimate
        rows, residuals = here.observations, realified(here.residuals)
        step = float(np.clip(estimate.solution.error ** (1 / 3) / 10, 1e-5, 1e-2))
        jacobian, rises = np.zeros((len(residuals), len(here.numbers))), np.zeros(len(here.numbers))
        signs = np.where(here.numbers < 0, -1, 1)
        for k, shift in enumerate(np.diag(signs * here.units)):
            above, below = (
                self.moved(here, here.numbers + shift * np.expm1(side * signs[k] * step)) for side in (1, -1)
            )
            if np.isfinite(rise := above.score - below.score) and np.isfinite(here.score):
                jacobian[:, k], rises[k] = realified(below.residuals - above.residuals) / (2 * step), rise / (2 * step)
        deviation = np.linalg.norm(residuals) / np.sqrt(max(len(residuals) - len(rises), 1)) + _floor(rows)
        jacobian /= deviation
        gradient = jacobian.T @ residuals / deviation if estimate.solution.conditioning else rises
        least = 1e-3 * rows.level * np.sqrt(rows.size) / deviation  # A smaller column may be the differences' error.
        influence = np.maximum(np.linalg.norm(jacobian, axis=0), least)
        return Slopes(jacobian, gradient, influence, max(10 * step**2, _FINEST_RESOLUTION))

    def finished(self, estimate: Estimate) -> Solution:
        goal = self.problem.tolerance or Policy.goal
        return solved(self._problem(estimate.numbers), self.observations, goal, self.trace, self.device)

    def _problem(self, numbers: np.ndarray) -> Problem:
        return self.problem.with_values(
            self.coefficients.values(np.array([f"{x:.{_DIGITS}g}" for x in numbers], float))
        )

    def _at(
        self, numbers: np.ndarray, first: np.ndarray, rows: Observations, goal: float, like: Solution | None
    ) -> _Solved:
        with (
            unless_refused(),
            np.errstate(all="ignore"),
        ):  # Values that are far from the right ones may have no solution.
            solution = solved(self._problem(numbers), rows, goal, Trace(), self.device, like)
            size = root_mean_square(residuals := solution.residuals(rows))
            count = len(realified(residuals))
            score = -count * np.log(size + _floor(rows)) if solution.conditioning else solution.trial.score
            if np.isfinite(score + size):
                return _Solved(numbers, first, rows, solution, score, size / (rows.level or 1), goal, residuals)
        return _Solved(numbers, first, rows, None, -np.inf, np.inf, goal, np.zeros(rows.size))

    def _scanned(self, numbers: np.ndarray) -> Estimate:
        numbers = self.coefficients.confine(numbers)
        return self._at(numbers, numbers, self.observations.first(Policy.first_rows), Policy.scan_goal, None)

    def _starts(self, found: list[Estimate]) -> Iterator[list[Estimate]]:
        """`found` holds the peaks that earlier starts have led to."""
        wanted, operator = self.coefficients, self.problem.operator
        inside = np.isin(wanted.names, [parameter.name for parameter in operator.parameters])
        own, is_open = wanted.only(np.array(wanted.names)[inside]), np.isnan(wanted.guesses)
        in_conditions = np.flatnonzero(is_open & ~inside)
        first = self._swept(
            np.nan_to_num(wanted.guesses, nan=1), np.r_[np.flatnonzero(is_open & inside), in_conditions]
        )
        yield [first]

        def completed(numbers: np.ndarray) -> np.ndarray:
            base = best_of(self, [first, *found]).numbers.copy()
            base[inside] = numbers
            return base

        with unless_refused():  # The data alone show frequencies and signs that a sweep misses.
            if len(own):
                numbers = completed(self._from_data_alone(own.names).numbers)
                yield [self._swept(numbers, in_conditions)]
        if not is_open.all():
            yield [self._swept(first.numbers, np.flatnonzero(~is_open))]
        if len(own):
            count = Policy.guesses_to_solve * (len(own) + 1)
            starts = guesses(operator, own, self.observations, count, self.problem.seed)
            yield [self._scanned(completed(numbers)) for numbers in starts]
        for k in np.flatnonzero(~is_open) if self.nests and len(wanted) > 1 else ():
            problem = self.problem.with_values({wanted.names[k]: wanted.guesses[k]})
            with unless_refused():
                held = replace(self, problem=problem, coefficients=problem.coefficients, nests=False).start()
                yield [self._scanned(np.insert(held.numbers, k, wanted.guesses[k]))]

    def _from_data_alone(self, names: Iterable[str]) -> Estimate:
        operator, points, trace = self.problem.operator, self.observations.points, Trace()
        problem = Problem(operator, Domain.around(operator.coords, points), seed=self.problem.seed)
        derivation = self.problem.derivation()
        judge = Evidence(problem, Space(operator, points), trace, Forcing(derivation, trace), self.observations)
        return Projected(self.coefficients.only(names), self.observations, trace, judge, derivation).start()

    def _swept(self, numbers: np.ndarray, which: np.ndarray) -> Estimate:
        """Each of some coefficients in turn takes the best of its plausible powers of ten."""
        best = None
        for k in which:
            trials = np.tile(numbers, (len(_DECADES), 1))
            trials[:, k] = 10**_DECADES * (1 if self.coefficients.high[k] > 0 else -1)
            best = best_of(
                self, map(self._scanned, np.unique(self.coefficients.confine(self._plausible(trials)), axis=0))
            )
            numbers = best.numbers
        return best or self._scanned(numbers)

    def _plausible(self, trials: np.ndarray) -> np.ndarray:
        """Those near the value at which the equation's terms balance."""
        domain = self.problem.domain
        lengths = [
            Scales.of(self._problem(trial).operator, self.problem.samples[:16], domain.extent).lengths
            for trial in trials
        ]
        spans = np.max(domain.extent / lengths, axis=1)
        changing = ~np.isclose(spans, np.roll(spans, 1)) | ~np.isclose(spans, np.roll(spans, -1))
        if not changing.any():
            return trials[(abs(_DECADES) <= 3) & (_DECADES % 1 == 0)]
        changing[[0, -1]] = False
        return trials[changing & (spans <= Policy.plausible_roughness * spans.min())]


def _floor(observations: Observations) -> float:
    """Rounding in the weighted values."""
    return float(np.finfo(float).eps * observations.level + np.finfo(float).tiny)
