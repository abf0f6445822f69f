"""A family's neurons in the form that is easiest to read: real, with one phase, and long repeated parts named."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Basic, Expr, Symbol

from derive.complex_parts import real_and_imaginary
from derive.exponential_sums import without_exponentials
from derive.family import Family
from derive.operator import Field, Operator
from derive.priors import Normal, Uniform, Weight
from derive.proof.spelling import spelled

_WORTH_A_NAME = 40
"""The nodes that naming a repeated part must save."""


@dataclass(frozen=True)
class ReadableNeurons:
    """A family's neurons and weights as they are shown."""

    fields: tuple[Field, ...]
    weights: tuple[Weight, ...]


def readable_neurons(operator: Operator, family: Family) -> ReadableNeurons:
    """A uniform phase stands for the real and the imaginary part of a random neuron."""
    if family.kind == "computed":
        return ReadableNeurons((), ())
    if family.is_finite or family.part != "both":
        return ReadableNeurons(spelled(operator, family).fields, family.weights)
    phase = _unused(operator, family.neurons, "b")
    fields = tuple(tuple(_turned(entry, phase) for entry in neuron) for neuron in family.neurons)
    return ReadableNeurons(fields, (*family.weights, Weight(phase, Uniform(sympy.S.Zero, 2 * sympy.pi))))


def abbreviated(operator: Operator, fields: Sequence[Field]) -> tuple[list[Field], dict[Symbol, Expr]]:
    """The fields with their costliest repeated parts replaced by symbols, and what the symbols stand for."""
    entries, names = sympy.Tuple(*(sympy.Tuple(*field) for field in fields)), dict[Symbol, Expr]()
    for function in (sympy.re, sympy.im):  # inert twins, or SymPy would work them out again
        entries = entries.replace(function, sympy.Function(function.__name__.title()))
    while True:
        parts = Counter(_nameable(sympy.Tuple(entries, *names.values())))
        savings = {part: (count - 1) * size(part) for part, count in parts.items() if size(part) > 4}
        savings |= dict.fromkeys(sorted(entries.atoms(sympy.CRootOf), key=lambda root: root.index), _WORTH_A_NAME)
        best = max(savings, key=savings.__getitem__, default=None)
        if best is None or savings[best] < _WORTH_A_NAME:
            return [tuple(field) for field in entries], names
        name = Symbol(_unused(operator, fields, f"q{len(names) + 1}").name)
        entries = entries.xreplace({best: name})
        names = {old: part.xreplace({best: name}) for old, part in names.items()} | {name: best}


def size(expression: Basic) -> int:
    return sum(1 for _ in sympy.preorder_traversal(expression))


def prior_at_unit_length(prior: Normal | Uniform) -> tuple[str, list[Expr]]:
    is_normal = isinstance(prior, Normal)
    numbers = [n.xreplace(dict.fromkeys(n.atoms(sympy.Dummy), sympy.S.One)) for n in vars(prior).values()]
    return "normal" if is_normal else "uniform", numbers


def _turned(entry: Expr, phase: Symbol) -> Expr:
    """Re(entry e^(i phase))."""
    amplitude, exponents = without_exponentials(entry)
    exponent = sympy.Add(*exponents)
    (real, imaginary), (decay, angle) = real_and_imaginary(amplitude), real_and_imaginary(exponent)
    if sympy.Tuple(real, imaginary, decay, angle).has(sympy.re, sympy.im):
        return sympy.re(amplitude * sympy.exp(exponent + sympy.I * phase), evaluate=False)
    return sympy.exp(decay) * (real * sympy.cos(angle + phase) - imaginary * sympy.sin(angle + phase))


def _nameable(expression: Basic) -> list[Expr]:
    """Arguments of functions, roots, and sums under a power."""
    found: list[Expr] = []
    for part in sympy.preorder_traversal(expression):
        if isinstance(part, sympy.Function):
            found += [argument for argument in part.args if isinstance(argument, Expr)]
        elif part.is_Pow and part.base.is_Add:
            found.append(part if part.exp == sympy.S.Half else part.base)
    return found


def _unused(operator: Operator, fields: Sequence[Field], stem: str) -> Symbol:
    taken = {name.name for field in fields for entry in field for name in entry.free_symbols}
    while (name := operator.fresh(stem)).name in taken:
        stem += "0"
    return name
