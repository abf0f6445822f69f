"""Polynomial solutions of low degree, for one equation or a system."""

from collections import defaultdict
from collections.abc import Collection
from itertools import product
from math import perm, prod

import sympy
from sympy.polys.matrices import DomainMatrix

from derive.family import Family
from derive.operator import Field, Operator, Orders
from derive.shapes import Polynomials

HIGHEST_DEGREE, MOST_TERMS = 4, 40
"""The degree is the highest at which a general polynomial field has no more terms than this."""


def polynomials(operator: Operator, degree: int | None = None) -> list[Family]:
    """One finite family, or none if no polynomial is a solution."""
    columns = _terms(operator, _affordable_degree(operator) if degree is None else degree)
    solutions = tuple(_field(operator, columns, vector) for vector in _null_vectors(operator, columns))
    rates = (sympy.S.Zero,) * len(operator.coords)
    family = Family(
        "polynomials",
        "finite",
        operator.variables,
        solutions,
        rates,
        group="polynomials",
        primary=False,
        shape=Polynomials(),
    )
    return [family] if solutions else []


def null_space(rows: Collection[dict[int, sympy.Expr]], width: int) -> sympy.Matrix:
    """In rows: the vectors that sparse `rows`, of which there may be none, send to zero."""
    matrix = DomainMatrix.from_dict_sympy(len(rows) + 1, width, dict(enumerate(rows)))
    return matrix.to_field().nullspace(divide_last=True).to_Matrix()


def _affordable_degree(operator: Operator) -> int:
    return (
        max((degree for degree in range(HIGHEST_DEGREE + 1) if len(_terms(operator, degree)) <= MOST_TERMS), default=0)
        or 1
    )


def _terms(operator: Operator, degree: int) -> list[tuple[int, Orders]]:
    monomials = [(0,) * len(operator.coords)]
    for powers in monomials:
        last = max((k for k, n in enumerate(powers) if n), default=0)
        if sum(powers) < degree:
            monomials += [(*powers[:k], powers[k] + 1, *powers[k + 1 :]) for k in range(last, len(powers))]
    return [(unknown, powers) for powers, unknown in product(monomials, range(len(operator.unknowns)))]


def _null_vectors(operator: Operator, columns: list[tuple[int, Orders]]) -> list[list[sympy.Expr]]:
    images: dict[tuple[int, Orders], dict[int, sympy.Expr]] = defaultdict(dict)
    for (k, row), (column, (unknown, powers)) in product(enumerate(operator.rows), enumerate(columns)):
        for term in row.terms:
            if term.unknown == unknown and (factor := prod(map(perm, powers, term.orders, strict=True))):
                lowered = tuple(n - m for n, m in zip(powers, term.orders, strict=True))
                images[k, lowered][column] = factor * term.coefficient
    return null_space(images.values(), len(columns)).tolist()


def _field(operator: Operator, columns: list[tuple[int, Orders]], vector: list[sympy.Expr]) -> Field:
    """Without denominators, so that it is defined for every value of the parameters."""
    common = sympy.lcm_list(list({sympy.denom(entry) for entry in vector if entry != 0}))
    entries = [sympy.S.Zero] * len(operator.unknowns)
    for (unknown, powers), entry in zip(columns, vector, strict=True):
        if entry != 0:
            cleared = entry * common
            cleared = cleared if cleared.is_polynomial() else sympy.cancel(cleared)
            entries[unknown] += cleared * sympy.prod(map(pow, operator.variables, powers, strict=True))
    return tuple(entries)
