"""Validation by blocks. Along a track each point predicts the next, so evidence rewards models that fail between tracks."""

from dataclasses import replace

import numpy as np

from codegen.harness.fitting.layout import Layout
from codegen.harness.fitting.trial import Trial
from codegen.harness.linear import Posterior

_DAMPINGS = (1, 2, 4, 8, 16, 32)
_PATCH = 2.0
"""The radius of a held-out patch, in gaps between tracks."""


def validated(layout: Layout, trial: Trial) -> Trial:
    """The trial, damped for the least error on patches that are left out in turn, and scored by that error."""
    if not np.isfinite(trial.score):
        return trial
    assert layout.track_gap is not None
    labels = layout.patches(trial.observations.points, _PATCH * layout.track_gap)
    labels = np.concatenate([labels[present] for present in trial.observations.present.T])
    patches = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    spectrum = trial.posterior.spectrum
    left = trial.matrix @ (spectrum.directions / np.maximum(spectrum.singular, spectrum.floor))
    best, least = trial.posterior, np.inf
    for damping in _DAMPINGS:
        posterior = spectrum.at(damping * trial.posterior.ratio)
        if (error := _held_out_error(posterior, left, trial.values, patches)) >= least:
            break
        best, least = posterior, error
    return replace(trial, posterior=best, score=-len(labels) * np.log(least + 1e-300), held_out=least)


def _held_out_error(posterior: Posterior, left: np.ndarray, values: np.ndarray, patches: list[np.ndarray]) -> float:
    """Each patch's residuals had it been left out are (1 - H)⁻¹ times those it has, for its block H of the hat matrix."""
    half = left * np.sqrt(posterior.resolved)
    residuals = values - half @ (half.conj().T @ values)
    total = 0.0
    for patch in patches:
        complement = (1 + 1e-13) * np.eye(len(patch)) - half[patch] @ half[patch].conj().T
        total += float(np.linalg.norm(np.linalg.solve(complement, residuals[patch]))) ** 2
    return float(np.sqrt(total / len(values)))
