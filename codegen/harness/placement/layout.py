"""What a proposer offers: neurons, before they are made."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from codegen.geometry import Focus
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.problem import Observations
from codegen.harness.space import Basis, Space


class Layout(ABC):
    @abstractmethod
    def basis(self, space: Space, seed: int) -> Basis: ...

    @property
    @abstractmethod
    def is_finite(self) -> bool:
        """Whether it has no inner weights to choose."""

    def columns(self, space: Space, seed: int, observations: Observations) -> tuple[Basis, np.ndarray]:
        """The basis, scaled as a prior for these observations, and its matrix on them."""
        basis = self.basis(space, seed)
        return basis, basis.matrix(observations.rows)

    def penalty(self, noise: float) -> float:
        """The log evidence that it owes for inner weights that were fitted to the data."""
        return 0.0


@dataclass(frozen=True)
class Placement(Layout):
    """Neurons with given inner weights, and what their rows need."""

    layers: tuple[PlacedLayer, ...]
    density: np.ndarray | float = 0.0
    """Nodes per unit length, along each coordinate."""
    foci: tuple[Focus, ...] = ()
    collocates: bool = False
    """Whether the neurons are no solutions, so that the equation is among the rows."""

    @property
    def width(self) -> int:
        return sum(layer.width for layer in self.layers)

    @property
    def is_finite(self) -> bool:
        return all(layer.family.is_finite for layer in self.layers)

    def basis(self, space: Space, seed: int) -> Basis:
        return Basis(tuple(layer.block(space) for layer in self.layers))
