"""Integrals of rational functions, by Hermite's reduction at each pole."""

from dataclasses import dataclass
from math import prod

import sympy
from sympy import Expr

from derive.budget import remembered
from derive.rules.ode.algebra.rational import (
    Fraction,
    Polynomial,
    degree,
    factored,
    factors,
    integer,
    leading,
    power,
    remainder,
    slope,
    terms,
)
from derive.rules.ode.branches import Site, constant_root, looks_negative


class NoAntiderivative(Exception):
    """An integral that a construction needs is none of those known here."""


@dataclass(frozen=True)
class RationalIntegral:
    """rational + sum of logs[P] log(P) + sum of arcs[P] times the integral of 1/P, for quadratic P."""

    rational: Fraction
    logs: dict[Polynomial, Fraction]
    arcs: dict[Polynomial, Fraction]

    def transcendental(self, site: Site) -> Expr:
        logs = sum(factored(c) * site.logarithm(place.as_expr()) for place, c in self.logs.items())
        return logs + self._arcs(site)

    def exponential(self, site: Site) -> Expr:
        powers = (site.raised(place.as_expr(), factored(c)) for place, c in self.logs.items())
        return sympy.Mul(*powers, sympy.exp(factored(self.rational) + self._arcs(site)))

    def _arcs(self, site: Site) -> Expr:
        return sympy.Add(*(factored(c) * _arc(place.as_expr(), site) for place, c in self.arcs.items()))

    @property
    def whole_powers(self) -> Fraction:
        """The rational factor of the exponential."""
        field = self.rational.field
        return prod((power(field(place), integer(c) or 0) for place, c in self.logs.items()), start=field.one)

    @property
    def has_rational_exponential(self) -> bool:
        return not self.rational and not self.arcs and all(integer(c) is not None for c in self.logs.values())


@remembered
def rational_integral(f: Fraction) -> RationalIntegral:
    field = f.field
    rational, logs, arcs = field.zero, {}, {}
    for place, order in factors(f.denom).items():
        p = field(place)
        for m in range(order - 1, 0, -1):
            term = -remainder(f * p ** (m + 1) / slope(p), place) / (m * p**m)
            rational, f = rational + term, f - slope(term)
        if top := remainder(f * p, place):
            f -= top / p
            if degree(top) == place.degree() - 1:
                logs[place] = leading(top / slope(p))
                top -= logs[place] * slope(p)
            if top and place.degree() > 2:
                raise NoAntiderivative
            if top:
                arcs[place] = top
    polynomial = sum(c * field.gens[0] ** (k + 1) / (k + 1) for k, c in terms(f.numer).items()) / field(f.denom)
    return RationalIntegral(rational + polynomial, logs, arcs)


def _arc(quadratic: Expr, site: Site) -> Expr:
    a, b, c = sympy.Poly(quadratic, site.variable).all_coeffs()
    tangent, gap = quadratic.diff(site.variable), 4 * a * c - b**2
    if looks_negative(gap):
        root = constant_root(-gap)
        return site.logarithm((tangent - root) / (tangent + root)) / root
    root = constant_root(gap)
    return 2 * sympy.atan(sympy.factor_terms(tangent / root)) / root
