"""How solutions can behave at one singular point: the exponents, and the polar parts of y'/y."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import prod

from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.rational import (
    Fraction,
    Polynomial,
    centroid,
    cleared,
    compose,
    degree,
    factors,
    integer,
    leading,
    remainder,
    roots,
    slope,
)

type Behaviour = tuple[Fraction, Fraction]
"""(u, e): y is like exp(integral of u) times the e-th power of the place, or of T at infinity."""


def falling(e: Fraction, k: int) -> Fraction:
    """What T^k D^k does to T^e."""
    return prod((e - j for j in range(k)), start=e.field.one)


def on_powers(coefficients: Sequence[Fraction]) -> Fraction:
    """What the sum of c_k x^k D^k does to x^T."""
    return sum(c * falling(c.field.gens[0], k) for k, c in enumerate(coefficients))


def pole_order(f: Fraction, place: Polynomial) -> int:
    return factors(f.denom).get(place, 0)


def is_regular(ode: Ode, place: Polynomial | None) -> bool:
    """Whether no solution grows faster than a power at the place, or at infinity if that is None."""
    if place is None:
        return all(degree(c) <= k - ode.order for k, c in enumerate(ode.coefficients) if c)
    return all(pole_order(c, place) <= ode.order - k for k, c in enumerate(ode.coefficients))


def irregular_places(ode: Ode) -> list[Polynomial | None]:
    return [place for place in (None, *ode.places) if not is_regular(ode, place)]


def is_singular_at_infinity(normal: Ode) -> bool:
    """For a normal form. Above second order this errs towards no, and looks at the exponents alone."""
    if normal.order == 2:
        return bool(normal.coefficients[0]) and degree(normal.coefficients[0]) > -4
    return indicial_polynomial(normal, None) != falling(normal.t, normal.order)


def singular_count(normal: Ode) -> int:
    return sum(place.degree() for place in normal.places) + is_singular_at_infinity(normal)


def indicial_polynomial(normal: Ode, place: Polynomial | None) -> Fraction:
    """Of a normal form at a regular place, scaled so that a Mobius map leaves it as it is."""
    n, t = normal.order, normal.t
    if place is not None:
        return on_powers(indicial_coefficients(normal, place))
    limits = {k: leading(c) for k, c in enumerate(normal.coefficients) if c and degree(c) == k - n}
    return (-1) ** n * sum(c * falling(n - 1 - t, k) for k, c in limits.items())


def indicial_coefficients(ode: Ode, place: Polynomial) -> list[Fraction]:
    """At a regular place, the limits of (T - root)^(n - k) times coefficient k, as polynomials in the root."""
    distance = ode.field(place) / slope(ode.field(place))
    return [
        remainder(c * distance ** (ode.order - k), place) if pole_order(c, place) == ode.order - k else ode.field.zero
        for k, c in enumerate(ode.coefficients)
    ]


def behaviours(ode: Ode, place: Polynomial | None) -> list[Behaviour]:
    """Those that need no algebraic extension. Of exponents an integer apart, the most singular stands for all."""
    if place is None:
        return list(_at_infinity(ode, None))
    if is_regular(ode, place):
        return [(ode.field.zero, e) for e in _extremes(_exponents(ode, place), -1)]
    if place.degree() > 1:
        return []
    inverse = 1 / (ode.t - centroid(place))
    moved = ode.changed(centroid(place) + 1 / ode.t)
    return [(compose(u, inverse) * slope(inverse), -e) for u, e in _at_infinity(moved, None)]


def _exponents(ode: Ode, place: Polynomial) -> list[Fraction]:
    """Those that all roots of the place share."""
    limits = cleared(indicial_coefficients(ode, place))
    parts = [on_powers([ode.field(c.coeff_wrt(0, j)) for c in limits]).numer for j in range(place.degree())]
    return roots(ode.field(reduce(Polynomial.gcd, parts)))


def _extremes(exponents: list[Fraction], direction: int) -> list[Fraction]:
    return [e for e in exponents if all((integer(other - e) or 0) * direction <= 0 for other in exponents)]


def _at_infinity(ode: Ode, below: int | None) -> Iterator[Behaviour]:
    """By Newton's polygon: peel off each possible leading term a T^s of y'/y with s < below, down to s = -1."""
    degrees = {k: degree(c) for k, c in enumerate(ode.coefficients) if c}

    def dominant(s: int) -> dict[int, Fraction]:
        top = max(d + k * s for k, d in degrees.items())
        return {k: leading(ode.coefficients[k]) for k, d in degrees.items() if d + k * s == top}

    indicial = sum(c * falling(ode.t, k) for k, c in dominant(-1).items())
    yield from ((ode.field.zero, e) for e in _extremes(roots(indicial), 1))
    for s in range(max(degrees.values()) + 1 if below is None else below):
        for a in filter(None, roots(sum(c * ode.t**k for k, c in dominant(s).items()))):
            term = a * ode.t**s
            yield from ((term + u, e) for u, e in _at_infinity(ode.gauged(term), s))
