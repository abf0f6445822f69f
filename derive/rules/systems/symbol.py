"""A system's symbol as a matrix of polynomials, on which the algebra of the other files works."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce

import sympy
from sympy import Expr
from sympy.polys.fields import sfield
from sympy.polys.matrices import DomainMatrix
from sympy.polys.polyerrors import CoercionFailed
from sympy.polys.rings import PolyElement, PolyRing

from derive.operator import Equation, Operator

type Vector = tuple[PolyElement, ...]
type Matrix = Sequence[Vector]
"""A matrix is its rows."""


@dataclass(frozen=True)
class Algebra:
    """Polynomials in one rate for each coordinate, followed by the constants: parameters and numbers such as pi."""

    ring: PolyRing
    constants: tuple[Expr, ...]

    @cached_property
    def dimension(self) -> int:
        return self.ring.ngens - len(self.constants)

    @property
    def rates(self) -> Vector:
        return self.ring.gens[: self.dimension]

    @cached_property
    def scalars(self) -> sympy.polys.domains.Domain:
        """The ring of the constants alone."""
        return self.ring.domain[self.ring.symbols[self.dimension :]] if self.constants else self.ring.domain

    def degree(self, vector: Iterable[PolyElement]) -> int:
        """The highest total degree in the rates; -1 for zero."""
        return max((sum(monomial[: self.dimension]) for entry in vector for monomial in entry), default=-1)

    def axes(self, polynomial: PolyElement) -> list[int]:
        """The rates that occur."""
        return [axis for axis in range(self.dimension) if polynomial.degree(axis) > 0]

    def factors(self, polynomial: PolyElement) -> list[PolyElement]:
        """The irreducible factors that hold a rate."""
        ground, pieces = self.ring.domain, [polynomial]
        if not ground.is_ZZ:
            # Factoring over an extension is far slower, so it only gets what is left over the rationals.
            with suppress(CoercionFailed):
                rational = (polynomial.set_ring(self.ring.clone(domain=ground.get_field()))).monic()
                parts = rational.set_ring(self.ring.clone(domain=sympy.QQ)).factor_list()[1]
                pieces = [part.clear_denoms()[1].set_ring(self.ring) for part, _ in parts]
        return [factor for piece in pieces for factor, _ in piece.factor_list()[1] if self.axes(factor)]

    def by_degree(self, polynomial: PolyElement) -> dict[int, PolyElement]:
        """The parts that are homogeneous in the rates."""
        parts = defaultdict[int, PolyElement](lambda: self.ring.zero)
        for monomial, value in polynomial.items():
            parts[sum(monomial[: self.dimension])][monomial] = value
        return parts

    def diagonal(self, entry: PolyElement, size: int) -> list[Vector]:
        return [tuple(entry if j == k else self.ring.zero for j in range(size)) for k in range(size)]

    def domain_matrix(self, matrix: Matrix) -> DomainMatrix:
        entries = {(i, j): entry for i, row in enumerate(matrix) for j, entry in enumerate(row) if entry}
        return DomainMatrix.from_dok(entries, (len(matrix), len(matrix[0])), self.ring.to_domain())

    def expression(self, polynomial: PolyElement, rates: Sequence[Expr]) -> Expr:
        return polynomial.as_expr(*rates, *self.constants)


def symbol_of(operator: Operator) -> tuple[Algebra, list[Vector]]:
    """The symbol, with each equation cleared of denominators and of common constant factors."""
    coefficients = list(dict.fromkeys(operator.coefficients))
    unrooted, roots = _name_square_roots(coefficients)
    field, fractions = sfield(unrooted, extension=True)
    ground = field.domain.get_ring() if field.domain.has_assoc_Ring else field.domain
    generators = [sympy.Dummy(str(name)) for name in (*operator.coords, *field.symbols)]
    algebra = Algebra(PolyRing(generators, ground), tuple(name.xreplace(roots) for name in field.symbols))
    quotients = {c: _quotient(fraction, algebra) for c, fraction in zip(coefficients, fractions, strict=True)}
    rows = (_row(equation, quotients, algebra, len(operator.unknowns)) for equation in operator.rows if equation.terms)
    return algebra, [row for row in rows if any(row)]


def transpose(matrix: Matrix) -> list[Vector]:
    return list(zip(*matrix, strict=True))


def common_factor(polynomials: Iterable[PolyElement]) -> PolyElement:
    return reduce(PolyElement.gcd, sorted(filter(None, polynomials), key=len))


def primitive(vector: Vector) -> Vector:
    """The vector without the common factor of its entries."""
    factor = common_factor(vector)
    return tuple(entry.exquo(factor) for entry in vector)


def _name_square_roots(coefficients: list[Expr]) -> tuple[list[Expr], dict[Expr, Expr]]:
    """Let r = sqrt(k m) stand in for k. Factoring would otherwise miss that z² + 2 r z + k m is a square."""
    renamed, roots = sympy.Tuple(*coefficients), {}
    for radicand in sympy.ordered({p.base for p in renamed.atoms(sympy.Pow) if p.exp.is_Rational and p.exp.q == 2}):
        linear = (
            s for s in sympy.ordered(radicand.free_symbols) if not (radicand / s).has(s) and renamed.has(radicand)
        )
        if parameter := next(linear, None):
            name = sympy.Dummy(positive=True)
            renamed = renamed.xreplace({parameter: name**2 * parameter / radicand})
            roots[name] = sympy.sqrt(radicand)
    return list(renamed), roots


def _quotient(fraction: sympy.polys.fields.FracElement, algebra: Algebra) -> Vector:
    (below, top), (above, bottom) = fraction.numer.clear_denoms(), fraction.denom.clear_denoms()
    padding, ground = (0,) * algebra.dimension, top.ring.domain
    parts = ({padding + powers: value for powers, value in part.items()} for part in (top * above, bottom * below))
    return tuple(algebra.ring.from_dict(part, ground) for part in parts)


def _row(equation: Equation, quotients: dict[Expr, Vector], algebra: Algebra, unknowns: int) -> Vector:
    tops, bottoms = zip(*(quotients[term.coefficient] for term in equation.terms), strict=True)
    multiple = reduce(PolyElement.lcm, set(bottoms))
    cleared = tuple(top * multiple.exquo(bottom) for top, bottom in zip(tops, bottoms, strict=True))
    row = [algebra.ring.zero] * unknowns
    for term, coefficient in zip(equation.terms, primitive(cleared) if any(cleared) else cleared, strict=True):
        row[term.unknown] += coefficient.mul_monom((*term.orders, *[0] * len(algebra.constants)))
    return tuple(row)
