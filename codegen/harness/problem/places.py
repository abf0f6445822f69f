"""Where a condition holds: `at x = 1`, `on boundary`, `on hole 2`."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from codegen.geometry.cells import TOUCHING, Line, Sphere
from codegen.geometry.domain import Domain
from codegen.geometry.piece import Piece
from codegen.geometry.section import Section
from derive.box import real_number
from derive.errors import Error
from derive.syntax.clauses import Bound, Clause
from derive.syntax.names import spelled_out
from derive.syntax.pointwise import Located

_WHOLE_SIDES = "a condition on part of a side is not supported"
_SAMPLES_ON_A_CURVE = 4097
_NUMBERED = re.compile(r"(hole|edge)s?\s*(\d{1,9}(?:\s*,\s*\d{1,9})*)")


def read_place(inner: Located, clause: Clause, domain: Domain, params: Mapping[str, Any]) -> tuple[Piece, ...]:
    """From what the equation itself says of its place, and what follows it."""
    within, after = (_choices(fixed, domain, params) for fixed in (inner.fixed, clause.fixed))
    if clash := [domain.coords[axis] for axis in within if after.get(axis, within[axis]) != within[axis]]:
        raise Error(f"it gives {clash[0]} one value in the equation and another after it; keep one")
    regions, choices = {inner.region, clause.region} - {""}, dict(sorted((within | after).items()))
    if len(regions) + bool(choices) > 1:
        raise Error(f"it names two places; {_WHOLE_SIDES}, so keep one")
    if not regions and not choices:
        raise Error("it does not say where it holds; end it with a place, such as `at x = 0` or `on boundary`")
    return _at(choices, domain) if choices else _on(regions.pop(), domain)


def check_range(bounds: Sequence[Bound], pieces: Sequence[Piece], domain: Domain, params: Mapping[str, Any]) -> None:
    """A range such as `t > 0` may only repeat what the place says, apart from the place's rim."""
    for bound in bounds:
        axis, value = domain.coords.index(bound.coordinate), real_number(bound.value, params)
        for piece in pieces:
            low, high = _span(piece, axis)
            margin, slack = low - value if bound.sign[0] == ">" else value - high, TOUCHING * domain.extent[axis]
            if margin < -slack or (margin <= slack and high - low <= slack and "=" not in bound.sign):
                span = f"is {low:g}" if high - low <= slack else f"runs from {low:g} to {high:g}"
                raise Error(
                    f"`{bound.text}` leaves out some of the place {piece.label}, where {bound.coordinate} {span}; "
                    f"{_WHOLE_SIDES}. Write values that change along a side with Piecewise, or make each part an "
                    "edge of a polygon"
                )


def read_axis(name: str, domain: Domain) -> int:
    if len(name.split()) != 1 or (spelt := spelled_out(name)) not in domain.coords:
        raise Error(f"{name.strip()} is not a coordinate; the coordinates are {', '.join(domain.coords)}")
    return domain.coords.index(spelt)


def _span(piece: Piece, axis: int) -> tuple[float, float]:
    """The least and greatest value of a coordinate on a piece."""
    cell = next(cell for cell in piece.cells if axis in cell.axes)
    if isinstance(cell, Section):
        extremes = np.array([cell.outline.low, cell.outline.high])
    elif isinstance(cell, Sphere):
        extremes = np.array([cell.centre - cell.radius, cell.centre + cell.radius])
    elif isinstance(cell, Line):
        extremes = cell.at(np.linspace(0, 1, _SAMPLES_ON_A_CURVE))[0]
    else:
        extremes = cell.sample(1, np.random.default_rng(0)).points
    values = extremes[:, cell.axes.index(axis)]
    return float(values.min()), float(values.max())


def _choices(fixed: Sequence[tuple[str, str]], domain: Domain, params: Mapping[str, Any]) -> dict[int, list[float]]:
    choices: dict[int, list[float]] = {}
    for name, value in fixed:
        choices.setdefault(read_axis(name, domain), []).append(real_number(value, params))
    return choices


def _at(choices: Mapping[int, Sequence[float]], domain: Domain) -> tuple[Piece, ...]:
    """A coordinate that is named twice gives two places."""
    places = [domain.where(dict(zip(choices, values, strict=True))) for values in product(*choices.values())]
    if not all(places):
        text = ", ".join(f"{domain.coords[k]} = {value:g}" for k, values in choices.items() for value in values)
        spans = ", ".join(f"{domain.coords[k]} from {domain.box[k][0]:g} to {domain.box[k][1]:g}" for k in choices)
        raise Error(f"{text} lies outside the domain, which has {spans}; move the condition or widen the domain")
    return tuple(piece for pieces in places for piece in pieces)


def _on(text: str, domain: Domain) -> tuple[Piece, ...]:
    name = " ".join(text.lower().split()).removeprefix("the ")
    if match := _NUMBERED.fullmatch(name):
        return tuple(piece for k in re.findall(r"\d+", match[2]) for piece in _numbered(match[1], int(k), domain))
    if name == "boundary":
        return domain.boundary
    if name in ("outer", "outer boundary"):
        return tuple(piece for piece in domain.boundary if piece.hole is None)
    if name in ("holes", "hole"):
        return tuple(piece for piece in domain.boundary if piece.hole) or _numbered("hole", 1, domain)
    places = "`at x = 1`, `on boundary`, `on outer`, `on holes`, `on hole 2` or `on edge 3`"
    raise Error(f"`{text}` is not a place; write {places}")


def _numbered(kind: str, number: int, domain: Domain) -> tuple[Piece, ...]:
    if pieces := tuple(piece for piece in domain.boundary if getattr(piece, kind) == number):
        return pieces
    if count := max((getattr(piece, kind) or 0 for piece in domain.boundary), default=0):
        raise Error(f"the boundary has no {kind} {number}; its {kind}s are numbered from 1 to {count}")
    if kind == "hole":
        raise Error("the domain has no holes; list them under `holes`")
    raise Error("only a polygon has numbered edges; name a side of a box by its place, such as `at x = 0`")
