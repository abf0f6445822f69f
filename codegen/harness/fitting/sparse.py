"""The rival of the dense design: a few waves or sources."""

from dataclasses import replace

from codegen.harness.fitting.estimate import DECISIVE, Estimate
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.pursuit import Atoms, Pursuit
from codegen.harness.fitting.selection import FIRST_ROWS, candidates, scan
from codegen.harness.fitting.trial import Task, Trial
from codegen.harness.fitting.units import is_unseen
from derive import Derivation, Family
from derive.operator import Field

PURSUIT_ROWS, MOST_ROWS = 600, 50_000
_EXACT = 1e-13
_HARD = 1e-3
"""Where a first look leaves a misfit this large, a dense design will be costly, so waves are pursued before it."""
_CAUTION = 0.25
"""For each row, the further evidence that a few neurons need: their error bars ignore waves hidden by the noise."""


class FewNeurons:
    def __init__(self, task: Task, derivation: Derivation, shuffled: Observations) -> None:
        self.task, self.derivation, self.shuffled = task, derivation, shuffled
        self.steady = [family for family in derivation.primary if family.is_finite] + _offsets(derivation, shuffled)
        waves = tuple(family for family in derivation.primary if not family.is_finite)
        sources = tuple(family for family in derivation.families if family.group == "sources" and family.has_positions)
        # Only the dense design can show how much is left free by data that some neurons do not touch.
        is_possible = shuffled.size <= MOST_ROWS and not any(is_unseen(p, shuffled) for f in waves for p in f.profiles)
        self.kinds = [families for families in (waves, sources) if families and is_possible]
        self._found: dict[int, tuple[Atoms, ...]] = {}

    def if_exact(self) -> Estimate | None:
        """A few waves that fit to rounding error."""
        if not self.kinds:
            return None
        glance = scan(self.task, candidates(self.derivation)[0], self.shuffled.first(FIRST_ROWS))
        if glance.misfit < _HARD:
            return None
        trial = self._trial(0, self.shuffled.first(PURSUIT_ROWS), glance.misfit)
        estimate = self._estimate(0, self.shuffled) if trial and trial.misfit < _EXACT else None
        return estimate if estimate and estimate.trial.misfit < _EXACT else None

    def if_better(self, rival: Trial) -> Estimate | None:
        """The few waves or sources whose evidence is decisively better than the dense design's."""
        if rival.misfit < _EXACT / 10 or rival.held_out is not None:
            return None
        trials = [self._trial(kind, rival.observations, rival.misfit) for kind in range(len(self.kinds))]
        score, kind = max(((trial.score, k) for k, trial in enumerate(trials) if trial), default=(rival.score, 0))
        if score < rival.score + DECISIVE + _CAUTION * min(rival.observations.size, PURSUIT_ROWS):
            return None
        return self._estimate(kind, replace(self.shuffled, scales=rival.observations.scales))

    def _trial(self, kind: int, observations: Observations, rival: float) -> Trial | None:
        if kind not in self._found:
            self._found[kind] = self._pursuit(kind, observations.first(PURSUIT_ROWS)).run(rival)
        if not any(len(some.weights) for some in self._found[kind]):
            return None
        pursuit = self._pursuit(kind, observations)
        self._found[kind] = pursuit.refined(self._found[kind], steps=2)
        return pursuit.trial(self._found[kind])

    def _estimate(self, kind: int, observations: Observations) -> Estimate | None:
        pursuit = self._pursuit(kind, observations)
        trial = pursuit.trial(atoms := pursuit.refined(self._found[kind], steps=10))
        return Estimate(*pursuit.with_twins(atoms, trial), trial, trial.posterior.noise) if trial else None

    def _pursuit(self, kind: int, observations: Observations) -> Pursuit:
        return Pursuit(self.task, self.kinds[kind], self.steady, observations)


def _offsets(derivation: Derivation, observations: Observations) -> list[Family]:
    """The constant solutions, and the polynomial ones that no column sees, which must show in the error bars."""

    def is_kept(profile: Field, family: Family) -> bool:
        return is_unseen(profile, observations) or not any(entry.has(*family.variables) for entry in profile)

    families = [family for family in derivation.families if family.group == "polynomials" and not family.primary]
    offsets = [replace(f, profiles=tuple(p for p in f.profiles if is_kept(p, f))) for f in families]
    return [family for family in offsets if family.profiles]
