"""The first basis that serves an interval well, or else the one that serves it best."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from mpmath.libmp import NoConvergence
from sympy import Expr

from derive.rules.ode.basis import Basis
from derive.rules.ode.blowup import growth_rates
from derive.rules.ode.interval import Interval, Smoothness
from derive.rules.ode.neurons import Neurons, neurons
from derive.rules.proposal import Declined

_GOOD_ERROR = 1e-13
_WORST_ERROR = 1e-11
"""Past this a computed basis serves the user better."""
_MOST_CANDIDATES = 24


@dataclass(frozen=True)
class Choice:
    basis: Basis
    """Without the solutions that are singular on the interval."""
    neurons: Neurons
    smoothness: tuple[Smoothness, ...]
    is_full: bool
    """Whether no other formula could keep more solutions: those left out are unbounded."""

    @property
    def is_ideal(self) -> bool:
        return self.is_full and min(self.smoothness) == Smoothness.SMOOTH and self.neurons.error <= _GOOD_ERROR

    @property
    def merit(self) -> tuple[float, ...]:
        return len(self.smoothness), sum(self.smoothness), -max(self.neurons.error, _GOOD_ERROR)


def choose(bases: Iterable[Basis], coefficients: Sequence[Expr], interval: Interval) -> Choice:
    choices: list[Choice] = []
    reasons: list[str] = []
    try:
        for basis in islice(bases, _MOST_CANDIDATES):
            try:
                choices.append(_judged(basis, coefficients, interval))
            except Declined as reason:
                reasons.append(str(reason))
            if choices and choices[-1].is_ideal:
                break
    except Declined as reason:
        reasons.append(str(reason))
    if not choices:
        raise Declined(reasons[0])
    return max(choices, key=lambda choice: choice.merit)


def _judged(basis: Basis, coefficients: Sequence[Expr], interval: Interval) -> Choice:
    grades = {y: interval.smoothness(y) for y in basis.solutions}
    kept = [y for y, (grade, _) in grades.items() if grade > Smoothness.SINGULAR or not interval.is_given]
    try:
        is_full = _left_out_are_unbounded([y for y in basis.solutions if y not in kept], bool(kept), interval)
        spanning = neurons(kept, coefficients, interval)
    except (NoConvergence, ValueError, ZeroDivisionError):
        raise Declined("its closed form cannot be evaluated on the interval") from None
    if interval.is_given and not spanning.error <= _WORST_ERROR:
        raise Declined("its closed form loses too many digits on the interval")
    conditions = [*spanning.conditions, *(condition for y in kept for condition in grades[y][1])]
    regular = replace(basis, solutions=tuple(kept)).provided(conditions)
    return Choice(regular, spanning, tuple(grades[y][0] for y in kept), is_full)


def _left_out_are_unbounded(left_out: Sequence[Expr], any_kept: bool, interval: Interval) -> bool:
    if not left_out:
        return True
    if not interval.singular_points:
        raise Declined("its closed form is singular at an ordinary point of the interval")
    rates = growth_rates(left_out, interval) if any_kept else None
    if rates is None:
        points = ", ".join(f"{point:g}" for point in interval.singular_points)
        raise Declined(f"its closed form does not single out the solutions that are regular at {interval.x} = {points}")
    return all(min(row) <= 0 for row in rates)
