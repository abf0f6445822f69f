"""From shuffled observations to amplitudes: the dense design, its noise levels, and the pass over all rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from codegen.harness.basis import Basis
from codegen.harness.fitting import noise
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.selection import MOST_ROWS, climb, select
from codegen.harness.fitting.streaming import stream
from codegen.harness.fitting.trial import Task, Trial
from codegen.harness.fitting.validation import find_tracks, validated
from codegen.harness.linear import Posterior
from derive import Derivation, Error

type Progress = Callable[[str, float], None]

DECISIVE = 10.0
"""A difference in log evidence that leaves no doubt."""


@dataclass(frozen=True)
class Estimate:
    basis: Basis
    amplitudes: np.ndarray
    uncertainty: np.ndarray
    trial: Trial
    """The same model on as many rows as fit in memory."""
    noise: float
    """In the weighted rows' units."""
    coefficient_modes: tuple[np.ndarray, np.ndarray] | None = None
    """The root of the learnt coefficients' covariance, and how the amplitudes follow it."""
    notes: tuple[str, ...] = ()


def first_adequate(
    task: Task, derivations: Sequence[Derivation], shuffled: Observations, progress: Progress
) -> tuple[Derivation, Trial]:
    """The first derivation with its best design, unless the evidence for a later one is decisively better."""
    best = derivations[0], dense(task, derivations[0], shuffled, progress)
    for derivation in derivations[1:] if best[1].misfit > 1e-10 else ():
        rival = dense(task, derivation, shuffled, progress)
        if task.attempt(rival.design, best[1].observations).score > best[1].posterior.evidence + DECISIVE:
            best = derivation, rival
    return best


def dense(task: Task, derivation: Derivation, shuffled: Observations, progress: Progress) -> Trial:
    """The best design, with the columns weighted by their noise."""
    tracks = None if derivation.is_finite else find_tracks(shuffled.points)
    judge = partial(validated, tracks) if tracks else None
    trial = select(task, derivation, shuffled, partial(progress, "choosing the neurons"), judge)
    if not np.isfinite(trial.score):
        raise Error("the equation's solutions are zero, singular or undefined at these points; check the columns")
    return reweighted(task, trial, None if trial.held_out is None else judge)


def reweighted(task: Task, trial: Trial, judge: Callable[[Trial], Trial] | None = None) -> Trial:
    first = trial.observations.scales
    for _ in range(8 if trial.matrix.size < 4e6 else 2):
        if (scales := noise.rescaled(trial)) is None:
            break
        trial = task.attempt(trial.design, replace(trial.observations, scales=scales), trial.posterior.is_blurred)
        trial = judge(trial) if judge else trial
    change = trial.observations.scales / first
    return climb(task, trial, judge) if change.max() > 5 * change.min() else trial


def on_all_rows(task: Task, trial: Trial, shuffled: Observations, progress: Progress) -> Estimate:
    shuffled = replace(shuffled, scales=trial.observations.scales)
    if trial.held_out is None and trial.observations.size < min(shuffled.size, MOST_ROWS):
        trial = task.attempt(trial.design, shuffled.first(MOST_ROWS), trial.posterior.is_blurred)
    posterior = trial.posterior
    if trial.observations.size < shuffled.size:
        spectrum = stream(task, trial, shuffled, partial(progress, "reading all rows"))
        damping = np.sqrt(shuffled.size / trial.observations.size)
        posterior = spectrum.best() if trial.held_out is None else spectrum.at(posterior.ratio * damping)
    posterior = _with_stated_noise(posterior, shuffled)
    uncertainty = posterior.uncertainty(np.random.default_rng(task.seed))
    return Estimate(trial.basis, posterior.mean, uncertainty, trial, posterior.noise)


def _with_stated_noise(posterior: Posterior, observations: Observations) -> Posterior:
    """A stated noise level holds, unless the residuals are clearly larger."""
    rows = posterior.spectrum.rows
    is_contradicted = posterior.noise > 1 + 3 / np.sqrt(rows) and posterior.freedom < 0.9 * rows
    return posterior if observations.stated is None or is_contradicted else posterior.spectrum.best(noise=1.0)
