"""A vector has many forms modulo a variety's equation. They are equal in algebra, but not in floating point."""

from collections.abc import Iterator, Sequence

from sympy.polys.rings import PolyElement

from derive.rules.systems.points import AlgebraicPoint
from derive.rules.systems.symbol import Vector, primitive
from derive.rules.systems.varieties import Variety


def best_form(variety: Variety, vector: Vector, points: Sequence[AlgebraicPoint]) -> Vector:
    """The form that loses no digits near the points, as x² + y² does and t² - z² does not; and then the shortest."""

    def cost(form: Vector) -> tuple[int, int]:
        cancellations = sum(_cancels(entry, point) for entry in form if len(entry) > 1 for point in points)
        return cancellations, sum(1 + sum(monomial) for entry in form for monomial in entry)

    return min(dict.fromkeys([vector, *_remainders(variety, vector)]), key=cost)


def _remainders(variety: Variety, vector: Vector) -> Iterator[Vector]:
    """Pseudo-remainders in each rate whose highest power in the equation has a constant coefficient."""
    algebra, factor = variety.algebra, variety.factor
    for axis in algebra.axes(factor):
        degree = factor.degree(axis)
        leading = factor.coeff_wrt(axis, degree)
        steps = [max(entry.degree(axis) - degree + 1, 0) for entry in vector]
        if any(steps) and not algebra.axes(leading):
            parts = zip(vector, steps, strict=True)
            yield primitive(tuple(entry.prem(factor, axis) * leading ** (max(steps) - n) for entry, n in parts))


def _cancels(entry: PolyElement, point: AlgebraicPoint) -> bool:
    return point.is_zero([entry]) and not point.is_zero(entry.ring.term_new(*term) for term in entry.items())
