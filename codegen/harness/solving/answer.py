"""Amplitudes for a basis, with all that a report says of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from codegen.harness.basis import Basis
from codegen.harness.result import Samples
from codegen.harness.solving.freedom import not_unique
from codegen.harness.solving.layout import Misfit
from codegen.harness.solving.outcome import SUSPECT
from codegen.harness.solving.solution import Solution
from derive.errors import Error

_CONTRADICTION = 1e-6
_LEAST_ERROR, _WILDEST = 1e-16, 1e3


@dataclass(frozen=True)
class Answer:
    solution: Solution
    basis: Basis
    amplitudes: np.ndarray
    uncertainty: np.ndarray
    error: float
    """The solver's own estimate."""
    misfit: Misfit
    gain: float
    """The largest field that a misfit of one could hide."""
    explains_data: bool = True
    noise: Mapping[str, float] = field(default_factory=dict)
    samples: Samples | None = None
    params: Mapping[str, float] = field(default_factory=dict)
    params_std: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    noise_error: float = 0.0
    """The further error that the noise or the gaps in the data cause, which is no failure of the solver."""

    def with_error(self, error: float) -> Answer:
        """With its uncertainty scaled to that error, so that `Fit.std` agrees with the report."""
        inside = self.basis.jets(self.solution.task.watched)
        field = self.amplitudes @ inside + self.solution.known.jets(self.solution.task.watched)[:, 0]
        size = np.linalg.norm(field) * min(np.hypot(error, self.noise_error), _WILDEST)
        modes = self.uncertainty * size / (np.linalg.norm(self.uncertainty.T @ inside) or 1)
        return replace(self, error=error, uncertainty=np.nan_to_num(modes))


def answer_of(solution: Solution) -> Answer:
    """From the conditions alone, which must determine the field."""
    outcome = solution.outcome
    if not solution.is_unique:
        raise not_unique(outcome)
    best = outcome.best
    overdetermined = best.layout.is_finite and len(best.misfit.weighted) > len(best.basis)
    if len(solution.task.spans) == 1 and overdetermined and outcome.shortfall > _CONTRADICTION:
        raise Error(
            f"the conditions conflict: no solution of the equation meets them all, since it has only {len(best.basis)} "
            "free constants; remove a condition, or check their values"
        )
    notes: tuple[str, ...] = ()
    if outcome.amplification >= SUSPECT:
        notes = (f"the conditions barely determine the field: it may change {outcome.amplification:.0e} times as much",)
    answer = Answer(solution, best.basis, best.amplitudes, best.doubts, 0.0, best.misfit, outcome.gain, notes=notes)
    return answer.with_error(max(solution.error, _LEAST_ERROR))
