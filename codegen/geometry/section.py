"""A shape less its holes, in two or more of the coordinates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from codegen.geometry.cells import TOUCHING, Cell, Line, Segment
from codegen.geometry.mesh import Mesh, Nodes, gauss
from codegen.geometry.piece import Piece
from codegen.geometry.shapes import Ball, Polygon, Solid

_SCAN = 1024
_BISECTIONS = 44


@dataclass(frozen=True, eq=False)
class Section(Cell):
    """In a plane, holes may overlap each other and the outline: only what remains of each curve is boundary."""

    outline: Solid
    holes: tuple[Solid, ...] = ()

    @property
    def dimension(self) -> int:
        return len(self.axes)

    @cached_property
    def size(self) -> float:
        return float(max(self.outline.high - self.outline.low))

    def depth(self, points: np.ndarray) -> np.ndarray:
        """The distance to the boundary from inside; negative outside."""
        return np.min([self.outline.depth(points), *(-hole.depth(points) for hole in self.holes)], axis=0)

    @cached_property
    def faces(self) -> tuple[Piece, ...]:
        numbered = isinstance(self.outline, Polygon)
        whole = [
            Piece(cells, f"on edge {k}", edge=k) if numbered else Piece(cells, "on outer")
            for k, cells in enumerate(self.outline.faces(self.axes, 1), 1)
        ]
        for k, hole in enumerate(self.holes, 1):
            whole += [Piece(cells, f"on hole {k}", hole=k) for cells in hole.faces(self.axes, -1)]
        if self.dimension > 2 or not self.holes:
            return tuple(whole)
        return tuple(Piece((part,), f.label, f.hole, f.edge) for f in whole if f.line for part in self._remains(f.line))

    @cached_property
    def corners(self) -> np.ndarray:
        """Where the boundary curves of a plane section end."""
        lines = [face.line for face in self.faces if face.line and not face.line.is_closed]
        ends = np.array([end for line in lines for end in line.at(np.array([0.0, 1.0]))[0]]).reshape(-1, self.dimension)
        repeated = np.triu(np.linalg.norm(ends - ends[:, None], axis=2) < TOUCHING * self.size, 1).any(axis=0)
        return ends[~repeated]

    def cut(self, axis: int, value: float) -> list[Cell]:
        """The cross-section at one value of the coordinate `axis`."""
        local = self.axes.index(axis)
        rest = tuple(other for other in self.axes if other != axis)
        outlines, holes = self.outline.cut(local, value), [c for hole in self.holes for c in hole.cut(local, value)]
        if len(rest) > 1:
            return [Section(rest, outline, tuple(holes)) for outline in outlines]
        return [Segment.interval(rest[0], *span) for outline in outlines for span in _gaps(outline, holes)]

    def count(self, mesh: Mesh) -> float:
        return float(np.prod(mesh.density * (self.outline.high - self.outline.low)))

    def rule(self, mesh: Mesh) -> Nodes:
        """Gauss rules across each slab between two breaks, and then over each cross-section."""
        across = mesh.along(range(1, self.dimension))
        slices = [
            (value, weight, cell.rule(across))
            for value, weight in self._slab_nodes(mesh.along([0]))
            for cell in self.cut(self.axes[0], value)
        ]
        points = np.concatenate([np.insert(nodes.points, 0, value, axis=1) for value, _, nodes in slices])
        return Nodes(points, np.concatenate([weight * nodes.weights for _, weight, nodes in slices]), 0 * points)

    def sample(self, count: int, generator: np.random.Generator) -> Nodes:
        low, high = self.outline.low, self.outline.high
        points, tried = np.empty((0, self.dimension)), 0
        while len(points) < count:
            trial = generator.uniform(low, high, (max(2 * count, _SCAN), self.dimension))
            points, tried = np.concatenate([points, trial[self.depth(trial) > 0]]), tried + len(trial)
        measure = np.prod(high - low) * len(points) / tried
        return Nodes(points[:count], np.full(count, measure / count), np.zeros((count, self.dimension)))

    def mapped(self, unit: np.ndarray) -> Nodes:
        """Onto the outline's box. Points that miss the section weigh nothing."""
        extent = self.outline.high - self.outline.low
        points = self.outline.low + extent * unit
        inside = np.concatenate([self.depth(block) > 0 for block in np.array_split(points, len(points) // _SCAN + 1)])
        return Nodes(points, np.prod(extent) * inside, np.zeros_like(points))

    def _slab_nodes(self, mesh: Mesh) -> Iterator[tuple[float, float]]:
        shapes = (self.outline, *self.holes)
        breaks = np.concatenate([self.corners[:, 0], *(shape.breaks for shape in shapes)])
        for low, high in pairwise(np.unique(np.clip(breaks, self.outline.low[0], self.outline.high[0]))):
            if high - low < TOUCHING * self.size:
                continue
            if any(isinstance(shape, Ball) and shape.cut(0, (low + high) / 2) for shape in shapes):
                # A chord grows like a square root, which is smooth in the angle.
                angles, weights = gauss(0, np.pi, mesh.count((high - low) * np.pi / 2))
                half = (high - low) / 2
                yield from zip(low + half * (1 - np.cos(angles)), half * np.sin(angles) * weights, strict=True)
            else:
                yield from zip(*gauss(low, high, mesh.count(high - low)), strict=True)

    def _remains(self, line: Line) -> list[Line]:
        """The parts of a curve that have the section on their inner side."""

        def bounds(places: np.ndarray) -> np.ndarray:
            points, normals = line.at(places)
            step = 1e-14 * max(self.size, abs(points).max())
            return self.depth(points - 4 * step * normals) > step

        places = (np.arange(_SCAN) + 0.5) / _SCAN
        kept = bounds(places)
        if kept.all() or not kept.any():
            return [line] if kept.all() else []
        (changes,) = np.nonzero(kept[:-1] != kept[1:])
        low, high = places[changes], places[changes + 1]
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            same = bounds(middle) == kept[changes]
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        spans = list(pairwise([0.0, *low, 1.0]))[0 if kept[0] else 1 :: 2]
        if line.is_closed and kept[0] and kept[-1]:
            spans = [(spans[-1][0] - 1, spans[0][1]), *spans[1:-1]]
        return [line.part(*span) for span in spans]


def _gaps(outline: Solid, holes: Sequence[Solid]) -> list[tuple[float, float]]:
    """What holes leave of an interval."""
    start, end = outline.low[0], outline.high[0]
    spans = []
    for hole in sorted(holes, key=lambda hole: hole.low[0]):
        spans.append((start, min(hole.low[0], end)))
        start = max(start, hole.high[0])
    return [(low, high) for low, high in [*spans, (start, end)] if high > low]
