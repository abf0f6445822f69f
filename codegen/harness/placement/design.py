"""A design is a prior over solutions: some families, a bandwidth, a taper and a width."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import sympy
from scipy.special import ndtri

from codegen.geometry.sampling import evenly, on_sphere
from codegen.harness.placement.layout import Layout
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.space import Basis, Block, Space
from derive import Derivation, Family
from derive.priors import Normal, Position
from derive.shapes import MergingModes, Polynomials, Ridges, Shape, Sources

_FEWEST_DRAWS = 4
_UNSEEN = 1e-11
"""Neurons this much smaller on the rows than others do not show in the data."""


@dataclass(frozen=True)
class Design(Layout):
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

    def basis(self, space: Space, seed: int) -> Basis:
        """The open-ended families share the width, with less for the primary ones where they only assist."""
        assisted = any(not family.primary and not family.is_finite for family in self.families)
        shares = [0 if f.is_finite else Policy.assisting_share if f.primary and assisted else 1 for f in self.families]
        return Basis(
            tuple(
                self._drawn(space, family, self.width * share / sum(shares), seed + k)
                if share
                else space.finite(family)
                for k, (family, share) in enumerate(zip(self.families, shares, strict=True))
            )
        )

    def columns(self, space: Space, seed: int, observations: Observations) -> tuple[Basis, np.ndarray]:
        """Each profile gets the same prior variance on the rows, whatever the unknowns' units.

        Blocks that overflow or are undefined on the rows are left out.
        """
        pairs = ((block, Basis((block,)).matrix(observations.rows)) for block in self.basis(space, seed).blocks)
        kept = [(block, matrix, _sizes(block, matrix)) for block, matrix in pairs if np.isfinite(matrix).all()]
        if not kept:
            return Basis(()), np.zeros((observations.size, 0))
        largest = max(size.max() for _, _, size in kept) or 1.0
        for block, matrix, size in kept:
            factors = _emphasis(block.family, observations) / np.where(size > _UNSEEN * largest, size, largest)
            block.rescale(factors)
            matrix *= factors
        return Basis(tuple(block for block, _, _ in kept)), np.hstack([matrix for _, matrix, _ in kept])

    def _drawn(self, space: Space, family: Family, neurons: float, seed: int) -> Block:
        standard, radii = spread_weights(family, max(round(neurons / family.neurons_per_draw), _FEWEST_DRAWS), seed)
        reach = space.frame(family)[1]
        if self.hollows and _may_lie_anywhere(family):
            return space.placed(family, self._around_hollows(standard) * reach, normalise=True)
        stretch = np.array(self.stretch if len(self.stretch) == len(reach) else 1.0)
        lengths = reach / (self.bandwidth * stretch) * (Policy.source_distance if family.has_positions else 1)
        block = space.drawn(family, standard, lengths)
        block.rescale(np.exp(-self.depth * radii**self.tail))
        return block

    def _around_hollows(self, directions: np.ndarray) -> np.ndarray:
        """Positions on a sphere around the data and on one in each hollow; more bandwidth brings them closer."""
        closeness, dimension = self.bandwidth / (self.bandwidth + Policy.source_distance), directions.shape[1]
        spheres = np.array([(*np.zeros(dimension), np.sqrt(dimension) / closeness**2), *self.hollows])
        chosen = spheres[np.arange(len(directions)) * len(spheres) // len(directions)]
        return chosen[:, :-1] + closeness * chosen[:, -1:] * directions


def candidates(derivation: Derivation) -> list[Design]:
    """The primary families alone, and with those of each other shape that spans something new."""
    always = tuple(f for f in derivation.families if f.is_finite and not isinstance(f.shape, MergingModes))
    primary = tuple(family for family in derivation.primary if not family.is_finite)
    groups: dict[type[Shape], list[Family]] = {}
    for family in derivation.families:
        if not family.primary and not family.is_finite and _spans_more(family.shape):
            groups.setdefault(type(family.shape), []).append(family)
    others: list[Sequence[Family]] = [(), *groups.values()]
    return [replace(Design((*group, *primary, *always)), width=Policy.first_design_width) for group in others]


def spread_weights(family: Family, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread standard numbers, (count, weights), with the frequencies in the unit ball; and their radii."""
    in_ball = [weight.is_frequency or isinstance(weight.prior, Position) for weight in family.weights]
    ball = np.flatnonzero(in_ball)
    normal = [k for k, weight in enumerate(family.weights) if isinstance(weight.prior, Normal) and not in_ball[k]]
    standard, radii = evenly(count, len(in_ball), seed), np.zeros(count)
    if family.has_positions and not family.causal:
        standard[:, ball] = on_sphere(evenly(count, len(ball) - 1, seed), len(ball))
    elif family.has_positions:
        standard = 4 * standard - 2
    elif len(ball) == 1:
        standard[:, ball] = 2 * standard[:, ball] - 1
        radii = abs(standard[:, ball[0]])
    elif len(ball):
        radii = standard[:, ball[0]] ** (len(ball) ** -Policy.radial_crowding)
        standard[:, ball] = radii[:, None] * on_sphere(standard[:, ball[1:]], len(ball))
    standard[:, normal] = ndtri(standard[:, normal])
    return standard, radii


def _spans_more(shape: Shape) -> bool:
    return not (isinstance(shape, Sources) and shape.order or isinstance(shape, Ridges) and shape.direction is None)


def _may_lie_anywhere(family: Family) -> bool:
    return family.has_positions and family.causal is None and family.chart is None


def _sizes(block: Block, matrix: np.ndarray) -> np.ndarray:
    """For each neuron, the deviation on the rows of its profile's draws together; in a finite family, its own."""
    variances = np.einsum("ij,ij->j", matrix, matrix.conj()).real / len(matrix)
    if block.family.is_finite:
        return np.sqrt(variances)
    parts = block.family.neurons_per_draw // len(block.family.profiles)
    totals = variances.reshape(block.draws, -1, parts).sum((0, 2))
    return np.sqrt(np.tile(np.repeat(totals, parts), block.draws))


def _emphasis(family: Family, observations: Observations) -> np.ndarray | float:
    """Polynomials supply the trend: a constant as large as the data's offset, and less of each higher degree."""
    if not isinstance(family.shape, Polynomials):
        return 1.0
    degrees = _degrees(family)
    spreads = [(np.std(rows.values), abs(np.mean(rows.values))) for rows in observations.rows if len(rows)]
    offset = max(min(mean / spread, 1e8) if spread else 0 for spread, mean in spreads)
    return np.where(degrees == 0, 1 + offset, Policy.trend_decay**degrees)


@lru_cache(maxsize=8)
def _degrees(family: Family) -> np.ndarray:
    degrees = [max(sympy.total_degree(entry, *family.variables) for entry in profile) for profile in family.profiles]
    return np.repeat(np.array(degrees, float), family.neurons_per_draw // len(degrees))
