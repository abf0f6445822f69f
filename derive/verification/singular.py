"""Numerical evidence that a function has a pole or a jump in a domain, and not just a formula that looks so."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import mpmath
import sympy
from sympy import Matrix, Rational, Symbol

from derive.operator import stencil
from derive.proof.regions.domain import ExactDomain
from derive.proof.regions.loci import Locus
from derive.proof.regions.numerics import Evaluator, ExactPoint, NoValue, Number, generic
from derive.proof.regions.smoothness import SmoothnessProver
from derive.proof.regions.subdivision import Subdivision, is_nonzero, is_off_cut
from derive.verification.residuals import witness_at
from derive.verification.verdict import Witness

_STEP_DIGITS = 12
"""A limit is taken over a step this many digits below every scale of the formula, and over its square."""
_MOST_STEP_DIGITS = 34
"""Interval arithmetic could not place a zero finely enough for a smaller step."""
_PERSISTENCE = 0.9
"""A change that keeps this share of its size from the first step to the second does not vanish."""
_AGREEMENT = 1e-6
_DIRECTIONS = 8

type Displacement = dict[Symbol, Rational]


class Approach:
    """A matrix function, approached at the zeros of its loci from inside a domain."""

    def __init__(self, name: str, matrix: Matrix, domain: ExactDomain) -> None:
        self._name, self._matrix, self._domain = name, matrix, domain
        self._evaluate = Evaluator(matrix)
        self._digits = _STEP_DIGITS + self._evaluate.longest

    def zero_of(self, locus: Locus, setting: ExactPoint, free: bool = False) -> ExactPoint | None:
        """A point next to which the locus vanishes, with the values of `setting` unless its weights are `free`."""
        if self._digits > _MOST_STEP_DIGITS:
            return None
        where = locus.where if free else locus.where.xreplace(setting)
        is_cut = SmoothnessProver(frozenset(self._domain.spans), self._domain).is_across_a_cut(Locus(locus.kind, where))
        finest = Fraction(1, 10 ** (2 * self._digits + 10))
        test, division = is_off_cut if is_cut else is_nonzero, Subdivision(where, self._domain)
        if (suspect := division.decide(test, edge=locus.power is None, finest=finest).suspect) is None:
            return None
        return {**setting, **{x: _simplest(value, finest * 1000 * self._size(x)) for x, value in suspect.items()}}

    def witness(self, point: ExactPoint, order: int) -> Witness | None:
        """The first derivative, up to `order`, that has no limit at the point. On the edge, only the value counts."""
        inward = [d for d in self._directions() if self._is_inside(point, d, 1)]
        across = [d for d in inward if self._is_inside(point, d, -1)]
        trials = [(0, d, 2) for d in inward[:2]] + [(n, d, -2) for n in range(order + 1) for d in across[:2]]
        for n, direction, other in trials:
            with suppress(NoValue):
                wide, narrow = (self._change(point, direction, n, other, k * self._digits) for k in (1, 2))
                for coarse, fine in zip(wide, narrow, strict=True):
                    if coarse and abs(fine) > _PERSISTENCE * abs(coarse):
                        name = f"derivative {n} of {self._name}" if n else self._name
                        quantity = f"the change of {name} over 1e-{2 * self._digits} of the domain's size"
                        return witness_at(quantity, point, fine, self._matrix.free_symbols)
        return None

    def _size(self, x: Symbol) -> Rational:
        low, high = self._domain.spans.get(x, (0, 1))
        return Rational(high - low)

    def _directions(self) -> Iterator[Displacement]:
        """Generic ones, the first of which points towards the middle of the box along every axis."""
        generator, axes = random.Random(3), list(self._domain.spans)
        for k in range(_DIRECTIONS):
            sizes = generic(generator, axes, 0.3, 1)
            yield {x: sizes[x] * self._size(x) * (generator.choice((1, -1)) if k else 1) for x in axes}

    def _moved(self, point: ExactPoint, direction: Displacement, step: Rational) -> ExactPoint:
        """Each component is turned towards the middle of the box, so that a corner has a way in."""
        turns = {x: 1 if 2 * point[x] < Rational(sum(self._domain.spans[x])) else -1 for x in direction}
        return {**point, **{x: point[x] + step * turns[x] * d for x, d in direction.items()}}

    def _is_inside(self, point: ExactPoint, direction: Displacement, side: int) -> bool:
        steps = (Rational(side * n, 10 ** (k * self._digits)) for k in (1, 2) for n in (1, 16))
        return all(self._domain.holds(self._moved(point, direction, step)) for step in steps)

    def _change(
        self, point: ExactPoint, direction: Displacement, order: int, other: int, places: int
    ) -> Sequence[Number]:
        """Of each entry's divided difference, between one step and `other` steps away. Zero for rounding noise."""
        step, found = Rational(1, 10**places), []
        digits = self._evaluate.digits + places * (order + 2)
        for precision in (digits, 2 * digits):
            with mpmath.workdps(precision):
                total = mpmath.zeros(len(self._matrix), 1)
                for sign, stride in ((1, step), (-1, other * step)):
                    for (k,), weight in stencil((order,)):
                        values = self._evaluate(self._moved(point, direction, (k + 1) * stride), precision)
                        total += mpmath.matrix(values) * sign * weight * (mpmath.mpf(stride.q) / stride.p) ** order
                found.append(list(total))
        return [fine if abs(fine - rough) < _AGREEMENT * abs(fine) else 0 for rough, fine in zip(*found, strict=True)]


def _simplest(value: Rational, tolerance: Rational) -> Rational:
    """A fraction with few digits that is within the tolerance, which is the zero itself if that is a simple one."""
    candidates = (value.limit_denominator(10**digits) for digits in range(0, 200, 4))
    return next((near for near in candidates if abs(near - value) <= tolerance), sympy.S(value))
