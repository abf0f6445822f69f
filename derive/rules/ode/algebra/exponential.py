"""Solutions whose logarithmic derivative is rational (Beke's method; the first case of Kovacic's)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from derive.budget import remembered
from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.local import behaviours, falling
from derive.rules.ode.algebra.rational import Fraction, cleared, from_terms, integer, power, relations, slope

MAX_DEGREE = 24
"""Of the polynomial factor. Past it, hypergeometric functions are both shorter and better conditioned."""


@dataclass(frozen=True)
class Exponential:
    """factor * exp(integral of rate)."""

    factor: Fraction
    rate: Fraction

    @property
    def logarithmic_derivative(self) -> Fraction:
        return slope(self.factor) / self.factor + self.rate

    def derivative(self) -> Exponential:
        return Exponential(slope(self.factor) + self.rate * self.factor, self.rate)

    def __mul__(self, other: Exponential) -> Exponential:
        return Exponential(self.factor * other.factor, self.rate + other.rate)

    def __truediv__(self, other: Exponential) -> Exponential:
        return Exponential(self.factor / other.factor, self.rate - other.rate)


@remembered
def exponential_solutions(ode: Ode) -> tuple[Exponential, ...]:
    """A basis of those defined over the field of the parameters, for generic values."""
    return tuple(
        Exponential(polynomial, rate)
        for rate, degree in _candidates(ode)
        for polynomial in _polynomial_solutions(ode.gauged(rate), degree)
    )


def _candidates(ode: Ode) -> Iterator[tuple[Fraction, int]]:
    """Choose a behaviour at each singular point; Fuchs's relation then fixes the degree of the polynomial factor."""
    at_infinity = behaviours(ode, None)
    if not at_infinity:
        return
    for choice in product(*(behaviours(ode, place) for place in ode.places)):
        chosen = list(zip(ode.places, choice, strict=True))
        spent = sum(e * place.degree() for place, (_, e) in chosen)
        for polynomial_part, exponent in at_infinity:
            if (degree := integer(exponent - spent)) is not None and 0 <= degree <= MAX_DEGREE:
                poles = sum(u + e * slope(ode.field(place)) / ode.field(place) for place, (u, e) in chosen)
                yield polynomial_part + poles, degree


def _polynomial_solutions(ode: Ode, degree: int) -> list[Fraction]:
    t, coefficients = ode.t, cleared(ode.coefficients)
    images = [
        sum(falling(ode.field(n), k) * c * power(t, n - k) for k, c in enumerate(coefficients[: n + 1]))
        for n in range(degree + 1)
    ]
    return [ode.field(from_terms(weights).numer) for weights in relations(images)]
