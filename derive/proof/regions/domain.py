"""The closed set on which a proof must hold, in exact numbers: intervals, cut by a polygon or a ball and by holes."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise, product
from typing import Any

import sympy
from sympy import Expr, Symbol

from derive.box import SHAPE_HELP, Box, exact_box, exact_number
from derive.errors import Error
from derive.operator import Operator
from derive.syntax.names import by_name
from derive.syntax.printing import expression_text

type Ranges = Mapping[Symbol, tuple[Any, Any]]
"""The two ends along each symbol: fractions, or infinite floats."""
type Corner = tuple[Fraction, ...]

ROUNDING = Fraction(1, 2**50)
"""An end such as pi/2 may arrive as a float, so the edge of a domain is taken to be this wide, relative to the end."""
_DIGITS = 80
"""Of the fraction that stands for an irrational number."""
_DRAWS = 2000
_FEW = 3
_SQUARE = sympy.Dummy("square", real=True)
_GRID = 1009
"""Sample points divide each interval into this prime number of steps, so that they satisfy no simple relation."""


@dataclass(frozen=True)
class ExactBall:
    centre: Corner
    radius: Fraction

    def side(self, spans: Sequence[tuple[Fraction, Fraction]]) -> int:
        """1 if the cell lies strictly inside, -1 if strictly outside, and 0 if it meets the boundary."""
        gaps = [(low - middle, middle - high) for (low, high), middle in zip(spans, self.centre, strict=True)]
        if sum(max(max(gap), Fraction(0)) ** 2 for gap in gaps) > self.radius**2:
            return -1
        return int(sum(min(gap) ** 2 for gap in gaps) < self.radius**2)


@dataclass(frozen=True)
class ExactPolygon:
    vertices: tuple[Corner, ...]

    def side(self, spans: Sequence[tuple[Fraction, Fraction]]) -> int:
        """As for a ball. A cell that no edge meets is inside if a ray from it crosses an odd number of edges."""
        ((left, right), (bottom, top)), crossings = spans, 0
        for (x, y), (u, v) in pairwise((*self.vertices, self.vertices[0])):
            if min(y, v) > top or max(y, v) < bottom or max(x, u) < left:
                continue
            turns = [(u - x) * (q - y) - (v - y) * (p - x) for p, q in product(*spans)]
            if min(x, u) <= right and min(turns) <= 0 <= max(turns):
                return 0
            crossings += (y > bottom) != (v > bottom) and (turns[0] > 0) == (v > y)
        return 1 if crossings % 2 else -1


@dataclass(frozen=True)
class Outline:
    """The domain lies inside this shape along `axes`, or outside it if it is a hole."""

    shape: ExactBall | ExactPolygon
    axes: tuple[Symbol, ...]
    is_hole: bool = False

    def side(self, cell: Ranges) -> int:
        return self.shape.side([cell[x] for x in self.axes]) * (-1 if self.is_hole else 1)


@dataclass(frozen=True)
class ExactDomain:
    """The closed set on which a proof must hold.

    A symbol that has no span is free, so `ExactDomain()` is all of space.
    """

    spans: Ranges = field(default_factory=dict)
    outlines: tuple[Outline, ...] = ()

    @classmethod
    def read(cls, table: Mapping[str, Any], operator: Operator) -> ExactDomain:
        ends = exact_box(table, operator.coords, operator.values)
        spans = {
            x: (_fraction(low, -1), _fraction(high, 1)) for x, (low, high) in zip(operator.variables, ends, strict=True)
        }
        try:
            return cls(spans, tuple(_outlines(by_name(table, "the domain"), operator)))
        except Error:
            raise
        except TypeError, KeyError, ValueError, IndexError:
            raise Error(f"{SHAPE_HELP}, and `holes` is a list of shapes in the same coordinates") from None

    @property
    def box(self) -> Box:
        return tuple((float(low), float(high)) for low, high in self.spans.values())

    @property
    def interior(self) -> ExactDomain:
        """Without the faces of its box."""
        return replace(self, spans={x: _within_ends(*span) for x, span in self.spans.items()})

    def squared(self, twins: Mapping[Symbol, Symbol]) -> ExactDomain:
        """The pairs of its points, the second in the symbols `twins`."""
        outlines = (replace(outline, axes=tuple(twins[x] for x in outline.axes)) for outline in self.outlines)
        spans = {twins[x]: span for x, span in self.spans.items()}
        return replace(self, spans={**self.spans, **spans}, outlines=(*self.outlines, *outlines))

    def radial(self, expression: Expr) -> tuple[Expr, ExactDomain] | None:
        """If it is linear in the squared distance from a ball's centre: in that one symbol, and its range.

        No cells could follow a sphere closely enough to show that 1 - x^2 - y^2 is positive inside the unit disc.
        """
        balls = [(o, o.shape) for o in self.outlines if isinstance(o.shape, ExactBall)]
        for outline, ball in balls:
            if expression.free_symbols & set(self.spans) != set(outline.axes):
                continue
            square = sum((x - sympy.Rational(c)) ** 2 for x, c in zip(outline.axes, ball.centre, strict=True))
            slope = (
                sympy.expand(expression.diff(outline.axes[0], 2) / 2)
                if expression.is_polynomial(*outline.axes)
                else None
            )
            if (
                slope is None
                or slope.has(*outline.axes)
                or (level := sympy.expand(expression - slope * square)).has(*outline.axes)
            ):
                continue
            around = [(o.is_hole, b.radius**2) for o, b in balls if (o.axes, b.centre) == (outline.axes, ball.centre)]
            reach = sum(
                max((end - c) ** 2 for end in self.spans[x]) for x, c in zip(outline.axes, ball.centre, strict=True)
            )
            low = max((size for is_hole, size in around if is_hole), default=Fraction(0))
            high = min([reach, *(size for is_hole, size in around if not is_hole)])
            return level + slope * _SQUARE, ExactDomain({_SQUARE: (low, max(low, high))})
        return None

    def holds(self, point: Mapping[Symbol, sympy.Rational]) -> bool:
        """Whether the point lies inside, and off the edge."""
        cell = cell_at(point)
        is_boxed = all(low < cell[x][0] < high or low == cell[x][0] == high for x, (low, high) in self.spans.items())
        return is_boxed and all(outline.side(cell) > 0 for outline in self.outlines)

    @cached_property
    def points(self) -> list[dict[Symbol, sympy.Rational]]:
        """The first few samples. There are none if the holes cover it."""
        return list(islice(self.samples(), _FEW))

    @property
    def point(self) -> dict[Symbol, sympy.Rational]:
        return self.points[0] if self.points else {}

    def samples(self, seed: int = 0) -> Iterator[dict[Symbol, sympy.Rational]]:
        """Points inside, spread evenly."""
        generator = random.Random(seed)
        ends = {x: [_short(end, span) for end in span] for x, span in self.spans.items()}
        for _ in range(_DRAWS):
            point = {
                x: a + (b - a) * sympy.Rational(generator.randrange(1, _GRID), _GRID) for x, (a, b) in ends.items()
            }
            if self.holds(point):
                yield point


def cell_at(point: Mapping[Symbol, sympy.Rational]) -> Ranges:
    """The cell that is this one point."""
    return {x: (_fraction(value),) * 2 for x, value in point.items()}


def _fraction(number: Expr, outwards: int = 0) -> Fraction:
    if number.is_Rational:
        return Fraction(number.p, number.q)
    near = _fraction(sympy.Rational(number.evalf(_DIGITS)))
    return near + outwards * abs(near) / 10 ** (_DIGITS - 5)


def _short(end: Fraction, span: tuple[Fraction, Fraction]) -> sympy.Rational:
    """An end with few digits, which keeps witnesses readable."""
    length = span[1] - span[0]
    return sympy.Rational(end.limit_denominator(int(_GRID / length) + _GRID) if length else end)


def _within_ends(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    """Zero is never rounded, so its margin is far narrower."""
    first, last = (min(ROUNDING * (abs(end) or ROUNDING * (high - low)), (high - low) / 4) for end in (low, high))
    return low + first, high - last


def _outlines(table: Mapping[str, Any], operator: Operator) -> Iterator[Outline]:
    """Holes span the coordinates that the shape does, and in a box the first ones that are not time."""
    axes = tuple(x for x in operator.variables if x.name not in table)
    if axes:
        yield Outline(_shape(table, operator.values)[0], axes)
    for hole in table.get("holes", ()):
        shape, dimension = _shape(hole, operator.values)
        spanned = axes or tuple(x for x in operator.variables if x.name != "t")[:dimension]
        if len(spanned) != dimension:
            raise ValueError(hole)
        yield Outline(shape, spanned, is_hole=True)


def _shape(table: Mapping[str, Any], params: Mapping[str, Any]) -> tuple[ExactBall | ExactPolygon, int]:
    """With the number of its coordinates."""

    def corner(values: Sequence[Any]) -> Corner:
        return tuple(_fraction(exact_number(value, params)) for value in values)

    if "polygon" in table:
        vertices = tuple(corner((x, y)) for x, y in table["polygon"])
        return ExactPolygon(vertices), len(vertices[2])
    ball = table["ball"]
    centre, (radius,) = corner(ball["center" if "center" in ball else "centre"]), corner([ball["radius"]])
    if radius <= 0:
        raise Error(f"a ball's radius must be positive, not {ball['radius']}")
    return ExactBall(centre, radius), len(centre)


def as_text(entry: Any, params: Mapping[str, Any]) -> Any:
    """A domain's table with each number as exact text, so that it reads the same without the parameters."""
    if isinstance(entry, Mapping):
        return {key: as_text(value, params) for key, value in entry.items()}
    if hasattr(entry, "__len__") and not isinstance(entry, str):
        return [as_text(value, params) for value in entry]
    return expression_text(exact_number(entry, params))
