"""`solve`, as the list of its stages."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from codegen.harness.problems import ProblemSource, read_problem
from codegen.harness.residual import measure_residual
from codegen.harness.result import Fit, Report, count_neurons
from codegen.harness.solving.answer import Answer, answer_of
from codegen.harness.solving.race import ROUNDING
from codegen.harness.solving.solution import solution_of
from codegen.loading import run

SHORT = 1e-2
"""Without a tolerance, an estimated error above this is a failure."""
EXACT_EXPANSION = 1e-8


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
    stated = read_problem(problem, params=params, tolerance=tolerance)
    answer = answer_of(solution_of(stated, seed, device, stated.tolerance or ROUNDING))
    return _trained(answer, stated.tolerance)


def _trained(answer: Answer, tolerance: float | None) -> Fit:
    solution = answer.solution
    task, known, operator = solution.task, solution.known, solution.task.problem.operator
    origin = f"Solved to an estimated relative error of {answer.error:.1e}."
    source = task.workshop.source(answer.basis, answer.amplitudes, known.parts, answer.uncertainty, origin)
    model = run(source).Network().to(task.workshop.device)
    proved = solution.derivation is not None and solution.derivation.status == "proved"
    notes = [*answer.notes, *_method_notes(answer)]
    if falls_short := answer.error > (tolerance or SHORT) and not answer.noise:
        notes.insert(0, _shortfall(answer, tolerance))
        warnings.warn(notes[0], RuntimeWarning, stacklevel=3)
    report = Report(
        exact=proved and (known.share or 0) <= EXACT_EXPANSION,
        error=answer.error,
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
    if (share := answer.solution.known.share) is not None:
        return [f"the source is expanded in waves, with a relative error of {share:.1e}"]
    return []


def _shortfall(answer: Answer, tolerance: float | None) -> str:
    misfit, coords = answer.solution.outcome.best.misfit, answer.solution.task.problem.domain.coords
    wanted = f"the tolerance of {tolerance:g}" if tolerance else "a usable answer"
    worst = misfit.points[np.argmax(misfit.weighted)]
    where = ", ".join(f"{name} = {value:.4g}" for name, value in zip(coords, worst, strict=True))
    return (
        f"the solution falls short of {wanted}: its estimated error is {answer.error:.1e}, and the misfit is largest "
        f"near {where}. The conditions may ask more than the equation allows, or the field may be too rough there"
    )
