"""Averages over a direction n: E[exp(c.n)] = 0F1(; d/2; c.c/4) in d dimensions, and moments are its derivatives."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import sympy
from sympy import Expr, Rational, S, Symbol, gamma, hyper, sqrt

from derive.budget import spend
from derive.kernels.averages.normal import standard_average
from derive.kernels.averages.terms import IntegrandTerm, NoClosedForm, affine, coefficients, terms_of
from derive.kernels.averages.tidying import unsigned

_SERIES_STEPS = 1500
"""What SymPy spends on differentiating one term that holds a 0F1."""


def sphere_average(expression: Expr, weights: Sequence[Symbol], radius: Expr = S.One) -> Expr:
    on_unit = expression.xreplace({weight: radius * weight for weight in weights})
    return sympy.Add(*(_term_average(term, weights) for term in terms_of(on_unit, weights)))


def _term_average(term: IntegrandTerm, weights: Sequence[Symbol]) -> Expr:
    if term.steps:
        return _homogeneous_average(term, weights)
    table = coefficients(term.exponent, weights, most=2)
    curvature = {powers: c for powers, c in table.items() if sum(powers) == 2}
    squares = [c for powers, c in curvature.items() if 2 in powers]
    if curvature and not (len(squares) == len(curvature) == len(weights) and len(set(squares)) == 1):
        return _ridge_average(term, weights)
    # What is left of the curvature is a multiple of n.n, which is 1.
    linear = (
        c * sympy.prod(map(pow, weights, powers, strict=True)) for powers, c in table.items() if powers not in curvature
    )
    return wave_average(replace(term, exponent=sympy.Add(*linear, *squares[:1])), weights, len(weights))


def wave_average(term: IntegrandTerm, weights: Sequence[Symbol], dimension: int) -> Expr:
    """The average of polynomial * exp(linear), where `weights` are some components of a unit vector."""
    constant, slopes = affine(term.exponent, weights)
    rates = [sympy.Dummy() for _ in weights]
    generating = hyper([], [Rational(dimension, 2)], sum(rate**2 for rate in rates) / 4)
    values = dict(zip(rates, slopes, strict=True))
    total = S.Zero
    for powers, coefficient in coefficients(term.factor, weights).items():
        spend(_SERIES_STEPS * sum(powers) * prod(n // 2 + 1 for n in powers))
        total += coefficient * generating.diff(*zip(rates, powers, strict=True)).xreplace(values)
    return sympy.exp(constant) * total.replace(lambda f: isinstance(f, hyper) and f.argument == 0, lambda _: S.One)


def _homogeneous_average(term: IntegrandTerm, weights: Sequence[Symbol]) -> Expr:
    """A normal vector is a direction times an independent length, which comes out of a homogeneous function."""
    centred = all(isinstance(step, sympy.sign) and affine(step.args[0], weights)[0] == 0 for step in term.steps)
    if not centred or term.exponent.has_free(*weights):
        raise NoClosedForm
    half = Rational(len(weights), 2)
    return standard_average(term, weights, lambda n: gamma(half) / (sqrt(2) ** n * gamma(half + S.Half * n)))


def _ridge_average(term: IntegrandTerm, weights: Sequence[Symbol]) -> Expr:
    """E[exp((c.n)^2)] = 1F1(1/2; d/2; c.c)."""
    origin = dict.fromkeys(weights, S.Zero)
    constant, curvature = term.exponent.xreplace(origin), sympy.hessian(term.exponent, weights) / 2
    is_even = all(sympy.expand(term.exponent.diff(weight).xreplace(origin)) == 0 for weight in weights)
    if term.factor.has_free(*weights) or curvature.has(*weights) or not is_even or curvature.rank() > 1:
        raise NoClosedForm
    square = sympy.Add(*map(sympy.factor, curvature.diagonal()))
    return term.factor * sympy.exp(constant) * hyper([S.Half], [Rational(len(weights), 2)], square)


def named(expression: Expr) -> Expr:
    """Each 0F1 as the sinc or Bessel function that people know it by."""
    return expression.replace(lambda f: isinstance(f, hyper) and not f.ap, lambda f: _bessel(f.bq[0] - 1, f.argument))


def _bessel(order: Expr, argument: Expr) -> Expr:
    square = sympy.factor_terms(4 * argument)
    oscillates = square.is_nonpositive or (square.is_nonnegative is None and square.could_extract_minus_sign())
    z = _root(-square if oscillates else square)
    if order == S.Half:
        return sympy.sinc(z) if oscillates else sympy.sinh(z) / z
    if not (order.is_integer or z.is_nonnegative):
        return hyper([], [order + 1], argument)  # Bessel's form would take the root of a negative number.
    return gamma(order + 1) * (2 / z) ** order * (sympy.besselj if oscillates else sympy.besseli)(order, z)


def _root(square: Expr) -> Expr:
    """Either square root, since only even functions of it are taken."""
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(sympy.factor_terms(square))]
    return sympy.Mul(*(unsigned(base) ** (n / 2) if n.is_even else sqrt(base**n) for base, n in powers))
