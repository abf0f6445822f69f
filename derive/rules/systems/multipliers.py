"""The polynomial vectors p(x, z) of a component: few, of low degree, and spanning in every direction."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, combinations, islice

import numpy as np
from sympy import Expr

from derive.rules.systems.components import Component, action
from derive.rules.systems.forms import best_form
from derive.rules.systems.modules import EFFORT, Exhausted, Module, fewest, syzygies
from derive.rules.systems.points import AlgebraicPoint
from derive.rules.systems.responses import broad_response
from derive.rules.systems.symbol import Algebra, Matrix, Vector, primitive, transpose

_MOST_AXIS_POINTS = 64
_MOST_SUBSETS = 300


def multipliers(component: Component, matrix: Matrix, frequencies: Collection[int]) -> list[Vector]:
    """Coefficients of p, one block for each of `component.powers`.

    They span the component's solutions also where any of the rates `frequencies` vanish, as for a wave along an axis.
    """
    variety = component.variety
    if response := broad_response(component, matrix):
        return [response]
    equations, novelty = (action(variety, part, component.degree) for part in (matrix, component.novelty))
    spans = [_Span(point, point.values(novelty)) for point in (component.point, *_axis_points(component, frequencies))]
    # Where components meet, or the normal axis lies along this one, the full multiplicity may be out of reach.
    rank = component.point.rank(equations)
    regular = [span for span in spans if span.point.rank(equations) == rank]
    found = list[Vector]()
    if variety.dimension:
        with suppress(Exhausted):
            found = _lowest_syzygies(component, equations, regular)
    if not variety.normals and all(span.rank(found) == component.multiplicity for span in regular):
        return found  # All the potentials, so that their kernel prefers no direction.
    for span in regular:
        if span.rank(found) < component.multiplicity:
            found += _cramer(component, equations, span.point)
    chosen = _smallest_spanning(found, spans, component.multiplicity)
    return [best_form(variety, vector, [span.point for span in spans]) for vector in chosen]


def essential_constants(component: Component, vectors: Matrix) -> Iterator[Expr]:
    """The constants that must not be zero, as a coupling must not if the multipliers vanish with it."""
    for index, constant in enumerate(component.variety.algebra.constants):
        point = component.point.residues.with_zero(index).point(component.variety.factor)
        if point.degree and point.rank(vectors) < component.multiplicity:
            yield constant


def generators(algebra: Algebra, matrix: Matrix, modulo: Vector = ()) -> list[Vector]:
    """Generators of all the vectors that the matrix sends to multiples of `modulo`, or to zero. May raise Exhausted."""
    trivial = _multiples(algebra, modulo, len(matrix[0]))
    found = syzygies(algebra, transpose(matrix), _multiples(algebra, modulo, len(matrix)), EFFORT)
    return fewest(algebra, found, trivial, EFFORT)


def _multiples(algebra: Algebra, polynomials: Vector, size: int) -> list[Vector]:
    return [row for polynomial in polynomials if polynomial for row in algebra.diagonal(polynomial, size)]


@dataclass(frozen=True)
class _Span:
    """Measures, at one point, what multipliers add to the larger components."""

    point: AlgebraicPoint
    novelty: np.ndarray

    def image(self, vector: Vector) -> np.ndarray:
        return self.novelty @ self.point.values(transpose([vector])) % self.point.residues.prime

    def rank_of(self, images: list[np.ndarray]) -> float:
        return len(self.point.residues.pivots(np.hstack(images))) / self.point.degree if images else 0

    def rank(self, vectors: Matrix) -> float:
        return self.rank_of([self.image(vector) for vector in vectors])


def _axis_points(component: Component, frequencies: Collection[int]) -> list[AlgebraicPoint]:
    """General points of the variety on each axis and coordinate plane."""
    variety, residues = component.variety, component.point.residues
    absent = [axis for axis in range(variety.algebra.dimension) if axis not in variety.base]
    sizes = range(1, len(frequencies) + 1) if variety.dimension else ()
    patterns = (zeros for size in sizes for zeros in combinations(frequencies, size))
    points = (residues.point(variety.factor, (*zeros, *absent)) for zeros in islice(patterns, _MOST_AXIS_POINTS))
    return [point for point in points if point.degree]


def _lowest_syzygies(component: Component, equations: Matrix, spans: list[_Span]) -> list[Vector]:
    """Null vectors modulo the factor, degree by degree until they span."""
    algebra, factor = component.variety.algebra, (component.variety.factor,)
    trivial = Module(algebra, _multiples(algebra, factor, len(equations[0])))
    found = list[Vector]()
    for vector in syzygies(algebra, transpose(equations), _multiples(algebra, factor, len(equations)), EFFORT):
        if any(vector := trivial.remainder(vector)):
            is_higher = found and algebra.degree(vector) > max(map(algebra.degree, found))
            if is_higher and all(span.rank(found) >= component.multiplicity for span in spans):
                break
            found.append(primitive(vector))
    return fewest(algebra, found, _multiples(algebra, factor, len(equations[0])), EFFORT)


def _cramer(component: Component, equations: Matrix, point: AlgebraicPoint) -> list[Vector]:
    """Null vectors made of minors, which are independent at the point. They are longer, but never stall."""
    algebra, size = component.variety.algebra, len(equations[0])
    rows, pivots = point.pivots(transpose(equations)), point.pivots(equations)
    order = [*pivots, *(column for column in range(size) if column not in pivots)]
    null = algebra.domain_matrix(equations).extract(rows, order).nullspace().to_list()
    return [primitive(tuple(vector[order.index(column)] for column in range(size))) for vector in null]


def _smallest_spanning(vectors: list[Vector], spans: list[_Span], multiplicity: int) -> list[Vector]:
    """As few of the vectors as reach, at every point, the rank of them all. Earlier ones are preferred."""
    images = [[span.image(vector) for vector in vectors] for span in spans]
    ranks = [span.rank_of(each) for span, each in zip(spans, images, strict=True)]

    def is_enough(subset: Collection[int]) -> bool:
        tests = zip(spans, images, ranks, strict=True)
        return all(span.rank_of([each[k] for k in subset]) == rank for span, each, rank in tests)

    kept = list(range(len(vectors)))
    for index in reversed(range(len(vectors))):
        if len(kept) > multiplicity and is_enough(others := [k for k in kept if k != index]):
            kept = others
    sizes = [size for size in range(multiplicity, len(kept)) if math.comb(len(vectors), size) <= _MOST_SUBSETS]
    smaller = chain.from_iterable(combinations(range(len(vectors)), size) for size in sizes)
    return [vectors[k] for k in next(filter(is_enough, smaller), kept)]
