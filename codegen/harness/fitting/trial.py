"""Trying a prior on some observations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import sympy

from codegen.harness.basis import Basis, Block, Workshop
from codegen.harness.fitting.design import Design
from codegen.harness.fitting.observations import Observations
from codegen.harness.linear import Posterior, Spectrum
from derive import Family

type Fixed = Sequence[tuple[Block, np.ndarray]]
"""Blocks that carry the source term, with their amplitudes."""

_UNSEEN = 1e-11
"""Neurons this much smaller on the rows than others do not show in the data."""
_TREND = 0.3
"""A polynomial's prior deviation falls by this factor with each degree."""


@dataclass(frozen=True)
class Trial:
    basis: Basis
    observations: Observations
    matrix: np.ndarray
    values: np.ndarray
    posterior: Posterior
    score: float
    """The log evidence, or what stands in for it."""
    design: Design
    held_out: float | None = None
    """The error on held-out patches, in the weighted rows' units, if the trial was validated."""

    @property
    def residuals(self) -> np.ndarray:
        return self.values - self.matrix @ self.posterior.mean

    @cached_property
    def misfit(self) -> float:
        """The error expected on a new row, as a share of the values."""
        return self.posterior.left_out / (float(np.sqrt(np.mean(abs(self.values) ** 2))) or np.inf)


@dataclass(frozen=True)
class Task:
    """What all trials of one fit share."""

    workshop: Workshop
    forcing: Callable[[Workshop], Fixed]
    seed: int

    @cached_property
    def fixed(self) -> Fixed:
        return self.forcing(self.workshop)

    def at(self, values: Mapping[str, float]) -> Task:
        return replace(self, workshop=self.workshop.at(values))

    def targets(self, observations: Observations) -> np.ndarray:
        """The weighted values, less what the source term accounts for."""
        values = np.concatenate([rows.weights * rows.values for rows in observations.rows])
        return values - sum(Basis((block,)).matrix(observations.rows) @ amplitudes for block, amplitudes in self.fixed)

    def columns(self, design: Design, observations: Observations) -> tuple[Basis, np.ndarray]:
        return balanced(design.blocks(self.workshop, self.seed), observations)

    def attempt(self, design: Design, observations: Observations, precise: bool = False) -> Trial:
        """`precise` goes straight to the SVD, which is wanted where the data have almost no noise."""
        basis, matrix = self.columns(design, observations)
        values = self.targets(observations)
        if not (np.isfinite(values).all() and matrix.any()):
            empty = Spectrum(np.zeros(0), np.zeros((len(basis), 0)), np.zeros(0), 1.0, len(values), 1.0)
            return Trial(basis, observations, matrix, values, empty.at(1), -np.inf, design)
        posterior = None if precise or design.is_finite else Spectrum.rough(matrix, values).best()
        if posterior is None or posterior.is_blurred:
            posterior = Spectrum.of(matrix, values).best()
        return Trial(basis, observations, matrix, values, posterior, posterior.evidence, design)


def balanced(blocks: Sequence[Block], observations: Observations) -> tuple[Basis, np.ndarray]:
    """Rescale the blocks so that each profile has the same prior variance on the rows, whatever the unknowns' units.

    Blocks that overflow or are undefined on the rows are left out.
    """
    matrices = [Basis((block,)).matrix(observations.rows) for block in blocks]
    kept = [(block, matrix) for block, matrix in zip(blocks, matrices, strict=True) if np.isfinite(matrix).all()]
    if not kept:
        return Basis(()), np.zeros((observations.size, 0))
    sizes = [_sizes(block, matrix) for block, matrix in kept]
    largest = max(size.max() for size in sizes) or 1.0
    for (block, matrix), size in zip(kept, sizes, strict=True):
        factors = _emphasis(block, observations) / np.where(size > _UNSEEN * largest, size, largest)
        block.rescale(factors)
        matrix *= factors
    return Basis(tuple(block for block, _ in kept)), np.concatenate([matrix for _, matrix in kept], axis=1)


def _sizes(block: Block, matrix: np.ndarray) -> np.ndarray:
    """For each neuron, the deviation on the rows of its profile's draws together; in a finite family, its own."""
    variances = np.einsum("ij,ij->j", matrix, matrix.conj()).real / len(matrix)
    if block.family.is_finite:
        return np.sqrt(variances)
    parts = 2 if block.family.part == "both" else 1
    totals = variances.reshape(block.layer.draws, -1, parts).sum((0, 2))
    return np.sqrt(np.tile(np.repeat(totals, parts), block.layer.draws))


def _emphasis(block: Block, observations: Observations) -> np.ndarray | float:
    """Polynomials supply the trend: a constant as large as the data's offset, and less of each higher degree."""
    if block.family.group != "polynomials":
        return 1.0
    degrees = _degrees(block.family)
    spreads = [(np.std(rows.values), abs(np.mean(rows.values))) for rows in observations.rows if len(rows)]
    offset = max(min(mean / spread, 1e8) if spread else 0 for spread, mean in spreads)
    return np.where(degrees == 0, 1 + offset, _TREND**degrees)


@lru_cache(maxsize=8)
def _degrees(family: Family) -> np.ndarray:
    degrees = [max(sympy.total_degree(entry, *family.variables) for entry in profile) for profile in family.profiles]
    return np.repeat(np.array(degrees, float), family.neurons_per_draw // len(degrees))
