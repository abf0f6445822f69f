"""A controller: proposers grow side by side, the better ones ahead, until the error is small or stops falling."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from codegen.harness.linear import root_mean_square
from codegen.harness.placement.layout import Placement
from codegen.harness.policy import Policy
from codegen.harness.search.conditioning import Conditioning
from codegen.harness.search.fresh_points import FreshPoints, FreshTrial
from codegen.harness.search.grow import Run
from derive.shapes import Waves

type Runner = Run[Placement, FreshTrial]


@dataclass
class Race:
    """The first proposer must be able to span every solution, since it also shows what the conditions leave free."""

    judge: FreshPoints
    goal: float = Policy.goal
    source_size: float | None = None
    """Given if only the sources are to be matched. Any solution will do then."""
    spent: float = 0.0
    trials: Sequence[FreshTrial] = field(default_factory=list)

    @property
    def conditioning(self) -> Conditioning:
        return Conditioning(self.judge.problem, self.trials)

    def __call__(self, runs: Sequence[Runner], trials: Sequence[FreshTrial]) -> Runner | str:
        self.trials = trials
        if not trials:
            return next((run for run in runs if run.layout), "")
        for run in filter(_is_idle, runs):
            run.retire("it has stopped growing")
        budget = Policy.race_budget / (1 if self.goal < Policy.converging_misfit / 10 else 100)
        while not isinstance(chosen := self._next(runs), str):
            assert chosen.layout is not None
            if chosen.layout.width > Policy.most_width or self.spent + _cost(chosen) > budget:
                chosen.retire("its next basis is over the budget")
                continue
            self.spent += _cost(chosen)
            self.judge.trace.advance(f"trying {chosen.layout.width} neurons in {chosen.name}", self.spent / budget)
            break
        return chosen

    def _next(self, runs: Sequence[Runner]) -> Runner | str:
        """Settle a doubt about uniqueness first; then follow a rapid leader, start the others, and favour the best."""
        first, found = runs[0], self.conditioning
        if not self.source_size and not found.is_unique:
            suspects = (run for run in runs if run.trials and run.layout and not found.is_free)
            return max(suspects, key=lambda run: run.trials[-1].amplification, default="the field is left free")
        has_finite = any(layer.family.is_finite for layer in self.trials[0].layout.layers)
        if len(runs) > 1 and not runs[1].trials and has_finite and runs[1].layout:
            return runs[1]
        leader = min((run for run in runs if run.trials), key=_least_miss)
        if reason := self._finished(leader):
            return reason if self.source_size or self._has_settled(first) or not first.layout else first
        is_rapid = len(leader.trials) > 1 and _misses(leader)[-1] < _misses(leader)[-2] / Policy.rapid_fall
        if (is_rapid or (leader is first and len(first.trials) == 1)) and leader.layout:
            return leader
        waiting = (run for run in runs if not run.trials and run.layout)
        able = (run for run in runs if run.trials and run.layout and not self._is_hopeless(run))
        return next(waiting, None) or min(able, key=_priority, default="no proposer can lower the misfit further")

    @property
    def _misfit(self) -> float:
        best = self.conditioning.best
        return best.misses.norm / self.source_size if self.source_size else best.misfit

    def _finished(self, leader: Runner) -> str | None:
        goal = max(self.goal, Policy.good_enough * min(self.spent / Policy.patience, 1) ** 2)
        if not self.source_size and self.conditioning.error() < goal:
            return f"the estimated error is below {goal:.0e}"
        if self._misfit < Policy.goal / 4:
            return "the misfit is rounding error"
        is_stuck = self._misfit < Policy.good_enough and (_has_stalled(leader, 1) or not leader.layout)
        return "the misfit has stopped falling" if is_stuck else None

    def _is_hopeless(self, run: Runner) -> bool:
        """Until some proposer converges, none is: each may be too narrow yet for the field's detail."""
        assert run.layout is not None
        if self._misfit > Policy.converging_misfit:
            return False
        best = self.conditioning.best
        is_behind = _least_miss(run) > Policy.outclassed * best.misses.norm and run.layout.width > best.layout.width / 2
        return (is_behind and len(run.trials) > 2) or _has_stalled(run, 3 if run.layout.width < Policy.wide else 2)

    def _has_settled(self, run: Runner) -> bool:
        """Whether a wider basis no longer finds much weaker modes. A large gain must have stopped growing."""
        *earlier, gain = (
            root_mean_square(trial.weakest_mode / self.judge.problem.scales.sizes) for trial in run.trials
        )
        return bool(earlier) and gain < (3 if gain < Policy.large_gain else Policy.agreement) * max(earlier)


def _misses(run: Runner) -> list[float]:
    return [trial.misses.norm for trial in run.trials]


def _least_miss(run: Runner) -> float:
    return min(_misses(run))


def _has_stalled(run: Runner, steps: int) -> bool:
    return len(run.trials) > steps and min(_misses(run)[-steps:]) > min(_misses(run)[:-steps]) / Policy.least_fall


def _is_idle(run: Runner) -> bool:
    widths, steps = [trial.layout.width for trial in run.trials], Policy.idle_steps
    return len(widths) > steps and max(widths[-steps:]) <= max(widths[:-steps])


def _priority(run: Runner) -> float:
    assert run.layout is not None
    return run.layout.width * _least_miss(run) ** Policy.lead


def _cost(run: Runner) -> float:
    """Of the next layout, whose rows grow with its width."""
    if not run.trials or not run.layout:
        return 0.0
    last, width = run.trials[-1], run.layout.width
    rows = len(last.misses.weighted) * width / last.layout.width
    is_special = any(
        isinstance(shape := layer.family.shape, Waves) and shape.is_separated for layer in run.layout.layers
    )
    per_entry = (Policy.special_cost if is_special else last.field.shape[1]) + width / Policy.wide
    return rows * width * per_entry * (Policy.complex_cost if np.iscomplexobj(last.posterior.mean) else 1)
