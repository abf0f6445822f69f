"""`fit`: from an equation and measurements to a trained, standalone model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from codegen.checks import checked_seed
from codegen.harness.basis import Workshop
from codegen.harness.fitting import estimate
from codegen.harness.fitting.assessment import finish
from codegen.harness.fitting.estimate import Progress
from codegen.harness.fitting.forcing import Forcing
from codegen.harness.fitting.observations import Observations, read_observations
from codegen.harness.fitting.sparse import FewNeurons
from codegen.harness.fitting.trial import Task
from codegen.harness.fitting.units import in_natural_units
from codegen.harness.learning.errors import findings
from codegen.harness.learning.search import alias_notes, find
from codegen.harness.learning.wanted import Wanted, read_wanted
from codegen.harness.problems import Domain
from codegen.harness.problems.limits import check_extent, without_deltas
from codegen.harness.result import Fit
from codegen.harness.solving.api import fit_by_collocation
from codegen.harness.threads import one_thread
from derive import Derivation, Error, Operator, activations, parse
from derive.box import Box
from derive.deadline import unless_refused
from derive.driver import NoFamily
from derive.rules.variable.hull import reaching_singular_points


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
    operator = parse(equation, coords=coords, unknowns=unknowns, params=params)
    wanted, seed = read_wanted(operator, learn), checked_seed(seed)
    observations = read_observations(operator, data, noise)
    domain = Domain.around(operator.coords, observations.points)
    check_extent(operator, domain, "the data")
    operator = without_deltas(operator, domain)
    shuffled = observations.take(observations.order(np.random.default_rng(seed)))
    workshop = Workshop(operator, observations.points, device=device)
    progress = progress or (lambda doing, done: None)
    try:
        derivations = _derivations(operator, observations.points)
    except NoFamily as refusal:
        if wanted.names:
            raise Error(f"learning a coefficient needs an exact family, but {refusal}") from None
        return fit_by_collocation(workshop, observations, seed)
    forcing = Forcing(derivations[0], seed)
    task = Task(in_natural_units(workshop, derivations[0], shuffled), forcing, seed)
    if wanted.names:
        found = _first_adequate(
            _with_coefficients(task, d, wanted, observations, shuffled, progress) for d in derivations
        )
    else:
        found = _with_known_law(task, derivations, observations, shuffled, progress)
    return forcing.audited(found, workshop)


def _with_known_law(
    task: Task,
    derivations: Sequence[Derivation],
    observations: Observations,
    shuffled: Observations,
    progress: Progress,
) -> Fit:
    derivation = derivations[0]
    few = FewNeurons(task, derivation, shuffled)
    if not (found := few.if_exact()):
        derivation, trial = estimate.first_adequate(task, derivations, shuffled, progress)
        few = few if derivation is few.derivation else FewNeurons(task, derivation, shuffled)
        found = few.if_better(trial) or estimate.on_all_rows(task, trial, shuffled, progress)
    return finish(task, derivation, found, observations, shuffled)


def _first_adequate(fits: Iterator[Fit]) -> Fit:
    """The first, unless it leaves room for a later one to halve its error."""
    first = next(fits)
    rivals = fits if first.report.error > 1e-10 else ()
    return next((rival for rival in rivals if rival.report.error < first.report.error / 2), first)


def _with_coefficients(
    task: Task,
    derivation: Derivation,
    wanted: Wanted,
    observations: Observations,
    shuffled: Observations,
    progress: Progress,
) -> Fit:
    needed = len(wanted.names) + sum(family.size or 0 for family in derivation.primary)
    if observations.size <= needed:
        raise Error(
            f"learning {', '.join(wanted.names)} takes more than {needed} values, and there are {observations.size}"
        )
    point, slopes = find(task, derivation, wanted, shuffled, progress)
    result = findings(wanted, point, slopes)
    order = [wanted.names.index(parameter.name) for parameter in derivation.operator.parameters]
    modes = ((point.units[:, None] * result.spread)[order], slopes.amplitudes @ result.spread)
    found = estimate.on_all_rows(point.task, point.trial, shuffled, progress)
    notes = result.notes + alias_notes(point, observations, wanted)
    found = replace(found, coefficient_modes=modes if result.spread.size else None, notes=notes)
    return replace(
        finish(point.task, derivation, found, observations, shuffled), params=result.params, params_std=result.std
    )


def _derivations(operator: Operator, points: np.ndarray) -> list[Derivation]:
    """Samples of a disc stop just short of its axis, so the solutions that are regular there are tried first."""
    box: Box = tuple(zip(points.min(0).tolist(), points.max(0).tolist(), strict=True))
    derivations = []
    if not operator.has_constant_coefficients and (reaching := reaching_singular_points(operator, box)) != box:
        with unless_refused():
            derivations.append(activations(operator, domain=dict(zip(operator.coords, reaching, strict=True))))
    return [*derivations, activations(operator, domain=dict(zip(operator.coords, box, strict=True)))]
