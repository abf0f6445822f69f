"""The zero test. True is a proof, valid wherever the expression is defined and smooth. False proves nothing."""

from collections.abc import Sequence
from functools import cache

import sympy
from sympy import Expr, Symbol

from derive.family import Root
from derive.operator import Operator, Orders
from derive.proof.algebra.elements import Element, Unsupported
from derive.proof.algebra.ring import Ring


def is_zero(expression: Expr, modulo: Sequence[Root] = ()) -> bool:
    """Whether it vanishes identically in its symbols, when those in `modulo` are roots of their polynomials."""
    ring = Ring(modulo)
    try:
        return ring.vanishes(ring.read(sympy.sympify(expression, strict=True)))
    except Unsupported:
        return False


def annihilates(
    operator: Operator,
    field: Sequence[Expr],
    variables: Sequence[Symbol] | None = None,
    rates: Sequence[Expr] | None = None,
    modulo: Sequence[Root] = (),
) -> bool:
    """Whether `operator.apply(field, variables, rates)` is zero, without SymPy's slow differentiation."""
    ring = Ring(modulo)
    try:
        elements = [ring.read(sympy.sympify(part, strict=True)) for part in field]
        return all(map(ring.vanishes, apply_in(ring, operator, elements, variables, rates)))
    except Unsupported:
        return False


def apply_in(
    ring: Ring,
    operator: Operator,
    field: Sequence[Element],
    variables: Sequence[Symbol] | None = None,
    rates: Sequence[Expr] | None = None,
) -> list[Element]:
    """`Operator.apply` for elements of a ring."""
    axes = tuple(variables or operator.variables)
    renaming = dict(zip(operator.variables, axes, strict=True))

    @cache
    def derivative(unknown: int, orders: Orders) -> Element:
        if not any(orders):
            return field[unknown]
        axis = max(k for k, n in enumerate(orders) if n)
        lower = derivative(unknown, (*orders[:axis], orders[axis] - 1, *orders[axis + 1 :]))
        slope = ring.derivative(lower, axes[axis])
        return slope + ring.read(sympy.sympify(rates[axis], strict=True)) * lower if rates else slope

    return [
        Element.sum(ring.read(t.coefficient.xreplace(renaming)) * derivative(t.unknown, t.orders) for t in row.terms)
        for row in operator.rows
    ]
