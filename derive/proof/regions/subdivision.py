"""Proofs that an expression has no zero on a domain, by interval arithmetic on ever smaller cells."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from derive.proof.regions.domain import ROUNDING, ExactDomain, Outline, Ranges
from derive.proof.regions.intervals import Encloser, Enclosure, Interval
from derive.proof.regions.loci import loci, unknown_functions
from derive.proof.regions.numerics import ExactPoint

type Test = Callable[[Enclosure], bool]

MOST_CELLS = 4000
FINEST = Fraction(1, 2**150)
"""As a share of the domain's size. A cell this small that still fails is taken to hold a zero."""
_SPLIT = Fraction(33, 64)
"""Off the middle, where symmetric problems have their zeros."""


def is_nonzero(value: Enclosure) -> bool:
    return value.is_nonzero


def is_positive(value: Enclosure) -> bool:
    return value.sign > 0


def is_off_cut(value: Enclosure) -> bool:
    """Whether it is clear of the closed negative axis."""
    return value.real.sign > 0 or bool(value.imaginary.sign)


@dataclass(frozen=True)
class Outcome:
    """Whether a test holds throughout. If not, `suspect` may be a point next to which it fails."""

    holds: bool
    suspect: ExactPoint | None = None


@dataclass(frozen=True)
class Subdivision:
    """Tests an expression's bounds on ever smaller cells of a domain.

    Any other real symbol takes its whole range. The expressions in `nonnegative` are known to be so.
    """

    expression: Expr
    domain: ExactDomain
    nonnegative: frozenset[Expr] = frozenset()

    def decide(self, test: Test, *, edge: bool = True, cells: int = MOST_CELLS, finest: Fraction = FINEST) -> Outcome:
        """Split the cells on which `test` fails, the worst first. Without `edge`, it may fail on the domain's edge."""
        start = {x: _range(x) for x in self._axes} | dict((self.domain if edge else self.domain.interior).spans)
        pending: list[Ranges] = [start]
        for _ in range(cells):
            if not pending:
                return Outcome(True)
            cell = pending.pop()
            sides = [(outline, outline.side(cell)) for outline in self._outlines]
            if any(side < 0 for _, side in sides) or self._passes(cell, test):
                continue
            crossed = [x for outline, side in sides if not side for x in outline.axes]
            shares = {x: self._share(x, cell) for x in (*self._axes, *crossed)}
            if not edge and crossed and max(shares[x] for x in crossed) < ROUNDING:
                continue
            if max(shares.values(), default=0) < finest:
                found = {x: sympy.Rational(_middle(*cell[x])) for x in (*self._axes, *self._shaped)}
                return Outcome(False, self.domain.point | found)
            halves = list(_halves(cell, max(shares, key=shares.__getitem__)))
            pending += sorted(halves, key=lambda half: self._distance(half, test), reverse=True)
        return Outcome(not pending)

    @cached_property
    def _axes(self) -> list[Symbol]:
        return sorted((s for s in self.expression.free_symbols if s.is_real), key=str)

    @cached_property
    def _outlines(self) -> list[Outline]:
        """Those that bear on the expression, by a variable of its own or through another outline."""
        direct = {x for outline in self.domain.outlines if set(outline.axes) & set(self._axes) for x in outline.axes}
        return [outline for outline in self.domain.outlines if direct & set(outline.axes)]

    @property
    def _shaped(self) -> list[Symbol]:
        return [x for outline in self._outlines for x in outline.axes]

    @cached_property
    def _gradient(self) -> dict[Symbol, Expr]:
        """Of an entire expression, to which the mean value theorem applies on every cell."""
        if loci(self.expression) or unknown_functions(self.expression, self.expression.free_symbols):
            return {}
        return {x: self.expression.diff(x) for x in self._axes}

    def _passes(self, cell: Ranges, test: Test) -> bool:
        """The mean value form follows, since terms that cancel make the plain bound far too wide."""
        bounds = Encloser(cell, self.nonnegative)
        if test(bounds(self.expression)):
            return True
        if not self._gradient or any(isinstance(end, float) for x in self._axes for end in cell[x]):
            return False
        centre = _centre(cell)
        value = Encloser(centre)(self.expression)
        slopes = Encloser(cell) if self.nonnegative else bounds
        for x, slope in self._gradient.items():
            value += slopes(slope) * Enclosure(Interval.of(*(end - centre[x][0] for end in cell[x])))
        return test(value)

    def _share(self, x: Symbol, cell: Ranges) -> Fraction:
        """An endless span counts as shorter the farther out it starts, so that the others get their turn."""
        low, high = cell[x]
        if isinstance(low, float) or isinstance(high, float):
            return 1 / (1 + abs(_middle(low, high)))
        first, last = self.domain.spans.get(x, (0, 1 + max(abs(low), abs(high))))
        return (high - low) / (last - first or 1)

    def _distance(self, cell: Ranges, test: Test) -> tuple[bool, int, bool, float]:
        """Orders the search alone. First come cells that are bounded, clear of the edge, and nearest to failing."""
        value = Encloser(_centre(cell))(self.expression)
        is_endless = any(isinstance(end, float) for span in cell.values() for end in span)
        edges = sum(self._is_at_a_face(x, cell) for x in self._axes if x in self.domain.spans)
        edges += sum(not outline.side(cell) for outline in self._outlines)
        return is_endless, edges, test(value), value.norm.span[0]

    def _is_at_a_face(self, x: Symbol, cell: Ranges) -> bool:
        (low, high), (first, last) = cell[x], self.domain.spans[x]
        return bool(min(low - first, last - high) < (high - low) / 2)


def _range(x: Symbol) -> tuple[Fraction | float, Fraction | float]:
    return Fraction(0) if x.is_nonnegative else -math.inf, Fraction(0) if x.is_nonpositive else math.inf


def _middle(low: Fraction | float, high: Fraction | float) -> Fraction:
    if isinstance(low, float):
        return _SPLIT if isinstance(high, float) else high - 1 - abs(high)
    return low + 1 + abs(low) if isinstance(high, float) else low + _SPLIT * (high - low)


def _centre(cell: Ranges) -> Ranges:
    return {x: (_middle(*span),) * 2 for x, span in cell.items()}


def _halves(cell: Ranges, x: Symbol) -> Iterator[Ranges]:
    (low, high), middle = cell[x], _middle(*cell[x])
    yield {**cell, x: (low, middle)}
    yield {**cell, x: (middle, high)}
