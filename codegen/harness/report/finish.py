"""A solution as a `Fit`."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from codegen.geometry import Nodes
from codegen.harness.linear import ratio
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.report.assessment import Assessment, assess
from codegen.harness.report.audit import audit, shortfall
from codegen.harness.report.result import FallsShort, Fit, Report
from codegen.harness.search.solution import Solution
from codegen.loading import run

_LEAST_ERROR, _WILDEST_ERROR = 1e-16, 1e3


@dataclass(frozen=True)
class Learnt:
    """What is reported of the coefficients."""

    params: Mapping[str, float] = field(default_factory=dict)
    """NaN for one that the data do not determine."""
    std: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    modes: tuple[np.ndarray, np.ndarray] | None = None
    """The root of their covariance and how the amplitudes follow it, for a model that holds them as parameters."""
    error: float = 0.0
    """The relative error that they cause in a model that does not."""


def finish(solution: Solution, learnt: Learnt, data: Observations | None, probes: Nodes) -> Fit:
    """Write the model, audit it, and report. `probes` cover the region of which the error is wanted."""
    error = max(solution.error, _LEAST_ERROR)
    source, model = _written(solution, learnt, data, error)
    found = audit(model, solution, probes.points)
    if found.error > Policy.audit_slack * error:
        error = found.error
        source, model = _written(solution, learnt, data, error) if solution.conditioning else (source, model)
    seen = assess(model, solution, data, probes, len(learnt.params)) if data else Assessment()
    if failure := shortfall(solution, found, error):
        warnings.warn(failure, FallsShort, stacklevel=5)
    particular, derivation = solution.judge.particular, solution.derivation
    is_expanded = max(particular.share, found.residual) <= Policy.exact_expansion
    notes = [failure] if failure else []
    report = Report(
        exact=solution.is_proved or bool(derivation and derivation.status == "proved" and is_expanded),
        error=float(np.hypot(error, max(seen.error, learnt.error))),
        residual=found.residual,
        explains_data=seen.explains_data and not failure,
        families=_neurons(solution),
        noise=seen.noise,
        notes=(*notes, *seen.notes, *learnt.notes, *_method_notes(solution), *(data.notes if data else ())),
        falls_short=bool(failure),
        trace=tuple(solution.judge.trace.steps),
    )
    operator = solution.judge.space.operator
    samples = data.samples(len(operator.unknowns)) if data else None
    return Fit(operator, source, model, report, learnt.params, learnt.std, samples)


def _written(solution: Solution, learnt: Learnt, data: Observations | None, error: float) -> tuple[str, Any]:
    """The standalone file, and its network. Its `std` is scaled up to any error that the posterior does not hold."""
    judge, basis, amplitudes = solution.judge, solution.basis, solution.posterior.mean
    modes = solution.posterior.error_modes(judge.problem.seed)
    if further := float(np.hypot(error if solution.conditioning else 0, learnt.error)):
        samples = judge.problem.samples
        size = min(further, _WILDEST_ERROR) * np.linalg.norm(solution.field(samples))
        factor = min(ratio(size, np.linalg.norm(modes.T @ basis.jets(samples))), 1e300)
        modes = np.nan_to_num(modes * (factor if solution.conditioning else np.hypot(1, factor)))
    if solution.conditioning:
        origin = f"Solved to an estimated relative error of {further:.1e}."
    else:
        origin = f"Fitted to {data.size if data else 0} measured values; `Network()` is the trained model."
    source = judge.space.source(basis, amplitudes, judge.particular.parts, modes, origin, learnt.modes)
    if data and data.origins:
        source += f"\n# Times are seconds since these.\nTIME_ORIGINS = {dict(data.origins)!a}\n"
    return source, run(source).Network().to(judge.space.device)


def _neurons(solution: Solution) -> dict[str, int]:
    """Families such as "waves 1" and "waves 2" count together."""
    counts: Counter[str] = Counter()
    for block in (*solution.basis.blocks, *(block for block, _ in solution.judge.particular.parts)):
        counts[re.sub(r" \d+$", "", block.family.name)] += len(block)
    return dict(counts)


def _method_notes(solution: Solution) -> list[str]:
    notes, particular, found = [], solution.judge.particular, solution.conditioning
    if found and found.is_suspect:
        notes += [f"the conditions barely determine the field: it may change {found.amplification:.0e} times as much"]
    if not solution.derivation:
        notes += ["no exact family solves this problem, so the equation is enforced at points, by collocation"]
    if particular.layout:
        notes += [f"the source is expanded in waves on the domain, with a relative error of {particular.share:.1e}"]
    return notes
