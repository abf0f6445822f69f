"""The result of a search: neurons with their amplitudes, and how they were found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from codegen.harness.linear import Posterior
from codegen.harness.placement.trial import DataTrial, Trial
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.search.conditioning import Conditioning
from codegen.harness.search.evidence import BATCH
from codegen.harness.search.grow import Run
from codegen.harness.search.judge import Judge
from codegen.harness.space import Basis
from derive import Derivation


@dataclass(frozen=True)
class Solution:
    judge: Judge[Any, Any]
    derivation: Derivation | None
    """None if the equation is collocated."""
    trial: Trial
    basis: Basis
    posterior: Posterior
    """The trial's, or the same on all rows."""
    run: Run[Any, Any] | None = None
    """That gave the trial, so that its layout can be made again for other coefficients."""
    conditioning: Conditioning | None = None
    """Given if the conditions alone set the amplitudes."""

    @classmethod
    def of(cls, judge: Judge[Any, Any], derivation: Derivation | None, trial: Trial, **more: Any) -> Solution:
        return cls(judge, derivation, trial, trial.basis, trial.posterior, **more)

    @property
    def is_proved(self) -> bool:
        """Whether the whole model is proved to obey the equation, sources included."""
        return bool(self.derivation and self.derivation.status == "proved" and not self.judge.particular.layout)

    @property
    def error(self) -> float:
        """The relative error that the conditions' misfit, the expansion and a computed basis could cause."""
        if not (found := self.conditioning):
            return 0.0
        problem, share = self.judge.problem, self.judge.particular.share
        computed = (self.derivation and self.derivation.residual) or 0.0
        sources = share and share * problem.source_size * problem.spans.max()
        return found.error(sources) + computed * max(found.gain / problem.scales.sizes.min(), problem.spans.max())

    @property
    def is_unique(self) -> bool:
        """Where the basis's own error swamps a large amplification, that cannot be told from a resonance."""
        found = self.conditioning
        return found is not None and found.is_unique and (not found.is_suspect or self.error < Policy.usable_error)

    def field(self, points: np.ndarray) -> np.ndarray:
        """(n, unknowns)."""
        return self.posterior.mean @ self.basis.jets(points) + self.judge.particular.field(points)

    def residuals(self, observations: Observations) -> np.ndarray:
        """The weighted values less the model's, column by column."""
        if isinstance(trial := self.trial, DataTrial) and trial.observations is observations:
            return trial.values - trial.matrix @ self.posterior.mean[: len(trial.basis)]
        batches = [[rows.take(slice(k, k + BATCH))] for rows in observations.rows for k in range(0, len(rows), BATCH)]
        particular, amplitudes = self.judge.particular, self.posterior.mean
        return np.concatenate([particular.targets(rows) - self.basis.matrix(rows) @ amplitudes for rows in batches])
