"""Sample points, one in each region that an expression's poles, cuts and kinks mark out."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, product

import sympy
from sympy import Expr, Rational, Symbol

from derive.operator import Operator
from derive.proof.regions.decomposition import one_point_in_each
from derive.proof.regions.domain import ExactDomain
from derive.proof.regions.loci import Locus, loci
from derive.proof.regions.numerics import ExactPoint, NoValue, generic, sign_at
from derive.proof.regions.points import Pair
from derive.proof.regions.region import factors
from derive.proof.regions.smoothness import SmoothnessProver

_SCALES = tuple(map(Rational, ("1", "-1", "1/1000", "8", "-8")))
_MOST_REGIONS = 8
_PARAMETER_DRAWS = 12
_DOMAIN_DRAWS = 16
_NARROWINGS = 20


class Sites:
    """Chooses sample points in the regions between the loci of some expressions.

    With a domain, every point lies in it.
    """

    def __init__(
        self, expressions: Sequence[Expr], pair: Pair, parameters: Sequence[Symbol], domain: ExactDomain | None = None
    ) -> None:
        self.pair, self.parameters, self.domain = pair, tuple(parameters), domain
        self.loci = list(dict.fromkeys(locus for expression in expressions for locus in loci(expression)))
        self.diagonal_loci = [locus for locus in self.loci if pair.vanishes_on_diagonal(locus.where)]
        self._pair_loci = [part for locus in self.loci for part in self.off_diagonal(locus)]
        self._point_loci = [Locus(o.kind, pair.diagonal(o.where)) for o in self._pair_loci]
        self._decompositions: dict[tuple, list[ExactPoint] | None] = {}

    @classmethod
    def of(
        cls, operator: Operator, matrix: sympy.Matrix, symbols: set[Symbol], domain: ExactDomain | None = None
    ) -> Sites:
        """For a matrix in `basic_form` under an operator. Those of `symbols` that are no coordinates are parameters."""
        pair = Pair(operator.variables, operator.primed)
        parameters = sorted((symbols | set(operator.parameters)) - pair.symbols, key=str)
        return cls([*matrix, *operator.coefficients], pair, parameters, domain)

    def off_diagonal(self, locus: Locus) -> list[Locus]:
        """The locus, or if it holds the whole diagonal, those of its factors that do not."""
        if not self.pair.vanishes_on_diagonal(locus.where):
            return [locus]
        parts = (f for f, _ in factors(locus.where) if self.pair.varies(f) and not self.pair.vanishes_on_diagonal(f))
        return [Locus("pole", part) for part in parts]

    @cached_property
    def settings(self) -> list[ExactPoint]:
        """Values of the parameters: positive ones first, and only those that make the fewest roots imaginary."""
        generator, fixed = random.Random(0), [o for o in self._point_loci if not self.pair.varies(o.where)]
        draws = [self._setting(generator, k) for k in range(2 * _PARAMETER_DRAWS if self.parameters else 1)]
        return _least_cut(draws, fixed)

    def regions(self, setting: ExactPoint) -> list[ExactPoint]:
        """One point of the diagonal for each pattern of signs, among those with the fewest imaginary roots."""
        moving = self._moving
        walls = [f for locus in moving for f, _ in factors(locus.where) if self.pair.varies(f)]
        by_signs: dict[tuple[int, ...], ExactPoint] = {}
        for point in self._spread(setting, moving):
            by_signs.setdefault(tuple(sign_at(wall, point) for wall in walls), point)
        return [self._doubled(point) for point in _least_cut(list(by_signs.values()), moving)[:_MOST_REGIONS]]

    def every_region(self, setting: ExactPoint) -> list[ExactPoint] | None:
        """A point of the diagonal in each connected region, of which several may share a pattern. None if not known."""
        key = tuple(setting.items())
        if key not in self._decompositions:
            self._decompositions[key] = one_point_in_each(self._moving, self._start(setting), self.pair.first)
        points = self._decompositions[key]
        return points and [self._doubled(point) for point in points]

    def is_on_a_cut(self, site: ExactPoint) -> bool:
        return any(locus.kind == "cut" and sign_at(locus.where, site) < 0 for locus in self._moving)

    def near(self, site: ExactPoint, count: int, spread: Rational, strictly: bool = False) -> list[ExactPoint]:
        """Points around `site`, in the domain or else so close that every pair of them provably misses every locus.

        If that is never proved, they are the closest tried, or `strictly` there are none.
        """
        generator, first = random.Random(count), self.pair.first
        if self.domain:
            return self._within(self.domain, site, count, spread)
        for _ in range(_NARROWINGS):
            if self._is_clear(site, spread):
                break
            spread /= 4
        else:
            if strictly:
                raise NoValue
        offsets = [generic(generator, first, -1, 1) for _ in range(count)]
        return [{**site, **{x: site[x] + spread * offset[x] for x in first}} for offset in offsets]

    def joined(self, here: ExactPoint, there: ExactPoint) -> ExactPoint:
        return {**here, **{twin: there[x] for x, twin in zip(self.pair.first, self.pair.second, strict=True)}}

    def pairs(self, setting: ExactPoint) -> Iterator[ExactPoint]:
        """Two distinct points in each region."""
        for site in self.regions(setting):
            yield self.joined(*self.near(site, 2, Rational(1, 4)))

    @cached_property
    def _moving(self) -> list[Locus]:
        return [locus for locus in self._point_loci if self.pair.varies(locus.where)]

    def _is_clear(self, site: ExactPoint, spread: Rational) -> bool:
        """By interval arithmetic, over all pairs of points that are within `spread` of the site along each axis."""
        fixed = {s: value for s, value in site.items() if s not in self.pair.symbols}
        cube = {x: (Fraction(site[x] - spread), Fraction(site[x] + spread)) for x in self.pair.symbols}
        prover = SmoothnessProver(frozenset(cube), ExactDomain(cube))
        return all(
            prover.misses_at_once(replace(o, where=o.where.xreplace(fixed)))
            for o in self._pair_loci
            if self.pair.varies(o.where)
        )

    def _within(self, domain: ExactDomain, site: ExactPoint, count: int, spread: Rational) -> list[ExactPoint]:
        """Points of the domain, drawn towards the site."""
        share = min(4 * spread, 1)
        drawn = ({x: site[x] + share * (value - site[x]) for x, value in p.items()} for p in domain.samples(count))
        points: list[ExactPoint] = [{**site, **point} for point in islice(filter(domain.holds, drawn), count)]
        return points + [site] * (count - len(points))

    def _start(self, setting: ExactPoint) -> ExactPoint:
        return {**setting, **generic(random.Random(1), self.pair.first, 0.3, 0.7)}

    def _doubled(self, point: ExactPoint) -> ExactPoint:
        return self.joined(point, point)

    def _setting(self, generator: random.Random, index: int) -> ExactPoint:
        values = generic(generator, self.parameters, 0.6, 1.9)
        if index == 0:
            return values
        signs = (1,) if index < _PARAMETER_DRAWS else (1, -1)
        return {s: v * generator.choice(signs) * generator.choice((Rational(1, 8), 1, 8)) for s, v in values.items()}

    def _spread(self, setting: ExactPoint, moving: Sequence[Locus]) -> Iterator[ExactPoint]:
        if self.domain:
            yield from ({**setting, **p} for p in islice(self.domain.samples(), _DOMAIN_DRAWS if moving else 1))
            return
        yield (start := self._start(setting))
        if not moving:
            return
        yield from ({**start, **{x: scale * start[x] for x in self.pair.first}} for scale in _SCALES[1:])
        for locus, x in product(moving, self.pair.first):
            yield from ({**start, x: value} for value in _beside_roots(locus.where, x, start))
        yield from self.every_region(setting) or ()


def _beside_roots(where: Expr, x: Symbol, point: ExactPoint) -> Iterator[Rational]:
    along = where.xreplace({s: value for s, value in point.items() if s != x})
    if along.has(x) and along.is_polynomial(x) and (polynomial := along.as_poly(x)).degree() in (1, 2):
        roots = polynomial.nroots(maxsteps=200) if polynomial.degree() > 1 else [-polynomial.TC() / polynomial.LC()]
        for root in roots:
            if (value := sympy.N(root)).is_real:
                yield from (Rational(f"{value + side * (abs(value) / 7 or 0.37):.4g}") for side in (1, -1))


def _least_cut(points: list[ExactPoint], among: Sequence[Locus]) -> list[ExactPoint]:
    counts = [sum(locus.kind == "cut" and sign_at(locus.where, point) < 0 for locus in among) for point in points]
    return [point for point, count in zip(points, counts, strict=True) if count == min(counts)]
