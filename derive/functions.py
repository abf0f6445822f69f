"""Special functions that SymPy lacks."""

import sympy
from sympy import Expr
from sympy.core.function import ArgumentIndexError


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
