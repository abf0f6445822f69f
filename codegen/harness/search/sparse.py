"""The search for a few waves or sources with free inner weights, and whether they beat a dense design."""

from dataclasses import replace

import numpy as np

from codegen.harness.placement.ascent import bandwidths
from codegen.harness.placement.design import candidates
from codegen.harness.placement.pursuit import Atoms, FewNeurons, Pursuit
from codegen.harness.placement.trial import DataTrial
from codegen.harness.placement.units import is_unseen
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.search.evidence import Evidence
from codegen.harness.search.grow import grow
from codegen.harness.search.solution import Solution
from derive import Derivation, Family
from derive.operator import Field
from derive.shapes import Polynomials, Sources

type Kind = tuple[Family, ...]
"""The families that one pursuit draws from: the waves, or the sources."""


class SparseSearch:
    def __init__(self, judge: Evidence, derivation: Derivation) -> None:
        self.judge, self.derivation, rows = judge, derivation, judge.observations
        self.finite = [family for family in derivation.primary if family.is_finite] + _offsets(derivation, rows)
        waves = tuple(family for family in derivation.primary if not family.is_finite)
        sources = tuple(f for f in derivation.families if isinstance(f.shape, Sources) and not f.shape.order)
        # Only the dense design can show how much is left free by data that some neurons do not touch.
        is_blind = any(is_unseen(profile, rows) for family in waves for profile in family.profiles)
        self.kinds = [] if is_blind or rows.size > Policy.most_pursuit_rows else [k for k in (waves, sources) if k]
        self._found: dict[Kind, tuple[Atoms, ...]] = {}

    def if_exact(self) -> Solution | None:
        """A few waves that fit to rounding error. They are tried first where a dense design would be costly."""
        if not self.kinds:
            return None
        kind, rows = self.kinds[0], self.judge.observations
        glance = self.judge.on(rows.first(Policy.first_rows))
        misfit = grow([bandwidths(candidates(self.derivation)[0], glance.observations.size)], glance)[0].best.misfit
        trial = self._trial(kind, rows.first(Policy.pursuit_rows), misfit) if misfit >= Policy.hard_misfit else None
        found = self._solution(kind, rows) if trial and trial.misfit < Policy.goal else None
        return found if found and found.trial.misfit < Policy.goal else None

    def if_better(self, rival: DataTrial) -> Solution | None:
        """The few waves or sources whose evidence is decisively better than the dense design's."""
        if rival.misfit < Policy.goal / 10 or rival.held_out is not None:
            return None
        scores = {kind: t.score for kind in self.kinds if (t := self._trial(kind, rival.observations, rival.misfit))}
        needed = rival.score + Policy.decisive_evidence + Policy.sparse_caution * min(rival.rows, Policy.pursuit_rows)
        if max(scores.values(), default=-np.inf) < needed:
            return None
        everything = replace(self.judge.observations, scales=rival.observations.scales)
        return self._solution(max(scores, key=scores.__getitem__), everything)

    def _trial(self, kind: Kind, observations: Observations, rival: float, steps: int = 2) -> DataTrial | None:
        if kind not in self._found:
            self._found[kind] = self._pursuit(kind, observations.first(Policy.pursuit_rows)).run(rival)
        if not any(len(some.weights) for some in self._found[kind]):
            return None
        proposer = self._pursuit(kind, observations).few_neurons(self._found[kind], steps)
        trial = grow([proposer], self.judge.on(observations))[0].best
        assert isinstance(trial.layout, FewNeurons)
        self._found[kind] = trial.layout.atoms
        return trial if np.isfinite(trial.score) else None

    def _solution(self, kind: Kind, observations: Observations) -> Solution | None:
        if not (trial := self._trial(kind, observations, 0, steps=10)):
            return None
        basis, posterior = self._pursuit(kind, observations).with_uncertain_weights(self._found[kind], trial)
        return Solution(self.judge, self.derivation, trial, basis, posterior)

    def _pursuit(self, kind: Kind, observations: Observations) -> Pursuit:
        judge, values = self.judge, self.judge.particular.targets(observations.rows)
        return Pursuit(judge.space, judge.problem.seed, kind, self.finite, observations, values)


def _offsets(derivation: Derivation, observations: Observations) -> list[Family]:
    """The constant solutions, and the polynomial ones that no column sees, which must show in the error bars."""

    def is_kept(profile: Field, family: Family) -> bool:
        return is_unseen(profile, observations) or not any(entry.has(*family.variables) for entry in profile)

    families = [f for f in derivation.families if isinstance(f.shape, Polynomials) and not f.primary]
    offsets = [replace(f, profiles=tuple(p for p in f.profiles if is_kept(p, f))) for f in families]
    return [family for family in offsets if family.profiles]
