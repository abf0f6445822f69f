"""What the positions of the points say: neighbours, the region they cover, and whether they follow tracks."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from codegen.harness.fitting.sampling import evenly

MOST_POINTS = 20_000
_TRACK_RATIO = 2.5
"""Points follow tracks if a step off one is typically this many steps along it."""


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

    @cached_property
    def track_gap(self) -> float | None:
        """The distance between tracks, if the points are dense along curves and sparse between them."""
        tree = self.distinct
        if self.spanned.sum() < 2 or tree.n < 200:
            return None
        sample = tree.data[:: tree.n // 400 + 1]
        distances, index = tree.query(sample, min(128, tree.n // 2))
        offsets = tree.data[index[:, 1:]] - sample[:, None]
        along = np.linalg.svd(offsets[:, :4])[2][:, 0]
        is_aside = abs(np.einsum("pnd,pd->pn", offsets, along)) < 0.5 * distances[:, 1:]
        gap = float(np.median(np.where(is_aside, distances[:, 1:], np.inf).min(1)))
        return gap if _TRACK_RATIO * np.median(distances[:, 1:3]) < gap < 0.25 else None

    def patches(self, points: np.ndarray, radius: float) -> np.ndarray:
        """A label for each point: its nearest of some centres that lie `radius` apart."""
        unit = (points - self.low) / self.extent
        tree, free, centres = KDTree(unit), np.ones(len(unit), bool), []
        for k in range(len(unit)):
            if free[k]:
                centres.append(k)
                free[tree.query_ball_point(unit[k], radius)] = False
        return KDTree(unit[centres]).query(unit)[1]
