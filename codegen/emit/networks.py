"""The source of a whole network: freshly drawn, or trained."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from codegen.emit.bundle import standalone
from codegen.emit.conditions import condition_checks
from codegen.emit.layers import layer_class
from codegen.emit.methods import parameter_names
from codegen.emit.names import class_name, identifier
from codegen.emit.text import constructor, docstring, indent, listing, string
from derive.box import Box
from derive.family import Family
from derive.operator import Operator
from derive.proof.conditions import family_conditions, merged

_LINE = 104


@dataclass(frozen=True)
class LayerPlan:
    family: Family
    neurons: int
    trainable: bool = True
    """Layers that carry a source term must stay as they are."""


def fresh_source(
    operator: Operator, plans: Sequence[LayerPlan], box: Box | None, seed: int, learn: Sequence[str]
) -> str:
    """A network that draws its weights from the prior, and takes each parameter without a value as an argument."""
    names = parameter_names(operator)
    arguments = ["*", *(f"{name}: float" for name in names.values()), f"seed: int = {seed}"]
    trainable = [string(name) for symbol, name in names.items() if symbol.name in learn]
    body = listing("given: dict[str, float] = ", [f"{string(name)}: {name}" for name in names.values()], "{}")
    body += [f"super().__init__(layers, given{', learn=[' + ', '.join(trainable) + ']' if trainable else ''})"]
    conditions = merged(condition for plan in plans for condition in family_conditions(operator, plan.family))
    body += condition_checks("network", names, conditions, (plan.family for plan in plans))
    body += listing("domain = ", list(map(str, box))) if box else ["domain = None"]
    body += ["self.draw(seed, domain)"]
    origin = (
        "Every neuron is a solution for all values of its trainable weights, so no optimiser can break the equation."
    )
    return _file(operator, plans, operator.is_complex, origin, arguments, body)


def trained_source(
    operator: Operator,
    plans: Sequence[LayerPlan],
    values: Mapping[str, float],
    state: Mapping[str, np.ndarray],
    origin: str = "",
) -> str:
    """A network that starts with the tensors in `state`, and with `values` for the parameters."""
    given = [f"{string(name)}: {float(values[symbol.name])!r}" for symbol, name in parameter_names(operator).items()]
    shapes = [f"{name}={array.shape}" for name, array in state.items() if not name.startswith("layers.")]
    body = [*listing("given: dict[str, float] = ", given, "{}"), "super().__init__(layers, given)"]
    body += listing("self.restore", ["STATE", *shapes], "()")
    is_complex = state["layers.0.amplitudes"].shape[1] == 2
    data = ["STATE = {", *(line for name, array in state.items() for line in _packed(name, array)), "}"]
    base = "LearntNetwork" if "coefficient_modes" in state else "ExactNetwork"
    return _file(operator, plans, is_complex, origin, [], body, "\n".join(data), base)


def _file(
    operator: Operator,
    plans: Sequence[LayerPlan],
    is_complex: bool,
    origin: str,
    arguments: Sequence[str],
    body: list[str],
    data: str = "",
    base: str = "ExactNetwork",
) -> str:
    classes: dict[Family, str] = {}
    for plan in plans:
        if plan.family not in classes:
            classes[plan.family] = identifier(class_name(plan.family.name), classes.values())
    layers = [
        f"{classes[plan.family]}({plan.neurons}{', parts=2' * is_complex}{', trainable=False' * (not plan.trainable)})"
        for plan in plans
    ]
    shapes = f"(..., {len(operator.coords)}) -> (..., {len(operator.unknowns)})"
    network = [
        *docstring(f"({', '.join(operator.coords)}) -> ({', '.join(operator.unknowns)}), in shapes {shapes}."),
        "",
        *listing("coords = ", list(map(string, operator.coords)), "()"),
        *listing("unknowns = ", list(map(string, operator.unknowns)), "()"),
        "",
        *constructor(arguments),
        *indent([*listing("layers = ", layers), *body]),
    ]
    parts = [layer_class(name, operator, family) for family, name in classes.items()]
    parts.append("\n".join([f"class Network({base}):", *indent(network)]))
    guide = "Written by nullbasis. The general machinery comes first; this equation's neurons and `Network` follow it."
    header = "\n".join(docstring(f"A network for {operator}", origin, guide))
    return standalone(header, "\n\n\n".join(parts), data)


def _packed(name: str, array: np.ndarray) -> list[str]:
    text = base64.b64encode(np.ascontiguousarray(array, "<f8").tobytes()).decode()
    if len(text) < _LINE - 30:
        return [f'    "{name}": "{text}",']
    return [f'    "{name}": (', *(f'        "{text[k : k + _LINE]}"' for k in range(0, len(text), _LINE)), "    ),"]
