"""The source of a kernel, and of a random network with a user's activation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from codegen.checks import checked_seed, whole_number
from codegen.emit.bundle import homes, standalone
from codegen.emit.conditions import condition_checks
from codegen.emit.elementary import Code
from codegen.emit.fresh import MOST_NEURONS, source
from codegen.emit.methods import Methods, parameter_names
from codegen.emit.names import identifiers
from codegen.emit.text import constructor, docstring, indent, listing, statement, string
from derive import Derivation, Verdict
from derive.kernel_reading import has_formula, read_kernel
from derive.kernels.neuron import Neuron, read_neuron
from derive.kernels.parts import KernelParts
from derive.precision import own_precision
from derive.proof.conditions import condition_text
from derive.syntax.printing import expression_text

_LONGEST_FORMULA = 600
_FEATURE_KERNEL = '''

class Kernel(nn.Module):
    """The covariance of `Network`: (..., n, coords), (..., m, coords) -> (..., n * unknowns, m * unknowns)."""

    coords, outputs = Network.coords, len(Network.unknowns)

    def __init__(self, **given: float) -> None:
        super().__init__()
        self.network = Network(**given).requires_grad_(False)

    def features(self, points: Tensor) -> Tensor:
        layers, given, rows = self.network.layers, self.network.given, self.network.rows(points)
        parts = [layer.features(rows, given) / (layer.draws if layer.laws else 1) ** 0.5 for layer in layers]
        return torch.cat(parts, 1).mT.reshape(*points.shape[:-2], points.shape[-2] * self.outputs, -1)

    def forward(self, first: Tensor, second: Tensor | None = None) -> Tensor:
        return self.features(first) @ self.features(first if second is None else second).mH

    def diagonal(self, first: Tensor, second: Tensor | None = None) -> Tensor:
        return (self.features(first) * self.features(first if second is None else second).conj()).sum(-1)
'''


@own_precision()
def kernel_source(kernel: Any, *, coords: Sequence[str] | None = None, width: int = 4096, seed: int = 0) -> str:
    """A standalone Python file that defines `Kernel`, from a derivation, a verdict, text or SymPy.

    `width` and `seed` are those of the network that stands in for a derivation's kernel where that has no formula.
    """
    if isinstance(kernel, Derivation) and not has_formula(kernel):
        homogeneous = replace(kernel, operator=kernel.operator.without_sources())
        return source(homogeneous, width=width, seed=seed) + _FEATURE_KERNEL
    matrix, coords = read_kernel(kernel, coords)
    parts = KernelParts.of(matrix, coords)
    names = kernel_parameters(kernel, coords)
    body = kernel_class(
        parts, names, _checks(kernel, names), kernel.kernel_region if isinstance(kernel, Derivation) else ()
    )
    is_labelled = isinstance(kernel, Derivation | Verdict)
    title = f"A kernel that obeys {kernel.operator.without_sources()}" if is_labelled else "A kernel."
    method = "Its integral over the weights is evaluated by quadrature." if parts.mixtures else ""
    return standalone(_header(title, f"k = {_formula(matrix)}", method), body)


def kernel_parameters(kernel: Any, coords: Sequence[str] | None) -> dict[Symbol, str]:
    """The parameters without a value, and their names as arguments of `Kernel`."""
    if isinstance(kernel, Derivation):
        return parameter_names(kernel.operator.without_sources())
    matrix, coords = read_kernel(kernel, coords)
    return argument_names([s for s in matrix.free_symbols if s.name.removesuffix("'") not in coords])


def argument_names(parameters: Sequence[Symbol]) -> dict[Symbol, str]:
    ordered = sorted(parameters, key=str)
    names = identifiers([symbol.name for symbol in ordered], [*homes(), "first", "second", "point", "width"])
    return {symbol: names[symbol.name] for symbol in ordered}


def kernel_class(
    parts: KernelParts, names: Mapping[Symbol, str], checks: Sequence[str] = (), region: Sequence[Boolean] = ()
) -> str:
    lines = [
        *listing("coords = ", [string(symbol.name) for symbol in parts.first], "()"),
        f"columns = {len(parts.first), len(parts.second)}",
        f"outputs = {parts.closed.rows}",
        *(listing("region = ", [string(condition_text(bound)) for bound in region], "()") if region else ()),
        *_constructor(names, [], ""),
    ]
    if checks:
        lines += ["", "def check(self) -> None:", *indent(checks if checks[0] else checks[1:])]
    if region:
        lines += _method("bounds", {"point": parts.first}, sympy.Matrix([bound.lhs for bound in region]), names)
    if not parts.closed.is_zero_matrix:
        lines += _method("closed", {"first": parts.first, "second": parts.second}, parts.closed, names)
    for k, mixture in enumerate(parts.mixtures, 1):
        lines += _method(f"left_{k}", {"point": parts.first, "weights": mixture.weights}, mixture.left, names)
        lines += _method(f"right_{k}", {"point": parts.second, "weights": mixture.weights}, mixture.right, names)
    if parts.mixtures:
        laws = (listing("", list(map(string, mixture.laws)), "()") for mixture in parts.mixtures)
        listed = [f"({''.join(law)}, self.left_{k}, self.right_{k})" for k, law in enumerate(laws, 1)]
        lines += ["", "def mixtures(self) -> list[Mixture]:", *indent(listing("return ", listed))]
    return "\n".join(["class Kernel(BaseKernel):", *indent(lines)])


@own_precision()
def activation_source(
    activation: Any,
    *,
    priors: Mapping[str, Any] | None = None,
    coords: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    width: int = 64,
    seed: int = 0,
) -> str:
    """A standalone Python file whose `Network` is drawn from the prior that `derive.kernel_of` averages over."""
    return neuron_source(read_neuron(activation, priors, coords, params), width, seed)


def neuron_source(neuron: Neuron, width: int, seed: int) -> str:
    names, field = argument_names(neuron.parameters), sympy.Matrix(neuron.standardised())
    sizes = [
        f"width: int = {whole_number('width', width, 1, MOST_NEURONS)}",
        f"seed: int = {checked_seed(seed)}",
    ]
    lines = [
        *listing("coords = ", list(map(string, neuron.coords)), "()"),
        *_constructor(names, sizes, f", {len(neuron.weights)}, width, seed"),
        *_method("neuron", {"point": neuron.variables, "weights": neuron.weights}, field, names),
    ]
    header = _header(f"A random network with the activation {_formula(sympy.Matrix(neuron.field))}")
    return standalone(header, "\n".join(["class Network(RandomNetwork):", *indent(lines)]))


def _constructor(names: Mapping[Symbol, str], others: list[str], passed: str) -> list[str]:
    head = constructor([*(f"{name}: Tensor | float" for name in names.values()), *others])
    body = listing("given = ", [f"{string(name)}: {name}" for name in names.values()], "{}")
    return ["", *head, *indent([*body, f"super().__init__(given{passed})"])]


def _method(
    name: str, arguments: Mapping[str, Sequence[Symbol]], matrix: sympy.Matrix, names: Mapping[Symbol, str]
) -> list[str]:
    def returning(codes: list[Code]) -> list[str]:
        rows = (", ".join(code.text for code in codes[k : k + matrix.cols]) for k in range(0, len(codes), matrix.cols))
        return statement("return ", "[" + ", ".join(f"[{row}]" for row in rows) + "]")

    is_real = not matrix.has(sympy.I, sympy.re, sympy.im, sympy.conjugate)
    return Methods(names, assume_real=is_real).write(name, arguments, "Entries", list(matrix), returning)


def _checks(kernel: Any, names: Mapping[Symbol, str]) -> list[str]:
    if isinstance(kernel, Derivation):
        return condition_checks("kernel", names, kernel.kernel_conditions, kernel.primary)
    return condition_checks("kernel", names, kernel.region if isinstance(kernel, Verdict) else ())


def _header(*paragraphs: str) -> str:
    return "\n".join(docstring(*paragraphs, "Written by nullbasis. The general machinery comes first."))


def _formula(matrix: sympy.Matrix) -> str:
    text = expression_text(matrix[0]) if len(matrix) == 1 else str(matrix.tolist())
    return text if len(text) <= _LONGEST_FORMULA else text[:_LONGEST_FORMULA] + " ..."
