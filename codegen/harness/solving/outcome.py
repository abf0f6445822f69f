"""What the attempts at a problem show: the best field, its error, and whether it is the only one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codegen.harness.solving.attempt import Attempt
from codegen.harness.solving.task import Task

_EXACT = 1e-14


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
        return next(a.loosest for a in self.attempts if a.is_loose)

    @property
    def is_unique(self) -> bool:
        return self.expanding is not None or (bool(self.attempts) and not any(a.is_loose for a in self.attempts))

    @property
    def shortfall(self) -> float:
        """The best misfit, relative to the field."""
        return _ratio(self.best.misfit.norm, self.expanding or self._field_size(self.best))

    def error(self, further_misfit: float = 0.0) -> float:
        """The relative L2 error of the best attempt: what its misfit could hide, plus rounding."""
        best, domain = self.best, self.task.problem.domain
        gain = max(self.task.scales.sizes.min(), *(_size(attempt.loosest) for attempt in self.attempts))
        # Coordinates are rounded too, and each natural length that they span costs a unit in the last place.
        reach = np.max(abs(np.array(domain.box)).max(axis=1) / self.task.scales.lengths)
        rounding = np.finfo(float).eps * (_size(best.bulk) / math.sqrt(len(best.basis)) + reach * _size(best.field))
        return _ratio(gain * (best.misfit.norm + further_misfit) + rounding, _size(best.field))

    def _field_size(self, attempt: Attempt) -> float:
        return _size(attempt.field / self.task.scales.sizes)


def looseness_of(task: Task, attempt: Attempt) -> float:
    return _size(attempt.loosest / task.scales.sizes)


def _size(field: np.ndarray) -> float:
    return float(np.linalg.norm(field) / math.sqrt(len(field)))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else (math.inf if part else 0.0)
