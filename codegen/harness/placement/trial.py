"""What a judge says of a layout, and the proposer that is told so."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codegen.harness.linear import Posterior, SvdPosterior
from codegen.harness.placement.layout import Layout, Placement
from codegen.harness.problem import Observations
from codegen.harness.space import Basis


@dataclass(frozen=True)
class Misses:
    """Of the conditions, and of the equation if it is collocated: each row's point and its weighted miss."""

    points: np.ndarray
    weighted: np.ndarray

    @cached_property
    def norm(self) -> float:
        return float(np.linalg.norm(self.weighted))


NO_MISSES = Misses(np.empty((0, 0)), np.empty(0))


@dataclass(frozen=True)
class Trial:
    layout: Layout
    basis: Basis
    posterior: Posterior
    rows: int
    misfit: float
    """The miss that is expected on a new row, as a share of the field."""
    score: float
    """Higher is better. With data it is the log evidence, or what stands in for that."""
    misses: Misses


@dataclass(frozen=True)
class DataTrial(Trial):
    posterior: SvdPosterior
    observations: Observations
    matrix: np.ndarray
    values: np.ndarray
    held_out: float | None = None
    """The error on held-out patches, in the weighted rows' units, if it was judged so."""

    @property
    def residuals(self) -> np.ndarray:
        return self.values - self.matrix @ self.posterior.mean


@dataclass(frozen=True)
class Stop[T: Trial]:
    reason: str
    choice: T | None = None
    """The trial to keep, if that need not be the one of the highest score."""


type Proposer[L: Layout, T: Trial] = Generator[L, T, Stop[T] | None]
"""It is sent the trial of each layout, and may use that to place the next."""
type Placer = Generator[Placement, Trial]
