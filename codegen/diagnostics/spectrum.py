"""How fast each mode of a source is learnt: the residual is -(1 + eta A)^-1 source."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from derive.errors import Error

RESOLUTION = 1e-14
"""Eigenvalues below this share of the largest are lost in the rounding of the kernel's values."""


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues of A, largest first, and the source's squared coefficient in each mode."""

    eigenvalues: np.ndarray
    powers: np.ndarray
    unreachable: float
    """The squared norm of the part of the source that lies in no mode."""
    eta: float

    @property
    def source(self) -> float:
        """The squared norm of the whole source."""
        return float(self.powers.sum() + self.unreachable)

    @property
    def q(self) -> float:
        """The squared residual as a share of the squared source: 0 is learnt, and 1 is ignored."""
        return self.q_at(self.eta)

    @property
    def alignment(self) -> np.ndarray:
        """The share of the squared source that lies in the first 1, 2, ... modes."""
        return np.cumsum(self.powers) / self.source if self.source else np.ones(len(self.powers))

    @property
    def modes_learnt(self) -> int:
        """The number of modes that are more than half learnt, since eta * eigenvalue > 1."""
        return int((self.eta * self.eigenvalues > 1).sum())

    def q_at(self, eta: float) -> float:
        left = (self.powers / (1 + eta * self.eigenvalues) ** 2).sum() + self.unreachable
        return float(left / self.source) if self.source else 0.0

    def modes_for(self, residual: float) -> int | None:
        """The fewest leading modes that hold all but the relative `residual` of the source, if any do."""
        enough = np.flatnonzero(1 - self.alignment <= residual**2)
        return int(enough[0]) + 1 if len(enough) else None

    def eta_for(self, residual: float) -> float:
        """The eta at which sqrt(Q) falls to `residual`; infinite if no mode that can be resolved brings it there."""
        if not 0 < residual < 1:
            raise Error(f"the wanted residual is relative to the source, so it lies between 0 and 1, not at {residual}")
        if not self.source:
            return 0.0
        if not self.eigenvalues.any():
            return math.inf
        low, high = np.log(np.array([RESOLUTION * (1 - residual), 1 / RESOLUTION]) / self.eigenvalues[0])
        if self.q_at(math.exp(high)) > residual**2:
            return math.inf
        return math.exp(brentq(lambda power: self.q_at(math.exp(power)) - residual**2, low, high, xtol=1e-12))
