"""The interval on which solutions are wanted, and how smooth a formula is on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.proof.regions.loci import real_loci
from derive.proof.regions.zeros import Span, exact_zero, tolerance, vanishing_factors, zeros
from derive.rules.ode.branches import Site
from derive.rules.ode.choice.frobenius import regular_count
from derive.rules.proposal import Declined

_WINDOW = (-16.0, 16.0)
"""Where singular points are looked for, when the user gives no interval."""
_OFF_MIDDLE = 9 / 16
_HOME = 0.5
"""The solutions are then real around this point, or just right of it."""


class Smoothness(IntEnum):
    """How smooth a solution is on the interval, the worst first."""

    SINGULAR = 0
    FINITE = 1
    """Finite but not smooth, at an end where the equation is singular."""
    DOUBTFUL = 2
    """Some values of the parameters put a singularity of the formula at an ordinary point."""
    SMOOTH = 3


@dataclass(frozen=True)
class OdeInterval:
    """An ODE on the interval where it is to be solved, with its singular points there."""

    coefficients: tuple[Expr, ...]
    x: Symbol
    span: Span
    is_given: bool
    """The user's interval holds its ends. Otherwise it is the open one between two singular points."""

    @classmethod
    def of(cls, coefficients: Sequence[Expr], x: Symbol, span: Span | None) -> OdeInterval:
        if span is not None:
            return cls(tuple(coefficients), x, span, True)
        window = cls(tuple(coefficients), x, _WINDOW, True)
        gaps = [replace(window, span=gap, is_given=False) for gap in window._gaps]
        gaps.sort(key=lambda gap: (gap.span[1] <= _HOME, abs(gap.site.anchor - _HOME)))
        return next((gap for gap in gaps if gap.has_real_coefficients), gaps[0])

    @property
    def order(self) -> int:
        return len(self.coefficients) - 1

    @property
    def has_real_coefficients(self) -> bool:
        """Unless a root or logarithm in them is known to be complex here."""
        return all(self.site.value(c).is_real is not False for c in self.coefficients)

    @cached_property
    def singularities(self) -> tuple[Expr, ...]:
        """The equation is singular where one of these vanishes."""
        bases = [self.coefficients[-1], *(locus.where for locus in real_loci(*self.coefficients))]
        return tuple(dict.fromkeys(factor for base in bases for factor in vanishing_factors(base, self.x)))

    @cached_property
    def singular_points(self) -> tuple[float, ...]:
        """Those on the interval that do not move with the parameters."""
        points = sorted(point for factor in self.singularities for point in self._zeros(factor))
        return (*points[:1], *(b for a, b in pairwise(points) if b - a > tolerance(self.span)))

    @cached_property
    def most_regular(self) -> int:
        """A bound on the number of solutions that are regular on the interval, for typical parameters."""
        coefficients = [typical(c, self.x) for c in self.coefficients]
        counts = [regular_count(coefficients, self.x, self._exact(p), self._side(p)) for p in self.singular_points]
        return min(counts, default=self.order)

    def _exact(self, point: float) -> Expr:
        for factor in self.singularities:
            if point in self._zeros(factor) and (exact := exact_zero(factor, self.x, point)) is not None:
                return exact
        raise Declined(f"the singular point {self.x} = {point:g} has no exact form")

    def _side(self, point: float) -> int:
        return 0 if not self._is_end(point) else 1 if point < sum(self.span) / 2 else -1

    @property
    def _gaps(self) -> list[Span]:
        ends = (self.span[0], *self.singular_points, self.span[1])
        return [(a, b) for a, b in pairwise(ends) if b - a > tolerance(self.span)] or [self.span]

    @cached_property
    def core(self) -> Span:
        """A part without singular points, on which formulas are sampled."""
        low, high = max(self._gaps, key=lambda gap: (gap[1] - gap[0], gap[0]))
        if self.is_given:
            return low, high
        return (max(low, 0), min(high, max(low, 0) + 1)) if high > 0 else (max(low, high - 1), high)

    @cached_property
    def site(self) -> Site:
        """Off the middle, where symmetric problems have the zeros that would leave signs undecided."""
        low, high = self.core
        return Site(self.x, sympy.Rational(low + _OFF_MIDDLE * (high - low)))

    def _zeros(self, factor: Expr) -> list[float]:
        points = zeros(factor, self.x, self.span) if factor.free_symbols == {self.x} else ()
        return [point for point in points if self.is_given or not self._is_end(point)]

    def _is_end(self, point: float) -> bool:
        return any(abs(point - end) <= tolerance(self.span) for end in self.span)

    def _is_singular_end(self, point: float) -> bool:
        return self._is_end(point) and any(abs(point - p) <= tolerance(self.span) for p in self.singular_points)

    def smoothness(self, solution: Expr) -> tuple[Smoothness, list[Boolean]]:
        """With what the parameters must satisfy for that to hold."""
        grades, conditions = [Smoothness.SMOOTH], []
        for locus in real_loci(solution):
            for factor in vanishing_factors(locus.where, self.x):
                grades.append(self._grade(factor, locus.power or sympy.S.Zero))
                if grades[-1] == Smoothness.FINITE and locus.power and not locus.power.is_nonnegative:
                    conditions.append(locus.power >= 0)
        return min(grades), conditions

    def _grade(self, factor: Expr, power: Expr) -> Smoothness:
        if factor.free_symbols != {self.x}:
            return Smoothness.SMOOTH if factor in self.singularities else Smoothness.DOUBTFUL
        if not (points := self._zeros(factor)):
            return Smoothness.SMOOTH
        is_finite = typical(power).is_positive and all(map(self._is_singular_end, points))
        return Smoothness.FINITE if is_finite else Smoothness.SINGULAR


def typical(expression: Expr, x: Symbol | None = None) -> Expr:
    """With a value for each parameter, positive unless it is known to be otherwise, and the same wherever it occurs."""

    def value(parameter: Symbol) -> Expr:
        code = sum(map(ord, parameter.name)) % 37
        size = sympy.Integer(2 + code % 3) if parameter.is_integer else sympy.Rational(61 + code, 101)
        return -size if parameter.is_nonpositive else size

    return expression.xreplace({parameter: value(parameter) for parameter in expression.free_symbols - {x}})
