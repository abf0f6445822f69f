"""The source of a whole network: freshly drawn, or trained."""

import base64
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from codegen.emit.bundle import standalone
from codegen.emit.layers import layer_class
from codegen.emit.methods import parameter_names
from codegen.emit.names import class_name, identifier
from codegen.emit.printer import print_expressions
from codegen.emit.text import constructor, docstring, indent, listing, statement, string
from derive.box import Box
from derive.family import Family
from derive.operator import Field, Operator

_LINE = 104
_CANCELLATION = sympy.Rational(1, 10**14)


@dataclass(frozen=True)
class LayerPlan:
    family: Family
    neurons: int
    trainable: bool = True
    """Layers that carry a source term must stay as they are."""


def particular_family(operator: Operator, solution: Field) -> Family:
    """A fixed field as a family of one neuron."""
    return Family("particular solution", "particular", operator.variables, (solution,), primary=False)


def fresh_source(
    operator: Operator, plans: Sequence[LayerPlan], box: Box | None, seed: int, learn: Sequence[str]
) -> str:
    """A network that draws its weights from the prior, and takes each parameter without a value as an argument."""
    names = parameter_names(operator)
    arguments = ["*", *(f"{name}: float" for name in names.values()), f"seed: int = {seed}"]
    trainable = [string(name) for symbol, name in names.items() if symbol.name in learn]
    body = listing("given: dict[str, float] = ", [f"{string(name)}: {name}" for name in names.values()], "{}")
    body += [f"super().__init__(layers, given{', learn=[' + ', '.join(trainable) + ']' if trainable else ''})"]
    body += condition_checks(operator, list(dict.fromkeys(c for plan in plans for c in plan.family.conditions)))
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


def condition_checks(operator: Operator, conditions: Sequence[Boolean]) -> list[str]:
    names = {symbol: f"self.given.{name}" for symbol, name in parameter_names(operator).items()}
    shown = [condition for condition in conditions if condition.free_symbols & names.keys()]
    tests = list(map(_with_tolerance, shown))
    printed = print_expressions(tests, names, taken=["layers", "domain", *parameter_names(operator).values()])
    lines = list(printed.statements)
    for condition, test in zip(shown, printed.results, strict=True):
        relation = f"{condition.lhs} {condition.rel_op} {condition.rhs}" if condition.is_Relational else str(condition)
        message = f"this network needs {relation}; derive the equation again with these values"
        pieces = map(string, textwrap.wrap(message, 80, drop_whitespace=False))
        lines += [
            *statement("holds = ", test[1:-1] if condition.is_Relational and test[0] == "(" else test),
            "if not holds:",
            *indent(["raise ValueError(", *indent(pieces), ")"]),
        ]
    return lines


def _with_tolerance(condition: Boolean) -> Boolean:
    """A sum that differs from zero only by rounding, as 0.2**2 - 4*0.01 does, counts as zero."""
    if not isinstance(condition, sympy.Ne) or not (difference := condition.lhs - condition.rhs).is_Add:
        return condition
    size = sympy.Add(*(sympy.Abs(term, evaluate=False) for term in difference.args))
    return sympy.Gt(sympy.Abs(difference, evaluate=False), _CANCELLATION * size, evaluate=False)


def _packed(name: str, array: np.ndarray) -> list[str]:
    text = base64.b64encode(np.ascontiguousarray(array, "<f8").tobytes()).decode()
    if len(text) < _LINE - 30:
        return [f'    "{name}": "{text}",']
    return [f'    "{name}": (', *(f'        "{text[k : k + _LINE]}"' for k in range(0, len(text), _LINE)), "    ),"]
