"""What the positions of the points say: their neighbours, and the region that they cover."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from codegen.harness.fitting.sampling import evenly

MOST_POINTS = 20_000


class Layout:
    """Distances count in units of the box's extent along each coordinate."""

    def __init__(self, points: np.ndarray) -> None:
        self.low, extent = points.min(0), np.ptp(points, axis=0)
        self.extent, self.spanned = np.where(extent > 0, extent, 1.0), extent > 0
        self.unit = (points[:MOST_POINTS] - self.low) / self.extent

    @cached_property
    def distinct(self) -> KDTree:
        return KDTree(np.unique(self.unit, axis=0))

    def probes(self, count: int, seed: int) -> np.ndarray:
        """Points spread over the region that the data cover."""
        tree = self.distinct
        spread = evenly(4 * count, len(self.low), seed) * self.spanned
        if tree.n > 2:
            reach = np.quantile(tree.query(tree.data[:: tree.n // 2000 + 1], 3)[0][:, 2], 0.95)
            spread = spread[tree.query(spread)[0] <= 2 * reach]
        return self.low + self.extent * np.vstack([spread, self.unit[:count]])[:count]

    def neighbours(self, index: np.ndarray) -> np.ndarray:
        """For each of the points `index`, the place among them of its nearest other one."""
        found = KDTree(self.unit[index]).query(self.unit[index], 2)[1]
        return np.where(found[:, 1] == np.arange(len(index)), found[:, 0], found[:, 1])
