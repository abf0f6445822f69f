"""Solid boxes, balls and polygons: what a domain's outline and its holes are made of."""

from dataclasses import dataclass

import numpy as np

from codegen.geometry.cells import Arc, Cell, Point, Segment, Sphere


@dataclass(frozen=True, eq=False)
class Cuboid:
    low: np.ndarray
    high: np.ndarray

    @property
    def breaks(self) -> np.ndarray:
        """Where the cross-section changes abruptly along the first coordinate."""
        return np.array([self.low[0], self.high[0]])

    def depth(self, points: np.ndarray) -> np.ndarray:
        """The distance to the surface from inside; negative outside."""
        return np.minimum(points - self.low, self.high - points).min(axis=1)

    def cut(self, axis: int, value: float) -> list[Solid]:
        """The cross-section, in the other coordinates."""
        inside = self.low[axis] <= value <= self.high[axis]
        return [Cuboid(np.delete(self.low, axis), np.delete(self.high, axis))] if inside else []

    def faces(self, axes: tuple[int, ...], side: float) -> list[tuple[Cell, ...]]:
        """The smooth parts of the surface; `side` is -1 for a hole."""
        if len(axes) == 2:
            (left, bottom), (right, top) = self.low, self.high
            return Polygon(np.array([[left, bottom], [right, bottom], [right, top], [left, top]])).faces(axes, side)
        spans = [Segment.interval(*span) for span in zip(axes, self.low, self.high, strict=True)]
        return [
            (Point((axis,), end[k], sign * side), *spans[:k], *spans[k + 1 :])
            for k, axis in enumerate(axes)
            for end, sign in ((self.low, -1), (self.high, 1))
        ]


@dataclass(frozen=True, eq=False)
class Ball:
    centre: np.ndarray
    radius: float

    @property
    def low(self) -> np.ndarray:
        return self.centre - self.radius

    @property
    def high(self) -> np.ndarray:
        return self.centre + self.radius

    @property
    def breaks(self) -> np.ndarray:
        return np.array([self.low[0], self.high[0]])

    def depth(self, points: np.ndarray) -> np.ndarray:
        return self.radius - np.linalg.norm(points - self.centre, axis=1)

    def cut(self, axis: int, value: float) -> list[Solid]:
        square = self.radius**2 - (value - self.centre[axis]) ** 2
        return [Ball(np.delete(self.centre, axis), square**0.5)] if square > 0 else []

    def faces(self, axes: tuple[int, ...], side: float) -> list[tuple[Cell, ...]]:
        return [((Arc if len(axes) == 2 else Sphere)(axes, self.centre, self.radius, side),)]


@dataclass(frozen=True, eq=False)
class Polygon:
    """Edge k runs from vertex k to the next, in either sense of rotation."""

    vertices: np.ndarray

    @property
    def low(self) -> np.ndarray:
        return self.vertices.min(axis=0)

    @property
    def high(self) -> np.ndarray:
        return self.vertices.max(axis=0)

    @property
    def breaks(self) -> np.ndarray:
        return self.vertices[:, 0]

    @property
    def steps(self) -> np.ndarray:
        return np.roll(self.vertices, -1, axis=0) - self.vertices

    @property
    def signed_area(self) -> float:
        return float(_cross(self.vertices - self.vertices[0], self.steps).sum() / 2)

    @property
    def crosses_itself(self) -> bool:
        offsets = self.vertices - self.vertices[:, None]
        starts, ends = (_cross(self.steps[:, None], rays) for rays in (offsets, np.roll(offsets, -1, axis=1)))
        straddles = starts * ends < 0
        return bool((straddles & straddles.T).any())

    def depth(self, points: np.ndarray) -> np.ndarray:
        corners, steps = self.vertices @ [1, 1j], self.steps @ [1, 1j]
        rays = (points @ [1, 1j])[:, None] - corners
        distance = abs(rays - np.clip((rays / steps).real, 0, 1) * steps).min(axis=1)
        winding = np.angle(np.roll(rays, -1, axis=1) * rays.conj()).sum(axis=1)
        return np.where(abs(winding) > np.pi, distance, -distance)

    def cut(self, axis: int, value: float) -> list[Solid]:
        before = self.vertices[:, axis] <= value
        crossing = before != np.roll(before, -1)
        starts, steps = self.vertices[crossing], self.steps[crossing]
        heights = np.sort(starts[:, 1 - axis] + (value - starts[:, axis]) * steps[:, 1 - axis] / steps[:, axis])
        return [Cuboid(pair[:1], pair[1:]) for pair in heights.reshape(-1, 2)]

    def faces(self, axes: tuple[int, ...], side: float) -> list[tuple[Cell, ...]]:
        normals = side * np.sign(self.signed_area) * self.steps[:, ::-1] * [1, -1]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        ends = np.roll(self.vertices, -1, axis=0)
        return [(Segment(axes, *edge),) for edge in zip(self.vertices, ends, normals, strict=True)]


Solid = Cuboid | Ball | Polygon


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
