"""A user's activation with the prior on its weights: one neuron of a random network."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr, Symbol

from derive.errors import Error
from derive.kernels.functions import without_cases
from derive.operator import Field, symbol
from derive.priors import Normal, Uniform
from derive.syntax import read_expression, read_matrix

MOST_WEIGHTS = 32
_USUAL_COORDS = ("x", "y", "z", "t")
_CALL = re.compile(r"\s*(normal|uniform|sphere|fixed)\s*\((.*)\)\s*", re.DOTALL | re.IGNORECASE)
_SPELLINGS = "normal(mean, std), uniform(low, high), sphere(radius) or a fixed value"


@dataclass(frozen=True)
class Sphere:
    """Several weights that together are uniform on a sphere about the origin."""

    radius: Expr


Distribution = Normal | Uniform | Sphere


@dataclass(frozen=True)
class Neuron:
    """`field` holds one expression for each output. Fixed weights are already substituted in it."""

    coords: tuple[str, ...]
    field: Field
    priors: Mapping[tuple[Symbol, ...], Distribution]
    named: frozenset[str]
    """The names under which its priors were given, fixed ones included."""

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(map(symbol, self.coords))

    @property
    def weights(self) -> tuple[Symbol, ...]:
        return tuple(weight for names in self.priors for weight in names)

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        used = sympy.Tuple(*self.standardised()).free_symbols
        return tuple(sorted(used - {*self.variables, *self.weights}, key=str))

    def standardised(self) -> Field:
        """The field as a function of independent standard normal weights, under the same names."""
        values: dict[Symbol, Expr] = {}
        for names, prior in self.priors.items():
            values |= {name: _from_standard(name, names, prior) for name in names}
        return tuple(part.xreplace(values) for part in self.field)


def _from_standard(weight: Symbol, group: Sequence[Symbol], prior: Distribution) -> Expr:
    match prior:
        case Normal(mean, std):
            return mean + std * weight
        case Uniform(low, high):
            return low + (high - low) * (1 + sympy.erf(weight / sympy.sqrt(2))) / 2
        case Sphere(radius):
            return radius * weight / sympy.sqrt(sum(name**2 for name in group))


def read_neuron(
    activation: Any,
    priors: Mapping[str, Any] | None = None,
    coords: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    strict: bool = True,
) -> Neuron:
    """`priors` maps a weight's name, or several names with commas, to text such as "normal(0, 1/l)".

    A prior for a weight that the activation does not have is refused if `strict`, and otherwise passed over.
    """
    if not isinstance(priors or {}, Mapping):
        raise Error("priors are a table from each weight to its distribution, such as {'w': 'normal(0, 1)'}")
    groups = {names_in(key): value for key, value in (priors or {}).items()}
    weights = [name for group in groups for name in group]
    declared = names_in(coords) if coords else ()
    given = {name: value for name, value in (params or {}).items() if name not in weights}
    matrix = read_matrix(activation, names=[*declared, *weights], params=given)
    if matrix.cols != 1:
        raise Error("an activation is one expression, or a list [a, b] with one for each output")
    used = {part.name for part in matrix.free_symbols}
    chosen = declared or tuple(name for name in _USUAL_COORDS if name in used and name not in weights)
    _check_names(chosen, weights, used)
    if strict and (idle := [group[0] for group in groups if used.isdisjoint(group)]):
        raise Error(f"{idle[0]} has a prior, but the activation has no {idle[0]}; write a product as w*x")
    groups = {group: text for group, text in groups.items() if not used.isdisjoint(group)}
    read = [pair for group, text in groups.items() for pair in _read_prior(group, text, params, [*chosen, *weights])]
    fixed = {names[0]: prior for names, prior in read if isinstance(prior, Expr)}
    random = {names: prior for names, prior in read if not isinstance(prior, Expr) and used & set(map(str, names))}
    return Neuron(chosen, tuple(map(without_cases, matrix.xreplace(fixed))), random, frozenset(used & set(weights)))


def names_in(listed: Any) -> tuple[str, ...]:
    parts = str(listed).replace(",", " ").split() if isinstance(listed, str | Symbol) else listed
    if not isinstance(parts, Sequence) or not parts:
        raise Error(f"{listed!r} is not a name or a list of names")
    read = [read_expression(part, names=[str(part)]) for part in parts]
    if not all(name.is_Symbol for name in read):
        raise Error(f"{listed!r} is not a name or a list of names")
    return tuple(name.name for name in read)


def _check_names(coords: Sequence[str], weights: Sequence[str], used: set[str]) -> None:
    names = [*coords, *weights]
    if not coords:
        raise Error("the activation has none of x, y, z and t; say which names are its coordinates, with coords")
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise Error(f"{', '.join(twice)} is listed twice among the coordinates and the weights; list each name once")
    if len(weights) > MOST_WEIGHTS:
        raise Error(f"a neuron may have {MOST_WEIGHTS} weights, not {len(weights)}")
    if primed := sorted(name for name in used if name.endswith("'")):
        raise Error(f"{primed[0]} belongs to a kernel's second point; an activation is a function of one point")


def _read_prior(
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
    return [(weights, prior)] if isinstance(prior, Sphere) else [((weight,), prior) for weight in weights]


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
            return Sphere(radius)
    raise Error(f"{kind} does not take {len(arguments)} arguments")
