"""A linear ODE with rational coefficients, and the transformations that keep it one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.rules.ode.algebra.rational import FracField, Fraction, Polynomial, compose, factors, slope
from derive.rules.ode.branches import Site

type OdeCoefficients = tuple[Fraction, ...]
"""Of y, y', y'', ..."""


def rewritten(
    coefficients: Sequence[Fraction],
    speed: Fraction | int = 1,
    shift: Fraction | int = 0,
    derivative: Callable[[Fraction], Fraction] = slope,
) -> OdeCoefficients:
    """The monic operator in E that results from D = speed * E + shift, where D acts on coefficients by `derivative`."""
    field = coefficients[0].field
    total, current = [field.zero] * len(coefficients), [field.one]
    for k, coefficient in enumerate(coefficients):
        if k:
            stayed = [derivative(c) + shift * c for c in current]
            current = [a + speed * b for a, b in zip([*stayed, field.zero], [field.zero, *current], strict=True)]
        for j, entry in enumerate(current):
            total[j] += coefficient * entry
    return monic(total)


def monic(coefficients: Sequence[Fraction]) -> OdeCoefficients:
    return tuple(c / coefficients[-1] for c in coefficients)


@dataclass(frozen=True)
class Ode:
    """Sum of coefficients[k] y^(k)(T) = 0, with a last coefficient of 1."""

    coefficients: OdeCoefficients
    site: Site

    @property
    def order(self) -> int:
        return len(self.coefficients) - 1

    @property
    def field(self) -> FracField:
        return self.coefficients[0].field

    @property
    def t(self) -> Fraction:
        return self.field.gens[0]

    @cached_property
    def places(self) -> tuple[Polynomial, ...]:
        """The irreducible polynomials whose roots are the finite singular points."""
        return tuple(dict.fromkeys(place for c in self.coefficients for place in factors(c.denom)))

    @cached_property
    def normal(self) -> Ode:
        """With the second highest derivative gauged away."""
        return self.gauged(-self.coefficients[-2] / self.order)

    def with_coefficients(self, coefficients: Sequence[Fraction]) -> Ode:
        return replace(self, coefficients=monic(coefficients))

    def gauged(self, rate: Fraction) -> Ode:
        """The equation of v, where y = exp(integral of rate) v."""
        return replace(self, coefficients=rewritten(self.coefficients, shift=rate)) if rate else self

    def changed(self, old: Fraction) -> Ode:
        """The equation in a new variable, of which `old` gives the present one. The site is not moved."""
        if old == self.t:
            return self
        speed = 1 / slope(old)
        composed = [compose(c, old) for c in self.coefficients]
        return replace(self, coefficients=rewritten(composed, speed, derivative=lambda c: speed * slope(c)))

    def applied(self, f: Fraction, rate: Fraction | int = 0) -> Fraction:
        """L(f H) / H, where H' = rate H."""
        total = self.field.zero
        for coefficient in self.coefficients:
            total, f = total + coefficient * f, slope(f) + rate * f
        return total
