"""The search for a prior that explains measurements: a scan on a few rows, then ascents on more and more of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from codegen.harness.placement.ascent import ascent, bandwidths, design_of, more_rows
from codegen.harness.placement.design import Design, candidates
from codegen.harness.placement.trial import DataTrial
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.problem.coverage import Coverage
from codegen.harness.search import noise
from codegen.harness.search.evidence import Evidence
from codegen.harness.search.grow import grow
from codegen.harness.search.left_out import LeftOut, find_tracks, validated
from codegen.harness.search.solution import Solution
from codegen.harness.search.streaming import stream
from derive import Derivation, Error
from derive.shapes import Waves


def designed(judge: Evidence, derivation: Derivation) -> DataTrial:
    """The best design, on as many of the judge's first rows as the choice needs, with the columns weighted by noise."""
    tracks = None if derivation.is_finite else find_tracks(judge.observations.points)
    final = (
        LeftOut(judge.problem, judge.space, judge.trace, judge.forcing, judge.observations, tracks=tracks)
        if tracks
        else None
    )
    trial = _selected(judge, derivation, final)
    if not np.isfinite(trial.score):
        raise Error("the equation's solutions are zero, singular or undefined at these points; check the columns")
    return reweighted(final if final and trial.held_out is not None else judge, trial)


def ascended(judge: Evidence, trial: DataTrial) -> DataTrial:
    """The best design that single steps reach from the trial's, on its rows."""
    return grow([ascent(trial, judge.space.extent)], judge.on(trial.observations))[0].best


def reweighted(judge: Evidence, trial: DataTrial) -> DataTrial:
    """The trial with each column weighted by its own noise."""
    for _ in range(Policy.reweightings if trial.matrix.size < 4e6 else 2):
        if (scales := noise.rescaled(trial)) is None:
            break
        trial = judge.on(replace(trial.observations, scales=scales))(trial.layout)
    return trial


def first_adequate[T](found: Iterable[tuple[Evidence, DataTrial, T]]) -> tuple[Evidence, DataTrial, T]:
    """The first, unless it leaves a misfit and the evidence for a later one, on the same rows, is decisively better."""
    best = next(rivals := iter(found))
    for rival in rivals if best[1].misfit > Policy.good_enough else ():
        score = rival[0].on(best[1].observations)(rival[1].layout).score
        best = rival if score > best[1].posterior.evidence + Policy.decisive_evidence else best
    return best


def on_all_rows(judge: Evidence, derivation: Derivation, trial: DataTrial) -> Solution:
    everything = replace(judge.observations, scales=trial.observations.scales)
    if trial.held_out is None and trial.rows < min(everything.size, Policy.most_rows_in_memory):
        trial = judge.on(everything.first(Policy.most_rows_in_memory))(trial.layout)
    posterior = trial.posterior
    if trial.rows < everything.size:
        posterior = stream(judge.on(everything), trial)
        if trial.held_out is not None:
            posterior = posterior.at(trial.posterior.ratio * np.sqrt(everything.size / trial.rows))
    return Solution(judge, derivation, trial, trial.basis, noise.as_stated(posterior, everything))


def _selected(judge: Evidence, derivation: Derivation, final: LeftOut | None) -> DataTrial:
    """`final` judges the last ascent."""
    designs = _designs(judge.observations, derivation)
    best: DataTrial | None = None
    if polynomial := _if_polynomial(judge, designs[0]):
        return polynomial
    levels = list(_levels(judge.observations))
    for k, rows in enumerate(levels):
        judge.trace.advance("choosing the neurons", k / len(levels))
        is_lost = best is None or best.misfit > Policy.unexplained_misfit
        proposers = (
            [more_rows(best, rows.size)] if best and not is_lost else [bandwidths(d, rows.size) for d in designs]
        )
        starts = _leaders([run.best for run in grow(proposers, judge.on(rows))])
        if final and rows is levels[-1] and starts[0].misfit > Policy.noiseless_misfit:
            return ascended(final, validated(final.tracks, starts[0]))
        first = ascended(judge, starts[0])
        others = [ascended(judge, trial) for trial in _leaders([first, *starts[1:]])[1:]]
        best = max([first, *others], key=lambda trial: trial.score)
        if _is_settled(best) and not final:
            break
    assert best is not None
    return best


def _designs(observations: Observations, derivation: Derivation) -> list[Design]:
    designs = candidates(derivation)
    if observations.size > Policy.many_rows:
        designs[1:] = [
            d for d in designs[1:] if isinstance(shape := d.families[0].shape, Waves) and not shape.is_separated
        ]
    around = [design for design in designs if design.can_fill_hollows]
    hollows = Coverage(observations.points).hollows() if around else ()
    return designs + [replace(design, hollows=hollows) for design in around if hollows]


def _if_polynomial(judge: Evidence, design: Design) -> DataTrial | None:
    """Data that the finite families fit exactly need no waves."""
    finite = tuple(family for family in design.families if family.is_finite)
    if design.is_finite or not finite or judge.observations.size < 2 * sum(family.size or 0 for family in finite):
        return None
    trial = judge.on(judge.observations.first(Policy.descent_rows))(Design(finite))
    judge.trace.record("finite basis", trial)
    return trial if trial.misfit < Policy.exact_misfit and trial.posterior.freedom > len(trial.basis) - 0.5 else None


def _levels(observations: Observations) -> Iterator[Observations]:
    rows = Policy.first_rows
    while rows * 1.6 < min(observations.size, Policy.most_rows_in_memory):
        yield observations.first(rows)
        rows *= Policy.row_growth
    yield observations.first(Policy.most_rows_in_memory)


def _leaders(trials: Sequence[DataTrial]) -> list[DataTrial]:
    """The best, and the second if its evidence is close."""
    best, *others = sorted(trials, key=lambda trial: -trial.score)
    # Without noise, a few rows say less about the rest.
    margin = Policy.rival_margin * (3 if best.misfit < Policy.noiseless_misfit else 1)
    return [best, *(trial for trial in others[:1] if trial.score > best.score - margin * trial.rows)]


def _is_settled(trial: DataTrial) -> bool:
    """Whether more rows would only confirm the design."""
    has_enough = trial.rows >= 2 * Policy.first_rows and trial.posterior.freedom < Policy.settled_share * trial.rows
    is_explained = has_enough and trial.misfit < Policy.unexplained_misfit / 2
    return is_explained or trial.misfit < 10 * Policy.exact_misfit or design_of(trial).is_finite
