"""What every factorisation of a matrix of neurons on rows offers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Posterior(Protocol):
    @property
    def mean(self) -> np.ndarray:
        """The amplitudes: (neurons,), or (neurons, cases)."""

    def error_modes(self, seed: int) -> np.ndarray:
        """S, (neurons, modes), with S Sᴴ the amplitudes' covariance or an unbiased sketch of it."""


class Factorisation(Protocol):
    def condition(self, values: np.ndarray) -> Posterior:
        """The amplitudes for these values. Further values cost no further factorisation."""

    def weakest(self, inside: np.ndarray) -> np.ndarray:
        """The amplitudes a that maximise |inside @ a| / |matrix @ a|: the field that the rows see least."""


@dataclass(frozen=True)
class Gaussian:
    """mean + root @ z, for standard normal z. It serves as a prior, and as a posterior that is written out."""

    mean: np.ndarray
    root: np.ndarray

    def error_modes(self, seed: int) -> np.ndarray:
        return self.root
