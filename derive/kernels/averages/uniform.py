"""Averages over one uniform weight."""

from dataclasses import replace
from functools import partial

import sympy
from sympy import Expr, S, Symbol, exp, pi, sign, sqrt

from derive.budget import paid_for, remembered
from derive.kernels.averages.sphere import wave_average
from derive.kernels.averages.terms import IntegrandTerm, NoClosedForm, affine, coefficients, terms_of
from derive.priors import Uniform


def uniform_average(expression: Expr, weight: Symbol, prior: Uniform) -> Expr:
    middle, reach = (prior.low + prior.high) / 2, (prior.high - prior.low) / 2
    standard = expression.xreplace({weight: middle + reach * weight})
    return sympy.Add(*(_standard_average(term, weight) for term in terms_of(standard, [weight])))


def _standard_average(term: IntegrandTerm, t: Symbol) -> Expr:
    """The average over -1 < t < 1."""
    exponent = coefficients(term.exponent, [t], most=2)
    constant, slope, curvature = (exponent.get((n,), S.Zero) for n in range(3))
    if term.steps and slope == curvature == 0:
        return exp(constant) * _with_sign(term, t)
    if term.steps:
        raise NoClosedForm
    if curvature == 0 and (slope == 0 or not slope.is_number):
        # Archimedes: one component of a direction in space is uniform. That form is not 0/0 where the slope is 0.
        return wave_average(replace(term, exponent=constant + slope * t), [t], dimension=3)
    moment = partial(_bell_moment, slope, -curvature) if curvature != 0 else partial(_wave_moment, b=slope)
    return exp(constant) * sympy.Add(*(c * moment(n) for (n,), c in coefficients(term.factor, [t]).items()))


def _wave_moment(n: int, b: Expr) -> Expr:
    """The average of t^n exp(b t), by parts."""
    return (sympy.cosh(b) if n % 2 else sympy.sinh(b)) / b - (n / b * _wave_moment(n - 1, b) if n else 0)


@remembered
def _bell_moment(b: Expr, a: Expr, n: int) -> Expr:
    """The average of t^n exp(b t - a t^2), by parts."""
    if not a.is_nonnegative or b.has(sympy.I):
        raise NoClosedForm
    if n == 0:
        ends = sympy.erf(sqrt(a) - b / (2 * sqrt(a))) + sympy.erf(sqrt(a) + b / (2 * sqrt(a)))
        return sqrt(pi) / (4 * sqrt(a)) * exp(b**2 / (4 * a)) * ends
    lower = (n - 1) * _bell_moment(b, a, n - 2) if n > 1 else S.Zero
    return paid_for((b * _bell_moment(b, a, n - 1) + lower - (exp(b - a) + (-1) ** n * exp(-b - a)) / 2) / (2 * a))


def _with_sign(term: IntegrandTerm, t: Symbol) -> Expr:
    (step, *others) = term.steps
    constant, (slope,) = affine(step.args[0], [t])
    # A slope that follows the coordinates would leave a formula that is 0/0 on the diagonal.
    if others or not isinstance(step, sign) or not slope.is_number:
        raise NoClosedForm
    primitive = sympy.Add(*(c * t ** (n + 1) / (n + 1) for (n,), c in coefficients(term.factor, [t]).items()))
    turn = sympy.Min(1, sympy.Max(-1, -constant / slope))
    return sign(slope) * (primitive.subs(t, 1) / 2 + primitive.subs(t, -1) / 2 - primitive.subs(t, turn))
