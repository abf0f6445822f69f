"""The roots of a polynomial: as a symbol for any of them, and written out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Basic, Expr, Symbol

from derive.complex_parts import conjugate


@dataclass(frozen=True)
class Root:
    """`symbol` is any root of `polynomial`, whose coefficients may hold weights and parameters.

    Proofs work modulo the polynomial. Networks find the roots numerically and give them to their draws in turn.
    """

    symbol: Symbol
    polynomial: Expr

    @cached_property
    def degree(self) -> int:
        return int(sympy.degree(self.polynomial, self.symbol))

    @cached_property
    def values(self) -> list[Expr]:
        return all_roots(sympy.Poly(self.polynomial, self.symbol))


def all_roots(polynomial: sympy.Poly) -> list[Expr]:
    """Radicals where they are short, and otherwise indexed roots."""
    if polynomial.degree() == 2 or polynomial.length() == 2 or polynomial.free_symbols_in_domain:
        radicals = sympy.roots(polynomial, multiple=True, cubics=False, quartics=False)
        if len(radicals) == polynomial.degree():
            return radicals
    if polynomial.domain.is_ZZ or polynomial.domain.is_QQ:
        return [sympy.CRootOf(polynomial, k) for k in range(polynomial.degree())]
    return [root_of(*polynomial.all_coeffs(), k) for k in range(polynomial.degree())]


class root_of(sympy.Function):  # noqa: N801
    """root_of(a_n, ..., a_0, k): root k of a polynomial whose coefficients need not be rational."""

    def _eval_evalf(self, precision: int) -> Expr | None:
        *coefficients, index = self.args
        if not all(coefficient.is_number for coefficient in coefficients):
            return None
        return sympy.Poly(coefficients, sympy.Dummy()).nroots(n=precision // 3 + 5, maxsteps=500)[int(index)]


def with_symbolic_roots(formulas: Sequence[Basic]) -> tuple[list[Basic], list[Root]]:
    """With a symbol for each indexed root and for its conjugate, since SymPy is slow to decide anything about them."""
    whole = sympy.Tuple(*formulas)
    if not (indexed := whole.atoms(sympy.CRootOf, root_of)):
        return list(formulas), []
    names, roots = dict[Expr, Expr](), []
    for root in indexed:
        coefficients = root.args[:-1] if isinstance(root, root_of) else root.poly.all_coeffs()
        z, twin = sympy.Dummy(), sympy.Dummy()
        for name, factors in ((z, coefficients), (twin, list(map(conjugate, coefficients)))):
            roots.append(Root(name, sympy.Add(*(c * name**n for n, c in enumerate(reversed(factors))))))
        parts = {sympy.conjugate: twin, sympy.re: (z + twin) / 2, sympy.im: (z - twin) / (2 * sympy.I)}
        names |= {root: z} | {part(root, evaluate=False): value for part, value in parts.items()}
    for part in sympy.ordered(whole.atoms(sympy.re, sympy.im) - names.keys()):
        inner, mirror = (form.xreplace(names) for form in (part.args[0], conjugate(part.args[0])))
        names[part] = (inner + mirror) / 2 if isinstance(part, sympy.re) else (inner - mirror) / (2 * sympy.I)
    return list(whole.xreplace(names)), roots
