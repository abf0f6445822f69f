"""What the positions of the points say: their neighbours, and the region that they cover."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from codegen.geometry import Nodes
from codegen.geometry.sampling import evenly
from codegen.harness.policy import Policy

MOST_POINTS = 20_000


class Coverage:
    """Distances count in units of the box's extent along each coordinate."""

    def __init__(self, points: np.ndarray) -> None:
        self.low, extent = points.min(0), np.ptp(points, axis=0)
        self.extent, self.spanned = np.where(extent > 0, extent, 1.0), extent > 0
        self.unit = (points[:MOST_POINTS] - self.low) / self.extent

    @cached_property
    def distinct(self) -> KDTree:
        return KDTree(np.unique(self.unit, axis=0))

    def probes(self, count: int, seed: int) -> Nodes:
        """Quadrature over the region that the data cover, which reaches a typical gap beyond the outermost.

        The nodes crowd towards the box's faces as Chebyshev's do, because a small corner may hold most of the error.
        """
        tree, angles = self.distinct, np.pi * evenly(4 * count, len(self.low), seed)
        spread = (0.5 - (0.5 + 1 / max(tree.n, 20)) * np.cos(angles)) * self.spanned
        is_covered = np.ones(len(spread), bool)
        if tree.n > 2:
            reach = np.quantile(tree.query(tree.data[:: tree.n // 2000 + 1], 3)[0][:, 2], 0.95)
            is_covered = tree.query(spread)[0] <= Policy.covered_reach * reach
        for *centre, radius in self.hollows():
            is_covered &= np.linalg.norm(2 * spread - 1 - centre, axis=1) > radius
        shares = np.prod(np.pi / 2 * np.sin(angles[is_covered][:, self.spanned]), axis=1)
        points = self.low + self.extent * np.vstack([spread[is_covered], self.unit[:count]])[:count]
        return Nodes(points, np.r_[shares, np.ones(count)][: len(points)], 0 * points)

    def neighbours(self, index: np.ndarray) -> np.ndarray:
        """For each of the points `index`, the place among them of its nearest other one."""
        found = KDTree(self.unit[index]).query(self.unit[index], 2)[1]
        return np.where(found[:, 1] == np.arange(len(index)), found[:, 0], found[:, 1])

    def hollows(self) -> tuple[tuple[float, ...], ...]:
        """The largest empty balls in the box that chance would not leave, as `Design` wants them."""
        tree = self.distinct
        if not self.spanned.all() or tree.n < 30:
            return ()
        places = evenly(4000, len(self.low))
        radii = tree.query(places)[0]
        # A ball that would hold this many points, at the density of the others.
        usual = np.median(tree.query(tree.data[:: tree.n // 500 + 1], min(Policy.hollow_points, tree.n - 1))[0][:, -1])
        found: list[tuple[float, ...]] = []
        while len(found) < Policy.most_hollows:
            inner = np.where(np.minimum(places, 1 - places).min(1) > radii / 2, radii, 0)
            if inner[k := inner.argmax()] < usual:
                break
            found.append((*(2 * places[k] - 1).tolist(), 2 * float(radii[k])))
            radii = np.where(np.linalg.norm(places - places[k], axis=1) < radii[k] + radii / 2, 0, radii)
        return tuple(found)
