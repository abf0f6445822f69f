"""What a strategy proposes, and what it is told in return."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from codegen.harness.problems.mesh import Focus
from codegen.harness.solving.layers import Layer

MAX_WIDTH = 2600


@dataclass(frozen=True)
class Layout:
    """Neurons, with what their rows need: nodes per unit length along each coordinate, and where nodes must crowd."""

    layers: tuple[Layer, ...]
    density: np.ndarray | float = 0.0
    foci: tuple[Focus, ...] = ()
    collocates: bool = False
    """Whether the neurons are no solutions, so that the equation is among the rows."""

    @property
    def width(self) -> int:
        return sum(layer.width for layer in self.layers)

    @property
    def is_finite(self) -> bool:
        return all(layer.family.is_finite for layer in self.layers)


@dataclass(frozen=True)
class Misfit:
    """At fresh points: each row's weighted miss."""

    points: np.ndarray
    weighted: np.ndarray

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.weighted))


Strategy = Generator[Layout, Misfit]
"""Ever wider layouts. It is sent the misfit of each, and may use that to place the next."""


def next_layout(strategy: Strategy, misfit: Misfit | None) -> Layout | None:
    """`misfit` is that of the previous layout, if there was one."""
    try:
        return next(strategy) if misfit is None else strategy.send(misfit)
    except StopIteration:
        return None
