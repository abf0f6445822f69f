"""Null vectors that keep their digits in a weakly coupled or stiff system.

One column of the adjugate is the response to a force on one equation. It is tiny for a mode that hardly involves that
equation, and what is left of it in floating point is no solution. The response to a force on all of them is not.
"""

import random

from sympy.polys.rings import PolyElement

from derive.rules.systems.components import Component
from derive.rules.systems.symbol import Algebra, Matrix, Vector, primitive

# Of one size, and unlike the small integers of a symmetric mode, which a force must not be orthogonal to.
_STRENGTHS = (1000, 3000)


def broad_response(component: Component, matrix: Matrix) -> Vector | None:
    """adj(A) times a general force, for a simple factor of a square system that joins three or more modes."""
    algebra, factor, point = component.variety.algebra, component.variety.factor, component.point
    is_square = len(matrix) == len(matrix[0]) and component.multiplicity == point.nullity(matrix) == 1
    if not is_square or len(component.variety.normals) != 1 or point.degree < 3 or len(algebra.by_degree(factor)) == 1:
        return None
    draws = random.Random(0)
    forced = [(*row, draws.randrange(*_STRENGTHS) * _inertia(algebra, row)) for row in matrix]
    ((*response, determinant),) = algebra.domain_matrix(forced).nullspace().to_list()
    if component.variety.dimension and algebra.degree([determinant]) > algebra.degree([factor]):
        return None  # Waves beside others of another kind have short vectors of their own, such as gradients.
    # At a root of the determinant it is a null vector, unless the force happens to miss the mode.
    vector = tuple(algebra.ring.zero if point.is_zero([entry]) else entry for entry in response)
    return primitive(vector) if point.rank([vector]) == 1 else None


def _inertia(algebra: Algebra, row: Vector) -> PolyElement:
    """The largest coefficient of a highest derivative, which sets the scale of an equation."""
    split, ground = algebra.dimension, algebra.ring.domain
    terms = (term for entry in row for term in entry.items())
    monomial, value = max(terms, key=lambda term: (sum(term[0][:split]), abs(ground.to_sympy(term[1]))))
    return algebra.ring.term_new((0,) * split + monomial[split:], value)
