"""The two points of a kernel, and complex conjugation of expressions in them."""

from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from derive.complex_parts import split
from derive.proof.regions.loci import cuts_of
from derive.proof.zero import is_zero


@dataclass(frozen=True)
class Pair:
    """The coordinates of a kernel's two points."""

    first: tuple[Symbol, ...]
    second: tuple[Symbol, ...]

    @property
    def symbols(self) -> set[Symbol]:
        return {*self.first, *self.second}

    def diagonal(self, expression: Expr) -> Expr:
        return expression.xreplace(dict(zip(self.second, self.first, strict=True)))

    def swapped(self, expression: Expr) -> Expr:
        return expression.xreplace(dict(zip(self.first + self.second, self.second + self.first, strict=True)))

    def mirrored(self, expression: Expr) -> Expr:
        """conj f(x', x), which is f again if f is Hermitian."""
        return conjugate(self.swapped(expression))

    def varies(self, expression: Expr) -> bool:
        return not self.symbols.isdisjoint(expression.free_symbols)

    def couples(self, expression: Expr) -> bool:
        symbols = expression.free_symbols
        return not (symbols.isdisjoint(self.first) or symbols.isdisjoint(self.second))

    def vanishes_on_diagonal(self, expression: Expr) -> bool:
        return self.couples(expression) and is_zero(self.diagonal(expression))

    def halves(self, expression: Expr) -> tuple[Expr, Expr] | None:
        """a(x) and b(x') that add up to the expression, each with half of its constant."""
        parts = [sympy.S.Zero, sympy.S.Zero]
        for term in sympy.Add.make_args(sympy.expand(expression, power_exp=False, log=False)):
            if self.couples(term):
                return None
            if self.varies(term):
                parts[term.free_symbols.isdisjoint(self.first)] += term
            else:
                parts = [part + term / 2 for part in parts]
        return parts[0], parts[1]


def conjugate(expression: Expr) -> Expr:
    """The conjugate, where no argument lies on a branch cut. The caller must keep to such a region."""
    if expression.is_Atom or (expression.is_number and expression.is_extended_real):
        return sympy.conjugate(expression)
    if isinstance(expression, sympy.hyper):
        upper, lower = ([*map(conjugate, row)] for row in (expression.ap, expression.bq))
        return sympy.hyper(upper, lower, conjugate(expression.argument))
    on_cut = expression.is_Pow and not expression.exp.is_integer and expression.base.is_negative
    if on_cut or cuts_of(expression) is None or (expression.is_Function and expression.is_number):
        return sympy.conjugate(expression)
    arguments = tuple(map(conjugate, expression.args))
    return expression if arguments == expression.args else expression.func(*arguments)


def real_and_imaginary(expression: Expr) -> tuple[Expr, Expr]:
    """Both parts, off the branch cuts."""
    reals = {p: sympy.Dummy(real=True) for p in expression.atoms(sympy.Pow, sympy.Function) if conjugate(p) == p}
    if parts := split(expression.xreplace(reals)):
        back = {name: real for real, name in reals.items()}
        return parts[0].xreplace(back), parts[1].xreplace(back)
    twin = conjugate(expression)
    return (expression + twin) / 2, (expression - twin) / (2 * sympy.I)


def is_real(expression: Expr) -> bool:
    """Whether it is real, off the branch cuts."""
    mirrored = conjugate(expression)
    return mirrored == expression or is_zero(mirrored - expression)
