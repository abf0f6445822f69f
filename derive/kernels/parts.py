"""A kernel ready to be printed, and the blocks L K M^T that linear operators make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Matrix, Symbol

from derive.chain_rule import derivative
from derive.kernels.functions import one_sided
from derive.kernels.mixtures import Mixture, split_kernel
from derive.kernels.regular import regular
from derive.operator import Equation, primed, repeated, symbol


@dataclass(frozen=True)
class KernelParts:
    """closed + the mixtures, as a function of the arguments `first` and `second`."""

    first: tuple[Symbol, ...]
    second: tuple[Symbol, ...]
    closed: Matrix
    mixtures: tuple[Mixture, ...]

    @classmethod
    def of(cls, kernel: Expr | Matrix, coords: Sequence[str]) -> KernelParts:
        first, second = tuple(map(symbol, coords)), tuple(map(primed, coords))
        closed, mixtures = split_kernel(Matrix(kernel) if kernel.is_Matrix else Matrix([kernel]), first, second)
        smooth = (replace(m, left=m.left.applyfunc(one_sided), right=m.right.applyfunc(one_sided)) for m in mixtures)
        return cls(first, second, closed.applyfunc(lambda entry: regular(entry, first + second)), tuple(smooth))

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        used = self.closed.free_symbols.union(
            *((m.left.free_symbols | m.right.free_symbols) - set(m.weights) for m in self.mixtures)
        )
        return tuple(sorted(used - {*self.first, *self.second}, key=str))

    def under(self, left: Equation, right: Equation) -> KernelParts:
        """The scalar kernel of one functional at the first point with another at the second."""
        closed = applied(right, applied(left, self.closed, self.first).T, self.second)
        mixtures = (
            replace(m, left=applied(left, m.left, self.first), right=applied(right, m.right, self.second))
            for m in self.mixtures
        )
        return replace(self, closed=closed, mixtures=tuple(mixtures))


def applied(functional: Equation, fields: Matrix, variables: Sequence[Symbol]) -> Matrix:
    """The left side of `functional` for each column of `fields`, as one row."""
    total = sympy.zeros(1, fields.cols)
    known: dict[Symbol, dict[Expr, Expr]] = {variable: {} for variable in variables}
    for term in functional.terms:
        row = fields.row(term.unknown)
        for variable in repeated(variables, term.orders):
            row = Matrix([[derivative(entry, variable, known[variable]) for entry in row]])
        total += term.coefficient * row
    return total
