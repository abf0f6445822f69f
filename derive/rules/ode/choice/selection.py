"""The first basis that serves an interval well, or else the one that serves it best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sympy import Expr
from sympy.polys.polyerrors import HeuristicGCDFailed

from derive.budget import OverBudget, budget
from derive.rules.ode.basis import OdeBasis
from derive.rules.ode.choice.interval import OdeInterval, Smoothness
from derive.rules.ode.choice.neurons import RealNeurons, neurons
from derive.rules.ode.search import bases
from derive.rules.proposal import Declined
lazy from derive.rules.ode.choice.samples import are_nearly_dependent

_SEARCH_STEPS = 6_000_000
"""Five times what the longest search that succeeds on an equation of Kamke's spends."""

_GOOD_ERROR = 1e-13
_WORST_ERROR = 1e-11
"""Past this a computed basis serves the user better."""
_MOST_CANDIDATES = 20


@dataclass(frozen=True)
class Choice:
    """A candidate basis, with its neurons and how smooth each solution is."""

    basis: OdeBasis
    """Without the solutions that are singular on the interval."""
    neurons: RealNeurons
    smoothness: tuple[Smoothness, ...]

    @property
    def is_ideal(self) -> bool:
        return min(self.smoothness) == Smoothness.SMOOTH and self.neurons.error <= _GOOD_ERROR

    @property
    def merit(self) -> tuple[float, ...]:
        return sum(self.smoothness), -max(self.neurons.error, _GOOD_ERROR)


def choose(interval: OdeInterval) -> Choice:
    choices: list[Choice] = []
    reasons: list[str] = []
    try:
        with budget(_SEARCH_STEPS):
            for choice in _usable(interval, reasons):
                choices.append(choice)
                if choice.is_ideal:
                    break
    except OverBudget, HeuristicGCDFailed:
        reasons.append("the search for a closed form takes too much work")
    except Declined as reason:
        reasons.append(str(reason))
    if not choices:
        raise Declined(reasons[0])
    return max(choices, key=lambda choice: choice.merit)


def _usable(interval: OdeInterval, reasons: list[str]) -> Iterator[Choice]:
    fewest = 1 if interval.singular_points else interval.order
    for basis in islice(bases(interval.coefficients, interval.site, fewest), _MOST_CANDIDATES):
        try:
            yield _judged(basis, interval)
        except Declined as reason:
            reasons.append(str(reason))


def _judged(basis: OdeBasis, interval: OdeInterval) -> Choice:
    grades = {y: interval.smoothness(y) for y in basis.solutions}
    kept = [y for y, (grade, _) in grades.items() if grade > Smoothness.SINGULAR or not interval.is_given]
    if len(kept) < interval.order:
        _check_none_lost(len(kept), interval)
    spanning = neurons(kept, interval)
    if not spanning.error <= _WORST_ERROR:
        raise Declined("its closed form loses too many digits in floating point")
    if not interval.is_given and len(kept) > 2:
        _check_apart(kept, interval)
    conditions = [*spanning.conditions, *(condition for y in kept for condition in grades[y][1])]
    regular = replace(basis, solutions=tuple(kept)).provided(conditions)
    return Choice(regular, spanning, tuple(grades[y][0] for y in kept))


def _check_apart(solutions: Sequence[Expr], interval: OdeInterval) -> None:
    """Reduction of order can give several solutions the same leading terms at a singular point."""

    if are_nearly_dependent(solutions, interval):
        raise Declined("the solutions of its closed form agree to too many digits; give an interval")


def _check_none_lost(kept: int, interval: OdeInterval) -> None:
    """A formula may be singular where its solution is not, as sin(r) / r is."""
    if not interval.singular_points:
        raise Declined("its closed form is singular at an ordinary point of the interval")
    if kept == 0 or kept < interval.most_regular:
        points = ", ".join(f"{point:g}" for point in interval.singular_points)
        raise Declined(f"its closed form does not single out solutions that are regular at {interval.x} = {points}")
