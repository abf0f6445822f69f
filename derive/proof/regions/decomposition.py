"""A point in every connected region that some loci leave, by cylindrical algebraic decomposition.

Only the open cells are wanted, so leading coefficients, discriminants and resultants are all that is projected.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, pairwise, product

import sympy
from sympy import Expr, Poly, Rational, Symbol

from derive.proof.regions.loci import Locus
from derive.proof.regions.numerics import ExactPoint
from derive.proof.regions.points import real_and_imaginary
from derive.proof.regions.smoothness import SmoothnessProver

_MOST_CELLS = 48
_MOST_POLYNOMIALS = 12
_HIGHEST_DEGREE = 12
_DIGITS = 30
"""Of the fraction that stands for an irrational coefficient."""
_OFF_MIDDLE = Rational(6, 13)


class _TooHard(Exception):
    """A locus is not algebraic, or the decomposition is too large."""


def one_point_in_each(loci: Iterable[Locus], start: ExactPoint, variables: Sequence[Symbol]) -> list[ExactPoint] | None:
    """Each point is `start`, with the variables of the loci changed. None if some region might be missed."""
    fixed = {s: value for s, value in start.items() if s not in variables}
    settled = (Locus(locus.kind, locus.where.xreplace(fixed)) for locus in loci)
    obstacles = SmoothnessProver(frozenset(variables)).findings(settled).obstacles
    try:
        walls = [wall for locus in obstacles for wall in _polynomials(locus.where, variables)]
        used = [x for x in variables if any(wall.has(x) for wall in walls)]
        points = list(islice(_cells(walls, used), _MOST_CELLS + 1))
    except _TooHard:
        return None
    return [{**start, **point} for point in points] if len(points) <= _MOST_CELLS else None


def _polynomials(where: Expr, variables: Sequence[Symbol]) -> Iterator[Expr]:
    """Whose zeros hold those of `where`, and its cut. An absolute value is read with both signs."""
    kinks = list(sympy.ordered(where.atoms(sympy.Abs)))
    if len(kinks) > len(variables):
        raise _TooHard
    for signs in product((1, -1), repeat=len(kinks)):
        branch = where.xreplace({kink: sign * kink.args[0] for kink, sign in zip(kinks, signs, strict=True)})
        for part in real_and_imaginary(branch):
            polynomial = part.as_numer_denom()[0].as_poly(*variables)
            if polynomial is None or not all(c.is_number and c.is_real for c in polynomial.coeffs()):
                raise _TooHard
            exact = {powers: c if c.is_Rational else Rational(c.n(_DIGITS)) for powers, c in polynomial.terms()}
            yield Poly.from_dict(exact, *variables).as_expr()


def _cells(walls: Sequence[Expr], variables: Sequence[Symbol]) -> Iterator[dict[Symbol, Rational]]:
    if not variables:
        yield {}
        return
    *others, x = variables
    irreducible = {f: None for wall in walls if not wall.is_number for f, _ in sympy.factor_list(wall, *variables)[1]}
    if len(irreducible) > _MOST_POLYNOMIALS or any(sympy.total_degree(f) > _HIGHEST_DEGREE for f in irreducible):
        raise _TooHard
    own = [f for f in irreducible if f.has(x)]
    shadows = [f for f in irreducible if not f.has(x)]
    if others:
        shadows += [part for f in own for part in (sympy.LC(f, x), sympy.discriminant(f, x))]
        shadows += [sympy.resultant(f, g, x) for f, g in combinations(own, 2)]
    for below in _cells(shadows, others):
        for value in _between_roots(Poly(sympy.Mul(*own).xreplace(below), x)):
            yield {**below, x: value}


def _between_roots(polynomial: Poly) -> list[Rational]:
    """One number in each interval that the real roots mark out, with few digits and well away from them."""
    simple, width = polynomial.sqf_part(), Rational(1, 16)
    while True:
        roots = [span for span, _ in simple.intervals(eps=width)]
        gaps = [(left[1], right[0]) for left, right in pairwise(roots)]
        if all(high - low > 4 * width for low, high in gaps):
            break
        width /= 256
    if not roots:
        return [_OFF_MIDDLE]
    first, last = roots[0][0], roots[-1][1]
    gaps = [(first - 1 - abs(first), first), *gaps, (last, last + 1 + abs(last))]
    return [(low + _OFF_MIDDLE * (high - low)).limit_denominator(int(64 / (high - low)) + 64) for low, high in gaps]
