"""The blocks of K_PINN. Each is derived symbolically, printed as a generated kernel and run."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np
import sympy
import torch
from torch import Tensor

from codegen.diagnostics.functionals import Signature, block, table
from codegen.diagnostics.losses import value_rows
from codegen.diagnostics.priors import FieldPrior
from codegen.diagnostics.refinement import UNRESOLVED, Unresolved, relative_change
from codegen.harness.problem import Problem
from codegen.harness.problem.equations import operator_rows
from codegen.harness.rows import Probe, Rows
from codegen.kernels import compiled_kernel
from codegen.runtime.kernels import BaseKernel
from derive.errors import Error
from derive.kernels.functions import Matern, Switch
from derive.kernels.parts import KernelParts
from derive.kernels.roughness import has_derivative
from derive.syntax.printing import derivative_text

_CHECK_POINTS = 24
_ASYMMETRY = 1e-8
_FEWEST_NODES, _MOST_NODES = 1 << 8, 1 << 16
_NODE_TOLERANCE = 1e-6
"""The change on a rule of a quarter the size. The error of the rule that is used is far smaller."""
_KINK_TOLERANCE = 0.01
"""For an activation with a kink, on which a larger rule gains little."""


class TooRough(Error):
    """The functions of the prior lack a derivative that the problem takes."""


class KernelPrior(FieldPrior):
    """A scalar kernel on a system stands for independent unknowns that each have it."""

    def __init__(self, label: str, kernel: sympy.Matrix, problem: Problem) -> None:
        self.label, self.problem = label, problem
        self.parts = KernelParts.of(_for_unknowns(kernel, problem), problem.operator.coords)
        if self.parts.parameters:
            name = self.parts.parameters[0]
            raise Error(f"{name} in the kernel has no value; give one in params, such as {name} = 1")
        formulas = [self.parts.closed, *(mixture.left for mixture in self.parts.mixtures)]
        self.has_kink = any(formula.has(Switch, Matern) for formula in formulas)
        self._check_smooth()
        self._block = cache(lambda left, right: compiled_kernel(block(self.parts, left, right)))
        self.nodes: int | None = None
        points = problem.domain.sample(_CHECK_POINTS, np.random.default_rng(0))
        if self.parts.mixtures:
            self._choose_nodes(points)
        self._check_covariance(points)

    def between(self, first: Rows, second: Rows) -> np.ndarray:
        return self._summed(first, second, BaseKernel.forward)

    def variance(self, rows: Rows) -> np.ndarray:
        return self._summed(rows, rows, BaseKernel.diagonal).real

    def _summed(self, first: Rows, second: Rows, method: Callable[..., Tensor]) -> np.ndarray:
        parts = (self._evaluated(a, b, method) for a, b in product(first.probes, second.probes))
        total = sum(parts, next(parts))
        if not np.isfinite(total).all():
            raise Error(f"{self.label}, or a derivative of it, has no finite value somewhere on the domain")
        return total

    def _evaluated(self, first: Probe, second: Probe, method: Callable[..., Tensor]) -> np.ndarray:
        kernel = self._block(Signature.of(first), Signature.of(second))
        kernel.nodes = self.nodes
        with torch.no_grad():
            return method(kernel, table(first), table(second)).numpy()

    def _check_smooth(self) -> None:
        operator = self.problem.operator
        terms = [*operator.terms, *(term for c in self.problem.conditions for term in c.equation.terms)]
        for term in {(t.unknown, t.orders): t for t in terms if any(t.orders)}.values():
            if not has_derivative(self.parts, term.unknown, term.orders, self.problem.domain.box):
                raise TooRough(
                    f"{self.label} is too rough for this problem: its functions have no"
                    f" {derivative_text(term, operator)}; take a smoother one, such as a Gaussian or tanh"
                )

    def _choose_nodes(self, points: np.ndarray) -> None:
        """All blocks share one rule over the weights, so that together they are still a covariance."""
        corners = self.problem.domain.corners[:_CHECK_POINTS]
        equations = operator_rows(self.problem.operator, points)
        groups = [value_rows(np.vstack([points, corners]), 0), *equations]
        self.nodes, self.error = _FEWEST_NODES, np.inf
        before = [self.between(rows, rows) for rows in groups]
        while self.nodes < _MOST_NODES and self.error > (_KINK_TOLERANCE if self.has_kink else _NODE_TOLERANCE):
            self.nodes *= 4
            after = [self.between(rows, rows) for rows in groups]
            before, self.error = after, relative_change(before, after)
        if self.error > UNRESOLVED:
            raise Unresolved(
                f"the average of {self.label} over its weights does not settle on this domain, across which a neuron"
                " changes too fast; narrow the prior of the input weights, or rescale the coordinates"
            )
        self.flops += self.nodes

    def _check_covariance(self, points: np.ndarray) -> None:
        values = [value_rows(points, k) for k in range(self.parts.closed.rows)]
        gram = np.block([[self.between(a, b) for b in values] for a in values])
        if not gram.any():
            raise Error(f"{self.label} is zero all over the domain, so there is nothing to learn with")
        if np.linalg.norm(gram - gram.conj().T) > _ASYMMETRY * np.linalg.norm(gram):
            raise Error(f"{self.label} is not symmetric in its two points, so it is not a covariance")


def _for_unknowns(kernel: sympy.Matrix, problem: Problem) -> sympy.Matrix:
    count = len(problem.operator.unknowns)
    if kernel.rows not in (1, count):
        raise Error(f"the kernel is {kernel.rows} by {kernel.rows}, but the problem has {count} unknowns")
    return kernel if kernel.rows == count else kernel[0] * sympy.eye(count)
