"""`fit`: from an equation and measurements to a trained, standalone model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from codegen.harness.basis import Workshop
from codegen.harness.fitting import estimate, noise as residuals
from codegen.harness.fitting.assessment import assess
from codegen.harness.fitting.estimate import Estimate, Progress
from codegen.harness.fitting.layout import Layout
from codegen.harness.fitting.observations import Observations, read_observations
from codegen.harness.fitting.trial import Task
from codegen.harness.residual import measure_residual
from codegen.harness.result import Fit, Report, count_neurons
from codegen.loading import run
from derive import Derivation, Error, Operator, activations, parse

PROBES = 256
SPARSE_ROWS = 50_000


def fit(
    equation: Any,
    data: Any,
    *,
    coords: Sequence[str] | None = None,
    unknowns: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    learn: Any = (),
    noise: float | Mapping[str, float] | None = None,
    seed: int = 0,
    device: Any = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit solutions of `equation` to `data`: a CSV path, a DataFrame or {column: array}."""
    progress = progress or (lambda doing, done: None)
    operator = parse(equation.operator if isinstance(equation, Derivation) else equation, coords=coords, unknowns=unknowns, params=params)
    observations = read_observations(operator, data, noise)
    shuffled = observations.take(observations.order(np.random.default_rng(seed)))
    box = {name: (column.min(), column.max()) for name, column in zip(operator.coords, observations.points.T, strict=True)}
    derivation = activations(operator, domain=box)
    workshop = Workshop(operator, observations.points, device=device)
    forcing = lambda w: [(w.particular(derivation.particular), np.ones(1))] if not operator.is_homogeneous else []
    task = Task(workshop, forcing, seed)
    trial = estimate.dense(task, derivation, shuffled, progress)
    found = estimate.sparse(task, derivation, trial, shuffled) if shuffled.size <= SPARSE_ROWS else None
    found = found or estimate.on_all_rows(task, trial, shuffled, progress)
    source = task.workshop.source(found.basis, found.amplitudes, task.fixed, found.uncertainty, "Fitted")
    model = run(source).Network()
    probes = Layout(shuffled.points).probes(PROBES, seed)
    error, notes = assess(model, observations, probes)
    structure = residuals.unexplained(found.trial.observations, found.trial.residuals)
    report = Report(True, error, measure_residual(model, operator, probes), structure <= residuals.TOLERATED, count_neurons(found.basis.blocks), {}, tuple(notes))
    global LAST; LAST = trial
    return Fit(operator, source, model, report, data=observations.samples(len(operator.unknowns)))
