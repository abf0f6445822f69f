"""A kernel ready to be printed, and the blocks L K M^T that linear operators make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Matrix, S, Symbol

from derive.kernels.functions import one_sided
from derive.kernels.mixtures import Mixture, split_kernel
from derive.kernels.regular import regular
from derive.operator import Equation, symbol


@dataclass(frozen=True)
class KernelParts:
    """closed + the mixtures, as a function of the arguments `first` and `second`."""

    first: tuple[Symbol, ...]
    second: tuple[Symbol, ...]
    closed: Matrix
    mixtures: tuple[Mixture, ...]

    @classmethod
    def of(cls, kernel: Expr | Matrix, coords: Sequence[str]) -> "KernelParts":
        first, second = tuple(map(symbol, coords)), tuple(symbol(name + "'") for name in coords)
        closed, mixtures = split_kernel(Matrix(kernel) if kernel.is_Matrix else Matrix([kernel]), first, second)
        smooth = (replace(m, left=m.left.applyfunc(one_sided), right=m.right.applyfunc(one_sided)) for m in mixtures)
        return cls(first, second, closed.applyfunc(lambda entry: regular(entry, first + second)), tuple(smooth))

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        used = self.closed.free_symbols.union(
            *((m.left.free_symbols | m.right.free_symbols) - set(m.weights) for m in self.mixtures)
        )
        return tuple(sorted(used - {*self.first, *self.second}, key=str))

    def under(self, left: Equation, right: Equation) -> "KernelParts":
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
        for variable in (v for v, count in zip(variables, term.orders, strict=True) for _ in range(count)):
            row = Matrix([[_derivative(entry, variable, known[variable]) for entry in row]])
        total += term.coefficient * row
    return total


def _derivative(expression: Expr, variable: Symbol, known: dict[Expr, Expr]) -> Expr:
    """SymPy's `diff` walks a shared subexpression anew each time, which makes fourth derivatives take seconds."""
    if expression not in known:
        known[expression] = _by_chain_rule(expression, variable, known)
    return known[expression]


def _by_chain_rule(expression: Expr, variable: Symbol, known: dict[Expr, Expr]) -> Expr:
    if expression.is_Atom:
        return S.One if expression == variable else S.Zero
    if isinstance(expression, sympy.re | sympy.im | sympy.conjugate):
        return expression.func(_derivative(expression.args[0], variable, known), evaluate=False)
    if not (expression.is_Add or expression.is_Mul or expression.is_Pow or _has_plain_slopes(expression)):
        return expression.diff(variable)
    slopes = [_derivative(part, variable, known) if isinstance(part, Expr) else S.Zero for part in expression.args]
    return sympy.Add(*(_partial(expression, k) * slope for k, slope in enumerate(slopes) if slope is not S.Zero))


def _has_plain_slopes(call: Expr) -> bool:
    return call.is_Function and type(call)._eval_derivative is sympy.Function._eval_derivative


def _partial(expression: Expr, index: int) -> Expr:
    if expression.is_Add:
        return S.One
    if expression.is_Mul:
        return sympy.Mul(*expression.args[:index], *expression.args[index + 1 :])
    if expression.is_Pow:
        base, exponent = expression.args
        return expression * sympy.log(base) if index else exponent * base ** (exponent - 1)
    return expression.fdiff(index + 1)
