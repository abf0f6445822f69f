"""The components of a system's solutions: its associated primes, in the sense of Ehrenpreis and Palamodov."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, product
from operator import sub

from sympy.polys.rings import PolyElement

from derive.operator import Orders
from derive.rules.systems.modules import Module, fewest, new_generators, syzygies
from derive.rules.systems.points import AlgebraicPoint, Residues
from derive.rules.systems.symbol import Algebra, Matrix, Vector, transpose
from derive.rules.systems.varieties import Variety, varieties_of


@dataclass(frozen=True)
class Component:
    """Solutions p(x, z) exp(z . x) with z on the variety and p a polynomial of at most `degree` in its normal axes."""

    variety: Variety
    point: AlgebraicPoint
    multiplicity: int
    """How many p there are at a general point, besides those that larger components supply."""
    degree: int
    novelty: Matrix
    """Operators that annihilate the solutions of the larger components, and no others."""

    @cached_property
    def powers(self) -> list[Orders]:
        return powers_of(self.variety.algebra.dimension, self.variety.normals, self.degree)


def components_of(algebra: Algebra, matrix: Matrix) -> list[Component]:
    """Every component, the largest first."""
    residues, found = Residues(algebra), list[Component]()
    for variety in _candidates(residues, matrix):
        if component := _component(residues, matrix, variety, found):
            found.append(component)
    return found


def powers_of(dimension: int, axes: tuple[int, ...] | range, degree: int) -> list[Orders]:
    """The monomials in `axes`, lowest first."""
    ranges = (range(degree + 1 if axis in axes else 1) for axis in range(dimension))
    return sorted((powers for powers in product(*ranges) if sum(powers) <= degree), key=lambda p: (sum(p), p[::-1]))


def action(variety: Variety, matrix: Matrix, degree: int) -> list[Vector]:
    """What the operators do to the coefficients of p in p(x) exp(z . x), one block for each monomial."""
    algebra, size = variety.algebra, len(matrix[0])
    powers = powers_of(algebra.dimension, variety.normals, degree)
    derivatives = variety.restrict([tuple(_derivative(e, step) for e in row) for step in powers for row in matrix])
    blocks = {step: derivatives[k * len(matrix) : (k + 1) * len(matrix)] for k, step in enumerate(powers)}
    empty = [(algebra.ring.zero,) * size] * len(matrix)

    def block(high: Orders, low: Orders) -> Matrix:
        weight = math.prod(map(math.comb, high, low, strict=True))
        return [tuple(e and e * weight for e in row) for row in blocks[less(high, low)]] if weight else empty

    bands = (zip(*(block(high, low) for high in powers), strict=True) for low in powers)
    return [tuple(chain.from_iterable(parts)) for band in bands for parts in band]


def less(high: Orders, low: Orders) -> Orders:
    return tuple(map(sub, high, low, strict=True))


def _derivative(entry: PolyElement, orders: Orders) -> PolyElement:
    for rate, order in zip(entry.ring.gens, orders, strict=False):
        for _ in range(order):
            entry = entry and entry.diff(rate)
    return entry


def _component(residues: Residues, matrix: Matrix, variety: Variety, larger: list[Component]) -> Component | None:
    algebra, point = variety.algebra, residues.point(variety.factor)
    identity = algebra.diagonal(algebra.ring.one, len(matrix[0]))
    hosts = [other for other in larger if _lies_on(variety, point, other.variety)]
    if any(host.variety.dimension == variety.dimension for host in hosts):
        return None
    if not hosts:
        multiplicity, degree = _length(variety, point, matrix)
        return Component(variety, point, multiplicity, degree, identity) if multiplicity else None
    if not (novelty := _saturation(algebra, matrix, variety.ideal)):
        return None
    multiplicity, _ = _length(variety, point, fewest(algebra, syzygies(algebra, novelty, matrix)))
    supplied = [*matrix, *novelty]
    gains = (point.nullity(action(variety, matrix, d)) - point.nullity(action(variety, supplied, d)) for d in count())
    degree = next(degree for degree, gain in enumerate(gains) if gain >= multiplicity)
    return Component(variety, point, multiplicity, degree, novelty) if multiplicity else None


def _lies_on(variety: Variety, point: AlgebraicPoint, host: Variety) -> bool:
    return not host.ideal or point.is_zero(variety.restrict([host.ideal])[0])


def _length(variety: Variety, point: AlgebraicPoint, matrix: Matrix) -> tuple[int, int]:
    """How many multipliers an isolated component has, and their degree: none lies beyond a degree that adds none."""
    known, degree = 0, 0
    while (found := point.nullity(action(variety, matrix, degree))) > known and variety.normals:
        known, degree = found, degree + 1
    return found, max(degree - 1, 0)


def _saturation(algebra: Algebra, matrix: Matrix, ideal: Vector) -> list[Vector]:
    """The operators outside the system that some power of the ideal sends into it."""
    size, copies, zero = len(matrix[0]), range(len(ideal)), (algebra.ring.zero,)
    multiples = [sum(rows, ()) for rows in zip(*(algebra.diagonal(entry, size) for entry in ideal), strict=True)]
    module, found = Module(algebra, matrix), list[Vector]()
    while True:
        stacked = [zero * size * k + row + zero * size * (copies[-1] - k) for k in copies for row in (*matrix, *found)]
        if not (gained := list(new_generators(module, syzygies(algebra, multiples, stacked)))):
            return fewest(algebra, found, matrix)
        found += gained


def _candidates(residues: Residues, matrix: Matrix) -> Iterator[Variety]:
    algebra, point = residues.algebra, residues.point(residues.algebra.ring.zero)
    yield Variety.everything(algebra)
    divisor = _minor(algebra, point, matrix)
    if not len(matrix) == len(matrix[0]) == len(point.pivots(matrix)):
        divisor = divisor.gcd(_minor(algebra, point, [row[::-1] for row in matrix[::-1]]))
    yield from (Variety.hypersurface(algebra, factor) for factor in algebra.factors(divisor))
    # Independent equations have no component below a hypersurface.
    if algebra.dimension > 1 and point.nullity(transpose(matrix)):
        for codimension, ideal in dict.fromkeys(_lower_ideals(algebra, matrix)):
            yield from sorted(varieties_of(algebra, ideal, codimension), key=_awkwardness)


def _minor(algebra: Algebra, point: AlgebraicPoint, matrix: Matrix) -> PolyElement:
    """One of the largest minors that are not zero."""
    rows, columns = point.pivots(transpose(matrix)), point.pivots(matrix)
    return algebra.domain_matrix(matrix).extract(rows, columns).charpoly()[-1]


def _lower_ideals(algebra: Algebra, matrix: Matrix) -> Iterator[tuple[int, Vector]]:
    """The primes of codimension c are those of Ext^c (Eisenbud, Huneke and Vasconcelos), read off a free resolution."""
    relations = fewest(algebra, syzygies(algebra, matrix))
    for codimension in range(2, algebra.dimension + 1):
        if not relations:
            return
        following = fewest(algebra, syzygies(algebra, relations))
        identity = algebra.diagonal(algebra.ring.one, len(relations))
        cycles, boundaries = syzygies(algebra, transpose(following)) if following else identity, transpose(relations)
        for cycle in new_generators(Module(algebra, boundaries), cycles):
            yield codimension, tuple(entry for (entry,) in fewest(algebra, syzygies(algebra, [cycle], boundaries)))
        relations = following


def _awkwardness(variety: Variety) -> tuple[int, int, int]:
    degree = variety.algebra.degree
    return degree([variety.denominator]), variety.factor.degree(variety.normals[-1]), degree([variety.factor])
