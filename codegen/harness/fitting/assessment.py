"""The trained model and its report: the error estimate, the residual, and what the data leave free."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy
import torch

from codegen.harness.audit.residual import measure_residual
from codegen.harness.fitting import noise
from codegen.harness.fitting.estimate import Estimate
from codegen.harness.fitting.layout import Layout
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.trial import Task
from codegen.harness.result import Fit, Report, count_neurons
from codegen.loading import run
from derive import Derivation

PROBES = 256
LEAST_ERROR = 1e-15
_FREE = 0.3
"""An unknown whose deviation exceeds this share of its size is not determined."""


def finish(
    task: Task, derivation: Derivation, found: Estimate, observations: Observations, shuffled: Observations
) -> Fit:
    workshop, trial = task.workshop, found.trial
    origin = f"Fitted to {observations.size} measured values; `Network()` is the trained model."
    source = workshop.source(
        found.basis, found.amplitudes, task.fixed, found.uncertainty, origin, found.coefficient_modes
    )
    model = run(source).Network().to(workshop.device)
    operator = workshop.operator.with_values({name: sympy.Rational(v) for name, v in workshop.values.items()})
    probes = Layout(shuffled.points).probes(PROBES, task.seed)
    error, free = _expected_error(model, observations, probes)
    structure = noise.unexplained(trial.observations, trial.residuals)
    size = float(np.sqrt(np.mean(abs(trial.values) ** 2))) or np.inf
    # What the posterior cannot know: that the law leaves structure behind, or that it fails between tracks.
    error = max(error, structure * float(np.std(trial.values)) / size, (trial.held_out or 0) / size)
    error = 1.0 if _is_unchecked(found) else error
    levels = found.noise * trial.observations.scales
    residual = measure_residual(model, operator, probes)
    report = Report(
        exact=derivation.status == "proved",
        error=max(float(error), residual),
        residual=residual,
        explains_data=structure <= noise.TOLERATED,
        families=count_neurons(found.basis.blocks),
        noise={}
        if observations.stated is not None
        else {c.name: float(s) for c, s in zip(observations.columns, levels, strict=True)},
        notes=(*_warnings(structure, found), *found.notes, *free, *observations.notes),
    )
    return Fit(workshop.operator, source, model, report, data=observations.samples(len(operator.unknowns)))


def _warnings(structure: float, found: Estimate) -> Iterator[str]:
    trial = found.trial
    if structure > noise.TOLERATED:
        yield f"the residuals hold structure that noise cannot explain, {structure:.0%} of the signal"
    if trial.held_out is not None:
        yield "the points follow tracks, so the model was chosen by leaving out patches of them"
    if _is_unchecked(found):
        yield "there are too few values to tell the field from noise; add values, or state the noise"


def _is_unchecked(found: Estimate) -> bool:
    observations = found.trial.observations
    return observations.stated is None and observations.size <= (
        len(found.basis) if found.trial.design.is_finite else 3
    )


def _expected_error(model: Any, observations: Observations, probes: np.ndarray) -> tuple[float, list[str]]:
    """The relative error that the posterior expects of the determined unknowns, and a note on each other one."""
    inputs = torch.tensor(probes).to(next(model.buffers()))
    with torch.no_grad():
        field, modes, std = (np.nan_to_num(f(inputs).cpu().numpy()) for f in (model, model.modes, model.std))
    measured = {column.unknown for column in observations.columns if not any(column.orders)}
    variances, notes = (std**2).sum(0), []
    for k, name in enumerate(model.unknowns):
        if k not in measured and variances[k] > (_FREE / 10) ** 2 * np.sum(abs(field[:, k]) ** 2):
            field[:, k] -= field[:, k].mean()
            shape_variance = np.sum(abs(modes[:, k] - modes[:, k].mean(0)) ** 2)
            if shape_variance > _FREE**2 * np.sum(abs(field[:, k]) ** 2):
                notes.append(f"the data leave {name} free: its values are a guess, and `std` shows by how much")
                variances[k], field[:, k] = 0, 0
            elif shape_variance < variances[k] / 4:
                notes.append(f"the data determine {name} only up to a constant")
                variances[k] = shape_variance
    size = float(np.linalg.norm(field))
    spread = float(np.sqrt(variances.sum()))
    return max(spread / np.hypot(size, spread) if spread > 1e-100 else 0.0, LEAST_ERROR), notes
