"""`fit` and `solve`, each as the list of its stages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from codegen.checks import checked_seed
from codegen.geometry import Domain
from codegen.harness.outer.coefficients import most_likely
from codegen.harness.outer.errors import learnt_from
from codegen.harness.outer.projected import Projected, parts_of
from codegen.harness.outer.resolved import Resolved
from codegen.harness.placement.trial import DataTrial
from codegen.harness.placement.units import in_natural_units
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem, ProblemSource, read_problem
from codegen.harness.problem.coefficients import coefficients_of, read_bounds
from codegen.harness.problem.coverage import Coverage
from codegen.harness.problem.observations import observations_in, read_observations
from codegen.harness.report.finish import Learnt, finish
from codegen.harness.report.result import Fit
from codegen.harness.search.evidence import ConditionedEvidence, Evidence
from codegen.harness.search.from_conditions import regressed, solved
from codegen.harness.search.from_data import designed, first_adequate, on_all_rows
from codegen.harness.search.judge import unforced
from codegen.harness.search.particular import Forcing
from codegen.harness.search.solution import Solution
from codegen.harness.search.sparse import SparseSearch
from codegen.harness.search.trace import Progress, Trace
from codegen.harness.space import Space
from codegen.harness.threads import one_thread
from derive import Derivation, Error, activations, parse
from derive.box import Box
from derive.deadline import unless_refused
from derive.errors import NoFamily
from derive.hull import reaching_singular_points


@one_thread()
@torch.inference_mode(False)
def solve(
    problem: ProblemSource,
    *,
    seed: int = 0,
    params: Mapping[str, Any] | None = None,
    tolerance: float | None = None,
    device: Any = None,
    progress: Progress | None = None,
) -> Fit:
    """Train a network that obeys the problem's equation on its conditions, and on its data if it has any.

    `params` and `tolerance` take the place of the problem's own. Without a tolerance, the basis grows until the
    error stops falling. A result that falls short comes with a warning, and `report.explains_data` is false.
    `progress` is called with what is being done, and the share of it that is done.
    """
    stated = replace(read_problem(problem, params=params, tolerance=tolerance), seed=checked_seed(seed))
    data = None if stated.data is None else observations_in(stated.domain, stated.operator, stated.data)
    shuffled, trace = data.shuffled(stated.seed) if data else None, Trace(progress)
    if shuffled and stated.coefficients:
        likelihood = Resolved(stated.coefficients, shuffled, trace, stated, device)
        estimate, slopes = most_likely(likelihood)
        solution, learnt = likelihood.finished(estimate), learnt_from(likelihood, estimate, slopes)
    else:
        solution, learnt = solved(stated, shuffled, stated.tolerance or Policy.goal, trace, device), Learnt()
    return finish(
        solution, learnt, data, stated.domain.interior.sample(Policy.samples, np.random.default_rng(stated.seed))
    )


@one_thread()
@torch.inference_mode(False)
def fit(
    equation: Any,
    data: Any,
    *,
    coords: Sequence[str] | None = None,
    unknowns: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    learn: str | Sequence[str] | Mapping[str, tuple[float | None, float | None] | None] = (),
    noise: float | Mapping[str, float] | None = None,
    seed: int = 0,
    device: Any = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit solutions of `equation` to `data`: a CSV path, a DataFrame or {column: array}.

    The families, their scale, the width and the noise level are chosen by evidence. `learn` names coefficients to
    find as well, with bounds if it is a mapping. `noise` states the noise's deviation, for all columns or by name.
    `progress` is called with what is being done, and the share of it that is done.
    """
    equation = equation.operator if isinstance(equation, Derivation) else equation
    operator = parse(equation, coords=coords, unknowns=unknowns, params=params, names=read_bounds(learn))
    coefficients, seed = coefficients_of(operator, learn), checked_seed(seed)
    observations = read_observations(operator, data, noise)
    domain = Domain.around(operator.coords, observations.points)
    problem = Problem(operator, domain, coefficients=coefficients, seed=seed).checked("the data")
    space = Space(problem.operator, observations.points, device=device)
    shuffled, trace = observations.shuffled(seed), Trace(progress)
    if derivations := _derivations(problem, observations.points):
        space = in_natural_units(space, derivations[0], shuffled)
        judge = Evidence(problem, space, trace, Forcing(derivations[0], trace), shuffled)
        solution, learnt = (
            _with_coefficients(judge, derivations) if coefficients else (_known(judge, derivations), Learnt())
        )
    else:
        solution, learnt = regressed(ConditionedEvidence(problem, space, trace, unforced, shuffled), None), Learnt()
    return finish(solution, learnt, observations, Coverage(shuffled.points).probes(Policy.probes, seed))


def _known(judge: Evidence, derivations: Sequence[Derivation]) -> Solution:
    """A few neurons if they are exact or clearly better, and otherwise the best dense design."""
    sparse = SparseSearch(judge, derivations[0])
    if found := sparse.if_exact():
        return found
    _, trial, derivation = first_adequate((judge, designed(judge, d), d) for d in derivations)
    sparse = sparse if derivation is sparse.derivation else SparseSearch(judge, derivation)
    return sparse.if_better(trial) or on_all_rows(judge, derivation, trial)


def _with_coefficients(judge: Evidence, derivations: Sequence[Derivation]) -> tuple[Solution, Learnt]:
    """The most likely coefficients, for the first derivation that is adequate."""
    coefficients, rows = judge.problem.coefficients, judge.observations

    def searched() -> Iterator[tuple[Evidence, DataTrial, tuple[Derivation, Learnt]]]:
        for derivation in derivations:
            if rows.size <= (needed := len(coefficients) + sum(family.size or 0 for family in derivation.primary)):
                names = ", ".join(coefficients.names)
                raise Error(f"learning {names} takes more than {needed} values, and there are {rows.size}")
            likelihood = Projected(coefficients, rows, judge.trace, judge, derivation)
            estimate, slopes = most_likely(likelihood)
            learnt = learnt_from(likelihood, estimate, slopes)
            yield (
                *parts_of(estimate),
                (derivation, replace(learnt, notes=learnt.notes + likelihood.alias_notes(estimate))),
            )

    best, trial, (derivation, learnt) = first_adequate(searched())
    return on_all_rows(best.on(rows), derivation, trial), learnt


def _derivations(problem: Problem, points: np.ndarray) -> list[Derivation]:
    """Samples of a disc stop just short of its axis, so the solutions that are regular there are tried first."""
    operator = problem.operator
    box: Box = tuple(zip(points.min(0).tolist(), points.max(0).tolist(), strict=True))
    found = []
    if not operator.has_constant_coefficients and (reaching := reaching_singular_points(operator, box)) != box:
        with unless_refused():
            found.append(activations(operator, domain=dict(zip(operator.coords, reaching, strict=True))))
    try:
        return [*found, activations(operator, domain=dict(zip(operator.coords, box, strict=True)))]
    except NoFamily as refusal:
        if problem.coefficients:
            raise Error(f"learning a coefficient needs an exact family, but {refusal}") from None
        return []
