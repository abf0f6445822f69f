"""Functions that SymPy lacks, and what it does not say of its own."""

from collections.abc import Callable

import sympy
from sympy import Expr, Symbol
from sympy.core.function import ArgumentIndexError
from sympy.printing.printer import Printer

ENTIRE = (
    *(sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.erf, sympy.erfc, sympy.erfi, sympy.Si),
    *(sympy.airyai, sympy.airybi, sympy.airyaiprime, sympy.airybiprime),
)
_ELEMENTARY = (
    *(sympy.tan, sympy.cot, sympy.sec, sympy.csc, sympy.tanh, sympy.coth, sympy.sech, sympy.csch),
    *(sympy.log, sympy.asin, sympy.acos, sympy.atan, sympy.asinh, sympy.atanh),
)
_SPECIAL = (sympy.besselj, sympy.bessely, sympy.besseli, sympy.besselk, sympy.Ci, sympy.Ei, sympy.hyper)


def is_supported(expression: Expr, x: Symbol) -> bool:
    """Whether each of its functions of x is one that the rules may take in a coefficient, or give in an integral."""
    nodes = expression.atoms(sympy.Function, sympy.Integral, sympy.RootSum)
    return all(isinstance(node, (*ENTIRE, *_ELEMENTARY, *_SPECIAL, hyperu)) for node in nodes if node.has(x))


def confluent_limit(b: Expr, z: Expr) -> Expr:
    """0F1(; b; z)."""
    return sympy.hyper([], [b], z)


def in_limit_form(call: Expr, limit: Callable[[Expr, Expr], Expr] = confluent_limit) -> Expr:
    """A sine, cosine, J or their hyperbolic twin, as a power of its argument times a `limit` of the square."""
    z = call.args[-1]
    square = (-1 if isinstance(call, sympy.besselj | sympy.sin | sympy.cos) else 1) * z**2 / 4
    if isinstance(call, sympy.besselj | sympy.besseli):
        return (z / 2) ** call.order / sympy.gamma(call.order + 1) * limit(call.order + 1, square)
    if isinstance(call, sympy.sin | sympy.sinh):
        return z * limit(sympy.Rational(3, 2), square)
    return limit(sympy.S.Half, square)


class hyperu(sympy.Function):
    """U(a, b, z), the solution of z U'' + (b - z) U' = a U that behaves like z^-a at infinity.

    It bears mpmath's name, by which `evalf` and `lambdify` find its values.
    """

    nargs = 3

    def fdiff(self, argindex: int = 3) -> Expr:
        if argindex != 3:
            raise ArgumentIndexError(self, argindex)
        a, b, z = self.args
        return -a * hyperu(a + 1, b + 1, z)


class whole_power(sympy.Function):
    """x^m for a whole number m. It is evaluated as 1 for the negative m that a derivative multiplies by zero."""

    nargs = 2

    def fdiff(self, argindex: int = 1) -> Expr:
        x, m = self.args
        return m * whole_power(x, m - 1) if argindex == 1 else sympy.log(x) * self

    def _eval_evalf(self, precision: int) -> Expr | None:
        return sympy.Pow(*self.args)._eval_evalf(precision)

    def _eval_is_extended_real(self) -> bool | None:
        return self.args[0].is_extended_real


class damped_limit(sympy.Function):
    """e^-c 0F1(b; z), as one function of (b, z, c), since either factor alone may overflow."""

    nargs = 3

    def fdiff(self, argindex: int = 2) -> Expr:
        b, z, c = self.args
        if argindex == 1:
            raise ArgumentIndexError(self, argindex)
        return damped_limit(b + 1, z, c) / b if argindex == 2 else -self

    def _eval_evalf(self, precision: int) -> Expr | None:
        b, z, c = self.args
        return (sympy.exp(-c) * sympy.hyper([], [b], z))._eval_evalf(precision)


class ultraspherical(sympy.Function):
    """Gegenbauer's polynomial of (degree, alpha, x), 0 for a negative degree. SymPy's own turns into others."""

    nargs = 3

    def fdiff(self, argindex: int = 3) -> Expr:
        if argindex != 3:
            raise ArgumentIndexError(self, argindex)
        n, alpha, x = self.args
        return 2 * alpha * ultraspherical(n - 1, alpha + 1, x)

    def _eval_evalf(self, precision: int) -> Expr | None:
        return sympy.S.Zero if self.args[0].is_negative else sympy.gegenbauer(*self.args)._eval_evalf(precision)


class power(sympy.Function):
    """base ** exponent, left as it is when numbers are put in.

    `Pow` tries to take exact roots, and stalls on (12/1009) ** (700001/1000003). An exponent that is a
    product of parameters gets such a denominator from values with only three digits.
    """

    nargs = 2

    def fdiff(self, argindex: int = 1) -> Expr:
        base, exponent = self.args
        return self * (exponent / base if argindex == 1 else sympy.log(base))

    def _sympystr(self, printer: Printer) -> str:
        return printer._print(sympy.Pow(*self.args, evaluate=False))

    _latex = _sympystr
