"""What the trials of exact conditions show together: the best field, its error, and whether it is the only one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codegen.harness.linear import ratio, root_mean_square
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from codegen.harness.search.fresh_points import FreshTrial


@dataclass(frozen=True)
class Conditioning:
    problem: Problem
    trials: Sequence[FreshTrial]

    @property
    def best(self) -> FreshTrial:
        """The least misfit. A finite basis that is exact to rounding is the whole answer, without stray neurons."""
        exact = (trial for trial in self.trials if trial.layout.is_finite and trial.misfit < Policy.exact_misfit / 2)
        return next(exact, None) or max(self.trials, key=lambda trial: trial.score)

    @property
    def gain(self) -> float:
        """The largest field that a misfit of one could hide: a lower bound on the problem's condition."""
        return max(self.problem.scales.sizes.min(), *(root_mean_square(trial.weakest_mode) for trial in self.trials))

    @property
    def amplification(self) -> float:
        return max(trial.amplification for trial in self.trials)

    @property
    def is_suspect(self) -> bool:
        return self.amplification >= Policy.suspect_amplification

    @property
    def is_free(self) -> bool:
        """Whether some field obeys the conditions with zero right sides, to working precision."""
        return self.is_suspect and self.amplification * self._rounding > Policy.free_share

    @property
    def is_unique(self) -> bool:
        """A large amplification is taken for finite once three bases agree on it, or one that holds every solution."""
        agreeing = sum(Policy.agreement * trial.amplification > self.amplification for trial in self.trials)
        return not self.is_free and (not self.is_suspect or agreeing >= 3 or self.trials[0].layout.is_finite)

    @property
    def free_field(self) -> np.ndarray:
        """From the narrowest basis that shows one."""
        return next(t.weakest_mode for t in self.trials if t.amplification >= Policy.suspect_amplification)

    def error(self, further_misfit: float = 0.0) -> float:
        """The relative L2 error of the best trial: what its misfit could hide, plus rounding."""
        best, size = self.best, root_mean_square(self.best.field)
        cancellation = np.finfo(float).eps * root_mean_square(best.bulk) / math.sqrt(len(best.basis))
        rounding = self._rounding * max(self.amplification, 1) * size
        return ratio(self.gain * (best.misses.norm + further_misfit) + cancellation + rounding, size)

    @property
    def _rounding(self) -> float:
        """Of a neuron: each natural length that the coordinates span costs a unit in the last place."""
        reach = abs(np.array(self.problem.domain.box)).max(axis=1) / self.problem.scales.lengths
        return float(np.finfo(float).eps * reach.max())
