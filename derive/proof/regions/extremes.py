"""Conditions on parameters under which a real expression has no zero in a box, from its extreme values."""

import math
from collections.abc import Set
from itertools import product

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.proof.regions.intervals import Encloser

_MOST_SHAPES = 3


def extremes(expression: Expr, variables: Set[Symbol], bounds: Encloser) -> list[Expr]:
    """Of a + Σ b g(x), with parameters in a and b: its values where each g is least or greatest.

    Empty for any other form, and if two of the g share a variable.
    """
    terms = sympy.expand_mul(expression).as_coefficients_dict(*variables)
    shapes = [shape for shape in terms if shape != 1]
    symbols = [x for shape in shapes for x in shape.free_symbols]
    if len(shapes) > _MOST_SHAPES or len(symbols) > len(set(symbols)) or not set(symbols) <= variables:
        return []
    ranges = [[terms[shape] * end for end in _ends(shape, bounds)] for shape in shapes]
    return [terms.get(sympy.S.One, 0) + sympy.Add(*ends) for ends in product(*ranges)]


def clear_if(expression: Expr, variables: Set[Symbol], bounds: Encloser, strictly: bool) -> list[Boolean]:
    """The conditions, or none if they are not known. Unless `strictly`, a zero may lie at an end."""
    if values := extremes(expression, variables, bounds):
        first = next((value for value in values if value.is_number and value != 0), values[0] or values[-1])
        relation = sympy.Gt if strictly or len(values) > 2 else sympy.Ge
        needed = [relation(_tidy(first * value), 0) for value in values if value != first]
    else:
        needed = _of_quadratic(expression, expression.free_symbols & variables, bounds)
    return [] if sympy.false in needed else [need for need in needed if need is not sympy.true]


def _of_quadratic(expression: Expr, variables: Set[Symbol], bounds: Encloser) -> list[Boolean]:
    """It has one sign at both ends, and has no real root, or is monotonic, or bends away from zero."""
    polynomial = expression.as_poly(*variables) if len(variables) == 1 else None
    if polynomial is None or polynomial.degree() != 2 or not (ends := _ends(polynomial.gen, bounds)):
        return []
    a, b, c = polynomial.all_coeffs()
    (low, high), slopes = (a * x**2 + b * x + c for x in ends), [2 * a * x + b for x in ends]
    ways = (4 * a * c - b**2 > 0, _tidy(slopes[0] * slopes[1]) >= 0, _tidy(-a * low) > 0)
    return [_tidy(low * high) > 0, sympy.Or(*ways)]


def _ends(shape: Expr, bounds: Encloser) -> list[Expr]:
    """As the decimals that they print as, which is exact but for the rounding of the domain's own ends."""
    span = bounds(shape).real.span
    return [sympy.Rational(repr(end)) for end in span] if all(map(math.isfinite, span)) else []


def _tidy(expression: Expr) -> Expr:
    return sympy.factor_terms(expression).as_content_primitive()[1]
