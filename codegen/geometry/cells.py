"""Points, lines and spheres in some of the coordinates. Products of them make up every boundary."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import roots_gegenbauer

from codegen.geometry.mesh import Mesh, Nodes, gauss, graded_gauss

TOUCHING = 1e-9
"""Points closer than this share of a shape's size lie on it."""


@dataclass(frozen=True, eq=False)
class Cell(ABC):
    """A set in the coordinates `axes`. Its methods take and give those coordinates only."""

    axes: tuple[int, ...]

    @property
    @abstractmethod
    def dimension(self) -> int: ...

    @abstractmethod
    def count(self, mesh: Mesh) -> float:
        """About how many nodes `rule` gives, apart from those around a focus."""

    @abstractmethod
    def rule(self, mesh: Mesh) -> Nodes:
        """Gauss-type quadrature, with positive weights."""

    @abstractmethod
    def sample(self, count: int, generator: np.random.Generator) -> Nodes:
        """Uniform random points, with equal weights."""

    @abstractmethod
    def mapped(self, unit: np.ndarray) -> Nodes:
        """The images of points of the unit cube, (n, dimension). The weights are the map's Jacobian."""


@dataclass(frozen=True, eq=False)
class Point(Cell):
    """One value of one coordinate; `side` is the outward normal, or 0 inside the domain."""

    value: float
    side: float = 0.0

    @property
    def dimension(self) -> int:
        return 0

    def count(self, mesh: Mesh) -> float:
        return 1

    def rule(self, mesh: Mesh) -> Nodes:
        return self._repeated(1)

    def sample(self, count: int, generator: np.random.Generator) -> Nodes:
        return self._repeated(count)

    def mapped(self, unit: np.ndarray) -> Nodes:
        ones = np.ones((len(unit), 1))
        return Nodes(self.value * ones, ones[:, 0], self.side * ones)

    def _repeated(self, count: int) -> Nodes:
        return replace(self.mapped(np.empty((count, 0))), weights=np.ones(count) / count)


