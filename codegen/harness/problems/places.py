"""Where a condition holds: `at x = 1`, `on boundary`, `on hole 2`."""

import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from codegen.harness.problems.domain import Domain
from codegen.harness.problems.piece import Piece
from derive.box import real_number
from derive.errors import Error
from derive.syntax import read_expression

_NEXT_COORDINATE = re.compile(r"(?:,|\sand\s)(?=[^,=()]+=)")
_NUMBERED = re.compile(r"(hole|edge)s?\s*(\d{1,9}(?:\s*(?:,|and|,\s*and)\s*\d{1,9})*)")


def read_place(preposition: str, text: str, domain: Domain, params: Mapping[str, Any]) -> tuple[Piece, ...]:
    return _at(text, domain, params) if "=" in text else _on(preposition, text, domain)


def read_axis(name: str, domain: Domain) -> int:
    spelt = name.strip() if name.strip() in domain.coords else str(read_expression(name, names=domain.coords))
    if spelt not in domain.coords:
        raise Error(f"{name.strip()} is not a coordinate; the coordinates are {', '.join(domain.coords)}")
    return domain.coords.index(spelt)


def _at(text: str, domain: Domain, params: Mapping[str, Any]) -> tuple[Piece, ...]:
    """A coordinate that is named twice gives two places."""
    choices: dict[int, list[float]] = {}
    for part in _NEXT_COORDINATE.split(text):
        name, _, value = part.partition("=")
        choices.setdefault(read_axis(name, domain), []).append(real_number(value.strip(), params))
    places = [domain.where(dict(zip(choices, values, strict=True))) for values in product(*choices.values())]
    if not all(places):
        spans = ", ".join(f"{domain.coords[k]} from {domain.box[k][0]:g} to {domain.box[k][1]:g}" for k in choices)
        raise Error(f"{text} lies outside the domain, which has {spans}; move the condition or widen the domain")
    return tuple(piece for pieces in places for piece in pieces)


def _on(preposition: str, text: str, domain: Domain) -> tuple[Piece, ...]:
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
    raise Error(f"`{preposition} {text}` is not a place; write {places}")


def _numbered(kind: str, number: int, domain: Domain) -> tuple[Piece, ...]:
    if pieces := tuple(piece for piece in domain.boundary if getattr(piece, kind) == number):
        return pieces
    if count := max((getattr(piece, kind) or 0 for piece in domain.boundary), default=0):
        raise Error(f"the boundary has no {kind} {number}; its {kind}s are numbered from 1 to {count}")
    if kind == "hole":
        raise Error("the domain has no holes; list them under `holes`")
    raise Error("only a polygon has numbered edges; name a side of a box by its place, such as `at x = 0`")
