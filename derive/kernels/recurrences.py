"""Poles at r = 0 that cancel between Bessel functions of several orders, as in a radial kernel's derivatives."""

from collections import defaultdict
from operator import itemgetter

import sympy
from sympy import Expr, Symbol, hyper

from derive.functions import confluent_limit
from derive.kernels.functions import Matern

_MOST_TERMS = 20_000


def without_poles(expression: Expr, r: Symbol, square: Expr) -> Expr:
    """A sum of powers of r times 0F1 or Matérn functions of r², in orders for which no power is negative.

    Each step is an exact recurrence, taken in the direction that loses no digits. `square` is r² in the coordinates.
    An expression of another kind, or with a true pole, comes back as it is.
    """
    if isinstance(expression, sympy.re):
        return sympy.re(without_poles(expression.args[0], r, square), evaluate=False)
    if not any(_is_rung(call) and call.has(r) for call in expression.atoms(hyper, Matern)):
        return expression
    names = _Names(r)
    polynomial = sympy.expand(names.hidden(expression))
    for _ in range(1 - _lowest_power(polynomial, r)):
        poles, rest = _poles_and_rest(polynomial, r)
        if len(poles.args) > _MOST_TERMS:
            break
        if poles == 0 or (divided := _divided(poles, r, square, names)) is not None:
            return names.shown(sympy.collect(rest, names.ladder_symbols, sympy.factor_terms)) + (poles and divided)
        polynomial = sympy.expand(polynomial.xreplace(names.stepped(poles)))
    return expression


class _Names:
    """A symbol for each function and for each sum without r, so that multiplying out keeps x - x' whole."""

    def __init__(self, r: Symbol) -> None:
        self.r, self.symbols = r, dict[Expr, Symbol]()

    @property
    def ladder_symbols(self) -> list[Symbol]:
        return [name for part, name in self.symbols.items() if _is_rung(part) and part.has(self.r)]

    def hidden(self, part: Expr) -> Expr:
        if part.is_Atom or part.is_number:
            return part
        if (
            part.is_Mul
            or (part.is_Pow and part.exp.is_Integer and (part.exp > 0 or part.base.is_Atom))
            or (part.is_Add and part.has(self.r))
        ):
            return part.func(*map(self.hidden, part.args))
        if part.is_Add:
            size, part = part.as_content_primitive()
            size, part = (-size, -part) if part.could_extract_minus_sign() else (size, part)
            return size * self.symbols.setdefault(part, sympy.Dummy())
        return self.symbols.setdefault(part, sympy.Dummy())

    def shown(self, expression: Expr) -> Expr:
        return expression.xreplace({name: part for part, name in self.symbols.items()})

    def stepped(self, poles: Expr) -> dict[Symbol, Expr]:
        """Of each ladder's functions with a pole, the one whose recurrence brings in a factor r², by the next two."""
        ladders = defaultdict(list)
        for part, name in self.symbols.items():
            if _is_rung(part) and part.has(self.r) and poles.has(name):
                height = part.bq[0] if isinstance(part, hyper) else -part.args[0]
                ladders[part.func, part.args[-1], height % 1].append((height, part))
        ends = [min(rungs, key=itemgetter(0))[1] for rungs in ladders.values()]
        return {self.symbols[end]: self.hidden(_by_recurrence(end)) for end in ends}


def _is_rung(call: Expr) -> bool:
    if isinstance(call, Matern):
        return bool(call.args[0].is_Rational)
    return isinstance(call, hyper) and not call.ap and len(call.bq) == 1 and call.bq[0].is_Rational and call.bq[0] > 0


def _by_recurrence(rung: Expr) -> Expr:
    z = rung.args[-1]
    if isinstance(rung, Matern):
        order = rung.args[0]
        return 2 * (order - 1) * Matern(order - 1, z) + z * Matern(order - 2, z)
    (b,) = rung.bq
    return confluent_limit(b + 1, z) + z * confluent_limit(b + 2, z) / (b * (b + 1))


def _lowest_power(polynomial: Expr, r: Symbol) -> int:
    return min(0, *(int(term.as_coeff_exponent(r)[1]) for term in sympy.Add.make_args(polynomial)))


def _poles_and_rest(polynomial: Expr, r: Symbol) -> tuple[Expr, Expr]:
    poles, rest = sympy.sift(
        sympy.Add.make_args(polynomial), lambda t: bool(t.as_coeff_exponent(r)[1] < 0), binary=True
    )
    return sympy.Add(*poles), sympy.Add(*rest)


def _divided(poles: Expr, r: Symbol, square: Expr, names: _Names) -> Expr | None:
    """The poles as a polynomial, if they cancel once r² is written in the coordinates."""
    depth = -_lowest_power(poles, r)
    own = sympy.Add(*map(names.hidden, square.args))
    numerator = sympy.expand(poles * r**depth).xreplace({r: sympy.sqrt(own)})
    if depth % 2 or not numerator.is_polynomial(*own.free_symbols):
        return None
    quotient, remainder = sympy.div(
        sympy.expand(numerator), sympy.expand(own ** (depth // 2)), *sympy.ordered(own.free_symbols)
    )
    return names.shown(quotient) if remainder == 0 else None
