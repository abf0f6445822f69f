"""A test of completeness: do the neurons' Taylor coefficients span all those that the equations allow?"""

import math
from collections.abc import Sequence

import numpy as np

from derive.operator import Orders
from derive.rules.systems.components import Component, less, powers_of
from derive.rules.systems.modules import EFFORT, Module
from derive.rules.systems.points import AlgebraicPoint, Residues
from derive.rules.systems.symbol import Algebra, Matrix, Vector, transpose

_MOST_COEFFICIENTS = 150
_HIGHEST_ORDER = 6


def jet_order(algebra: Algebra, matrix: Matrix) -> int:
    """As high an order as stays cheap, but never below that of the equations."""
    sizes = (len(matrix[0]) * math.comb(algebra.dimension + order, order) for order in range(1, _HIGHEST_ORDER + 1))
    return max(sum(size <= _MOST_COEFFICIENTS for size in sizes), *map(algebra.degree, matrix))


def allowed_jets(residues: Residues, matrix: Matrix, order: int) -> int:
    """How many Taylor coefficients up to `order` a solution may choose freely, after all integrability conditions."""
    algebra, rows = residues.specialise(matrix)
    module, monomials = Module(algebra, rows, EFFORT), powers_of(algebra.dimension, range(algebra.dimension), order)
    return sum(module.is_standard(unknown, orders) for unknown in range(len(matrix[0])) for orders in monomials)


def spanned_jets(residues: Residues, solutions: Sequence[tuple[Component, Matrix]], order: int, most: int) -> int:
    """The rank of the Taylor coefficients of components with their multipliers. The true rank is at least this."""
    blocks, rank = list[np.ndarray](), 0
    for component, vectors in solutions:
        # Each point adds to the rank until the component has no more to give.
        draws = math.ceil((most - rank) / (component.multiplicity * component.point.degree)) + 1
        while rank < most:
            points = (
                residues.point(component.variety.factor) for _ in range(draws if component.variety.dimension else 1)
            )
            blocks += [_jets(component, vectors, point, order) for point in points]
            if rank == (rank := len(residues.pivots(np.vstack(blocks)))):
                break
    return rank


def _jets(component: Component, vectors: Matrix, point: AlgebraicPoint, order: int) -> np.ndarray:
    """One row for each multiplier and each root at the point; one column for each derivative of each unknown."""
    prime, dimension = point.residues.prime, component.variety.algebra.dimension
    monomials = powers_of(dimension, range(dimension), order)
    waves = _rate_powers(component, point, monomials)
    absent = np.zeros_like(waves[monomials[0]])
    leibniz = np.array(
        [
            [
                math.prod(map(math.perm, high, low, strict=True)) % prime * waves.get(less(high, low), absent)
                for high in monomials
            ]
            for low in component.powers
        ]
    )
    values = point.values(transpose(vectors))[:, :: point.degree]
    values = values.reshape(len(component.powers), -1, point.degree, len(vectors))
    jets = np.einsum("pmij,pujv->vium", leibniz % prime, values) % prime
    return jets.reshape(len(vectors) * point.degree, -1)


def _rate_powers(component: Component, point: AlgebraicPoint, monomials: list[Orders]) -> dict[Orders, np.ndarray]:
    """The monomials in the rates, all times one power of their denominator."""
    prime, order = point.residues.prime, sum(monomials[-1])
    factors: Vector = (*component.variety.lifts, component.variety.denominator)
    tables = [[np.eye(point.degree, dtype=np.int64)] for _ in factors]
    for table, value in zip(tables, map(point.value, factors), strict=True):
        for _ in range(order):
            table.append(table[-1] @ value % prime)
    exponents = np.array([(*powers, order - sum(powers)) for powers in monomials])
    products = np.array(tables[0])[exponents[:, 0]]
    for table, column in zip(tables[1:], exponents.T[1:], strict=True):
        products = products @ np.array(table)[column] % prime
    return dict(zip(monomials, products, strict=True))
