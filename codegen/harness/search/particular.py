"""A particular solution for any source."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np
import sympy

from codegen.harness.placement.free_waves import collocations
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from codegen.harness.search.fresh_points import FreshPoints
from codegen.harness.search.grow import grow
from codegen.harness.search.judge import Particular, unforced
from codegen.harness.search.race import Race
from codegen.harness.search.trace import Trace
from codegen.harness.space import Space
from derive import Derivation
from derive.particular import particular_solution


@dataclass
class Forcing:
    """Finds a particular solution for each value of the coefficients. An expansion keeps its waves if it can."""

    derivation: Derivation
    trace: Trace
    latest: Particular = field(default_factory=Particular)
    _known: WeakKeyDictionary[Space, Particular] = field(default_factory=WeakKeyDictionary)

    def __call__(self, problem: Problem, space: Space) -> Particular:
        if not problem.operator.is_homogeneous and space not in self._known:
            found = self._formula(problem, space) or self._expansion(problem.with_values(space.values), space)
            self._known[space] = self.latest = found
        return self._known.get(space, Particular())

    def _formula(self, problem: Problem, space: Space) -> Particular | None:
        formula = (
            self.derivation.particular if space.values else particular_solution(problem.operator, _centre(problem))
        )
        if formula is None:
            return None
        found = Particular([(space.particular(formula), np.ones(1))])
        if space.values:
            return found
        size = abs(found.field(problem.samples) / problem.scales.sizes).max()
        return found if size <= Policy.cancellation * (problem.source_size or 1) * problem.spans.max() else None

    def _expansion(self, problem: Problem, space: Space) -> Particular:
        judge = FreshPoints(replace(problem, conditions=()), space, self.trace, unforced)
        size = problem.source_size or 1
        best = judge(self.latest.layout) if self.latest.layout else None
        if not best or best.misses.norm / size > max(Policy.exact_expansion / 10, 10 * self.latest.share):
            grow(collocations(judge.problem, space), judge, race := Race(judge, source_size=size))
            best = race.conditioning.best
        parts = list(zip(best.basis.blocks, best.basis.split(best.posterior.mean), strict=True))
        return Particular(parts, best.layout, best.misses.norm / size)


def _centre(problem: Problem) -> list[sympy.Expr]:
    """The origin if it is near, and otherwise a round number in the domain."""
    domain, centre = problem.domain, []
    for low, extent, free in zip(domain.low, domain.extent, problem.operator.invariant, strict=True):
        step = sympy.Integer(10) ** int(np.floor(np.log10(extent)))
        centre.append(step * round((low + extent / 2) / float(step)) if free and abs(low) > 2 * extent else 0 * step)
    return centre
