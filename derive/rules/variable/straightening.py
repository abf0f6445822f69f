"""Changes of variable that make the coefficients constant: stretch each axis, follow a drift, take out a factor."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property

import sympy
from sympy import Expr, Symbol

from derive.factoring import factored
from derive.family import Chart
from derive.operator import Orders
from derive.rules.proposal import Declined, Proposal, Request
from derive.rules.variable.charted import through_chart
from derive.rules.variable.place import Place, variable_pde


def change_of_variables(request: Request) -> Proposal:
    with variable_pde(request) as place:
        view = _View(place, place.variables)
        *others, last = sorted(view.axes, key=lambda k: (-view.top(k)[k], place.operator.coords[k] == "t"))
        for axis in others:
            view = _stretched(view, axis, last)
        if view.top(last)[last] == 1:
            for axis in others:
                view = _moving(view, axis, last)
        if others:
            view = _stretched(view, last, others[0])
        for axis in (*others, last):
            view = _gauged(view, axis)
        gauge = sympy.exp(sympy.expand_mul(view.exponent))
        return through_chart(request, place, Chart(view.maps, gauge), _constant_coefficients(view))


@dataclass(frozen=True)
class _View:
    """The operator on e^exponent v(maps). Coefficients stay functions of the coordinates, so no map is inverted."""

    place: Place
    maps: tuple[Expr, ...]
    exponent: Expr = sympy.S.Zero

    @cached_property
    def coefficients(self) -> dict[Orders, Expr]:
        """Of each derivative of v."""

        @cache
        def derivative(orders: Orders) -> dict[Orders, Expr]:
            if not any(orders):
                return {orders: sympy.S.One}
            axis = next(k for k, n in enumerate(orders) if n)
            return self._differentiated(derivative(_shifted(orders, axis, -1)), self.place.variables[axis])

        total: dict[Orders, Expr] = defaultdict(int)
        for term in self.place.operator.terms:
            for orders, c in derivative(term.orders).items():
                total[orders] += term.coefficient * c
        return {orders: tidy for orders in sorted(total, reverse=True) if (tidy := factored(total[orders])) != 0}

    def _differentiated(self, coefficients: dict[Orders, Expr], x: Symbol) -> dict[Orders, Expr]:
        """By the product and chain rules. Like terms are kept together, or their number would double at each order."""
        growth, slopes = self.exponent.diff(x), [image.diff(x) for image in self.maps]
        result: dict[Orders, Expr] = defaultdict(int)
        for orders, c in coefficients.items():
            result[orders] += c.diff(x) + c * growth
            for axis, slope in enumerate(slopes):
                result[_shifted(orders, axis, 1)] += c * slope
        return {orders: c for orders, c in result.items() if c != 0}

    @property
    def axes(self) -> list[int]:
        return [k for k in range(len(self.maps)) if any(orders[k] for orders in self.coefficients)]

    def top(self, axis: int) -> Orders:
        """The derivative that goes furthest along the axis."""
        return max(self.coefficients, key=lambda orders: (orders[axis], -sum(orders)))

    def ratio(self, above: Orders, below: Orders) -> Expr:
        return factored(self.coefficients.get(above, sympy.S.Zero) / self.coefficients[below])

    def with_map(self, axis: int, image: Expr) -> _View:
        return replace(self, maps=(*self.maps[:axis], image, *self.maps[axis + 1 :]))


def _shifted(orders: Orders, axis: int, step: int) -> Orders:
    return tuple(n + step * (k == axis) for k, n in enumerate(orders))


def _stretched(view: _View, axis: int, reference: int) -> _View:
    """Take the axis's own coordinate out of its leading coefficient, relative to that of another axis."""
    place, x, top = view.place, view.place.variables[axis], view.top(axis)
    ratio = sympy.factor_terms(sympy.expand_power_exp(view.ratio(view.top(reference), top)))
    own = ratio.as_independent(x, as_Add=False)[1]
    if own == 1 or place.depends(own, set(place.variables) - {x}):
        return view
    return view.with_map(axis, place.integral(place.root(own, top[axis]), x))


def _moving(view: _View, axis: int, time: int) -> _View:
    """Follow a drift p(t) X + q(t), by X -> a(t) X + b(t)."""
    place, image = view.place, view.maps[axis]
    x, t = place.variables[axis], place.variables[time]
    space = set(place.variables) - {t}
    drift = view.ratio(tuple(int(k == axis) for k in range(len(view.maps))), view.top(time))
    if not place.depends(drift) and not place.depends(view.ratio(view.top(axis), view.top(time))):
        return view
    slope = place.without(drift.diff(x) / image.diff(x), space)
    offset = None if slope is None else place.without(drift - slope * image, space)
    if slope is None or offset is None:
        return view
    scale = sympy.exp(-place.integral(slope, t))
    return view.with_map(axis, scale * image - place.integral(scale * offset, t))


def _gauged(view: _View, axis: int) -> _View:
    """Remove the derivative just below the highest along the axis, unless its coefficient is constant."""
    x, top = view.place.variables[axis], view.top(axis)
    ratio = view.ratio(_shifted(top, axis, -1), top)
    if not view.place.depends(ratio):
        return view
    slope = -ratio / top[axis] * view.maps[axis].diff(x)
    return replace(view, exponent=view.exponent + view.place.integral(factored(slope), x))


def _constant_coefficients(view: _View) -> dict[Orders, Expr]:
    lowest = min((view.top(axis) for axis in view.axes), key=sum)
    constants = {orders: view.place.without(view.ratio(orders, lowest)) for orders in view.coefficients}
    if None in constants.values():
        raise Declined("no stretching of the axes, moving frame or factor makes its coefficients constant")
    return constants
