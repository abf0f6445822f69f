"""The record of a search, and its progress."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from codegen.harness.placement.trial import Trial

type Progress = Callable[[str, float], None]
"""Is told what is being done, and the share of that which is done."""


@dataclass(frozen=True)
class TraceLine:
    """One trial."""

    proposer: str
    width: int
    rows: int
    misfit: float
    """The miss that is expected on a new row, as a share of the field."""
    score: float
    """Higher is better among steps on the same data. The log evidence, or minus the log of the conditions' miss."""
    remark: str = ""
    """Why the proposer or the search stopped here, or the coefficients that were reached."""


@dataclass
class Trace:
    progress: Progress | None = None
    steps: list[TraceLine] = field(default_factory=list)

    def advance(self, doing: str, share: float) -> None:
        if self.progress:
            self.progress(doing, share)

    def record(self, proposer: str, trial: Trial, remark: str = "") -> None:
        self.steps.append(TraceLine(proposer, len(trial.basis), trial.rows, trial.misfit, trial.score, remark))

    def remark(self, text: str, index: int = -1) -> None:
        step = self.steps[index]
        self.steps[index] = replace(step, remark="; ".join(filter(None, (step.remark, text))))
