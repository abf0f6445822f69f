"""Powers and logarithms of products, split so that each base is positive on the interval of interest.

Taking another branch of a root or logarithm, in every place at once, turns a solution into a solution.
"""

from collections import defaultdict
from dataclasses import dataclass

import sympy
from sympy import Expr, S, Symbol

type Powers = dict[Expr, Expr]
"""The exponent of each base. An exponential is a power of E."""

_SIGNED = (sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.tanh, sympy.log)


@dataclass(frozen=True)
class Site:
    """A variable, and its value at one point of the interval on which solutions should be real."""

    variable: Symbol
    anchor: Expr

    def value(self, expression: Expr) -> Expr:
        return expression.xreplace({self.variable: self.anchor})

    def positive(self, expression: Expr) -> Expr:
        """The expression, negated if it is known to be negative here."""
        return -expression if self.value(expression).is_negative else expression

    def split(self, product: Expr) -> tuple[Expr, Powers]:
        """A constant and powers, whose product it is."""
        constant: Expr = S.One
        powers: Powers = defaultdict(lambda: S.Zero)
        for factor in sympy.Mul.make_args(product):
            if not factor.has(self.variable):
                constant *= factor
                continue
            base, exponent = factor.as_base_exp()
            if exponent.has(self.variable):
                powers[base] += exponent
                continue
            scale, inner = self.split(base) if base.is_Mul or base.as_base_exp()[1] != 1 else self._oriented(base)
            constant *= scale**exponent
            for part, count in inner.items():
                powers[part] += count * exponent
        return constant, powers

    def _oriented(self, base: Expr) -> tuple[Expr, Powers]:
        scale, base = base.primitive() if base.is_Add else (S.One, base)
        if isinstance(base, _SIGNED) or base.is_polynomial(self.variable):
            oriented = self.positive(self.upright(base))
            return scale if oriented == base else -scale, {oriented: S.One}
        return scale, {base: S.One}

    def upright(self, base: Expr) -> Expr:
        """With the sign that it is usually written with."""
        first = base.as_poly(self.variable).LC() if base.is_Add and base.is_polynomial(self.variable) else base
        return -base if first.could_extract_minus_sign() else base

    def raised(self, product: Expr, exponent: Expr) -> Expr:
        """A branch of product^exponent, up to a constant factor."""
        return self.joined({base: count * exponent for base, count in self.split(product)[1].items()})

    def collected(self, product: Expr) -> Expr:
        """The same product, with like bases brought together."""
        constant, powers = self.split(product)
        return constant * self.joined(powers)

    def joined(self, powers: Powers) -> Expr:
        return sympy.Mul(*(base ** self._tidy(exponent) for base, exponent in powers.items()))

    def _tidy(self, exponent: Expr) -> Expr:
        if not exponent.has(self.variable):
            return plain(exponent)
        if exponent.is_polynomial(self.variable):
            return sympy.Add(*(sympy.factor(c) * self.variable**k for (k,), c in _terms(exponent, self.variable)))
        return sympy.factor(exponent) if exponent.is_Add and exponent.is_rational_function(self.variable) else exponent

    def root(self, product: Expr, n: int) -> Expr:
        """An n-th root, real here if one is."""
        return constant_root(self.split(product)[0], n) * self.raised(product, S.One / n)

    def logarithm(self, product: Expr) -> Expr:
        """A branch of the logarithm, up to an added constant."""
        return sympy.Add(*(count * sympy.log(base) for base, count in self.split(product)[1].items()))

    def sign(self, product: Expr) -> int:
        """Its sign here; the sign it is written with, where that depends on the parameters."""
        return -1 if looks_negative(self.split(product)[0]) else 1


def _terms(polynomial: Expr, variable: Symbol) -> list[tuple[tuple[int], Expr]]:
    return sympy.Poly(polynomial, variable, domain=sympy.EXRAW).terms()


def constant_root(constant: Expr, n: int = 2) -> Expr:
    """An n-th root, with perfect powers taken out so that no absolute value arises."""
    number, rest = sympy.factor(constant).as_coeff_Mul()
    outside, inside = abs(number) ** (S.One / n), S.One
    for factor in sympy.Mul.make_args(rest):
        base, exponent = factor.as_base_exp()
        if factor.is_number or not exponent.is_Integer:
            inside *= factor
        elif n > 2 or exponent % 2 == 0:
            outside *= base ** (exponent / n)
        else:
            outside, inside = outside * base ** (exponent // 2), inside * base
    inside *= sympy.sign(number)
    if n % 2 and looks_negative(inside):
        return -outside * (-inside) ** (S.One / n)
    return outside * inside ** (S.One / n)


def plain(constant: Expr) -> Expr:
    """Multiplied out, if that makes it shorter."""
    return min(sympy.expand_mul(constant), constant, key=sympy.count_ops)


def looks_negative(constant: Expr) -> bool:
    known = constant.is_negative
    return constant.could_extract_minus_sign() if known is None else known
