"""Samples of a disc stop just short of its axis, so their bounding box says nothing about regularity there."""

import sympy

from derive.box import Box
from derive.factoring import factored
from derive.operator import Operator
from derive.proof.regions.loci import real_loci
from derive.proof.regions.zeros import Span, fixed_zeros

_NEAR = 0.25
"""As a share of the interval's length."""


def reaching_singular_points(operator: Operator, box: Box) -> Box:
    """The box, with each end moved out to a singular point of the equation that lies near it."""
    if not operator.is_scalar:
        return box
    return tuple(_reaching(operator, axis, span) for axis, span in enumerate(box))


def _reaching(operator: Operator, axis: int, span: Span) -> Span:
    x, (low, high) = operator.variables[axis], span
    leading = max(operator.terms, key=lambda term: term.orders[axis])
    if operator.invariant[axis] or not leading.orders[axis] or low == high:
        return span
    margin = _NEAR * (high - low)
    points = fixed_zeros(_poles(operator, leading.coefficient), x, (low - margin, high + margin))
    points = [0.0 if abs(point) < 1e-12 * margin else point for point in points]
    return max((p for p in points if p <= low), default=low), min((p for p in points if p >= high), default=high)


def _poles(operator: Operator, leading: sympy.Expr) -> list[sympy.Expr]:
    """What vanishes where a coefficient, divided by the leading one, is infinite."""
    found = real_loci(*(factored(c / leading) for c in operator.coefficients))
    return [locus.where for locus in found if locus.kind == "pole"]
