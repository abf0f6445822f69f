"""The priors that users give to weights, and their reading from text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr, Symbol

from derive.errors import Error
from derive.operator import symbol
from derive.priors import Normal, Uniform
from derive.syntax import read_matrix

_CALL = re.compile(r"\s*(normal|uniform|sphere|fixed)\s*\((.*)\)\s*", re.DOTALL | re.IGNORECASE)
_SPELLINGS = "normal(mean, std), uniform(low, high), sphere(radius) or a fixed value"


@dataclass(frozen=True)
class UniformOnSphere:
    """Several weights that together are uniform on a sphere about the origin."""

    radius: Expr


Distribution = Normal | Uniform | UniformOnSphere


def from_standard(weight: Symbol, group: Sequence[Symbol], prior: Distribution) -> Expr:
    """One weight of `group`, as a function of standard normal numbers that bear the same names."""
    match prior:
        case Normal(mean, std):
            return mean + std * weight
        case Uniform(low, high):
            return low + (high - low) * (1 + sympy.erf(weight / sympy.sqrt(2))) / 2
        case UniformOnSphere(radius):
            return radius * weight / sympy.sqrt(sum(name**2 for name in group))


def read_prior(
    group: Sequence[str], text: Any, params: Mapping[str, Any] | None, taken: Sequence[str]
) -> list[tuple[tuple[Symbol, ...], Distribution | Expr]]:
    call = _CALL.fullmatch(text) if isinstance(text, str) else None
    kind, listed = (call[1].lower(), call[2]) if call else ("fixed", text)
    try:
        arguments = tuple(read_matrix(f"[{listed}]" if call else listed, params=params))
        prior = _distribution(kind, arguments, len(group))
    except Error as error:
        raise Error(f"the prior of {', '.join(group)} is not {_SPELLINGS}: {error}") from None
    if tangled := sorted({s.name for part in arguments for s in part.free_symbols} & set(taken)):
        raise Error(f"the prior of {', '.join(group)} depends on {tangled[0]}; write that into the activation instead")
    weights = tuple(map(symbol, group))
    return [(weights, prior)] if isinstance(prior, UniformOnSphere) else [((weight,), prior) for weight in weights]


def _distribution(kind: str, arguments: tuple[Expr, ...], count: int) -> Distribution | Expr:
    if kind != "fixed" and any(part.has(sympy.I) for part in arguments):
        raise Error("weights are real")
    match kind, arguments:
        case "fixed", (value,):
            return value
        case "normal", (mean, std) if std.is_negative:
            raise Error("a standard deviation cannot be negative")
        case "normal", (mean, std):
            return Normal(mean, std) if std != 0 else mean
        case "uniform", (low, high) if (high - low).is_nonpositive:
            raise Error("the low end must lie below the high end")
        case "uniform", (low, high):
            return Uniform(low, high)
        case "sphere", (radius,) if count < 2 or radius.is_nonpositive:
            raise Error("a sphere needs a positive radius and two weights or more, named together as 'w1, w2'")
        case "sphere", (radius,):
            return UniformOnSphere(radius)
    raise Error(f"{kind} does not take {len(arguments)} arguments")
