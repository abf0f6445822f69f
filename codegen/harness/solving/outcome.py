"""What the attempts at a problem show: the best field, its error, and whether it is the only one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codegen.harness.linear import ratio, root_mean_square
from codegen.harness.solving.attempt import Attempt
from codegen.harness.solving.task import Task

_EXACT = 1e-14
SUSPECT = 1e7
"""An amplification above this may be an infinite one that the basis is too narrow to show."""
_FREE = 1e-3
"""A field is free if rounding errors alone change it by this share."""
AGREEMENT = 1.2
"""Of bases that show the same amplification. Where it is infinite, each wider one shows several times more."""


@dataclass(frozen=True)
class Outcome:
    task: Task
    attempts: Sequence[Attempt]
    expanding: float | None = None
    """The size of the sources, if only they are to be matched. Any solution will do then."""

    @property
    def best(self) -> Attempt:
        """The least misfit. A finite basis that is exact to rounding is the whole answer, without stray neurons."""
        exact = (a for a in self.attempts if a.layout.is_finite and a.misfit.norm < _EXACT * self._field_size(a))
        return next(exact, None) or min(self.attempts, key=lambda attempt: attempt.misfit.norm)

    @property
    def looseness(self) -> float:
        """The largest ratio of a field to its misfit, in natural units: a lower bound on the problem's condition."""
        return max(looseness_of(self.task, attempt) for attempt in self.attempts)

    @property
    def loosest(self) -> np.ndarray:
        """A field that the conditions leave free, from the narrowest basis that has one."""
        return next(a.loosest for a in self.attempts if a.amplification >= min(SUSPECT, self.amplification))

    @property
    def amplification(self) -> float:
        return max(attempt.amplification for attempt in self.attempts)

    @property
    def is_free(self) -> bool:
        """Whether some field obeys the conditions with zero right sides, to working precision."""
        return self.expanding is None and self.amplification > max(_FREE / self._rounding, SUSPECT)

    @property
    def is_unique(self) -> bool:
        """A large amplification is taken for finite once three bases agree on it, or one that holds every solution."""
        if self.expanding is not None or not self.attempts:
            return self.expanding is not None
        agreeing = sum(AGREEMENT * attempt.amplification > self.amplification for attempt in self.attempts)
        is_finite = self.amplification < SUSPECT or agreeing >= 3 or self.attempts[0].layout.is_finite
        return is_finite and not self.is_free

    @property
    def shortfall(self) -> float:
        """The best misfit, relative to the field."""
        return ratio(self.best.misfit.norm, self.expanding or self._field_size(self.best))

    @property
    def gain(self) -> float:
        """The largest field that a misfit of one could hide."""
        return max(self.task.scales.sizes.min(), *(root_mean_square(attempt.loosest) for attempt in self.attempts))

    def error(self, further_misfit: float = 0.0) -> float:
        """The relative L2 error of the best attempt: what its misfit could hide, plus rounding."""
        best = self.best
        cancellation = np.finfo(float).eps * root_mean_square(best.bulk) / math.sqrt(len(best.basis))
        rounding = self._rounding * max(self.amplification, 1) * root_mean_square(best.field)
        return ratio(
            self.gain * (best.misfit.norm + further_misfit) + cancellation + rounding, root_mean_square(best.field)
        )

    @property
    def _rounding(self) -> float:
        """Of a neuron: each natural length that the coordinates span costs a unit in the last place."""
        reach = abs(np.array(self.task.problem.domain.box)).max(axis=1) / self.task.scales.lengths
        return float(np.finfo(float).eps * reach.max())

    def _field_size(self, attempt: Attempt) -> float:
        return root_mean_square(attempt.field / self.task.scales.sizes)


def looseness_of(task: Task, attempt: Attempt) -> float:
    return root_mean_square(attempt.loosest / task.scales.sizes)
