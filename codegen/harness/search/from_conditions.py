"""The search for a field that meets conditions, and any data that fill in what they leave free."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from codegen.checks import check_size
from codegen.geometry import Nodes
from codegen.harness.placement.choice import proposers_for
from codegen.harness.placement.free_waves import collocations
from codegen.harness.placement.layout import Placement
from codegen.harness.placement.trial import Placer, Trial
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations, Problem
from codegen.harness.problem.conflicts import refuse_conflicts
from codegen.harness.search.conditioning import Conditioning
from codegen.harness.search.evidence import ConditionedEvidence
from codegen.harness.search.freedom import not_unique
from codegen.harness.search.fresh_points import FreshPoints, FreshTrial
from codegen.harness.search.grow import Run, grow, replayed
from codegen.harness.search.judge import Judge, unforced
from codegen.harness.search.particular import Forcing
from codegen.harness.search.race import Race
from codegen.harness.search.solution import Solution
from codegen.harness.search.trace import Trace
from codegen.harness.space import Space
from derive import Derivation, Error
from derive.errors import NoFamily


def solved(
    problem: Problem,
    observations: Observations | None,
    goal: float,
    trace: Trace,
    device: Any = None,
    like: Solution | None = None,
    is_free: bool = False,
) -> Solution:
    """Race the exact families, then collocation if they fall short; where the field is left free, regress on the data.

    `like` solves the problem for nearby coefficients. Its layout is tried first, which saves most of the search.
    `is_free` says that the conditions are known to leave the field to the data.
    """
    problem = problem.checked()
    check_size(max(problem.data_size, problem.source_size), "the field that the conditions and the sources call for")
    refuse_conflicts(problem)
    judge, derivation = FreshPoints(problem, _space(problem, device), trace, unforced), None
    with suppress(NoFamily):
        derivation = problem.derivation()
        earlier = like.judge.particular if like else judge.particular
        judge = replace(judge, forcing=Forcing(derivation, trace, earlier))
    if like and (found := _like(like, judge, derivation, observations, goal)):
        return found
    if is_free and observations:
        return regressed(ConditionedEvidence(problem, judge.space, trace, judge.forcing, observations), derivation)
    found = _raced(judge, derivation, goal)
    if _may_be_incomplete(found, goal):
        collocated = _raced(replace(judge, forcing=unforced), None, goal)
        found = found if found.error < Policy.decisive_error * collocated.error else collocated
    assert found.conditioning is not None
    if found.is_unique:
        return _unless_contradictory(found)
    if observations is None:
        raise not_unique(problem, found.conditioning.free_field)
    return regressed(
        ConditionedEvidence(problem, judge.space, trace, found.judge.forcing, observations), found.derivation
    )


def regressed(judge: ConditionedEvidence, derivation: Derivation | None) -> Solution:
    """Grow each proposer until its evidence peaks, and take the best layout, which sets the kernel's scale."""
    runs = [run for run in grow(_proposers(judge, derivation), judge, _while_improving) if run.trials]
    run = max(runs, key=lambda run: run.best.score)
    return Solution.of(judge, derivation, run.best, run=run)


def _while_improving(runs: Sequence[Run[Placement, Trial]], trials: Sequence[Trial]) -> Run[Placement, Trial] | str:
    for run in runs:
        scores = [trial.score for trial in run.trials]
        if not run.stop and scores and len(scores) - np.argmax(scores) > Policy.regression_patience:
            run.retire("the evidence is past its peak")
        if trials and run.layout and run.layout.width > Policy.most_regression_width:
            run.retire("its next basis is over the budget")
        if run.layout:
            return run
    return ""


def _space(problem: Problem, device: Any) -> Space:
    """On points that outline the domain."""
    domain, generator = problem.domain, np.random.default_rng
    if domain.section:
        outline = Nodes.joined(face.sample(8, generator(0)) for face in domain.faces).points
        points = np.concatenate([domain.sample(32, generator(0)), outline, np.array(domain.box).T])
    else:
        points = domain.low + domain.extent * generator(0).uniform(-0.25, 1.25, (200, len(domain.box))).clip(0, 1)
    return Space(problem.operator, points, device=device)


def _proposers(judge: Judge[Any, Any], derivation: Derivation | None) -> list[Placer]:
    problem, space = judge.problem, judge.space
    return proposers_for(problem, space, derivation.families) if derivation else collocations(problem, space)


def _raced(judge: FreshPoints, derivation: Derivation | None, goal: float) -> Solution:
    runs = grow(_proposers(judge, derivation), judge, race := Race(judge, goal))
    if not race.trials:
        return _raced(replace(judge, forcing=unforced), None, goal)
    best = race.conditioning.best
    run = next(run for run in runs if any(trial is best for trial in run.trials))
    return Solution.of(judge, derivation, best, run=run, conditioning=race.conditioning)


def _like(
    like: Solution, fresh: FreshPoints, derivation: Derivation | None, observations: Observations | None, goal: float
) -> Solution | None:
    """The solution with the layout of `like`, made again for these coefficients, if that is about as good."""
    derivation = derivation if like.derivation else None
    judge = replace(
        like.judge, problem=fresh.problem, space=fresh.space, forcing=fresh.forcing if derivation else unforced
    )
    if isinstance(judge, ConditionedEvidence) and observations:
        judge = replace(judge, observations=observations)
    if not like.run or not (layout := replayed(like.run, like.trial, _proposers(judge, derivation))):
        return None
    trial = judge(layout)
    run = replace(like.run, trials=[trial if earlier is like.trial else earlier for earlier in like.run.trials])
    if not isinstance(trial, FreshTrial):
        return Solution.of(judge, derivation, trial, run=run)
    found = Solution.of(judge, derivation, trial, run=run, conditioning=Conditioning(judge.problem, [trial]))
    return found if found.is_unique and found.error <= max(goal, Policy.reuse_slack * like.error) else None


def _may_be_incomplete(found: Solution, goal: float) -> bool:
    """Whether collocation may do better than the exact families. Waves that miss a source would miss it again."""
    derivation, particular = found.derivation, found.judge.particular
    if not (derivation and found.conditioning and found.conditioning.is_unique) or found.trial.layout.is_finite:
        return False
    is_complete = derivation.completeness.holds and not particular.layout
    return found.error >= max(goal, Policy.poor_error) and not is_complete and particular.share <= Policy.usable_error


def _unless_contradictory(found: Solution) -> Solution:
    trial = found.trial
    is_overdetermined = trial.layout.is_finite and len(trial.misses.weighted) > len(trial.basis)
    if len(found.judge.problem.spans) == 1 and is_overdetermined and trial.misfit > Policy.contradiction:
        raise Error(
            f"the conditions conflict: no solution of the equation meets them all, since they outnumber its "
            f"free constants ({len(trial.basis)}); remove a condition, or check their values"
        )
    return found
