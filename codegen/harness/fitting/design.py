"""A design is a prior over solutions: some families, a bandwidth, a taper and a width."""

from dataclasses import dataclass

import numpy as np

from codegen.harness.basis import Block, Workshop
from codegen.harness.fitting.sampling import spread_weights
from derive import Family

FEWEST_DRAWS = 4
_SOURCE_DISTANCE = 6.0
"""Sources lie this many half extents, divided by the bandwidth, outside the domain."""


@dataclass(frozen=True)
class Design:
    """Frequencies fill a ball, and the amplitudes' deviation falls as exp(-depth * (frequency / its radius)^tail)."""

    families: tuple[Family, ...]
    width: int = 128
    bandwidth: float = 8.0
    """The ball's radius, in radians for each half extent of the domain."""
    depth: float = 8.0
    tail: float = 2.0
    stretch: tuple[float, ...] = ()
    """A factor on the bandwidth along each coordinate."""
    hollows: tuple[tuple[float, ...], ...] = ()
    """Holes in the data that get sources too: each a centre and a radius, in half extents from the middle."""

    @property
    def is_finite(self) -> bool:
        return all(family.is_finite for family in self.families)

    @property
    def has_taper(self) -> bool:
        return any(weight.is_frequency for family in self.families for weight in family.weights)

    @property
    def has_sources(self) -> bool:
        return any(family.has_positions for family in self.families)

    @property
    def has_scale(self) -> bool:
        return self.has_taper or self.has_sources

    @property
    def can_fill_hollows(self) -> bool:
        return any(map(_may_lie_anywhere, self.families))

    def blocks(self, workshop: Workshop, seed: int) -> list[Block]:
        """The open-ended families share the width, with little for the primary ones where they only assist."""
        assisted = any(not family.primary and not family.is_finite for family in self.families)
        shares = [0 if f.is_finite else 0.5 if f.primary and assisted else 1 for f in self.families]
        return [
            self._drawn(workshop, family, self.width * share / sum(shares), seed + k)
            if share
            else workshop.finite(family)
            for k, (family, share) in enumerate(zip(self.families, shares, strict=True))
        ]

    def _drawn(self, workshop: Workshop, family: Family, neurons: float, seed: int) -> Block:
        draws = spread_weights(family, max(round(neurons / family.neurons_per_draw), FEWEST_DRAWS), seed)
        reach = workshop.frame(family)[1]
        stretch = np.array(self.stretch if len(self.stretch) == len(reach) else 1.0)
        lengths = reach / (self.bandwidth * stretch) * (_SOURCE_DISTANCE if family.has_positions else 1)
        if self.hollows and _may_lie_anywhere(family):
            return workshop.placed(family, self._around_hollows(draws.standard) * reach, normalise=True)
        block = workshop.drawn(family, draws.standard, lengths)
        block.rescale(np.exp(-self.depth * draws.roughness**self.tail))
        return block

    def _around_hollows(self, directions: np.ndarray) -> np.ndarray:
        """Positions on a sphere around the data and on one in each hollow; more bandwidth brings them closer."""
        closeness = self.bandwidth / (self.bandwidth + _SOURCE_DISTANCE)
        spheres = np.array(
            [(*np.zeros(directions.shape[1]), np.sqrt(directions.shape[1]) / closeness**2), *self.hollows]
        )
        chosen = spheres[np.arange(len(directions)) * len(spheres) // len(directions)]
        return chosen[:, :-1] + closeness * chosen[:, -1:] * directions


def _may_lie_anywhere(family: Family) -> bool:
    return family.has_positions and family.causal is None and family.chart is None
