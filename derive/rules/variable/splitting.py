"""A PDE as one ODE for each coordinate on which it depends, coupled only by constants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from derive.factoring import factored
from derive.operator import Orders
from derive.rules.constant.factors import rate_symbols
from derive.rules.proposal import Declined
from derive.rules.variable.place import Place

type PdeCoefficients = Mapping[Orders, Expr]


@dataclass(frozen=True)
class SeparatedOde:
    """Sum of coefficients[k] y^(k) = 0, with the last coefficient 1. `constant` ties it to the ODEs after it."""

    axis: int
    coefficients: tuple[Expr, ...]
    constant: Symbol | None = None

    @property
    def order(self) -> int:
        return len(self.coefficients) - 1


def split(place: Place) -> list[SeparatedOde]:
    """Along every other coordinate the factor is exponential, with its rate from `rate_symbols`."""
    rates = rate_symbols(len(place.variables))
    leading = place.operator.terms[0].coefficient
    terms = {term.orders: factored(term.coefficient / leading) for term in place.operator.terms}
    axes = [k for k, x in enumerate(place.variables) if any(c.has(x) for c in terms.values())]
    coefficients: dict[Orders, Expr] = {}
    for orders, coefficient in terms.items():
        kept = tuple(n * (k in axes) for k, n in enumerate(orders))
        wave = sympy.prod(z ** (n - m) for z, n, m in zip(rates, orders, kept, strict=True))
        coefficients[kept] = coefficients.get(kept, 0) + coefficient * wave
    if not axes or not all(any(orders[k] for orders in coefficients) for k in axes):
        raise Declined("its coefficients depend on a coordinate along which it has no derivative")
    return _peeled(place, coefficients, axes)


def _peeled(place: Place, coefficients: PdeCoefficients, axes: Sequence[int]) -> list[SeparatedOde]:
    if not axes:
        return []
    for axis in axes:
        if parts := _peel(place, coefficients, axis, [k for k in axes if k != axis]):
            return [parts[0], *_peeled(place, parts[1], [k for k in axes if k != axis])]
    raise Declined("its coefficients do not split into functions of one coordinate each")


def _peel(
    place: Place, coefficients: PdeCoefficients, axis: int, rest: Sequence[int]
) -> tuple[SeparatedOde, PdeCoefficients] | None:
    """Write the operator as A(x) + f(x) B(rest). Then A y = λ f y, and B v = -λ v."""
    x, others = place.variables[axis], [place.variables[k] for k in rest]
    if any(0 < orders[axis] < sum(orders) for orders in coefficients):
        return None
    top = max(coefficients, key=lambda orders: orders[axis])
    scaled = {orders: factored(c / coefficients[top]) for orders, c in coefficients.items()}
    along = [tuple(n * (k == axis) for k in range(len(top))) for n in range(top[axis] + 1)]
    potential, *own = (scaled.pop(orders, sympy.S.Zero) for orders in along)
    if not rest:
        return SeparatedOde(axis, (sympy.expand(potential), *own)), {}
    coupling = sympy.expand_power_exp(next(iter(scaled.values()))).as_independent(x, as_Add=False)[1]
    own_potential, scaled[along[0]] = sympy.expand(potential).as_independent(*others, as_Add=True)
    own = [place.without(c, others) for c in (coupling, *own)]
    remainder = {orders: place.without(c / coupling, [x]) for orders, c in scaled.items()}
    if None in own or None in remainder.values():
        return None
    constant = sympy.Dummy("separation")
    remainder[along[0]] += constant
    return SeparatedOde(axis, (own_potential - constant * own[0], *own[1:]), constant), remainder
