"""Kernels of finite rank: an exact Hermitian matrix between functions of each point, and its decomposition."""

from collections.abc import Callable, Hashable, Sequence

import sympy
from sympy import Expr, I, Matrix

from derive.proof.regions.points import Pair, conjugate, is_real, real_and_imaginary
from derive.proof.regions.region import NoCertificate, Region
from derive.proof.zero import is_zero
from derive.verification.inverse.features import Feature
from derive.verification.inverse.separation import bilinear


def finite_features(kernel: Matrix, region: Region, shapes: bool = False) -> list[Feature]:
    functions, matrix = _hermitian_form(kernel, region.pair)
    features = []
    for weight, vector in squares(matrix, lambda column: column):
        region.require_nonnegative(weight, shapes)
        field = [sympy.S.Zero] * kernel.rows
        for (function, unknown), coefficient in vector.items():
            field[unknown] += coefficient * functions[function]
        features.append(Feature(weight, tuple(field)))
    return features


def squares[Index: Hashable](
    matrix: dict[tuple[Index, Index], Expr], rescale: Callable[[dict[Index, Expr]], dict[Index, Expr]]
) -> list[tuple[Expr, dict[Index, Expr]]]:
    """(d, v) such that the matrix is the sum of d v v*, by Cholesky's method without roots.

    It is semidefinite exactly if no d is negative. `rescale` may choose a tidier multiple of each v.
    """
    matrix, result = _nonzero(matrix), []
    if not all(is_zero(entry - conjugate(matrix.get((j, i), sympy.S.Zero))) for (i, j), entry in matrix.items()):
        raise NoCertificate("its matrix of coefficients is not Hermitian")
    while matrix:
        pivots = [i for i, j in matrix if i == j]
        if not pivots:
            raise NoCertificate("its matrix of coefficients is indefinite")
        pivot = min(pivots, key=lambda i: not matrix[i, i].is_number)
        vector = rescale({i: _tidy(entry / matrix[pivot, pivot]) for (i, j), entry in matrix.items() if j == pivot})
        weight = _tidy(matrix[pivot, pivot] / (vector[pivot] * conjugate(vector[pivot])))
        result.append((weight, vector))
        twins = {j: weight * conjugate(entry) for j, entry in vector.items() if j != pivot}
        changed = {(i, j): matrix.get((i, j), 0) - vector[i] * twins[j] for i in twins for j in twins}
        matrix = {place: entry for place, entry in matrix.items() if pivot not in place and place not in changed}
        matrix |= _nonzero(changed)
    return result


def _nonzero[Index: Hashable](matrix: dict[tuple[Index, Index], Expr]) -> dict[tuple[Index, Index], Expr]:
    return {place: _tidy(entry) for place, entry in matrix.items() if entry != 0 and not is_zero(entry)}


def _tidy(entry: Expr) -> Expr:
    if entry.is_Atom:
        return entry
    return sympy.expand(entry) if entry.is_number and not entry.has(sympy.Pow) else sympy.cancel(entry)


def _hermitian_form(kernel: Matrix, pair: Pair) -> tuple[list[Expr], dict]:
    """Real functions r, and the matrix N for which entry (i, j) is the sum of N[(a, i), (b, j)] r_a(x) r_b(x')."""
    functions, coefficients = bilinear(kernel, pair)
    reals, mixtures = _real_basis(functions)
    matrix: dict = {}
    for (a, i, b, j), coefficient in coefficients.items():
        for left, p in mixtures[a].items():
            for right, q in mixtures[b].items():
                place = ((left, i), (right, j))
                matrix[place] = matrix.get(place, 0) + coefficient * p * q
    return reals, dict(sorted(matrix.items()))


def _real_basis(functions: Sequence[Expr]) -> tuple[list[Expr], list[dict[int, Expr]]]:
    """Real and imaginary parts, shared by conjugate functions, and each function as a combination of them."""
    reals: list[Expr] = []
    places: dict[Expr, int] = {}
    mixtures = []
    for function in functions:
        if is_real(function):
            mixtures.append({len(reals): sympy.S.One})
            reals.append(function)
        elif twins := [place for other, place in places.items() if is_zero(conjugate(other) - function)]:
            mixtures.append({twins[0]: sympy.S.One, twins[0] + 1: -I})
        else:
            places[function] = len(reals)
            mixtures.append({len(reals): sympy.S.One, len(reals) + 1: I})
            reals += real_and_imaginary(sympy.powsimp(function, combine="exp"))
    return reals, mixtures
