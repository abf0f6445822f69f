"""What the diagnostics need to know of a Gaussian prior on the field."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from codegen.harness.rows import Probe, Rows

_SIZE_SAMPLE = 64


class FieldPrior(ABC):
    """Covariances of rows, whose weights are not applied."""

    label: str
    is_exact = False
    """Whether it is known beforehand to obey the equation."""
    has_kink = False
    error: float = 0.0
    """The relative error of the covariances, where they come from quadrature."""
    flops: float = 500.0
    """The rough cost of one covariance."""

    @abstractmethod
    def between(self, first: Rows, second: Rows) -> np.ndarray:
        """One block of K_PINN: (first, second)."""

    @abstractmethod
    def variance(self, rows: Rows) -> np.ndarray:
        """The diagonal of `between(rows, rows)`."""

    def mean(self, rows: Rows) -> np.ndarray:
        return np.zeros(len(rows))

    def size(self, rows: Rows) -> float:
        """About the largest variance that a row would have if its terms did not cancel."""
        rows = rows.take(slice(None, None, 1 + len(rows) // _SIZE_SAMPLE))
        alone = [replace(rows, probes=(_only(probe, key),)) for probe in rows.probes for key in probe.terms]
        return float(np.max(sum(abs(self.variance(term)) for term in alone), initial=0))


def _only(probe: Probe, kept: tuple) -> Probe:
    """The other terms stay, times zero, so that the block that is already printed serves."""
    return Probe(probe.points, {key: c * (key == kept) for key, c in probe.terms.items()})


class Stretched(FieldPrior):
    """The prior of f(factor * x): a network whose input weights are that much larger."""

    def __init__(self, prior: FieldPrior, factor: float) -> None:
        self.prior, self.factor = prior, factor
        self.label, self.flops, self.has_kink = prior.label, prior.flops, prior.has_kink

    def between(self, first: Rows, second: Rows) -> np.ndarray:
        return self.prior.between(self._moved(first), self._moved(second))

    def variance(self, rows: Rows) -> np.ndarray:
        return self.prior.variance(self._moved(rows))

    def _moved(self, rows: Rows) -> Rows:
        probes = (
            Probe(self.factor * probe.points, {key: self.factor ** sum(key[1]) * c for key, c in probe.terms.items()})
            for probe in rows.probes
        )
        return replace(rows, probes=tuple(probes))
