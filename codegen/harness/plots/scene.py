"""A fit as its pictures see it: real channels, a bearable number of samples, and grids to draw on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

type Evaluate = Callable[[np.ndarray], np.ndarray]
"""Points (n, coords) -> values (n, unknowns)."""

_MOST_SAMPLES = 6000


@dataclass(frozen=True)
class Channel:
    """An unknown, or the real or imaginary part of one."""

    name: str
    unknown: int
    is_imaginary: bool = False

    def of(self, values: np.ndarray) -> np.ndarray:
        column = values[:, self.unknown]
        return np.where(np.isnan(column), np.nan, column.imag if self.is_imaginary else column.real)


@dataclass(frozen=True)
class Grid:
    """Evenly spaced points along some coordinates, through the middle of the data along the others."""

    axes: tuple[int, ...]
    ticks: tuple[np.ndarray, ...]
    mean: np.ndarray
    std: np.ndarray
    place: str
    """The values of the other coordinates, in words."""


@dataclass(frozen=True)
class Scene:
    title: str
    coords: Sequence[str]
    unknowns: Sequence[str]
    all_points: np.ndarray
    all_values: np.ndarray
    """(n, unknowns), with NaN where an unknown was not measured."""
    predict: Evaluate
    std: Evaluate

    @cached_property
    def _shown(self) -> np.ndarray:
        """Each unknown keeps its share, however rarely it was measured."""
        order = np.random.default_rng(0).permutation(len(self.all_points))
        measured = ~np.isnan(self.all_values[order])
        return np.unique([order[0], *np.concatenate([order[column][:_MOST_SAMPLES] for column in measured.T])])

    @cached_property
    def points(self) -> np.ndarray:
        return self.all_points[self._shown]

    @cached_property
    def values(self) -> np.ndarray:
        return self.all_values[self._shown]

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.predict(self.points)

    @property
    def residuals(self) -> np.ndarray:
        return self.values - self.fitted

    @property
    def data_label(self) -> str:
        is_thinned = len(self.points) < (~np.isnan(self.all_values)).any(axis=1).sum()
        return f"data ({len(self.points):,} of {len(self.all_points):,})" if is_thinned else "data"

    @cached_property
    def channels(self) -> list[Channel]:
        if not np.iscomplexobj(self.fitted):
            return [Channel(name, k) for k, name in enumerate(self.unknowns)]
        parts = (("Re", False), ("Im", True))
        return [Channel(f"{part} {name}", k, flag) for k, name in enumerate(self.unknowns) for part, flag in parts]

    @cached_property
    def varying(self) -> tuple[int, ...]:
        """The coordinates along which the data spread."""
        return tuple(np.flatnonzero(np.ptp(self.all_points, axis=0)).tolist()) or (0,)

    def grid(self, axes: tuple[int, ...], count: int) -> Grid:
        middle = np.median(self.points, axis=0)
        ticks = tuple(np.linspace(self.all_points[:, k].min(), self.all_points[:, k].max(), count) for k in axes)
        points = np.tile(middle, (count ** len(axes), 1))
        points[:, axes] = np.stack([mesh.ravel() for mesh in np.meshgrid(*ticks)], axis=1)
        place = ", ".join(f"{name} = {middle[k]:.4g}" for k, name in enumerate(self.coords) if k not in axes)
        return Grid(axes, ticks, self.predict(points), self.std(points), place and f" at {place}")
