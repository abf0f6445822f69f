"""Integrals of R(T) H(T), with R and H'/H rational.

The integral is sought as H times a rational function, plus multiples of a few primitives that H and the poles of R
suggest: logarithms, inverse tangents, Ei, erf and incomplete gamma functions. That is one linear system.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import sympy
from sympy import Expr, S

from derive.rules.ode.algebra.exponential import MAX_DEGREE, Exponential
from derive.rules.ode.algebra.rational import (
    Fraction,
    Polynomial,
    centroid,
    compose,
    degree,
    factored,
    factors,
    integer,
    leading,
    relations,
    remainder,
    roots,
    slope,
)
from derive.rules.ode.algebra.rational_integral import NoAntiderivative, RationalIntegral, rational_integral
from derive.rules.ode.branches import Site, constant_root, looks_negative

type Summands = list[tuple[Fraction, Expr]]
"""A sum of rational functions times other functions."""


@dataclass(frozen=True)
class _Primitive:
    """(K function)' = K integrand, where K'/K = rate."""

    function: Expr
    integrand: Fraction
    rate: Fraction


def integral(integrand: Exponential, site: Site) -> Summands:
    """The integral, divided by H = exp(integral of the rate)."""
    whole = rational_integral(integrand.rate).whole_powers
    factor, rate = integrand.factor * whole, integrand.rate - slope(whole) / whole
    if rate:
        parts = _reduced(factor, rate, site)
    else:
        result = rational_integral(factor)
        parts = [(result.rational, S.One), (factor.field.one, result.transcendental(site))]
    return [(coefficient / whole, function) for coefficient, function in parts if coefficient and function != 0]


def _reduced(factor: Fraction, rate: Fraction, site: Site) -> Summands:
    shape, poles = rational_integral(rate), [place for place in factors(factor.denom) if place.degree() == 1]
    suggested = _gammas(shape, poles, site) if shape.rational else _radicals(shape, poles, site)
    known = []
    for primitive in suggested:
        if (ratio := rational_integral(rate - primitive.rate)).has_rational_exponential:
            known.append((1 / ratio.whole_powers, primitive))
    integrands = [scale * primitive.integrand for scale, primitive in known]
    trials = _trial_functions([*integrands, factor], shape)
    for *weights, last in relations([*(slope(q) + rate * q for q in trials), *integrands, -factor]):
        if last:
            rational = sum(w * q for w, q in zip(weights, trials, strict=False)) / last
            rest = zip(weights[len(trials) :], known, strict=True)
            return [(rational, S.One), *((w * scale / last, primitive.function) for w, (scale, primitive) in rest)]
    raise NoAntiderivative


def _trial_functions(integrands: list[Fraction], shape: RationalIntegral) -> list[Fraction]:
    """Integration lowers the order of each finite pole by one, and raises the degree by one unless terms cancel."""
    field = integrands[0].field
    orders: dict[Polynomial, int] = {}
    for f in integrands:
        orders |= {place: max(m, orders.get(place, 0)) for place, m in factors(f.denom).items()}
    denominator = prod((field(place) ** (m - 1) for place, m in orders.items()), start=field.one)
    resonance = integer(-sum((c * place.degree() for place, c in shape.logs.items()), field.zero)) or 0
    top = max(resonance, *(degree(f) + 1 for f in integrands)) + degree(denominator)
    if top > 3 * MAX_DEGREE:
        raise NoAntiderivative
    return [field.gens[0] ** k / denominator for k in range(max(top, 0) + 1)]


def _gammas(shape: RationalIntegral, poles: list[Polynomial], site: Site) -> Iterator[_Primitive]:
    """The integrals of w^(s-1) e^w dw, where w is H's exponent, measured from its value at some special point."""
    u = shape.rational
    points = [*roots(slope(u)), *(centroid(place) for place in (*poles, *shape.logs) if place.degree() == 1)]
    levels = [compose(u, point) for point in points if compose(u.field(u.denom), point)]
    if degree(u) <= 0:
        levels.append(leading(u) if degree(u) == 0 else u.field.zero)
    for w in (u - level for level in dict.fromkeys(levels)):
        place, count = next(iter((factors(w.numer) or factors(w.denom)).items()))
        exponent = shape.logs.get(place, u.field.zero) * (1 if factors(w.numer) else -1)
        for s in (_fractional_part((exponent + u.field(j)) / count) for j in range(count)):
            yield _Primitive(_gamma(factored(s), factored(w), site), slope(w) / w, slope(w) * (1 + s / w))


def _fractional_part(s: Fraction) -> Fraction:
    return s - int(sympy.floor(s.as_expr())) if s.as_expr().is_Rational else s


def _gamma(s: Expr, w: Expr, site: Site) -> Expr:
    """The integral of w^(s-1) e^w dw, divided by w^s e^w."""
    if s == 0:
        return sympy.exp(-w) * sympy.Ei(w)
    if s == S.Half:
        root = site.root(site.sign(w) * w, 2)
        return sympy.sqrt(sympy.pi) * sympy.exp(-w) * (sympy.erfi if site.sign(w) > 0 else sympy.erf)(root) / root
    return sympy.exp(-w) * sympy.hyper([s], [s + 1], w) / s


def _radicals(shape: RationalIntegral, poles: list[Polynomial], site: Site) -> Iterator[_Primitive]:
    """The integrals of 1/sqrt(S) and of 1/((T - pole) sqrt(S)), where H is like the root of a quadratic S."""
    field = shape.rational.field
    square = prod((field(place) for place in shape.logs), start=field.one)
    if not 0 < degree(square) <= 2:
        return
    square *= 1 if site.positive(square.as_expr()) == square.as_expr() else -1
    root, rate = site.root(factored(square), 2), -slope(square) / square / 2
    if degree(square) == 2:
        yield _Primitive(root * _inverse(leading(square), slope(square) / 2, field.one, root, site), field.one, rate)
    for place in poles:
        if level := remainder(square, place):
            step = field.gens[0] - centroid(place)
            tangent = level + remainder(slope(square), place) * step / 2
            yield _Primitive(-root * _inverse(level, tangent, step, root, site), 1 / step, rate)


def _inverse(level: Fraction, tangent: Fraction, step: Fraction, root: Expr, site: Site) -> Expr:
    """An inverse tangent of tangent / sqrt(level S), or the logarithm that it turns into."""
    constant, line = factored(level), tangent.as_expr()
    if looks_negative(constant):
        scale = constant_root(-constant)
        return -sympy.atan(line / (scale * root)) / scale
    scale = constant_root(constant)
    return (sympy.log(site.positive(line + scale * root)) - site.logarithm(factored(step))) / scale
