"""The solution of a problem whose parameters all have values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from codegen.harness.audit.misses import SHORT
from codegen.harness.problems import Problem
from codegen.harness.problems.limits import check_extent, without_deltas
from codegen.harness.solving.conflicts import refuse_conflicts
from codegen.harness.solving.known import Known
from codegen.harness.solving.layout import Strategy
from codegen.harness.solving.outcome import SUSPECT, Outcome
from codegen.harness.solving.race import ROUNDING, race
from codegen.harness.solving.sources import answer_sources
from codegen.harness.solving.strategies import strategies_for
from codegen.harness.solving.strategies.free_waves import collocations
from codegen.harness.solving.task import Task
from derive.derivation import Derivation
from derive.driver import NoFamily, activations

_POOR = 1e-4
"""Above this misfit the exact families may be incomplete, and collocation is tried as well."""
_DECISIVE = 30


@dataclass(frozen=True)
class Solution:
    outcome: Outcome
    known: Known
    derivation: Derivation | None
    """None if the equation is collocated."""

    @property
    def task(self) -> Task:
        return self.outcome.task

    @property
    def error(self) -> float:
        computed = (self.derivation.residual or 0.0) if self.derivation else 0.0
        return self.outcome.error(self.known.misfit) + computed * max(self.outcome.looseness, self.task.spans.max())

    @property
    def is_unique(self) -> bool:
        """Where the basis's own error swamps a large amplification, that cannot be told from a resonance."""
        outcome = self.outcome
        return outcome.is_unique and (outcome.amplification < SUSPECT or self.error < SHORT)

    @property
    def is_proved(self) -> bool:
        """Whether the whole model is proved to obey the equation, sources included."""
        return self.derivation is not None and self.derivation.status == "proved" and self.known.share is None

    def strategies(self) -> Sequence[Strategy]:
        return strategies_for(self.task, self.derivation.families) if self.derivation else collocations(self.task)


def solution_of(problem: Problem, seed: int, device: Any = None, goal: float = ROUNDING) -> Solution:
    problem = replace(problem, operator=without_deltas(problem.operator, problem.domain))
    check_extent(problem.operator, problem.domain)
    task = Task.of(problem, seed, device)
    task.check_sizes()
    refuse_conflicts(task)
    exact = _with_families(task, goal)
    if exact and (not exact.outcome.is_unique or exact.error < max(goal, _POOR) or exact.outcome.best.layout.is_finite):
        return exact
    nothing = Known(len(problem.operator.unknowns))
    if exact and exact.derivation and exact.derivation.completeness.holds and exact.known.share is None:
        return exact
    if exact and (exact.known.share or 0) > SHORT:  # The waves that miss the source would miss it again.
        return exact
    collocated = Solution(race(task, nothing, collocations(task), goal), nothing, None)
    return exact if exact and exact.error < _DECISIVE * collocated.error else collocated


def _with_families(task: Task, goal: float) -> Solution | None:
    operator, domain = task.problem.operator, task.problem.domain
    try:
        derivation = activations(operator, domain=domain.table(operator))
    except NoFamily:
        return None
    known = answer_sources(task)
    return Solution(race(task, known, strategies_for(task, derivation.families), goal), known, derivation)
