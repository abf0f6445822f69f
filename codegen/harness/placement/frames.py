"""The coordinates in which a family is simplest: those of its chart, stretched until its sources are round."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import sympy

from codegen.geometry import Domain, Nodes
from derive.family import Family
from derive.numeric.values import evaluate
from derive.shapes import Sources

_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class Frame:
    family: Family
    coordinates: tuple[sympy.Symbol, ...]
    domain: Domain

    def charted(self, points: np.ndarray) -> np.ndarray:
        """The family's variables."""
        if self.family.chart is None:
            return points
        return np.column_stack([evaluate(image, self.coordinates, points).real for image in self.family.chart.maps])

    @cached_property
    def extent(self) -> np.ndarray:
        """Of the domain, in the family's variables."""
        return np.ptp(self.charted(np.array(list(product(*self.domain.box)), float)), axis=0)

    def rounded(self, points: np.ndarray) -> np.ndarray:
        """The variables in which the sources are round."""
        return self.charted(points) @ self._stretch

    def positions(self, rounded: np.ndarray) -> np.ndarray:
        """Back to the family's variables."""
        return rounded @ np.linalg.inv(self._stretch)

    def surface(self, nodes: Nodes) -> tuple[np.ndarray, np.ndarray]:
        """The images of points on the boundary, and the outward normals there."""
        steps = np.diag(_STEP * self.domain.extent)
        slopes = [(self.rounded(nodes.points + s) - self.rounded(nodes.points - s)) / s.sum() for s in steps]
        normals = np.linalg.solve(np.stack(slopes, axis=1), nodes.normals[..., None])[..., 0]
        return self.rounded(nodes.points), normals / np.linalg.norm(normals, axis=1, keepdims=True)

    @cached_property
    def _stretch(self) -> np.ndarray:
        """A real map under which the sources' distance is the usual one, as nearly as any."""
        shape = self.family.shape
        if isinstance(shape, Sources) and shape.frame is not None:
            frame = np.array(shape.frame, complex)
            metric = (frame @ frame.T).real
            if np.linalg.eigvalsh(metric * np.sign(metric[0, 0])).min() > 0:
                return np.linalg.cholesky(metric / metric[0, 0])
        return np.eye(len(self.family.variables))


def monopoles(sources: Sequence[Family]) -> list[Family]:
    return [family for family in sources if isinstance(family.shape, Sources) and not family.shape.order]


def at_positions(family: Family, positions: np.ndarray) -> np.ndarray:
    """The weights of sources at these points of the family's variables."""
    return positions[:, family.position_axes]


def clearance(points: np.ndarray, directions: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """The radius of the largest ball that touches each point from its direction and holds no point of `boundary`."""
    rays = np.ascontiguousarray(boundary.T)[:, None] - points.T[..., None]  # NumPy is slow along a short last axis.
    squares, ahead = np.einsum("kij,kij->ij", rays, rays), np.einsum("kij,ik->ij", rays, directions)
    facing = (ahead > 1e-6 * np.sqrt(squares)) & (squares > 1e-18 * squares.max(initial=0))
    return np.divide(squares, 2 * ahead, out=np.full_like(ahead, np.inf), where=facing).min(axis=1)


def within(distance: np.ndarray | float, room: np.ndarray) -> np.ndarray:
    """`distance` where there is room, and less than `room` always: in a round hole, the conformal equivalent."""
    room = np.minimum(room, 1e6 * distance)
    return -room * np.expm1(-distance / room)
