"""What measurements say of a model: their noise, whether the equation explains them, and the error that they leave."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from codegen.geometry import Nodes
from codegen.harness.linear import SvdPosterior, ratio, root_mean_square
from codegen.harness.placement.trial import DataTrial
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.report.residual import values_at
from codegen.harness.search import noise
from codegen.harness.search.solution import Solution

_LEAST_ERROR = 1e-15


@dataclass(frozen=True)
class Assessment:
    error: float = 0.0
    """The relative error that noise and gaps cause."""
    explains_data: bool = True
    noise: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def assess(model: Any, solution: Solution, observations: Observations, probes: Nodes) -> Assessment:
    """`probes` cover the region of which the error is wanted."""
    if isinstance(trial := solution.trial, DataTrial):
        rows = trial.observations
    else:
        rows = observations.shuffled(solution.judge.problem.seed).first(Policy.most_rows_in_memory)
    residuals = solution.residuals(rows)
    structure = noise.unexplained(rows, residuals)
    explains_data = structure <= Policy.tolerated_structure
    notes = (
        []
        if explains_data
        else [f"the residuals hold structure that noise cannot explain, {structure:.0%} of the signal"]
    )
    pairs = zip(rows.rows, rows.by_column(residuals), strict=True)
    levels = {some.label: root_mean_square(own / some.weights) for some, own in pairs if len(own)}
    if solution.conditioning:
        return Assessment(0.0, explains_data, levels, tuple(notes))
    error, free = _expected_error(model, observations, probes)
    if not isinstance(trial, DataTrial):
        notes += ["the conditions leave the field free, so the data fill it in"] * bool(
            solution.judge.problem.conditions
        )
        return Assessment(error, explains_data, levels, (*notes, *free))
    # What the posterior cannot know: what a gap hides, that the law leaves structure, or that it fails between tracks.
    error = min(error * Policy.gap_caution, 1) if error > Policy.gap_dominance * trial.misfit else error
    missed = max(structure * float(np.std(trial.values)), trial.held_out or 0)
    error = 1.0 if _is_unchecked(trial) else max(error, ratio(missed, root_mean_square(trial.values)))
    level = (solution.posterior if isinstance(solution.posterior, SvdPosterior) else trial.posterior).noise
    levels = {column.name: float(level * scale) for column, scale in zip(rows.columns, rows.scales, strict=True)}
    return Assessment(error, explains_data, levels if rows.stated is None else {}, (*notes, *_warnings(trial), *free))


def _warnings(trial: DataTrial) -> Iterator[str]:
    if trial.held_out is not None:
        yield "the points follow tracks, so the model was chosen by leaving out patches of them"
    if _is_unchecked(trial):
        yield "there are too few values to tell the field from noise; add values, or state the noise"


def _is_unchecked(trial: DataTrial) -> bool:
    return trial.observations.stated is None and trial.rows <= (len(trial.basis) if trial.layout.is_finite else 3)


def _expected_error(model: Any, observations: Observations, probes: Nodes) -> tuple[float, list[str]]:
    """The relative error that the posterior expects of the determined unknowns, and a note on each other one."""
    field, modes, std = (np.nan_to_num(values_at(model, probes.points, f)) for f in (model, model.modes, model.std))
    shares = probes.weights / probes.weights.sum()
    measured = {column.unknown for column in observations.columns if not any(column.orders)}
    variances, notes = shares @ std**2, []
    for k, name in enumerate(model.unknowns):
        if k not in measured and variances[k] > (Policy.free_deviation / 10) ** 2 * (shares @ abs(field[:, k]) ** 2):
            field[:, k] -= shares @ field[:, k]
            shape_variance = np.sum(shares @ abs(modes[:, k] - shares @ modes[:, k]) ** 2)
            if shape_variance > Policy.free_deviation**2 * (shares @ abs(field[:, k]) ** 2):
                notes.append(f"the data leave {name} free: its values are a guess, and `std` shows by how much")
                variances[k], field[:, k] = 0, 0
            elif shape_variance < variances[k] / 4:
                notes.append(f"the data determine {name} only up to a constant")
                variances[k] = shape_variance
    size, spread = float(np.sqrt(np.sum(shares @ abs(field) ** 2))), float(np.sqrt(variances.sum()))
    return max(spread / np.hypot(size, spread) if spread > 1e-100 else 0.0, _LEAST_ERROR), notes
