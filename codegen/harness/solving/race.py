"""Strategies grow side by side, the better ones ahead, until the misfit is at rounding level or stops falling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from codegen.harness.solving.attempt import Attempt, attempt
from codegen.harness.solving.known import Known
from codegen.harness.solving.layout import Layout, Strategy
from codegen.harness.solving.task import Task

ROUNDING = 1e-13
MAX_WIDTH, _WIDE = 2600, 400
_BUDGET = 6e7
"""In rows times neurons, with each weighted by what it costs to evaluate and to factor."""
_PATIENCE = 1e7
"""The goal rises with the work done, since the last digits cost most. After this much, ten will do."""
_GOOD, _CONVERGING = 1e-10, 3e-2
_OUTCLASSED = 1e3
_LEAD = 0.2
"""A strategy whose misfit is smaller by a factor f may be wider by f to this power."""


@dataclass
class _Runner:
    strategy: Strategy
    layout: Layout | None
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def misfits(self) -> list[float]:
        return [attempt.misfit.norm for attempt in self.attempts]

    @property
    def priority(self) -> float:
        assert self.layout is not None
        return self.layout.width * min(self.misfits) ** _LEAD if self.attempts else -math.inf

    def advance(self, task: Task, known: Known) -> None:
        assert self.layout is not None
        self.attempts.append(attempt(task, known, self.layout))
        try:
            self.layout = self.strategy.send(self.attempts[-1].misfit)
        except StopIteration:
            self.layout = None

    def has_stalled(self, steps: int) -> bool:
        return len(self.attempts) > steps and min(self.misfits[-steps:]) > min(self.misfits[:-steps]) / 1.5


@dataclass(frozen=True)
class Outcome:
    task: Task
    attempts: Sequence[Attempt]
    expanding: float | None = None
    """The size of the sources, if only they are to be matched. Any solution will do then."""

    @property
    def best(self) -> Attempt:
        return min(self.attempts, key=lambda attempt: attempt.misfit.norm)

    @property
    def looseness(self) -> float:
        """The largest ratio of a field to its misfit, in natural units: a lower bound on the problem's condition."""
        return max(_looseness(self.task, attempt) for attempt in self.attempts)

    @property
    def loosest(self) -> np.ndarray:
        """A field that the conditions leave free, from the narrowest basis that has one."""
        return next(a.loosest for a in self.attempts if a.is_loose)

    @property
    def is_unique(self) -> bool:
        return self.expanding is not None or (bool(self.attempts) and not any(a.is_loose for a in self.attempts))

    @property
    def shortfall(self) -> float:
        """The best misfit, relative to the field."""
        return _ratio(self.best.misfit.norm, self.expanding or _size(self.best.field / self.task.scales.sizes))

    def error(self, further_misfit: float = 0.0) -> float:
        """The relative L2 error of the best attempt: what its misfit could hide, plus rounding."""
        best, domain = self.best, self.task.problem.domain
        gain = max(self.task.scales.sizes.min(), *(_size(attempt.loosest) for attempt in self.attempts))
        # Coordinates are rounded too, and each natural length that they span costs a unit in the last place.
        reach = np.max(abs(np.array(domain.box)).max(axis=1) / self.task.scales.lengths)
        rounding = np.finfo(float).eps * (_size(best.bulk) / math.sqrt(len(best.basis)) + reach * _size(best.field))
        return _ratio(gain * (best.misfit.norm + further_misfit) + rounding, _size(best.field))


def race(
    task: Task, known: Known, strategies: Sequence[Strategy], goal: float = ROUNDING, expanding: float | None = None
) -> Outcome:
    """The first strategy must be able to span every solution, since it also shows what the conditions leave free."""
    runners = [_Runner(strategy, layout) for strategy in strategies if (layout := next(strategy, None))]
    attempts: list[Attempt] = []
    outcome, spent = Outcome(task, attempts, expanding), 0.0
    budget = _BUDGET if goal < _CONVERGING / 10 else _BUDGET / 100
    while runner := _next_runner(runners, outcome, max(goal, _GOOD * min(spent / _PATIENCE, 1) ** 2)):
        assert runner.layout is not None
        rows = (
            len(runner.attempts[-1].misfit.weighted) * runner.layout.width / runner.attempts[-1].layout.width
            if runner.attempts
            else 0
        )
        cost = rows * runner.layout.width * (1 + runner.layout.width / 400) * (3 if task.problem.is_complex else 1)
        if attempts and (runner.layout.width > MAX_WIDTH or spent + cost > budget):
            runner.layout = None
            continue
        runner.advance(task, known)
        attempts.append(runner.attempts[-1])
        spent += cost
    return outcome


def _next_runner(runners: list[_Runner], outcome: Outcome, goal: float) -> _Runner | None:
    if not outcome.attempts:
        return runners[0]
    if not outcome.is_unique:
        return None
    shortfall = outcome.shortfall
    leader = min(runners, key=lambda runner: min(runner.misfits, default=math.inf))
    reached = (not outcome.expanding and outcome.error() < goal) or shortfall < ROUNDING / 4
    if reached or (shortfall < _GOOD and (leader.layout is None or leader.has_stalled(1))):
        settled = outcome.expanding or not runners[0].layout or _has_settled(runners[0], outcome.task)
        return None if settled else runners[0]
    able = [runner for runner in runners if runner.layout and not _is_hopeless(runner, outcome)]
    return min(able, key=lambda runner: runner.priority, default=None)


def _is_hopeless(runner: _Runner, outcome: Outcome) -> bool:
    """Until some strategy converges, none is: each may be too narrow yet for the field's detail."""
    assert runner.layout is not None
    if not runner.attempts or outcome.shortfall > _CONVERGING:
        return False
    best = outcome.best
    outclassed = min(runner.misfits) > _OUTCLASSED * best.misfit.norm and runner.layout.width > best.layout.width / 2
    return (outclassed and len(runner.attempts) > 2) or runner.has_stalled(3 if runner.layout.width < _WIDE else 2)


def _has_settled(runner: _Runner, task: Task) -> bool:
    """Whether a wider basis no longer finds much looser fields."""
    gains = [_looseness(task, attempt) for attempt in runner.attempts]
    return len(gains) > 1 and gains[-1] < 3 * max(gains[:-1])


def _looseness(task: Task, attempt: Attempt) -> float:
    return _size(attempt.loosest / task.scales.sizes)


def _size(field: np.ndarray) -> float:
    return float(np.linalg.norm(field) / math.sqrt(len(field)))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else (math.inf if part else 0.0)
