"""From what a user names, a kernel or an activation, to a prior on the problem's field."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy

from codegen.diagnostics.blocks import KernelPrior
from codegen.diagnostics.exact import EXACT, ExactPrior
from codegen.diagnostics.priors import FieldPrior
from codegen.harness.problem import Problem
from derive import Derivation, Error, Verdict
from derive.kernel_reading import read_kernel
from derive.kernels.neuron import Neuron, names_in, read_neuron
from derive.kernels.of_activation import neuron_kernel
from derive.operator import Operator
from derive.syntax import read_expression
from derive.syntax.functions import FUNCTIONS

USUAL_PRIOR = "normal(0, 1)"
type Priors = Mapping[str, Any] | None


def chosen_prior(problem: Problem, kernel: Any, activation: Any, priors: Priors) -> FieldPrior:
    if (kernel is None) == (activation is None):
        raise Error("give either a kernel or an activation; `rank` compares several")
    if activation is None:
        check_priors_used(priors, [])
        return kernel_prior(problem, kernel)
    check_priors_used(priors, [neuron := problem_neuron(problem.operator, activation, priors)])
    return activation_prior(problem, neuron, activation)


def kernel_prior(problem: Problem, kernel: Any) -> FieldPrior:
    if isinstance(kernel, str) and kernel.strip() == EXACT:
        return ExactPrior(problem)
    matrix, _ = read_kernel(kernel, problem.operator.coords, problem.operator.values)
    return KernelPrior(label(kernel), matrix, problem)


def activation_prior(problem: Problem, neuron: Neuron, activation: Any) -> FieldPrior:
    kernel = neuron_kernel(neuron)
    return KernelPrior(label(activation), kernel if kernel.is_Matrix else sympy.Matrix([kernel]), problem)


def problem_neuron(operator: Operator, activation: Any, priors: Priors) -> Neuron:
    """Priors of weights that the activation does not have are passed over, so that several can share a table."""
    if isinstance(activation, str) and activation.strip() in FUNCTIONS:
        return _usual_neuron(operator, activation.strip(), priors or {})
    neuron = read_neuron(activation, priors, operator.coords, operator.values, strict=False)
    if neuron.parameters:
        name = neuron.parameters[0]
        raise Error(f"{name} in the activation has no prior and no value; give it one, such as {name} = {USUAL_PRIOR}")
    return neuron


def _usual_neuron(operator: Operator, name: str, priors: Mapping[str, Any]) -> Neuron:
    """h(w.x + b), where the prior given for w holds for the weight of every coordinate."""
    listed = {weight.strip(): prior for names, prior in priors.items() for weight in str(names).split(",")}
    slopes, bias = [operator.fresh(f"w{k + 1}") for k in range(len(operator.coords))], operator.fresh("b")
    argument = sympy.Matrix(slopes).dot(operator.variables) + bias
    shape = read_expression(f"{name}(s)")
    laws = {", ".join(map(str, slopes)): listed.get("w", USUAL_PRIOR), str(bias): listed.get("b", USUAL_PRIOR)}
    field = shape.xreplace(dict.fromkeys(shape.free_symbols, argument))
    return replace(read_neuron(field, laws, operator.coords, operator.values), named=frozenset("wb"))


def check_priors_used(priors: Priors, neurons: list[Neuron]) -> None:
    used = frozenset().union(*(neuron.named for neuron in neurons))
    if idle := [key for key in priors or {} if used.isdisjoint(names_in(key))]:
        raise Error(f"there is a prior for {idle[0]}, but no activation has a weight of that name")


def label(given: Any) -> str:
    return (
        f"the kernel of {given.operator}" if isinstance(given, Derivation | Verdict) else " ".join(str(given).split())
    )
