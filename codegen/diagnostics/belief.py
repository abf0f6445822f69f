"""A Gaussian belief about the weights of a kernel's features, and what observing rows does to it."""

from dataclasses import dataclass

import numpy as np

from codegen.diagnostics.spectrum import Spectrum
from codegen.harness import linear


@dataclass(frozen=True)
class Belief:
    """The weights are mean + root @ z, for standard normal z."""

    mean: np.ndarray
    root: np.ndarray

    @classmethod
    def prior(cls, count: int) -> Belief:
        return cls(np.zeros(count), np.eye(count))

    def given(self, design: np.ndarray, values: np.ndarray, eta: float) -> Update:
        """Observe design @ weights = values, with noise of variance 1/eta. One SVD gives posterior and spectrum."""
        source = values - design @ self.mean
        if not design.any():
            nothing = Spectrum(np.zeros(0), np.zeros(0), float(np.linalg.norm(source) ** 2), eta)
            return Update(self, nothing, self.root[:, :0])
        svd = linear.Spectrum.of(design @ self.root, source)
        moved, stiffness = self.root @ svd.directions, 1 + eta * svd.singular**2
        mean = self.mean + moved @ (eta * svd.singular / stiffness * svd.projections)
        root = self.root - (moved * (1 - stiffness**-0.5)) @ svd.directions.conj().T
        spectrum = Spectrum(svd.singular**2, abs(svd.projections) ** 2, svd.remainder, eta)
        return Update(Belief(mean, root), spectrum, moved)


@dataclass(frozen=True)
class Update:
    belief: Belief
    spectrum: Spectrum
    directions: np.ndarray
    """In columns: the weights that give each mode, times the root of its eigenvalue."""
