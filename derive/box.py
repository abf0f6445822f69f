"""The bounding box of a domain, which is all that rules and priors need to know of it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sympy import Expr

from derive.errors import Error
from derive.syntax import read_number
from derive.syntax.names import by_name

type Box = tuple[tuple[float, float], ...]
"""The lowest and highest value of each coordinate."""

SHAPES = ("polygon", "ball", "holes")
SHAPE_HELP = "a shape is `polygon = [[x, y], ...]` or `ball = { center = [x, y], radius = r }`"


def bounding_box(domain: Mapping[str, Any], coords: Sequence[str], params: Mapping[str, Any] | None = None) -> Box:
    """From `{"x": [0, "2*pi"], ...}`. A polygon or ball spans the coordinates that have no interval."""
    return tuple((float(low), float(high)) for low, high in exact_box(domain, coords, params))


def exact_box(
    domain: Mapping[str, Any], coords: Sequence[str], params: Mapping[str, Any] | None = None
) -> tuple[tuple[Expr, Expr], ...]:
    """The bounding box, with its ends as they were written."""
    if not isinstance(domain, Mapping):
        raise Error(f"a domain is a table of intervals, such as {{'{coords[0]}': [0, 1]}}, not {domain!r}")
    domain = by_name(domain, "the domain")
    if unexpected := [key for key in domain if key not in (*coords, *SHAPES)]:
        raise Error(f"the domain names {', '.join(unexpected)}, but the coordinates are {', '.join(coords)}")
    spans = {name: _interval(name, domain[name], params) for name in coords if name in domain}
    shaped = [name for name in coords if name not in spans]
    extents = _extents(domain, params)
    if len(extents) != len(shaped):
        if not extents:
            raise Error(f"the domain has no interval for {', '.join(shaped)}; add one, such as {shaped[0]} = [0, 1]")
        raise Error(f"the domain's shape spans {len(extents)} coordinates, but {len(shaped)} have no interval")
    spans |= dict(zip(shaped, extents, strict=True))
    return tuple(spans[name] for name in coords)


def real_number(value: Any, params: Mapping[str, Any] | None = None) -> float:
    """A number, or text such as "2*pi", as a finite float."""
    return float(exact_number(value, params))


def exact_number(value: Any, params: Mapping[str, Any] | None = None) -> Expr:
    number = read_number(value, params=params)
    if not number.is_real or not math.isfinite(number):
        raise Error(f"{value!r} is not a finite real number")
    return number


def _interval(name: str, ends: Any, params: Mapping[str, Any] | None) -> tuple[Expr, Expr]:
    if isinstance(ends, str) or not hasattr(ends, "__len__") or len(ends) != 2:
        raise Error(f"the interval of {name} needs two ends, such as {name} = [0, 1], not {ends!r}")
    low, high = (exact_number(end, params) for end in ends)
    if float(low) > float(high):
        raise Error(f"the interval of {name} runs backwards, from {float(low):g} to {float(high):g}; swap its ends")
    return low, high


def _extents(domain: Mapping[str, Any], params: Mapping[str, Any] | None) -> list[tuple[Expr, Expr]]:
    try:
        if "polygon" in domain:
            axes = [[exact_number(v, params) for v in axis] for axis in zip(*domain["polygon"], strict=True)]
            return [(min(axis, key=float), max(axis, key=float)) for axis in axes]
        if "ball" in domain:
            radius = exact_number(domain["ball"]["radius"], params)
            centre = [exact_number(v, params) for v in domain["ball"]["center"]]
            return [(middle - radius, middle + radius) for middle in centre]
    except Error:
        raise
    except TypeError, KeyError, ValueError:
        raise Error(SHAPE_HELP) from None
    return []
