"""How data judge values of the coefficients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.problem.coefficients import Coefficients
from codegen.harness.search.solution import Solution
from codegen.harness.search.trace import Trace


@dataclass(frozen=True)
class Estimate:
    """Values of the coefficients, and the solution that they give on some observations."""

    numbers: np.ndarray
    first: np.ndarray
    """The values from which the descent started."""
    observations: Observations
    solution: Solution | None
    score: float
    """The log likelihood, up to a constant."""
    misfit: float

    @property
    def units(self) -> np.ndarray:
        """A typical change of each coefficient."""
        units = np.maximum(abs(self.numbers), Policy.least_unit * abs(self.first))
        return np.where(units > 0, units, 1.0)


@dataclass(frozen=True)
class Slopes:
    """The problem linearised in the coefficients, each in its unit, and in units of the noise."""

    jacobian: np.ndarray
    """Of the residuals, once the amplitudes have followed."""
    gradient: np.ndarray
    """Of the score."""
    influence: np.ndarray
    """The length of each column of the Jacobian before anything cancels in it."""
    resolution: float
    """A combination of coefficients whose effect is below this share of their influence has none."""
    noise: float
    """The deviation of a weighted row, as the residuals show it."""
    amplitudes: np.ndarray | None = None
    """(neurons, coefficients): how the amplitudes follow, if the model holds the coefficients as parameters."""
    field: np.ndarray | None = None
    """If it does not: how the field changes at some points of the domain, as a share of its norm there."""

    def decomposed(self) -> tuple[np.ndarray, np.ndarray]:
        """The root of the covariance, (coefficients, modes), and the unit combinations that have no effect."""
        scales = np.where(self.influence > 0, self.influence, 1)
        padded = np.vstack([self.jacobian / scales, np.zeros((len(scales), len(scales)))])
        _, singular, right = np.linalg.svd(padded, full_matrices=False)
        seen = singular > self.resolution
        return (right[seen] / singular[seen, None] / scales).T, right[~seen]


@dataclass(frozen=True)
class Likelihood(ABC):
    coefficients: Coefficients
    observations: Observations
    """All of them, in a random order."""
    trace: Trace

    @abstractmethod
    def start(self) -> Estimate:
        """A rough one, near the best peak that a scan finds."""

    @abstractmethod
    def moved(self, estimate: Estimate, numbers: np.ndarray) -> Estimate:
        """With the same observations and the same kind of neurons."""

    @abstractmethod
    def slopes(self, estimate: Estimate, observations: Observations | None = None) -> Slopes:
        """Good enough for a step on the estimate's own observations; or, on given ones, for error bars."""

    @abstractmethod
    def refined(self, estimate: Estimate, turn: int) -> Estimate:
        """The same values, with neurons that are chosen for them, on as many rows as a descent needs."""

    def rivals(self, estimate: Estimate) -> list[Estimate]:
        """Other neurons for the same values, with which a descent may get further."""
        return []

    def is_admissible(self, estimate: Estimate) -> bool:
        return bool(np.isfinite(estimate.score))

    def is_final(self, estimate: Estimate) -> bool:
        """Whether no other peak could be better."""
        return False
