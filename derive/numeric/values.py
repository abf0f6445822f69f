"""NumPy values of the expressions that users write."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr, Symbol

from derive.compiling import lambdified
from derive.errors import Error

_LARGEST_INTEGER = 2**62


class NotNumeric(Error):
    """A formula holds a function that has no floating-point implementation."""


def evaluate(expression: Expr, variables: Sequence[Symbol], points: np.ndarray) -> np.ndarray:
    """The value at each of `points` (n, variables): NaN or infinite where the expression is undefined."""
    with np.errstate(all="ignore"):
        try:
            return _compiled(expression, tuple(variables))(*points.T) * np.ones(len(points))
        except NameError, NotImplementedError, TypeError:
            names = " or ".join(sorted({type(call).__name__ for call in expression.atoms(sympy.Function)}))
            raise NotNumeric(f"SciPy cannot evaluate {names} here; write it with other functions") from None


@lru_cache(maxsize=1024)
def _compiled(expression: Expr, variables: tuple[Symbol, ...]) -> Callable[..., np.ndarray | complex]:
    if missing := sorted(map(str, expression.free_symbols - set(variables))):
        raise Error(f"{', '.join(missing)} has no value; give one in params, such as {missing[0]} = 1")
    if expression.is_number and expression.is_finite:  # SymPy makes up for the digits that cancel.
        number = complex(expression)
        return lambda *_: number if number.imag else number.real
    # NumPy's functions refuse integers that outgrow 64 bits.
    huge = {n: sympy.Float(n, 17) for n in expression.atoms(sympy.Rational) if max(abs(n.p), n.q) > _LARGEST_INTEGER}
    # Users' names never reach the compiled text.
    anonymous = {variable: Symbol(f"_{k}", real=True) for k, variable in enumerate(variables)}
    body = expression.xreplace(huge | anonymous)
    return lambdified(list(anonymous.values()), body, ["scipy", "numpy"])
