"""The one loop in which layouts are tried."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from codegen.harness.placement.layout import Layout
from codegen.harness.placement.trial import Proposer, Stop, Trial
from codegen.harness.search.judge import Judge


@dataclass(eq=False)
class Run[L: Layout, T: Trial]:
    """One proposer, and its trials so far."""

    proposer: Proposer[L, T]
    index: int = 0
    """Its place among the proposers."""
    trials: list[T] = field(default_factory=list)
    stop: Stop[T] | None = None

    @property
    def name(self) -> str:
        return getattr(self.proposer, "__name__", "proposer").replace("_", " ")

    @cached_property
    def layout(self) -> L | None:
        """The next one to try. It is made on demand, since most searches end before most proposers start."""
        try:
            return self.proposer.send(self.trials[-1]) if self.trials else next(self.proposer)
        except StopIteration as end:
            self.stop = end.value
            return None

    @property
    def best(self) -> T:
        return self.stop.choice if self.stop and self.stop.choice else max(self.trials, key=lambda trial: trial.score)

    def record(self, trial: T) -> None:
        self.trials.append(trial)
        del self.layout

    def retire(self, reason: str) -> None:
        self.layout, self.stop = None, Stop(reason)


type Controller[L: Layout, T: Trial] = Callable[[Sequence[Run[L, T]], Sequence[T]], Run[L, T] | str]
"""From the runs and all trials in order: the run whose layout is tried next, or the reason to stop."""


def in_turn[L: Layout, T: Trial](runs: Sequence[Run[L, T]], trials: Sequence[T]) -> Run[L, T] | str:
    """Each proposer until it stops by itself."""
    return next((run for run in runs if run.layout), "")


def grow[L: Layout, T: Trial](
    proposers: Sequence[Proposer[L, T]], judge: Judge[L, T], control: Controller[L, T] = in_turn
) -> list[Run[L, T]]:
    """Judge the layouts of the proposers that `control` picks until it stops, and note each trial in the trace."""
    runs, trials, latest = [Run(proposer, k) for k, proposer in enumerate(proposers)], list[T](), {}
    while not isinstance(run := control(runs, trials), str):
        assert run.layout is not None
        trials.append(judge(run.layout))
        run.record(trials[-1])
        latest[run] = len(judge.trace.steps)
        judge.trace.record(run.name, trials[-1])
    for stopped, index in latest.items():
        judge.trace.remark(stopped.stop.reason if stopped.stop else "", index)
    if trials:
        judge.trace.remark(run)
    return runs


def replayed[L: Layout, T: Trial](run: Run[L, T], trial: T, proposers: Sequence[Proposer[L, T]]) -> L | None:
    """The layout that takes the place of the trial's among the proposers of a problem with other coefficients."""
    if run.index >= len(proposers) or (again := Run(proposers[run.index])).name != run.name:
        return None
    for earlier in run.trials:
        if earlier is trial or not again.layout:
            break
        again.record(earlier)
    return again.layout
