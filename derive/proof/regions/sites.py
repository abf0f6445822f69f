"""Sample points, one in each region that an expression's poles, cuts and kinks mark out."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

import sympy
from sympy import Expr, Rational, Symbol

from derive.operator import Operator
from derive.proof.regions.loci import Locus, loci
from derive.proof.regions.numerics import Point, generic, sign_at
from derive.proof.regions.points import Pair

_SCALES = tuple(map(Rational, ("1", "-1", "1/1000", "8", "-8")))
_MOST_REGIONS = 8
_PARAMETER_DRAWS = 12


class Sites:
    def __init__(self, expressions: Sequence[Expr], pair: Pair, parameters: Sequence[Symbol]) -> None:
        self.pair, self.parameters = pair, tuple(parameters)
        self.loci = list(dict.fromkeys(locus for expression in expressions for locus in loci(expression)))
        self.diagonal_loci = [locus for locus in self.loci if pair.vanishes_on_diagonal(locus.where)]
        self._others = [Locus(o.kind, pair.diagonal(o.where)) for o in self.loci if o not in self.diagonal_loci]

    @classmethod
    def of(cls, operator: Operator, matrix: sympy.Matrix, symbols: set[Symbol]) -> Sites:
        """For a matrix in `basic_form` under an operator. Those of `symbols` that are no coordinates are parameters."""
        pair = Pair(operator.variables, operator.primed)
        parameters = sorted((symbols | set(operator.parameters)) - pair.symbols, key=str)
        return cls([*matrix, *operator.coefficients], pair, parameters)

    @cached_property
    def settings(self) -> list[Point]:
        """Values of the parameters: positive ones first, and only those that make the fewest roots imaginary."""
        generator, fixed = random.Random(0), [o for o in self._others if not self.pair.varies(o.where)]
        draws = [self._setting(generator, k) for k in range(2 * _PARAMETER_DRAWS if self.parameters else 1)]
        return _least_cut(draws, fixed)

    def regions(self, setting: Point) -> list[Point]:
        """One point of the diagonal for each pattern of signs, among those with the fewest imaginary roots."""
        moving = [locus for locus in self._others if self.pair.varies(locus.where)]
        by_signs: dict[tuple[int, ...], Point] = {}
        for point in self._spread(setting, moving):
            by_signs.setdefault(tuple(sign_at(locus.where, point) for locus in moving), point)
        return [self._doubled(point) for point in _least_cut(list(by_signs.values()), moving)[:_MOST_REGIONS]]

    def near(self, site: Point, count: int, spread: Rational) -> list[Point]:
        """Points around `site`, so close that no locus changes sign between any two of them."""
        generator, (first, second) = random.Random(count), (self.pair.first, self.pair.second)
        offsets = [generic(generator, first, -1, 1) for _ in range(count)]
        watched = [locus.where for locus in self.loci if locus not in self.diagonal_loci]
        for _ in range(20):
            points: list[Point] = [{**site, **{x: site[x] + spread * offset[x] for x in first}} for offset in offsets]
            pairs = [self.joined(a, b) for a, b in zip(points + points, points + points[::-1], strict=True)]
            if all(_keeps_sign(where, site, pairs) for where in watched if where.free_symbols & {*first, *second}):
                break
            spread /= 8
        return points

    def joined(self, here: Point, there: Point) -> Point:
        return {**here, **{twin: there[x] for x, twin in zip(self.pair.first, self.pair.second, strict=True)}}

    def pairs(self, setting: Point) -> Iterator[Point]:
        """Two distinct points in each region."""
        for site in self.regions(setting):
            yield self.joined(*self.near(site, 2, Rational(1, 4)))

    def _doubled(self, point: Point) -> Point:
        return self.joined(point, point)

    def _setting(self, generator: random.Random, index: int) -> Point:
        values = generic(generator, self.parameters, 0.6, 1.9)
        if index == 0:
            return values
        signs = (1,) if index < _PARAMETER_DRAWS else (1, -1)
        return {s: v * generator.choice(signs) * generator.choice((Rational(1, 8), 1, 8)) for s, v in values.items()}

    def _spread(self, setting: Point, moving: Sequence[Locus]) -> Iterator[Point]:
        start = {**setting, **generic(random.Random(1), self.pair.first, 0.3, 0.7)}
        yield start
        if not moving:
            return
        yield from ({**start, **{x: scale * start[x] for x in self.pair.first}} for scale in _SCALES[1:])
        for locus, x in product(moving, self.pair.first):
            yield from ({**start, x: value} for value in _beside_roots(locus.where, x, start))


def _beside_roots(where: Expr, x: Symbol, point: Point) -> Iterator[Rational]:
    along = where.xreplace({s: value for s, value in point.items() if s != x})
    if along.has(x) and along.is_polynomial(x) and (polynomial := along.as_poly(x)).degree() in (1, 2):
        roots = polynomial.nroots(maxsteps=200) if polynomial.degree() > 1 else [-polynomial.TC() / polynomial.LC()]
        for root in roots:
            if (value := sympy.N(root)).is_real:
                yield from (Rational(f"{value + side * (abs(value) / 7 or 0.37):.4g}") for side in (1, -1))


def _least_cut(points: list[Point], among: Sequence[Locus]) -> list[Point]:
    counts = [sum(locus.kind == "cut" and sign_at(locus.where, point) < 0 for locus in among) for point in points]
    return [point for point, count in zip(points, counts, strict=True) if count == min(counts)]


def _keeps_sign(where: Expr, site: Point, pairs: Sequence[Point]) -> bool:
    real_part = where.xreplace({sympy.I: 0})
    return len({sign_at(real_part, point) for point in (site, *pairs)}) == 1
