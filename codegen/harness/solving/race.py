"""Strategies grow side by side, the better ones ahead, until the misfit is at rounding level or stops falling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from codegen.harness.solving.attempt import Attempt, attempt
from codegen.harness.solving.known import Known
from codegen.harness.solving.layout import MAX_WIDTH, Layout, Strategy, next_layout
from codegen.harness.solving.outcome import AGREEMENT, Outcome, looseness_of
from codegen.harness.solving.task import Task

ROUNDING = 1e-13
_WIDE = 400
_SPECIAL_COST = 12
"""Of a special function, beside an exponential."""
_COMPLEX_COST = 3
_BUDGET = 5e7
"""In rows times neurons, with each weighted by what it costs to evaluate and to factor."""
_PATIENCE = 1e7
"""The goal rises with the work done, since the last digits cost most. After this much, ten will do."""
_GOOD, _CONVERGING = 1e-10, 3e-2
_OUTCLASSED, _RAPID = 1e3, 30
_LARGE_GAIN = 1e3
_IDLE_STEPS = 3
"""A strategy that has not grown in so many steps has nothing more to offer, and its cheap steps would never end."""
_LEAD = 0.2
"""A strategy whose misfit is smaller by a factor f may be wider by f to this power."""


@dataclass
class _Runner:
    strategy: Strategy
    attempts: list[Attempt] = field(default_factory=list)

    @cached_property
    def layout(self) -> Layout | None:
        """The next one to try. It is made on demand, since most races end before most strategies start."""
        widths = [attempt.layout.width for attempt in self.attempts]
        if len(widths) > _IDLE_STEPS and max(widths[-_IDLE_STEPS:]) <= max(widths[:-_IDLE_STEPS]):
            return None
        return next_layout(self.strategy, self.attempts[-1].misfit if self.attempts else None)

    @property
    def misfits(self) -> list[float]:
        return [attempt.misfit.norm for attempt in self.attempts]

    @property
    def priority(self) -> float:
        return self.layout.width * min(self.misfits) ** _LEAD if self.layout else math.inf

    @property
    def cost(self) -> float:
        """Of the next layout, whose rows grow with its width."""
        if not self.attempts or not self.layout:
            return 0.0
        last, width = self.attempts[-1], self.layout.width
        rows = len(last.misfit.weighted) * width / last.layout.width
        special = any(layer.family.kind == "separable" for layer in self.layout.layers)
        per_entry = (_SPECIAL_COST if special else last.field.shape[1]) + width / _WIDE
        return rows * width * per_entry * (_COMPLEX_COST if np.iscomplexobj(last.amplitudes) else 1)

    def record(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        del self.layout

    def has_stalled(self, steps: int) -> bool:
        return len(self.attempts) > steps and min(self.misfits[-steps:]) > min(self.misfits[:-steps]) / 1.5


def race(
    task: Task, known: Known, strategies: Sequence[Strategy], goal: float = ROUNDING, expanding: float | None = None
) -> Outcome:
    """The first strategy must be able to span every solution, since it also shows what the conditions leave free.

    If there are finite families, the second is those alone, and is always tried.
    """
    runners = [_Runner(strategy) for strategy in strategies]
    attempts: list[Attempt] = []
    outcome, spent = Outcome(task, attempts, expanding), 0.0
    budget = _BUDGET if goal < _CONVERGING / 10 else _BUDGET / 100
    while runner := _next_runner(runners, outcome, max(goal, _GOOD * min(spent / _PATIENCE, 1) ** 2)):
        if not runner.layout or (attempts and (runner.layout.width > MAX_WIDTH or spent + runner.cost > budget)):
            runner.layout = None
            continue
        spent += runner.cost
        attempts.append(attempt(task, known, runner.layout))
        runner.record(attempts[-1])
    return outcome


def _next_runner(runners: list[_Runner], outcome: Outcome, goal: float) -> _Runner | None:
    first = runners[0]
    if not outcome.attempts:
        return next((runner for runner in runners if runner.layout), None)
    if not outcome.is_unique:
        suspects = (runner for runner in runners if runner.attempts and runner.layout and not outcome.is_free)
        return max(suspects, key=lambda runner: runner.attempts[-1].amplification, default=None)
    if len(runners) > 1 and not runners[1].attempts and _has_finite(outcome.attempts[0]) and runners[1].layout:
        return runners[1]
    leader = min(runners, key=lambda runner: min(runner.misfits, default=math.inf))
    reached = (not outcome.expanding and outcome.error() < goal) or outcome.shortfall < ROUNDING / 4
    if reached or (outcome.shortfall < _GOOD and (leader.has_stalled(1) or not leader.layout)):
        return None if outcome.expanding or _has_settled(first, outcome.task) or not first.layout else first
    is_racing = len(leader.attempts) > 1 and leader.misfits[-1] < leader.misfits[-2] / _RAPID
    if (is_racing or (leader is first and len(first.attempts) == 1)) and leader.layout:
        return leader
    waiting = (runner for runner in runners if not runner.attempts and runner.layout)
    able = (runner for runner in runners if runner.attempts and runner.layout and not _is_hopeless(runner, outcome))
    return next(waiting, None) or min(able, key=lambda runner: runner.priority, default=None)


def _has_finite(attempt: Attempt) -> bool:
    return any(layer.family.is_finite for layer in attempt.layout.layers)


def _is_hopeless(runner: _Runner, outcome: Outcome) -> bool:
    """Until some strategy converges, none is: each may be too narrow yet for the field's detail."""
    assert runner.layout is not None
    if outcome.shortfall > _CONVERGING:
        return False
    best = outcome.best
    outclassed = min(runner.misfits) > _OUTCLASSED * best.misfit.norm and runner.layout.width > best.layout.width / 2
    return (outclassed and len(runner.attempts) > 2) or runner.has_stalled(3 if runner.layout.width < _WIDE else 2)


def _has_settled(runner: _Runner, task: Task) -> bool:
    """Whether a wider basis no longer finds much looser fields. A large gain must have stopped growing altogether."""
    gains = [looseness_of(task, attempt) for attempt in runner.attempts]
    return len(gains) > 1 and gains[-1] < (3 if gains[-1] < _LARGE_GAIN else AGREEMENT) * max(gains[:-1])
