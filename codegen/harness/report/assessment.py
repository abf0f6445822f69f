"""What measurements say of a model: their noise, whether the equation explains them, and the error that they leave."""

from collections.abc import Mapping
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


def assess(model: Any, solution: Solution, observations: Observations, probes: Nodes, learnt: int) -> Assessment:
    """`probes` cover the region of which the error is wanted, and `learnt` counts the coefficients that were found."""
    trial, problem, held_out = solution.trial, solution.judge.problem, None
    if isinstance(trial, DataTrial):
        rows, values, held_out = trial.observations, trial.values, trial.held_out
    else:
        rows = observations.shuffled(problem.seed).first(Policy.most_rows_in_memory)
        values = solution.judge.particular.targets(rows.rows)
    residuals = solution.residuals(rows)
    structure = noise.unexplained(rows, residuals)
    explains_data, error, notes = structure <= Policy.tolerated_structure, 0.0, []
    if not explains_data:
        notes.append(f"the residuals hold structure that noise cannot explain, {structure:.0%} of the signal")
    if held_out is not None:
        notes.append("the points follow tracks, so the model was chosen by leaving out patches of them")
    if not solution.conditioning:
        error, free = _expected_error(model, observations, probes)
        notes += ["the conditions leave the field free, so the data fill it in"] * bool(problem.conditions) + free
    if learnt or not solution.conditioning:
        # What the posterior cannot know: what a gap hides, structure that the law leaves, and failures between tracks.
        if isinstance(trial, DataTrial) and error > Policy.gap_dominance * trial.misfit:
            error = min(error * Policy.gap_caution, 1)
        error = max(error, ratio(max(structure * float(np.std(values)), held_out or 0), root_mean_square(values)))
        if rows.stated is None and rows.size <= learnt + _free_amplitudes(solution):
            error = 1.0
            notes.append("there are too few values to tell the field from noise; add values, or state the noise")
    return Assessment(error, explains_data, _noise_levels(solution, rows, residuals), tuple(notes))


def _free_amplitudes(solution: Solution) -> int:
    """How many values the neurons can meet, whatever their noise. An open-ended prior needs a few to set its scale."""
    if solution.conditioning:
        return 0
    trial = solution.trial
    return max(len(trial.basis) - len(trial.misses.weighted), 0) if trial.layout.is_finite else 3


def _noise_levels(solution: Solution, rows: Observations, residuals: np.ndarray) -> dict[str, float]:
    """Of each column: from the evidence if that weighted the columns, and otherwise the residuals' size."""
    if not isinstance(trial := solution.trial, DataTrial):
        pairs = zip(rows.rows, rows.by_column(residuals), strict=True)
        return {some.label: root_mean_square(own / some.weights) for some, own in pairs if len(own)}
    level = (solution.posterior if isinstance(solution.posterior, SvdPosterior) else trial.posterior).noise
    levels = {column.name: float(level * scale) for column, scale in zip(rows.columns, rows.scales, strict=True)}
    return levels if rows.stated is None else {}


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
