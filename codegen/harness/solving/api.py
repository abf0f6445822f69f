"""`solve`, as the list of its stages."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from codegen.checks import whole_number
from codegen.harness.basis import Workshop
from codegen.harness.fitting.observations import Observations, read_observations
from codegen.harness.problems import Problem, ProblemSource, read_problem
from codegen.harness.residual import measure_residual
from codegen.harness.result import Fit, Report, count_neurons
from codegen.harness.solving.answer import Answer, answer_of
from codegen.harness.solving.known import Known
from codegen.harness.solving.learning import learnt
from codegen.harness.solving.measured import answer_with
from codegen.harness.solving.outcome import Outcome
from codegen.harness.solving.race import ROUNDING
from codegen.harness.solving.solution import Solution, solution_of
from codegen.harness.solving.task import Task
from codegen.harness.threads import one_thread
from codegen.loading import run
from derive.errors import Error

SHORT = 1e-2
"""Without a tolerance, an estimated error above this is a failure."""
_DATA_SLACK = 1e-4
"""Coordinates in a table are rounded, so points on the boundary may seem just outside."""


class FallsShort(RuntimeWarning):
    """The estimated error is above the tolerance."""


@one_thread()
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
    task, known, operator = solution.task, solution.known, solution.task.problem.operator
    origin = f"Solved to an estimated relative error of {answer.error:.1e}."
    source = task.workshop.source(answer.basis, answer.amplitudes, known.parts, answer.uncertainty, origin)
    model = run(source).Network().to(task.workshop.device)
    proved = solution.derivation is not None and solution.derivation.status == "proved"
    notes = [*answer.notes, *_method_notes(answer)]
    if falls_short := answer.error > (tolerance or SHORT) and not answer.is_statistical:
        notes.insert(0, _shortfall(answer, tolerance))
        warnings.warn(notes[0], FallsShort, stacklevel=4)
    report = Report(
        exact=proved and known.is_exact,
        error=float(answer.error),
        residual=measure_residual(model, operator, task.watched),
        explains_data=answer.explains_data and not falls_short,
        families=count_neurons([*answer.basis.blocks, *(block for block, _ in known.parts)]),
        noise=answer.noise,
        notes=tuple(notes),
    )
    return Fit(operator, source, model, report, answer.params, answer.params_std, answer.samples)


def _method_notes(answer: Answer) -> list[str]:
    if answer.solution.derivation is None:
        return ["no exact family solves this problem, so the equation is enforced at points, by collocation"]
    return list(answer.solution.known.notes)


def _shortfall(answer: Answer, tolerance: float | None) -> str:
    misfit, domain = answer.solution.outcome.best.misfit, answer.solution.task.problem.domain
    wanted = f"the tolerance of {tolerance:g}" if tolerance else "a usable answer"
    where = domain.describe(misfit.points[np.argmax(misfit.weighted)])
    return (
        f"the solution falls short of {wanted}: its estimated error is {answer.error:.1e}, and the misfit is largest "
        f"near {where}. The conditions may ask more than the equation allows, or the field may be too rough there"
    )
