"""`solve`, as the list of its stages."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from codegen.checks import whole_number
from codegen.harness.basis import Workshop
from codegen.harness.fitting.observations import Observations, read_observations
from codegen.harness.problems import Problem, ProblemSource, read_problem
from codegen.harness.result import FallsShort, Fit, Report, count_neurons
from codegen.harness.solving.answer import Answer, answer_of
from codegen.harness.solving.known import EXACT_EXPANSION, Known
from codegen.harness.solving.learning import learnt
from codegen.harness.solving.measured import answer_with
from codegen.harness.solving.outcome import Outcome
from codegen.harness.solving.race import ROUNDING
from codegen.harness.solving.shortfall import audit, shortfall
from codegen.harness.solving.solution import Solution, solution_of
from codegen.harness.solving.task import Task
from codegen.harness.threads import one_thread
from codegen.loading import run
from derive.errors import Error

_DISAGREEMENT = 2.0
"""The audit and the solver sample the same misfit, so a smaller ratio of their estimates is chance."""
_DATA_SLACK = 1e-4
"""Coordinates in a table are rounded, so points on the boundary may seem just outside."""


@one_thread()
@torch.inference_mode(False)
def solve(
    problem: ProblemSource,
    *,
    seed: int = 0,
    params: Mapping[str, Any] | None = None,
    tolerance: float | None = None,
    device: Any = None,
) -> Fit:
    """Train a network that obeys the problem's equation on its conditions, and on its data if it has any.

    `params` and `tolerance` take the place of the problem's own. Without a tolerance, the basis grows until the
    error stops falling. A result that falls short comes with a warning, and `report.explains_data` is false.
    """
    seed = whole_number("seed", seed, 0, 2**62)
    stated = read_problem(problem, params=params, tolerance=tolerance)
    observations = None if stated.data is None else _observations(stated)
    if observations and stated.learn:
        return _trained(learnt(stated, observations, seed, device), stated.tolerance)
    solution = solution_of(stated, seed, device, stated.tolerance or ROUNDING)
    return _trained(answer_with(solution, observations)[0] if observations else answer_of(solution), stated.tolerance)


def fit_by_collocation(workshop: Workshop, observations: Observations, seed: int) -> Fit:
    """`fit` for an equation that has no exact family."""
    task = Task.on(workshop, seed)
    solution = Solution(Outcome(task, ()), Known(len(workshop.operator.unknowns)), None)
    return _trained(answer_with(solution, observations)[0], None)


def _observations(problem: Problem) -> Observations:
    observations = read_observations(problem.operator, problem.data)
    if len(outside := observations.points[~problem.domain.contains(observations.points, _DATA_SLACK)]):
        where = problem.domain.describe(outside[0])
        raise Error(
            f"{len(outside)} rows of the data lie outside the domain, the first at {where}; "
            "widen the domain or remove them"
        )
    return observations


def _trained(answer: Answer, tolerance: float | None) -> Fit:
    solution = answer.solution
    source, model = _written(answer)
    found = audit(model, answer)
    if found.error > _DISAGREEMENT * np.hypot(answer.error, answer.noise_error):
        source, model = _written(answer := answer.with_error(found.error))
    elif not answer.error:  # The data set the error, and only the audit says how much of it is the solver's.
        answer = replace(answer, error=found.error)
    if failure := shortfall(answer, found, tolerance):
        warnings.warn(failure, FallsShort, stacklevel=5)
    is_proved = solution.derivation is not None and solution.derivation.status == "proved"
    is_exact = solution.is_proved or (is_proved and solution.known.is_exact and found.residual <= EXACT_EXPANSION)
    report = Report(
        exact=is_exact,
        error=float(np.hypot(answer.error, answer.noise_error)),
        residual=found.residual,
        explains_data=answer.explains_data and not failure,
        families=count_neurons([*answer.basis.blocks, *(block for block, _ in solution.known.parts)]),
        noise=answer.noise,
        notes=(*([failure] if failure else []), *answer.notes, *_method_notes(answer)),
        falls_short=bool(failure),
    )
    return Fit(solution.task.problem.operator, source, model, report, answer.params, answer.params_std, answer.samples)


def _written(answer: Answer) -> tuple[str, Any]:
    """The standalone file, and its network."""
    workshop, known = answer.solution.task.workshop, answer.solution.known
    origin = f"Solved to an estimated relative error of {np.hypot(answer.error, answer.noise_error):.1e}."
    source = workshop.source(answer.basis, answer.amplitudes, known.parts, answer.uncertainty, origin)
    return source, run(source).Network().to(workshop.device)


def _method_notes(answer: Answer) -> list[str]:
    if answer.solution.derivation is None:
        return ["no exact family solves this problem, so the equation is enforced at points, by collocation"]
    return list(answer.solution.known.notes)
