"""A user's activation with the prior on its weights: one neuron of a random network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr, Symbol

from derive.errors import Error
from derive.kernels.distributions import Distribution, from_standard, read_prior
from derive.kernels.functions import without_cases
from derive.operator import Field, symbol
from derive.syntax import read_matrix
from derive.syntax.names import CARTESIAN, by_name, declared_name

MOST_WEIGHTS = 32

type Groups = dict[tuple[str, ...], Any]
"""Priors as they were given, by the names of the weights that share each."""


@dataclass(frozen=True)
class Neuron:
    """A user's activation with the priors on its weights.

    `field` holds one expression for each output. Fixed weights are already substituted in it.
    """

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
            values |= {name: from_standard(name, names, prior) for name in names}
        return tuple(part.xreplace(values) for part in self.field)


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
    groups, declared = _by_names(priors), names_in(coords) if coords else ()
    weights = [name for group in groups for name in group]
    column = _read_column(activation, declared, weights, params)
    used = {part.name for part in column.free_symbols}
    chosen = declared or tuple(name for name in CARTESIAN if name in used - set(weights))
    _check_names(chosen, weights, used)
    fixed, random = _read_priors(_in_use(groups, used, strict), params, [*chosen, *weights], used)
    return Neuron(chosen, tuple(map(without_cases, column.xreplace(fixed))), random, frozenset(used & set(weights)))


def names_in(listed: Any) -> tuple[str, ...]:
    parts = str(listed).replace(",", " ").split() if isinstance(listed, str | Symbol) else listed
    if not isinstance(parts, Sequence) or not parts:
        raise Error(f"{listed!r} is not a name or a list of names")
    return tuple(map(declared_name, parts))


def _by_names(priors: Mapping[str, Any] | None) -> Groups:
    if not isinstance(priors or {}, Mapping):
        raise Error("priors are a table from each weight to its distribution, such as {'w': 'normal(0, 1)'}")
    return {names_in(key): value for key, value in (priors or {}).items()}


def _read_column(
    activation: Any, coords: Sequence[str], weights: Sequence[str], params: Mapping[str, Any] | None
) -> sympy.Matrix:
    given = {name: value for name, value in by_name(params or {}, "params").items() if name not in weights}
    column = read_matrix(activation, names=[*coords, *weights], params=given)
    if column.cols != 1:
        raise Error("an activation is one expression, or a list [a, b] with one for each output")
    return column


def _in_use(groups: Groups, used: set[str], strict: bool) -> Groups:
    if strict and (idle := [group[0] for group in groups if used.isdisjoint(group)]):
        raise Error(f"{idle[0]} has a prior, but the activation has no {idle[0]}; write a product as w*x")
    return {group: text for group, text in groups.items() if not used.isdisjoint(group)}


def _read_priors(
    groups: Groups, params: Mapping[str, Any] | None, taken: Sequence[str], used: set[str]
) -> tuple[dict[Symbol, Expr], dict[tuple[Symbol, ...], Distribution]]:
    """The values of the fixed weights, and the distributions of the random ones that are `used`."""
    read = [pair for group, text in groups.items() for pair in read_prior(group, text, params, taken)]
    fixed = {names[0]: prior for names, prior in read if isinstance(prior, Expr)}
    random = {names: prior for names, prior in read if not isinstance(prior, Expr) and used & set(map(str, names))}
    return fixed, random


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
