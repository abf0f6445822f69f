"""Irreducible sets of rates, each written as a hypersurface in fewer variables with a map back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, combinations, count

from sympy import Dummy
from sympy.polys.fglmtools import matrix_fglm
from sympy.polys.groebnertools import groebner
from sympy.polys.orderings import grevlex, lex
from sympy.polys.rings import PolyElement, PolyRing

from derive.rules.systems.symbol import Algebra, Matrix, Vector


@dataclass(frozen=True)
class Variety:
    """The rates z = lifts(y) / denominator(y), where factor(y) = 0 and y holds only the `base` axes."""

    algebra: Algebra
    factor: PolyElement
    base: tuple[int, ...]
    lifts: Vector
    denominator: PolyElement
    normals: tuple[int, ...]
    """Axes that cross the variety, as many as its codimension."""
    ideal: Vector
    """Equations in z that cut it out near its general point."""

    @classmethod
    def everything(cls, algebra: Algebra) -> Variety:
        axes = tuple(range(algebra.dimension))
        return cls(algebra, algebra.ring.zero, axes, algebra.rates, algebra.ring.one, (), ())

    @classmethod
    def hypersurface(cls, algebra: Algebra, factor: PolyElement) -> Variety:
        axes, normal = tuple(range(algebra.dimension)), min(reversed(algebra.axes(factor)), key=factor.degree)
        return cls(algebra, factor, axes, algebra.rates, algebra.ring.one, (normal,), (factor,))

    @property
    def dimension(self) -> int:
        return self.algebra.dimension - len(self.normals)

    def restrict(self, matrix: Matrix) -> list[Vector]:
        """The matrix in y, times a power of the denominator."""
        if len(self.normals) < 2:
            return list(matrix)
        degree = max(map(self.algebra.degree, matrix))
        return [tuple(entry and self._pull_back(entry, degree) for entry in row) for row in matrix]

    def _pull_back(self, polynomial: PolyElement, degree: int) -> PolyElement:
        ring, split = self.algebra.ring, self.algebra.dimension
        total = ring.zero
        for monomial, value in polynomial.items():
            term = self.denominator ** (degree - sum(monomial[:split]))
            for lift, power in zip(self.lifts, monomial, strict=False):
                term *= lift**power if power else 1
            total += term.mul_term(((0,) * split + monomial[split:], value))
        return total


def varieties_of(algebra: Algebra, ideal: Vector, codimension: int) -> Iterator[Variety]:
    """The irreducible parts of that codimension, for an ideal with no larger ones. A part may come in several forms."""
    for normals in combinations(reversed(range(algebra.dimension)), codimension):
        for branch in _reduced_branches(algebra, ideal, normals):
            yield from next(filter(None, (_in_shape(algebra, branch, *form) for form in _forms(normals))))


def _eliminate(algebra: Algebra, ideal: Vector, normals: Sequence[int]) -> list[PolyElement]:
    """The lexicographic basis in the `normals`, over the field of everything else. It ends in the last axis alone."""
    symbols, ground = algebra.ring.symbols, algebra.ring.domain
    others = [symbol for axis, symbol in enumerate(symbols) if axis not in normals]
    field = ground.frac_field(*others or [Dummy()])  # SymPy's FGLM takes the zero of plain Q(i) for a pivot.
    ring = PolyRing([symbols[axis] for axis in normals], field, grevlex)
    basis = groebner([ring.from_expr(generator.as_expr()) for generator in ideal], ring)
    return basis if basis[0].is_ground else matrix_fglm(basis, ring, lex)


def _cleared(algebra: Algebra, polynomial: PolyElement) -> Vector:
    """The numerator and denominator of an element of an elimination ring."""
    return tuple(algebra.ring.from_expr(part) for part in polynomial.as_expr().as_numer_denom())


def _reduced_branches(algebra: Algebra, ideal: Vector, normals: Sequence[int]) -> list[Vector]:
    """Radical ideals, by Seidenberg's lemma: each gains an irreducible polynomial in every normal axis."""
    branches = [ideal]
    for axis in normals:
        order = sorted(normals, key=axis.__eq__)
        eliminants = [(branch, _eliminate(algebra, branch, order)[-1]) for branch in branches]
        branches = [(*branch, factor) for branch, last in eliminants for factor in _factors(algebra, last, axis)]
    return branches


def _factors(algebra: Algebra, eliminant: PolyElement, axis: int) -> list[PolyElement]:
    return [factor for factor in algebra.factors(_cleared(algebra, eliminant)[0]) if factor.degree(axis) > 0]


def _forms(normals: Sequence[int]) -> Iterator[tuple[tuple[int, ...], int]]:
    """Orders of the axes, and slopes, for linear forms that may tell the points apart. All but finitely many do."""
    alone = ((tuple(sorted(normals, key=axis.__eq__)), 0) for axis in normals)
    return chain(alone, ((tuple(normals), slope) for slope in count(1)))


def _in_shape(algebra: Algebra, ideal: Vector, normals: tuple[int, ...], slope: int) -> list[Variety]:
    """The parts, if every normal rate is a function of y = last + slope * first + slope^2 * second + ..."""
    *others, last = (algebra.rates[axis] for axis in normals)
    shift = sum((slope ** (k + 1) * rate for k, rate in enumerate(others)), algebra.ring.zero)
    sheared = tuple(generator.compose(last, last - shift) for generator in ideal)
    *solved, eliminant = _eliminate(algebra, sheared, normals)
    if [generator.LM for generator in solved] != [generator.LM for generator in eliminant.ring.gens[:-1]]:
        return []
    parts = []
    for factor in _factors(algebra, eliminant, normals[-1]):
        relations = [_cleared(algebra, each)[0] for each in _eliminate(algebra, (*sheared, factor), normals)[:-1]]
        denominator, lifts = _lifts(algebra, relations, normals, shift)
        base = tuple(axis for axis in range(algebra.dimension) if axis not in normals[:-1])
        equations = tuple(generator.compose(last, last + shift) for generator in (*relations, factor))
        parts.append(Variety(algebra, factor, base, lifts, denominator, normals, equations))
    return parts


def _lifts(algebra: Algebra, relations: list[PolyElement], normals: tuple[int, ...], shift: PolyElement) -> Vector:
    """Solve the relations, each linear in one normal rate, over a common denominator."""
    slopes = [relation.diff(algebra.rates[axis]) for relation, axis in zip(relations, normals, strict=False)]
    denominator = reduce(PolyElement.lcm, slopes)
    lifts = [denominator * rate for rate in algebra.rates]
    for relation, slope, axis in zip(relations, slopes, normals, strict=False):
        lifts[axis] -= relation * denominator.exquo(slope)
    lifts[normals[-1]] -= shift.compose(list(zip(algebra.rates, lifts, strict=True)))
    return denominator, tuple(lifts)
