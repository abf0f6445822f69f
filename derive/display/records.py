"""A derivation as plain lists and tables, with every formula as text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sympy import Basic

from derive.derivation import Derivation
from derive.display.neurons import prior_at_unit_length, readable_neurons
from derive.family import Family
from derive.functions import damped_limit, ultraspherical, whole_power
from derive.operator import Operator
from derive.precision import own_precision
from derive.priors import Position, Weight
from derive.proof.algebra.identities import rewritten
from derive.syntax.printing import expression_text

FORMAT = 2
_INTERNAL = (damped_limit, ultraspherical, whole_power)


@own_precision()
def record(derivation: Derivation) -> dict[str, Any]:
    operator, is_symbolic = derivation.operator, derivation.status == "proved"
    return {
        "format": FORMAT,
        **operator_record(operator),
        "domain": derivation.domain
        or (derivation.box and dict(zip(operator.coords, map(list, derivation.box), strict=True))),
        "ridge": derivation.ridge,
        "status": derivation.status,
        "residual": derivation.residual,
        "families": [_family(derivation, family) for family in derivation.families],
        "basis": [expression_text(b) for b in derivation.basis] if is_symbolic and derivation.basis else None,
        "particular": derivation.particular and _texts(derivation.particular),
        "kernel": expression_text(derivation.kernel) if is_symbolic else None,
        "conditions": _texts(derivation.conditions),
        "kernel_conditions": _texts(derivation.kernel_conditions),
        "kernel_region": _texts(derivation.kernel_region) if is_symbolic else [],
        "particular_conditions": _texts(derivation.particular_conditions),
        "completeness": asdict(derivation.completeness),
        "notes": list(derivation.notes),
        "proof": [asdict(step) for step in derivation.proof],
    }


def operator_record(operator: Operator) -> dict[str, Any]:
    return {
        "equation": str(operator),
        "coords": list(operator.coords),
        "unknowns": list(operator.unknowns),
        "parameters": [parameter.name for parameter in operator.parameters],
        "values": {name: expression_text(value) for name, value in operator.values.items()},
    }


def _family(derivation: Derivation, family: Family) -> dict[str, Any]:
    neurons = readable_neurons(derivation.operator, family)
    return {
        "name": family.name,
        "kind": family.kind,
        "group": family.group,
        "primary": family.primary,
        "size": family.size,
        "activations": [_texts(neuron) for neuron in neurons.fields],
        "priors": {weight.symbol.name: _prior(weight) for weight in neurons.weights},
        "root": family.root and {family.root.symbol.name: expression_text(family.root.polynomial)},
        "neurons": [] if family.kind == "computed" else [_texts(neuron) for neuron in family.neurons],
        "conditions": _texts(derivation.conditions_of(family)),
        "region": family.region,
    }


def _prior(weight: Weight) -> str:
    if isinstance(weight.prior, Position):
        return "outside the domain"
    law, numbers = prior_at_unit_length(weight.prior)
    return f"{law}({', '.join(map(expression_text, numbers))})"


def _texts(field: Sequence[Basic]) -> list[str]:
    """With the functions that serve only the networks written in common ones, so that the text reads back."""
    return [expression_text(entry.replace(lambda part: isinstance(part, _INTERNAL), rewritten)) for entry in field]
