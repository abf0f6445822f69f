"""A judge that leaves out patches. Along a track each point predicts the next, so evidence ignores the gaps."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from codegen.harness.linear import SvdPosterior
from codegen.harness.placement.layout import Layout
from codegen.harness.placement.trial import DataTrial
from codegen.harness.policy import Policy
from codegen.harness.problem.coverage import MOST_POINTS
from codegen.harness.search.evidence import Evidence


@dataclass(frozen=True)
class Tracks:
    """Points that are dense along curves and sparse between them."""

    units: np.ndarray
    """The length along each coordinate that counts as 1."""
    gap: float
    contrast: float
    """A typical step off a track, in steps along it."""

    def patches(self, points: np.ndarray) -> np.ndarray:
        """A label for each point: its nearest of some centres that lie a few gaps apart."""
        scaled = points / self.units
        tree, free, centres = KDTree(scaled), np.ones(len(points), bool), []
        for k in range(len(points)):
            if free[k]:
                centres.append(k)
                free[tree.query_ball_point(scaled[k], Policy.patch_radius * self.gap)] = False
        return KDTree(scaled[centres]).query(scaled)[1]


@dataclass(frozen=True, kw_only=True)
class LeftOut(Evidence):
    tracks: Tracks

    def __call__(self, layout: Layout) -> DataTrial:
        return validated(self.tracks, super().__call__(layout))


def find_tracks(points: np.ndarray) -> Tracks | None:
    """Coordinates may share a unit or not, so tracks are looked for both ways."""
    extent = np.ptp(points, axis=0)
    if (extent > 0).sum() < 2 or len(points := np.unique(points[:MOST_POINTS], axis=0)) < 200:
        return None
    measured = [
        _measure(points, units) for units in (np.where(extent > 0, extent, 1), np.full(len(extent), extent.max()))
    ]
    return max(
        (t for t in measured if t.contrast > Policy.track_contrast and t.gap < 0.25),
        key=lambda t: t.contrast,
        default=None,
    )


def _measure(points: np.ndarray, units: np.ndarray) -> Tracks:
    scaled = points / units
    sample = scaled[:: len(scaled) // 400 + 1]
    distances, index = KDTree(scaled).query(sample, min(128, len(scaled) // 2))
    offsets = scaled[index[:, 1:]] - sample[:, None]
    along = np.linalg.svd(offsets[:, :4])[2][:, 0]
    is_aside = abs(np.einsum("pnd,pd->pn", offsets, along)) < 0.5 * distances[:, 1:]
    gap = float(np.median(np.where(is_aside, distances[:, 1:], np.inf).min(1)))
    return Tracks(units, gap, gap / float(np.median(distances[:, 1:3])))


def validated(tracks: Tracks, trial: DataTrial) -> DataTrial:
    """The trial, damped for the least error on patches that are left out in turn, and scored by that error."""
    if not np.isfinite(trial.score):
        return trial
    labels = tracks.patches(trial.observations.points)
    labels = np.concatenate([labels[present] for present in trial.observations.present.T])
    patches = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    svd = trial.posterior.svd
    left = trial.matrix @ (svd.directions / np.maximum(svd.singular, svd.floor))
    best, least = trial.posterior, np.inf
    for damping in Policy.dampings:
        posterior = trial.posterior.at(damping * trial.posterior.ratio)
        if (error := _held_out_error(posterior, left, trial.values, patches)) >= least:
            break
        best, least = posterior, error
    return replace(trial, posterior=best, score=-len(labels) * np.log(least + 1e-300), held_out=least)


def _held_out_error(posterior: SvdPosterior, left: np.ndarray, values: np.ndarray, patches: list[np.ndarray]) -> float:
    """Leaving a patch out multiplies its residuals by (1 - H)⁻¹, for its block H of the hat matrix."""
    half = left * np.sqrt(posterior.resolved)
    residuals = values - half @ (half.conj().T @ values)
    total = 0.0
    for patch in patches:
        complement = (1 + 1e-13) * np.eye(len(patch)) - half[patch] @ half[patch].conj().T
        total += float(np.linalg.norm(np.linalg.solve(complement, residuals[patch]))) ** 2
    return float(np.sqrt(total / len(values)))
