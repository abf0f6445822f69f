"""Conditions as textbooks write them, chained and with the place as an argument: u(0, t) = u(1, t) = 0."""

import re
from collections.abc import Sequence

from derive.errors import Error
from derive.operator import Operator
from derive.syntax.names import spelled_out

_ARGUMENT = r"(?:[^(),]|\([^()]*\))+"
_APPLIED = re.compile(
    rf"(?P<head>(?P<name>[^\W\d_]\w*+)(?:\{{\w+\}})?['’′″‴]*)\((?P<arguments>{_ARGUMENT}(?:,{_ARGUMENT})*)\)"
)
_NEXT_EQUATION = re.compile(r"[,;](?![^()\[\]]*[)\]])")
_EQUALS = re.compile(r"(?<![<>!=])==?")


def unchained(text: str) -> list[str]:
    """`u = 0`, `v = 0` and `p = 1` for `u = v = 0, p = 1`."""
    chains = [_EQUALS.split(part) for part in _NEXT_EQUATION.split(text)]
    if any(len(chain) < 2 for chain in chains):
        return [text]
    return [f"{side.strip()} = {last.strip()}" for *sides, last in chains for side in sides]


def with_place_last(text: str, operator: Operator) -> str:
    """`u = sin(x) at t = 0` for `u(x, 0) = sin(x)`. A text that names no place in that way is returned as it is."""
    places: set[str] = set()

    def without_arguments(match: re.Match[str]) -> str:
        name, arguments = spelled_out(match["name"]), re.findall(_ARGUMENT, match["arguments"])
        is_unknown = {name, name.rpartition("_")[0]} & set(operator.unknowns)
        if not is_unknown or not (place := _place(match[0], arguments, operator.coords)):
            return match[0]
        places.add(place)
        return match["head"]

    bare = _APPLIED.sub(without_arguments, text)
    if len(places) > 1:
        raise Error(f"it ties two places together, which only `periodic in {operator.coords[0]}` can do")
    return f"{bare} at {places.pop()}" if places else text


def _place(call: str, arguments: Sequence[str], coords: Sequence[str]) -> str:
    """One value belongs to the coordinate that is not named, so u(0, x) is as good as u(x, 0). Several go by order."""
    names = [spelled_out(argument) for argument in arguments]
    values = [" ".join(argument.split()) for argument, name in zip(arguments, names, strict=True) if name not in coords]
    fixed = [coord for coord in coords if coord not in names]
    is_ordered = all(name == coord or name not in coords for name, coord in zip(names, coords, strict=False))
    if len(names) != len(coords) or len(values) != len(fixed) or not (is_ordered or len(values) <= 1):
        raise Error(f"`{call}` needs one argument for each of {', '.join(coords)}, in that order")
    return ", ".join(f"{coord} = {value}" for coord, value in zip(fixed, values, strict=True))