class Line(Cell):
    """A curve, run through at constant speed as its parameter goes from 0 to 1."""

    @property
    def dimension(self) -> int:
        return 1

    @property
    def is_closed(self) -> bool:
        return False

    @property
    @abstractmethod
    def length(self) -> float: ...

    @property
    @abstractmethod
    def extent(self) -> np.ndarray | float:
        """How far the curve travels along each coordinate, for `Mesh.count`."""

    @abstractmethod
    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points and outward normals at these values of the parameter."""

    @abstractmethod
    def nearest(self, point: np.ndarray) -> float:
        """The parameter of the closest point."""

    @abstractmethod
    def part(self, low: float, high: float) -> Self: ...

    def count(self, mesh: Mesh) -> float:
        return float(np.linalg.norm(mesh.density * self.extent))

    def rule(self, mesh: Mesh) -> Nodes:
        count = mesh.count(self.extent)
        foci = [(place, focus) for focus in mesh.foci if (place := self.locate(focus.point)) is not None]
        if self.is_closed:
            foci += [(place + turn, focus) for place, focus in foci for turn in (-1, 1)]
        if foci:
            return self._nodes(*graded_gauss(count, foci))
        if self.is_closed:
            return self._nodes((np.arange(count) + 0.5) / count, np.full(count, 1 / count))
        return self._nodes(*gauss(0, 1, count))

    def sample(self, count: int, generator: np.random.Generator) -> Nodes:
        return self._nodes(generator.random(count), np.full(count, 1 / count))

    def mapped(self, unit: np.ndarray) -> Nodes:
        return self._nodes(unit[:, 0], np.ones(len(unit)))

    def locate(self, point: np.ndarray) -> float | None:
        """The parameter of a point of the curve, or None for a point off it."""
        place = self.nearest(point)
        if np.linalg.norm(self.at(np.array([place]))[0] - point) > TOUCHING * self.length:
            return None
        return float(round(place)) if min(place, 1 - place) < TOUCHING else place

    def _nodes(self, places: np.ndarray, shares: np.ndarray) -> Nodes:
        points, normals = self.at(places)
        return Nodes(points, self.length * shares, normals)


@dataclass(frozen=True, eq=False)
class Segment(Line):
    start: np.ndarray
    end: np.ndarray
    normal: np.ndarray

    @classmethod
    def interval(cls, axis: int, low: float, high: float) -> Segment:
        return cls((axis,), np.array([low]), np.array([high]), np.zeros(1))

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.extent))

    @property
    def extent(self) -> np.ndarray:
        return self.end - self.start

    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.start + places[:, None] * self.extent, np.tile(self.normal, (len(places), 1))

    def nearest(self, point: np.ndarray) -> float:
        return float(np.clip((point - self.start) @ self.extent / self.length**2, 0, 1))

    def part(self, low: float, high: float) -> Self:
        start, end = self.at(np.array([low, high]))[0]
        return replace(self, start=start, end=end)


@dataclass(frozen=True, eq=False)
class Arc(Line):
    """Anticlockwise from the angle `start` through `sweep`; `side` is -1 where the domain lies outside the circle."""

    centre: np.ndarray
    radius: float
    side: float
    start: float = 0.0
    sweep: float = math.tau

    @property
    def is_closed(self) -> bool:
        return self.sweep == math.tau

    @property
    def length(self) -> float:
        return self.radius * self.sweep

    @property
    def extent(self) -> float:
        return self.length / math.sqrt(2)

    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        angles = self.start + self.sweep * places
        rays = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        return self.centre + self.radius * rays, self.side * rays

    def nearest(self, point: np.ndarray) -> float:
        x, y = point - self.centre
        from_middle = math.remainder(math.atan2(y, x) - self.start - self.sweep / 2, math.tau)
        return float(np.clip(0.5 + from_middle / self.sweep, 0, 1))

    def part(self, low: float, high: float) -> Self:
        return replace(self, start=self.start + low * self.sweep, sweep=(high - low) * self.sweep)


@dataclass(frozen=True, eq=False)
class Sphere(Cell):
    """In three or more coordinates; `side` is -1 where the domain lies outside it."""

    centre: np.ndarray
    radius: float
    side: float

    @property
    def dimension(self) -> int:
        return len(self.axes) - 1

    def count(self, mesh: Mesh) -> float:
        return 2 * float(math.pi * self.radius * mesh.density.mean()) ** self.dimension

    def rule(self, mesh: Mesh) -> Nodes:
        return self._nodes(*_unit_sphere(len(self.axes), mesh.count(math.pi * self.radius / len(self.axes) ** 0.5)))

    def sample(self, count: int, generator: np.random.Generator) -> Nodes:
        rays = generator.normal(size=(count, len(self.axes)))
        area = 2 * math.pi ** (len(self.axes) / 2) / math.gamma(len(self.axes) / 2)
        return self._nodes(rays / np.linalg.norm(rays, axis=1, keepdims=True), np.full(count, area / count))

    def mapped(self, unit: np.ndarray) -> Nodes:
        """In polar angles."""
        turn, *tilts = math.pi * unit.T
        rays, weights = np.column_stack([np.cos(2 * turn), np.sin(2 * turn)]), np.full(len(unit), math.tau)
        for power, tilt in enumerate(tilts, 1):
            rays = np.column_stack([np.sin(tilt)[:, None] * rays, np.cos(tilt)])
            weights *= math.pi * np.sin(tilt) ** power
        return self._nodes(rays, weights)

    def _nodes(self, rays: np.ndarray, weights: np.ndarray) -> Nodes:
        return Nodes(self.centre + self.radius * rays, weights * self.radius**self.dimension, self.side * rays)


def _unit_sphere(coordinates: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss rules in the heights, down to equal steps around a circle."""
    if coordinates == 2:
        angles = math.pi * (np.arange(2 * count) + 0.5) / count
        return np.stack([np.cos(angles), np.sin(angles)], axis=1), np.full(2 * count, math.pi / count)
    rays, shares = _unit_sphere(coordinates - 1, count)
    heights, weights = roots_gegenbauer(count, coordinates / 2 - 1)
    rings = [np.column_stack([math.sqrt(1 - h * h) * rays, np.full(len(rays), h)]) for h in heights]
    return np.concatenate(rings), np.outer(weights, shares).ravel()
