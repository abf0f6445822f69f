"""A differential field that holds the coefficients: x, the generators that name their functions, and the constants."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import sympy
from sympy import Expr, Symbol
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from derive.rules.ode.algebra.rational import Fraction, Polynomial, T, leaves, power, to_field
from derive.rules.ode.variables import angles
from derive.rules.ode.variables.generators import (
    FieldGenerator,
    Naming,
    commensurable,
    exponentials,
    logarithms,
    powers,
    with_shared_bases,
)
from derive.rules.proposal import Declined


class DifferentialField:
    """Writes expressions as rational functions of generators, and differentiates them there."""

    def __init__(self, expressions: Sequence[Expr], x: Symbol, namings: Sequence[Naming]) -> None:
        self._rewriting = {old: new for naming in namings for old, new in naming.rewriting.items()}
        own = [] if x in self._rewriting else [FieldGenerator(x, x, sympy.S.One)]
        self.generators = [*own, *(generator for naming in namings for generator in naming.generators)]
        symbols = [generator.symbol for generator in self.generators]
        extras = [part for g in self.generators for part in (g.outer, g.argument, g.square) if part is not None]
        named = [self._named(part) for part in (*expressions, *extras)]
        if unexpected := {leaf for part in named for leaf in leaves(part) if leaf.has(*symbols)} - set(symbols):
            first = next(sympy.ordered(unexpected)).xreplace({g.symbol: g.meaning for g in self.generators})
            raise Declined(f"no change of variable makes {first} rational")
        elements = to_field(named, symbols)
        self.elements = elements[: len(expressions)]
        self._extras = dict(zip(extras, elements[len(expressions) :], strict=True))
        self._rates: dict[int, Fraction] = {}

    def _named(self, expression: Expr) -> Expr:
        """A function's name may hold other functions, as that of sin(x)^(n + 1) does."""
        while (named := expression.xreplace(self._rewriting)) != expression:
            expression = named
        return expression

    @cached_property
    def variables(self) -> list[int]:
        """The indices of the generators that can serve as the variable."""
        return [k for k, generator in enumerate(self.generators) if generator.square is None]

    def argument(self, index: int) -> Fraction:
        return self._extras[self.generators[index].argument]

    def rate(self, index: int) -> Fraction:
        if index not in self._rates:
            generator = self.generators[index]
            inner = 1 if generator.argument is None else self.derivative(self.argument(index))
            self._rates[index] = self._extras[generator.outer] * inner
        return self._rates[index]

    def derivative(self, f: Fraction) -> Fraction:
        return sum((f.diff(f.field.gens[k]) * self.rate(k) for k in self.used(f)), f.field.zero)

    def used(self, f: Fraction) -> list[int]:
        return [k for k in range(len(self.generators)) if f.numer.degree(k) > 0 or f.denom.degree(k) > 0]

    def meaning(self, f: Fraction) -> Expr:
        return sympy.factor(f.as_expr()).xreplace({g.symbol: g.meaning for g in self.generators})

    def rational_in(self, index: int, functions: Sequence[Fraction]) -> list[Fraction] | None:
        """The functions with T for one generator, if they depend on no other."""
        written = []
        for f in functions:
            reduced = self._without_cofunctions(f)
            if set(self.used(reduced)) - {index}:
                return None
            written.append(reduced.as_expr().xreplace({self.generators[index].symbol: T}))
        return to_field(written)

    def _without_cofunctions(self, f: Fraction) -> Fraction:
        """(a + b w) / (c + d w) is free of w, whose square is known, exactly when a d = b c."""
        for k in self.used(f):
            if (square := self.generators[k].square) is not None:
                (a, b), (c, d) = (_even_and_odd(part, k, self._extras[square]) for part in (f.numer, f.denom))
                if a * d == b * c:
                    f = a / c if c else b / d
        return f


def _even_and_odd(polynomial: Polynomial, k: int, square: Fraction) -> list[Fraction]:
    parts = [square.field.zero] * 2
    for n in range(max(polynomial.degree(k), 0) + 1):
        parts[n % 2] += polynomial.coeff_wrt(k, n) * power(square, n // 2) if polynomial else 0
    return parts


def towers(expressions: Sequence[Expr], x: Symbol, offset: int = 0) -> Iterator[DifferentialField]:
    """One for each way to name the trigonometric or hyperbolic functions."""
    expressions = with_shared_bases(expressions, x)

    def found(*kinds: type) -> list[Expr]:
        return list(sympy.ordered({f for expression in expressions for f in expression.atoms(*kinds) if f.has(x)}))

    fractional = [f for f in found(sympy.Pow) if not f.exp.is_Integer and not f.exp.has(x)]
    growing = [*found(sympy.exp), *(f for f in found(sympy.Pow) if not f.base.has(x))]
    common = [*powers(fractional, x, offset), *logarithms(found(sympy.log))]
    circles = [angles.circular(*group) for group in commensurable(found(TrigonometricFunction), x)]
    hyperbolas = [angles.hyperbolic(*group) for group in commensurable(found(HyperbolicFunction), x)]
    if len(hyperbolas) == 1 and not circles and not growing:
        yield from (DifferentialField(expressions, x, [*common, naming]) for naming in hyperbolas[0])
    common += exponentials(growing + found(HyperbolicFunction), x)
    for namings in zip(*circles, strict=True) if circles else [()]:
        yield DifferentialField(expressions, x, [*common, *namings])
