"""A product of cells: a whole domain, one smooth piece of its boundary, or a line or point inside."""

from dataclasses import dataclass, replace

import numpy as np

from codegen.geometry.cells import Cell, Line
from codegen.geometry.mesh import Mesh, Nodes


@dataclass(frozen=True, eq=False)
class Piece:
    cells: tuple[Cell, ...]
    label: str = ""
    """Where it lies, as a condition would say: "at x = 0", "on edge 3"."""
    hole: int | None = None
    """The number of the hole that it bounds, from 1."""
    edge: int | None = None
    """The number of the outer polygon's edge, from 1."""

    @property
    def dimension(self) -> int:
        return sum(cell.dimension for cell in self.cells)

    @property
    def line(self) -> Line | None:
        """The curve along which a piece of one dimension runs."""
        return next((cell for cell in self.cells if isinstance(cell, Line)), None) if self.dimension == 1 else None

    def times(self, cells: tuple[Cell, ...]) -> Piece:
        return replace(self, cells=self.cells + cells)

    def rule(self, mesh: Mesh) -> Nodes:
        """Gauss-type quadrature for the Lebesgue measure of the piece's dimension; a point has measure 1."""
        mesh = replace(mesh, foci=tuple(focus for focus in mesh.foci if self.locate(focus.point) is not None))
        parts = [cell.rule(mesh.along(cell.axes)) for cell in self.cells]
        picks = np.indices([len(part) for part in parts]).reshape(len(parts), -1)
        spread = [part.take(pick) for part, pick in zip(parts, picks, strict=True)]
        return self._assembled(spread, np.prod([part.weights for part in spread], axis=0))

    def sample(self, count: int, generator: np.random.Generator) -> Nodes:
        """Uniform random points, whose equal weights add up to the measure."""
        count = count if self.dimension else 1
        parts = [cell.sample(count, generator) for cell in self.cells]
        return self._assembled(parts, np.full(count, np.prod([part.weights.sum() for part in parts]) / count))

    def mapped(self, unit: np.ndarray) -> Nodes:
        """The images of points of the unit cube, (n, dimension). The weights are the map's Jacobian."""
        shares = np.split(unit, np.cumsum([cell.dimension for cell in self.cells])[:-1], axis=1)
        parts = [cell.mapped(share) for cell, share in zip(self.cells, shares, strict=True)]
        return self._assembled(parts, np.prod([part.weights for part in parts], axis=0))

    def at(self, places: np.ndarray) -> Nodes:
        """The nodes of a piece of one dimension at these values of its parameter."""
        return self.mapped(places[:, None])

    def locate(self, point: np.ndarray) -> float | None:
        """The parameter of a point on a piece of one dimension, or else None."""
        if self.line is None or (place := self.line.locate(point[list(self.line.axes)])) is None:
            return None
        across = np.delete(np.arange(len(point)), self.line.axes)
        return place if np.allclose(self.at(np.zeros(1)).points[0, across], point[across], 1e-14, 0) else None

    def _assembled(self, parts: list[Nodes], weights: np.ndarray) -> Nodes:
        order = np.argsort([axis for cell in self.cells for axis in cell.axes])
        points, normals = np.hstack([p.points for p in parts]), np.hstack([p.normals for p in parts])
        return Nodes(points[:, order], weights, normals[:, order])
