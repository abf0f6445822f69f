"""Poles at r = 0 that cancel between Bessel functions of several orders, as in a radial kernel's derivatives."""

import sympy
from sympy import Expr, Symbol, hyper

from derive.functions import confluent_limit

_MOST_TERMS = 20_000


def without_poles(expression: Expr, r: Symbol, square: Expr) -> Expr:
    """A sum of powers of r times functions 0F1(b; c r²), in orders so high that no power is negative.

    Each step uses 0F1(b) = 0F1(b + 1) + z 0F1(b + 2) / (b (b + 1)), which is exact and loses no digits. `square` is r²
    in the coordinates. An expression of another kind, or with a true pole, comes back as it is.
    """
    if isinstance(expression, sympy.re):
        return sympy.re(without_poles(expression.args[0], r, square), evaluate=False)
    if not any(_is_limit(call) and call.has(r) for call in expression.atoms(hyper)):
        return expression
    names = _Names(r)
    polynomial = sympy.expand(names.hidden(expression))
    for _ in range(1 - _lowest_power(polynomial, r)):
        poles, rest = _poles_and_rest(polynomial, r)
        if len(poles.args) > _MOST_TERMS:
            break
        if poles == 0 or (divided := _divided(poles, r, square, names)) is not None:
            return names.shown(sympy.collect(rest, names.ladder_symbols, sympy.factor_terms)) + (poles and divided)
        polynomial = sympy.expand(polynomial.xreplace(names.raised(poles)))
    return expression


class _Names:
    """A symbol for each function and for each sum without r, so that multiplying out keeps x - x' whole."""

    def __init__(self, r: Symbol) -> None:
        self.r, self.symbols = r, dict[Expr, Symbol]()

    @property
    def ladder_symbols(self) -> list[Symbol]:
        return [name for part, name in self.symbols.items() if _is_limit(part) and part.has(self.r)]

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

    def raised(self, poles: Expr) -> dict[Symbol, Expr]:
        """The lowest function of each ladder that has a pole, in terms of the next two."""
        lowest: dict[tuple[Expr, Expr], Expr] = {}
        for part, name in self.symbols.items():
            if _is_limit(part) and part.has(self.r) and poles.has(name):
                key = part.argument, part.bq[0] % 1
                lowest[key] = min(lowest.get(key, part.bq[0]), part.bq[0])
        return {
            self.hidden(confluent_limit(b, z)): self.hidden(
                confluent_limit(b + 1, z) + z * confluent_limit(b + 2, z) / (b * (b + 1))
            )
            for (z, _), b in lowest.items()
        }


def _is_limit(call: Expr) -> bool:
    return isinstance(call, hyper) and not call.ap and len(call.bq) == 1 and call.bq[0].is_Rational and call.bq[0] > 0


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
