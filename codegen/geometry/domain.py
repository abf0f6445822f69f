"""A domain: intervals, times at most one section that has a shape or holes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from codegen.geometry.cells import TOUCHING, Cell, Point, Segment
from codegen.geometry.mesh import Mesh, Nodes
from codegen.geometry.piece import Piece
from codegen.geometry.section import Section
from derive.box import Box

TIME = "t"


@dataclass(frozen=True, eq=False)
class Domain:
    coords: tuple[str, ...]
    box: Box
    section: Section | None = None
    shapes: Mapping[str, Any] | None = None
    """The table that it was read from, if it is more than a box."""

    @classmethod
    def around(cls, coords: tuple[str, ...], points: np.ndarray) -> Domain:
        """The box of some points. Where they have no extent, it has their largest one."""
        low, high = points.min(axis=0), points.max(axis=0)
        margin = np.where(high > low, 0, np.maximum((high - low).max() / 2 or 1, 1e-6 * abs(low)))
        return cls(coords, tuple(zip(low - margin, high + margin, strict=True)))

    @cached_property
    def low(self) -> np.ndarray:
        return np.array(self.box)[:, 0]

    @cached_property
    def extent(self) -> np.ndarray:
        return np.array(self.box)[:, 1] - self.low

    @property
    def time_axis(self) -> int | None:
        return self.coords.index(TIME) if TIME in self.coords and self.coords.index(TIME) in self.intervals else None

    @cached_property
    def intervals(self) -> dict[int, Segment]:
        """By axis, for the coordinates that the section does not span."""
        shaped = self.section.axes if self.section else ()
        return {axis: Segment.interval(axis, *span) for axis, span in enumerate(self.box) if axis not in shaped}

    @cached_property
    def interior(self) -> Piece:
        return Piece((*self.intervals.values(), *([self.section] if self.section else [])), "inside")

    @cached_property
    def faces(self) -> tuple[Piece, ...]:
        """Every smooth piece of the boundary, the first and the last time included."""
        return (*self._sides, *(face for axis in self.intervals for face in self.ends(axis)))

    @property
    def boundary(self) -> tuple[Piece, ...]:
        """The spatial boundary, at every time. For an equation in time alone, the two ends."""
        if self.time_axis is None or len(self.coords) == 1:
            return self.faces
        return tuple(face for face in self.faces if face not in self.ends(self.time_axis))

    @cached_property
    def corners(self) -> np.ndarray:
        """The vertices, (n, coords)."""
        factors = [np.array(self.box[axis])[:, None] for axis in self.intervals]
        factors += [self.section.corners] if self.section else []
        order = np.argsort([axis for cell in self.interior.cells for axis in cell.axes])
        return np.array([np.concatenate(parts) for parts in product(*factors)]).reshape(-1, len(self.box))[:, order]

    @cached_property
    def measure(self) -> float:
        shaped = self.section.rule(self.mesh(16).along(self.section.axes)).weights.sum() if self.section else 1.0
        return float(shaped * math.prod(interval.length for interval in self.intervals.values()))

    def ends(self, axis: int) -> tuple[Piece, ...]:
        """The faces at the lowest and at the highest value of a coordinate."""
        return self._ends[axis]

    def mesh(self, count: float) -> Mesh:
        """About `count` nodes across the domain, along every coordinate."""
        return Mesh(count / self.extent, least=max(2, math.ceil(count / 3)) if self.section else 2)

    def rule(self, count: float) -> Nodes:
        return self.interior.rule(self.mesh(count))

    def sample(self, count: int, generator: np.random.Generator) -> np.ndarray:
        return self.interior.sample(count, generator).points

    def contains(self, points: np.ndarray, slack: float = TOUCHING) -> np.ndarray:
        """Whether each point is inside, or outside by no more than the share `slack` of the domain's size."""
        shares = (points - self.low) / self.extent
        inside = ((shares >= -slack) & (shares <= 1 + slack)).all(axis=1)
        if self.section:
            inside &= self.section.depth(points[:, self.section.axes]) >= -slack * self.section.size
        return inside

    def describe(self, point: np.ndarray) -> str:
        return ", ".join(f"{name} = {value:.4g}" for name, value in zip(self.coords, point, strict=True))

    def where(self, values: Mapping[int, float]) -> tuple[Piece, ...]:
        """The pieces on which some coordinates have these values. Faces that lie there stand for the whole plane."""
        label = "at " + ", ".join(f"{self.coords[axis]} = {value:g}" for axis, value in values.items())
        if any(abs((value - self.low[k]) / self.extent[k] - 0.5) > 0.5 + TOUCHING for k, value in values.items()):
            return ()
        cells = tuple(self._point(k, values[k]) if k in values else line for k, line in self.intervals.items())
        shaped = {axis: value for axis, value in values.items() if axis not in self.intervals}
        parts = self._in_section(self.section, shaped) if self.section else [Piece(())]
        return tuple(replace(part.times(cells), label=label) for part in parts)

    @cached_property
    def _ends(self) -> list[tuple[Piece, ...]]:
        return [
            tuple(piece for end in span for piece in self.where({axis: end}))
            if axis in self.intervals
            else tuple(side for end in span for side in self._sides if self._lies_at(side, axis, end))
            for axis, span in enumerate(self.box)
        ]

    @cached_property
    def _sides(self) -> tuple[Piece, ...]:
        return tuple(face.times(tuple(self.intervals.values())) for face in self.section.faces) if self.section else ()

    def _lies_at(self, side: Piece, axis: int, value: float) -> bool:
        points = side.sample(4, np.random.default_rng(0)).points
        return bool(abs(points[:, axis] - value).max() <= TOUCHING * self.extent[axis])

    def _point(self, axis: int, value: float) -> Point:
        for end, side in zip(self.box[axis], (-1, 1), strict=True):
            if abs(value - end) <= TOUCHING * self.extent[axis]:
                return Point((axis,), end, side)
        return Point((axis,), value)

    def _in_section(self, section: Section, values: Mapping[int, float]) -> list[Piece]:
        if len(values) == section.dimension:
            inside = section.depth(np.array([[values[axis] for axis in section.axes]])) >= -TOUCHING * section.size
            return [Piece(tuple(Point((axis,), value) for axis, value in values.items()))] if inside else []
        if len(values) == 1:
            ((axis, value),) = values.items()
            pairs = zip(section.faces, self._sides, strict=True)
            if faces := [face for face, side in pairs if self._lies_at(side, axis, value)]:
                return faces
        cells: list[Cell] = [section]
        for axis, value in values.items():
            cells = [part for cell in cells if isinstance(cell, Section) for part in cell.cut(axis, value)]
        return [Piece((cell, *(Point((axis,), value) for axis, value in values.items()))) for cell in cells]
