"""Expressions as sums of polynomials times exponentials of linear functions."""

from collections.abc import Iterable, Sequence
from functools import reduce

import sympy
from sympy import Expr, I, Symbol

MAX_TERMS = 200
MAX_POWER = 40

type ExponentialSum = dict[Expr, Expr]
"""For each exponent, linear in the variables, the polynomial that multiplies its exponential."""

_HALF = sympy.S.Half
# Each function of a as pairs (c, s) in the sum of c exp(s a).
EULER = {
    sympy.exp: ((sympy.S.One, 1),),
    sympy.cos: ((_HALF, I), (_HALF, -I)),
    sympy.sin: ((-I * _HALF, I), (I * _HALF, -I)),
    sympy.cosh: ((_HALF, 1), (_HALF, -1)),
    sympy.sinh: ((_HALF, 1), (-_HALF, -1)),
}


class NotExponential(Exception):
    """The expression has no such form within the limits."""


def exponential_sum(expression: Expr, variables: Sequence[Symbol]) -> ExponentialSum:
    def read(part: Expr) -> ExponentialSum:
        if not part.has_free(*variables) or part.is_Symbol:
            return {sympy.S.Zero: part}
        if part.is_Add:
            return _collected(term for argument in part.args for term in read(argument).items())
        if part.is_Mul:
            return reduce(_product, map(read, part.args))
        if part.func in EULER:
            return _collected((linear(sign * part.args[0]), share) for share, sign in EULER[part.func])
        if part.is_Pow and part.exp.is_Integer and 0 < part.exp <= MAX_POWER:
            return reduce(_product, [read(part.base)] * int(part.exp))
        if part.is_Pow and not part.base.has_free(*variables) and part.base.is_positive:
            return {linear(part.exp * sympy.log(part.base)): sympy.S.One}
        raise NotExponential

    def linear(exponent: Expr) -> Expr:
        if not exponent.is_polynomial(*variables) or any(exponent.diff(x).has_free(*variables) for x in variables):
            raise NotExponential
        return sympy.expand(exponent)

    return read(expression)


def real_form(multiplier: Expr, exponent: Expr) -> Expr:
    """The real part of multiplier * exp(exponent), in sines and cosines."""
    growth, phase = exponent.as_independent(I, as_Add=True)
    phase = sympy.expand(phase / I)
    real, imaginary = multiplier.as_real_imag()
    return sympy.exp(growth) * (real * sympy.cos(phase) - imaginary * sympy.sin(phase))


def without_exponentials(product: Expr) -> tuple[Expr, list[Expr]]:
    """The other factors together, and the exponent of each exponential factor."""
    waves, others = sympy.sift(sympy.Mul.make_args(product), lambda f: isinstance(f, sympy.exp), binary=True)
    return sympy.Mul(*others), [wave.exp for wave in waves]


def _product(first: ExponentialSum, second: ExponentialSum) -> ExponentialSum:
    return _collected((a + b, sympy.expand_mul(p * q)) for a, p in first.items() for b, q in second.items())


def _collected(terms: Iterable[tuple[Expr, Expr]]) -> ExponentialSum:
    total: ExponentialSum = {}
    for exponent, polynomial in terms:
        total[exponent] = total.get(exponent, sympy.S.Zero) + polynomial
    if len(total) > MAX_TERMS:
        raise NotExponential
    return {exponent: polynomial for exponent, polynomial in total.items() if polynomial != 0}
