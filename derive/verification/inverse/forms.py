"""Quadratic forms in the two points, taken apart into the squares that the known kernels are made of."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, I, Matrix, Symbol

from derive.proof.regions.points import Pair, is_real
from derive.proof.regions.region import NoCertificate, Region
from derive.proof.zero import is_zero
from derive.verification.inverse.features import Feature, square_root
from derive.verification.inverse.finite import finite_features
from derive.verification.inverse.separation import bilinear


def cross_features(expression: Expr, region: Region) -> tuple[list[Feature], Expr]:
    """Features whose kernel is the part that couples the points, and the rest: a sum a(x) + b(x')."""
    pair = region.pair
    functions, coefficients = bilinear(Matrix([expression]), pair)
    terms = [c * functions[a] * pair.swapped(functions[b]) for (a, _, b, _), c in coefficients.items()]
    cross, rest = sympy.sift(terms, pair.couples, binary=True)
    return finite_features(Matrix([sympy.Add(*cross)]), region, shapes=True), sympy.Add(*rest)


def hermitian_squares(expression: Expr, region: Region) -> list[Expr]:
    """Functions f such that the expression is the sum of (f(x) + conj f(x'))^2."""
    for method in (completed_squares, _differences):
        with region.attempt():
            roots = list(method(expression, region))
            if is_zero(expression - sum((f + region.pair.mirrored(f)) ** 2 for f in roots)):
                return roots
            raise NoCertificate
    raise NoCertificate(f"{expression} is not a squared distance")


def linearised(expression: Expr, pair: Pair, along: Sequence[Symbol]) -> tuple[Expr, Pair, dict[Symbol, Expr]]:
    """With a new symbol for each function of the coordinates `along`, such as log(S), and the way back."""
    calls = [f for f in expression.atoms(sympy.Function) if f.free_symbols & {*along} and not pair.couples(f)]
    names = {
        f: sympy.Dummy(real=True) for call in sympy.ordered(calls) if is_real(call) for f in (call, pair.swapped(call))
    }
    first = [*along, *list(names.values())[::2]]
    second = [*map(pair.swapped, along), *list(names.values())[1::2]]
    return expression.xreplace(names), Pair(tuple(first), tuple(second)), {name: f for f, name in names.items()}


def completed_squares(expression: Expr, region: Region) -> Iterator[Expr]:
    """Functions f such that a quadratic is the sum of (f(x) + g(x'))^2, if it is one. The caller must check the g."""
    rest, pair, back = linearised(expression, region.pair, region.pair.first)
    for x in pair.first:
        if is_zero(slope := rest.diff(x)):
            continue
        curvature = sympy.factor(slope.diff(x) / 2)
        if (
            curvature == 0
            or pair.varies(curvature)
            or not (halves := pair.halves(sympy.cancel(slope / (2 * curvature))))
        ):
            raise NoCertificate
        rest = rest.xreplace({x: sympy.expand(x - sum(halves))})
        yield _root(curvature, region) * sympy.factor_terms(halves[0]).xreplace(back)


def _root(square: Expr, region: Region) -> Expr:
    if not is_real(square):
        region.keep_off_cut(square)
        return sympy.sqrt(square)
    sign = region.sign(square) or 1
    region.require_nonnegative(sign * square, shapes=True)
    return (1 if sign > 0 else I) * square_root(sign * square)


def _differences(expression: Expr, region: Region) -> Iterator[Expr]:
    """For minus a squared distance in curved coordinates."""
    for feature in cross_features(expression / 2, region)[0]:
        yield I * square_root(feature.weight) * feature.field[0]
