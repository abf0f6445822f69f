"""Finite networks under the rows of a problem, with closed-form derivatives along the coordinates."""

import math
from functools import cache

import sympy
from torch import Tensor

from codegen.diagnostics.functionals import Signature, block, table
from codegen.harness.problem import Problem
from codegen.harness.rows import Probe, Rows
from codegen.kernels import compiled_kernel
from derive.errors import Error
from derive.kernels.functions import one_sided
from derive.kernels.mixtures import LawName, Mixture
from derive.kernels.neuron import Neuron
from derive.kernels.parts import KernelParts


class NeuronRows:
    """A scalar activation on a system gives each unknown its own output weights."""

    def __init__(self, neuron: Neuron, problem: Problem) -> None:
        operator, field = problem.operator, sympy.Matrix(neuron.standardised()).applyfunc(one_sided)
        if problem.is_complex or field.has(sympy.I):
            raise Error("Langevin training takes real problems and activations; write the two parts as two unknowns")
        columns = field[0] * sympy.eye(len(operator.unknowns)) if len(field) == 1 else field
        laws: tuple[LawName, ...] = tuple("normal" for _ in neuron.weights)
        mixture = Mixture(neuron.weights, laws, columns, sympy.zeros(*columns.shape))
        parts = KernelParts(operator.variables, operator.primed, sympy.zeros(columns.rows), (mixture,))
        self._printed = cache(lambda signature: compiled_kernel(block(parts, signature, signature)))
        self._inner = len(neuron.weights)
        self.weights = self._inner + columns.cols
        """For one neuron: its inner weights, and then its output weights."""

    def output(self, rows: Rows, state: Tensor) -> Tensor:
        """(..., width, weights) -> (..., rows)."""
        first, *others = (self._probed(probe, state) for probe in rows.probes)
        return sum(others, first) / math.sqrt(state.shape[-2])

    def _probed(self, probe: Probe, state: Tensor) -> Tensor:
        kernel = self._printed(Signature.of(probe))
        ((_, left, _),) = kernel.mixtures()
        values = kernel.neurons(left, table(probe), state[..., : self._inner])
        return (values.flatten(-2) @ state[..., self._inner :].flatten(-2)[..., None])[..., 0]
