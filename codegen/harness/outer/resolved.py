"""The likelihood of coefficients given conditions too: the problem is solved again for each value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codegen.geometry import Domain
from codegen.geometry.sampling import evenly
from codegen.harness.linear import realified, root_mean_square
from codegen.harness.outer.coefficients import best_of, best_start
from codegen.harness.outer.guesses import balanced, guesses, powers_of_ten
from codegen.harness.outer.likelihood import Estimate, Likelihood, Slopes
from codegen.harness.outer.projected import Projected
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations, Problem
from codegen.harness.search import noise
from codegen.harness.search.evidence import Evidence
from codegen.harness.search.freedom import NotUnique
from codegen.harness.search.from_conditions import solved
from codegen.harness.search.particular import Forcing
from codegen.harness.search.solution import Solution
from codegen.harness.search.trace import Trace
from codegen.harness.space import Space
from derive import Error
from derive.deadline import unless_refused

_DIGITS = 14
"""Of a coefficient. SymPy works with exact values, and is slower on longer ones."""
_FORWARD, _CENTRAL = (1e-6, 3e-5), (1e-5, 1e-7)
"""For differences: the step in the logarithm, and the share of a slope that they resolve."""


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
        if best.solution is None:
            self._solved(self._first, self.observations, Policy.scan_goal)  # Its refusal is the user's to read.
            raise Error(f"no values of {', '.join(self.coefficients.names)} give a solution; give bounds in `learn`")
        return best

    def moved(self, estimate: Estimate, numbers: np.ndarray, observations: Observations | None = None) -> _Solved:
        assert isinstance(estimate, _Solved)
        return self._at(
            numbers, estimate.first, observations or estimate.observations, estimate.goal, estimate.solution
        )

    def refined(self, estimate: Estimate, turn: int) -> Estimate:
        """The solver's error is kept below the statistical one."""
        goal = max(estimate.misfit / np.sqrt(self.observations.size), self.problem.tolerance or Policy.goal)
        rows = self.observations.first(Policy.descent_rows)
        found = self._at(estimate.numbers, estimate.first, rows, min(goal, Policy.scan_goal / 100), None)
        return found if found.solution else estimate

    def is_final(self, estimate: Estimate) -> bool:
        """It leaves only noise, or no more than the solver's own error."""
        if not isinstance(estimate, _Solved) or not estimate.solution:
            return False
        floor, rows = min(estimate.solution.error, Policy.scan_goal) + Policy.good_enough, estimate.observations
        is_noise = rows.size >= Policy.handful and noise.unexplained(rows, estimate.residuals) <= floor
        return estimate.misfit <= floor or (is_noise and estimate.misfit < Policy.unexplained_misfit / 2)

    def slopes(self, estimate: Estimate, observations: Observations | None = None) -> Slopes:
        """By differences, which are smooth because the layout stays. On given `observations` they are central ones."""
        assert isinstance(estimate, _Solved)
        here = self.moved(estimate, estimate.numbers, observations) if observations else estimate
        rows, residuals = here.observations, realified(here.residuals)
        step, resolution = _CENTRAL if observations else _FORWARD
        field = self._field(here) if observations else np.zeros(0)
        jacobian, changes = (np.zeros((len(values), len(here.numbers))) for values in (residuals, field))
        rises, width = np.zeros(len(here.numbers)), step * (2 if observations else 1)
        for k, (shift, sign) in enumerate(zip(np.diag(here.units), np.where(here.numbers < 0, -1, 1), strict=True)):
            # Equal steps in the logarithm keep a product of coefficients exactly constant.
            above, below = (here.numbers + sign * shift * np.expm1(side * sign * step) for side in (1, -1))
            upper, lower = self.moved(here, above), self.moved(here, below) if observations else here
            if np.isfinite(upper.score + lower.score + here.score):
                jacobian[:, k] = realified(lower.residuals - upper.residuals) / width
                rises[k] = (upper.score - lower.score) / width
                changes[:, k] = (self._field(upper) - self._field(lower)) / width if observations else 0
        deviation = np.linalg.norm(residuals) / np.sqrt(max(len(residuals) - len(rises), 1)) + _floor(rows)
        jacobian /= deviation
        least = 1e-3 * rows.level * np.sqrt(rows.size) / deviation  # A smaller column may be the differences' error.
        influence = np.maximum(np.linalg.norm(jacobian, axis=0), least)
        gradient = rises if self._is_free else jacobian.T @ residuals / deviation
        return Slopes(
            jacobian, gradient, influence, resolution, deviation, field=changes / (np.linalg.norm(field) or 1)
        )

    def finished(self, estimate: Estimate) -> Solution:
        return self._solved(estimate.numbers, self.observations, self.problem.tolerance or Policy.goal, self.trace)

    @cached_property
    def _first(self) -> np.ndarray:
        return balanced(self.problem)

    @cached_property
    def _is_free(self) -> bool:
        """Whether the data must fill in the field. If not, values at which they would have to are ruled out."""
        for factor in (1, 1.1):  # The first guess may lie on a resonance.
            with unless_refused():
                try:
                    solved(self._problem(factor * self._first), None, Policy.scan_goal, Trace(), self.device)
                except NotUnique:
                    continue
            return False
        return True

    def _field(self, estimate: Estimate) -> np.ndarray:
        """Its values at the problem's samples, as real numbers."""
        values = estimate.solution.field(self.problem.samples) if estimate.solution else np.zeros(0)
        return realified(values.ravel().astype(complex))

    def _problem(self, numbers: np.ndarray) -> Problem:
        return self.problem.with_values(
            self.coefficients.values(np.array([f"{x:.{_DIGITS}g}" for x in numbers], float))
        )

    def _solved(
        self,
        numbers: np.ndarray,
        rows: Observations,
        goal: float,
        trace: Trace | None = None,
        like: Solution | None = None,
    ) -> Solution:
        data = rows if self._is_free else None
        return solved(self._problem(numbers), data, goal, trace or Trace(), self.device, like, self._is_free)

    def _at(
        self, numbers: np.ndarray, first: np.ndarray, rows: Observations, goal: float, like: Solution | None
    ) -> _Solved:
        """Values that are far from the right ones may have no solution, and then have the lowest score."""
        with unless_refused(), np.errstate(all="ignore"):
            solution = self._solved(numbers, rows, goal, like=like)
            size = root_mean_square(residuals := solution.residuals(rows))
            score = solution.trial.score if self._is_free else -len(realified(residuals)) * np.log(size + _floor(rows))
            if np.isfinite(score + size):
                return _Solved(numbers, first, rows, solution, score, size / (rows.level or 1), goal, residuals)
        return _Solved(numbers, first, rows, None, -np.inf, np.inf, goal, np.zeros(rows.size))

    def _scanned(self, numbers: np.ndarray, like: Solution | None = None) -> Estimate:
        numbers = self.coefficients.confine(numbers)
        return self._at(numbers, numbers, self.observations.first(Policy.first_rows), Policy.scan_goal, like)

    def _starts(self, found: list[Estimate]) -> Iterator[list[Estimate]]:
        """`found` holds the peaks that earlier starts have led to."""
        wanted, operator = self.coefficients, self.problem.operator
        inside = np.isin(wanted.names, [parameter.name for parameter in operator.parameters])
        own, is_open = wanted.only(np.array(wanted.names)[inside]), np.isnan(wanted.guesses)
        yield [first := self._swept(self._scanned(self._first), np.flatnonzero(is_open & ~inside))]

        def completed(numbers: np.ndarray) -> Estimate:
            base = best_of(self, [first, *found]).numbers.copy()
            base[inside] = numbers
            return self._scanned(base)

        def from_data() -> Iterator[list[Estimate]]:
            """They show frequencies and signs that a sweep misses."""
            with unless_refused():
                alone = self._from_data_alone(own.names)
                start = self._swept(completed(alone.numbers), np.flatnonzero(~inside))
                sizes = start.first.copy()
                sizes[inside] = alone.first  # A value that has converged to zero is no unit for its own changes.
                yield [replace(start, first=sizes)]

        is_handful = self.observations.size < Policy.handful  # Alone, so few rows are slow to scan, and say little.
        yield from from_data() if own and not is_handful else ()
        yield [self._swept(first, np.argsort(~inside, stable=True))]
        if (is_closed := np.isfinite(wanted.high - wanted.low)).any():  # Places and frequencies need even steps.
            count = 2 * Policy.guesses_to_solve * (is_closed.sum() + 1)
            spread = np.tile(best_of(self, [first, *found]).numbers, (count, 1))
            low, high = wanted.low[is_closed], wanted.high[is_closed]
            spread[:, is_closed] = low + (high - low) * evenly(count, len(low), self.problem.seed)
            yield list(map(self._scanned, spread))
        if own:
            count = Policy.guesses_to_solve * (len(own) + 1)
            yield list(
                map(completed, guesses(operator, own, self.observations, count, self.problem.seed, centred=False))
            )
        yield from from_data() if own and is_handful else ()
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

    def _swept(self, best: Estimate, which: np.ndarray) -> Estimate:
        """Each of some coefficients in turn takes the best of its plausible powers of ten."""
        for k in which:
            trials, _ = powers_of_ten(self.problem, best.numbers, k, np.nanmax(abs(self.observations.values)))
            best = best_of(self, [best, *(self._scanned(numbers, best.solution) for numbers in trials)])
        return best


def _floor(observations: Observations) -> float:
    """Rounding in the weighted values."""
    return float(np.finfo(float).eps * observations.level + np.finfo(float).tiny)
