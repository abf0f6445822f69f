"""Conditions that name their place inside the equation: u(0, t) = 0, du/dx(1, t) = 0, u(x=0) = 1 and u|_{x=0} = 0."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from derive.errors import Error
from derive.operator import Operator
from derive.syntax import compounds
from derive.syntax.clauses import assignments, split
from derive.syntax.lexer import Token, tokens
from derive.syntax.names import spelled_out
from derive.syntax.places import pointing_into

_BAR = r"(?:\\(?:right|[bB]igg?r?)\s*)?(?:\||\\r?vert|\\mid|[│∣])"
_PLACE = r"(?:[^{}]|\{[^{}]*\})*"
_RESTRICTION = re.compile(
    rf"(?:{_BAR}\s*)?_\s*(?:\{{(?=[^{{}}]*(?:=|boundary))({_PLACE})\}}|\(([^()=]+=(?:[^()]|\([^()]*\))+)\)|(boundary))"
)
_ONE_SIDED = re.compile(r"(?<=[\w)])(?:\^?[-+]|\^\{[-+]\}|[⁺⁻])$")
_COMMA = re.compile(",")

_SHAPES = {"PARTIAL": "d", "NUMBER": "1", "SUBSCRIPT": "_", "PRIMES": "'", "DOTS": "'", "POWER": "^", "CALLABLE": "f"}
_ORDER = r"(?:\^1|\^\(1\))?"
_HEAD = re.compile(
    rf"(?:d{_ORDER}u_?\)?/?\(?(?:d{_ORDER}x_?{_ORDER})+\)*|f\(u(?:,x(?:,1)?)+\)|u[_']*(?:\^\(1\))?)(?=\()"
)
"""The shape of an unknown or its derivative, before a bracket: see `_shape`."""


class Located(NamedTuple):
    """A condition, split into its equation and its place."""

    equation: str
    """Without the place."""
    fixed: tuple[tuple[str, str], ...] = ()
    region: str = ""


def located(text: str, operator: Operator, is_placed: bool = False) -> Located:
    """If the condition `is_placed` in words too, y'(1 + a) is a product."""
    places = {_restriction(next(filter(None, match.groups()))) for match in _RESTRICTION.finditer(text)}
    text = _RESTRICTION.sub(" ", text)
    for start, end, arguments in reversed(list(_arguments(text, operator))):
        if is_placed and len(arguments) == 1 and not re.fullmatch(r".*=.*|[-+]?[\d.]+", arguments[0]):
            continue
        if fixed := _fixed(text[start:end], arguments, operator.coords):
            places.add(Located("", fixed))
            text = f"{text[:start]} {text[end:]}"
    if len(places) > 1:
        raise Error(f"it ties two places together, which only `periodic in {operator.coords[0]}` can do")
    return next(iter(places), Located(""))._replace(equation=text)


def _restriction(place: str) -> Located:
    if "=" not in place:
        return Located("", (), place.strip())
    parts = split(_COMMA, place)
    if not all("=" in part for part in parts):
        raise Error(f"cannot read the place `{place}`; give each value its coordinate, as in x = 0, y = 0.5")
    return Located("", _sorted([pair for part in parts for pair in assignments(part)]))


def _sorted(fixed: Sequence[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """In one form, so that two mentions of a place are equal. Fields are continuous, so 0+ is 0."""
    return tuple(sorted((spelled_out(name), _ONE_SIDED.sub("", " ".join(value.split()))) for name, value in fixed))


def _arguments(text: str, operator: Operator) -> Iterator[tuple[int, int, list[str]]]:
    """The span of each bracket that follows an unknown or its derivative, with the items in it."""
    declared = {*operator.coords, *operator.unknowns, *operator.values, *map(str, operator.parameters)}
    with pointing_into(text):
        words = list(compounds.joined(list(tokens(text, declared)), text, declared, operator.coords))
    letters = [(letter, token) for token in words for letter in _shape(token, operator)]
    shape = "".join(letter for letter, _ in letters)
    for head in _HEAD.finditer(shape):
        depths = list(accumulate((letter == "(") - (letter == ")") for letter in shape[head.end() :]))
        if 0 in depths and "u" not in shape[head.end() : (last := head.end() + depths.index(0))]:
            opening, closing = letters[head.end()][1], letters[last][1]
            yield opening.start, closing.end, split(_COMMA, text[opening.end : closing.start])


def _shape(token: Token, operator: Operator) -> str:
    """u for an unknown, x for a coordinate or n, d for a differential sign, 1 for a number, and nothing for braces."""
    if token.kind in ("OPEN", "CLOSE"):
        return "" if token.text in "{}" else "|" if token.text == "|" else "(" if token.kind == "OPEN" else ")"
    if token.kind not in ("NAME", "VECTOR"):
        return _SHAPES.get(token.kind, token.text if token.text in ("/", ",") else "?")
    unknowns, coords = ({name.partition("_")[0] for name in names} for names in (operator.unknowns, operator.coords))
    roles = dict.fromkeys([*coords, "n"], "x") | dict.fromkeys(unknowns, "u")
    if token.text in roles:
        return roles[token.text]
    if re.fullmatch("(d[a-z]){2,}", token.text):
        return "dx" * (len(token.text) // 2)
    return "d" + roles.get(token.text[1:], "?" * (len(token.text) > 1)) if token.text[0] == "d" else "?"


def _fixed(brackets: str, arguments: Sequence[str], coords: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """One value belongs to the coordinate that is not named, so u(0, x) is as good as u(x, 0). Several go by order."""
    named = [pair for argument in arguments if "=" in argument for pair in assignments(argument)]
    names = [spelled_out(argument.partition("=")[0]) for argument in arguments]
    values = [argument for argument, name in zip(arguments, names, strict=True) if name not in coords]
    if named and not any("=" not in value for value in values):
        return _sorted(named)
    open_ones = [coord for coord in coords if coord not in names]
    is_ordered = all(name == coord or name not in coords for name, coord in zip(names, coords, strict=False))
    if len(names) != len(coords) or len(values) != len(open_ones) or not (is_ordered or len(values) <= 1):
        raise Error(f"`{brackets}` needs one argument for each of {', '.join(coords)}, in that order")
    return _sorted([*named, *zip(open_ones, values, strict=True)])
