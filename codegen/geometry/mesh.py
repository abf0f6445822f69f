"""Quadrature nodes, and how densely they are laid."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.special import roots_legendre

_LONGEST_RULE = 48
_GRADING = 3.0


@dataclass(frozen=True)
class Nodes:
    """Points (n, coords), their shares of the Lebesgue measure, and outward normals (zero off the boundary)."""

    points: np.ndarray
    weights: np.ndarray
    normals: np.ndarray

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, index: np.ndarray) -> Nodes:
        return Nodes(self.points[index], self.weights[index], self.normals[index])

    @classmethod
    def joined(cls, parts: Iterable[Nodes]) -> Nodes:
        return cls(*map(np.concatenate, zip(*((p.points, p.weights, p.normals) for p in parts), strict=True)))


@dataclass(frozen=True)
class Focus:
    """A point towards which nodes crowd, down to the share `nearest` of a line, with `order` nodes on each panel."""

    point: np.ndarray
    nearest: float
    order: int


@dataclass(frozen=True)
class Mesh:
    """`density` nodes per unit length along each coordinate, and at `least` so many on any line."""

    density: np.ndarray
    least: int = 2
    foci: tuple[Focus, ...] = ()

    def along(self, axes: Sequence[int]) -> Mesh:
        index = list(axes)
        return Mesh(self.density[index], self.least, tuple(replace(f, point=f.point[index]) for f in self.foci))

    def count(self, extent: np.ndarray | float) -> int:
        """The number of nodes for a line that covers `extent` of each coordinate."""
        return max(self.least, math.ceil(np.linalg.norm(self.density * extent) - 1e-9))


def gauss(low: float, high: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Legendre nodes and weights, on equal panels once one rule would crowd its ends too much."""
    panels = math.ceil(count / _LONGEST_RULE)
    nodes, weights = _unit_gauss(math.ceil(count / panels))
    width = (high - low) / panels
    return low + width * (np.arange(panels)[:, None] + nodes).ravel(), width * np.tile(weights, panels)


def graded_gauss(count: int, foci: Sequence[tuple[float, Focus]]) -> tuple[np.ndarray, np.ndarray]:
    """A rule on [0, 1] whose panels shrink geometrically towards each focus, given with its place on the line."""
    breaks = {0.0, 1.0}
    for place, focus in foci:
        steps = _GRADING ** -np.arange(1, 1 + math.ceil(-math.log(focus.nearest, _GRADING)))
        breaks |= {float(b) for b in (place, *(place - steps), *(place + steps)) if 0 < b < 1}

    def panel(low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
        _, nearest = min(foci, key=lambda pair: abs(pair[0] - (low + high) / 2))
        return gauss(low, high, nearest.order + int(count * (high - low)))

    nodes, weights = zip(*(panel(low, high) for low, high in pairwise(sorted(breaks))), strict=True)
    return np.concatenate(nodes), np.concatenate(weights)


@cache
def _unit_gauss(count: int) -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = roots_legendre(count)
    return (nodes + 1) / 2, weights / 2
