"""NumPy values of the expressions that users write, and equations as rows."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr, Symbol

from codegen.harness.rows import Probe, Rows
from derive.errors import Error
from derive.operator import Equation

_LARGEST_INTEGER = 2**62


def evaluate(expression: Expr, variables: Sequence[Symbol], points: np.ndarray) -> np.ndarray:
    """The value at each of `points` (n, variables): NaN or infinite where the expression is undefined."""
    with np.errstate(all="ignore"):
        return _compiled(expression, tuple(variables))(*points.T) * np.ones(len(points))


def equation_rows(
    label: str,
    equation: Equation,
    variables: Sequence[Symbol],
    arguments: np.ndarray,
    weights: np.ndarray | float = 1.0,
) -> Rows:
    """`equation` at each row of `arguments`: the coordinates, then any further `variables`, such as a normal."""

    def finite(expression: Expr) -> np.ndarray:
        values = evaluate(expression, variables, arguments)
        if not np.isfinite(values).all():
            place = zip(variables[:dimension], arguments[~np.isfinite(values)][0], strict=False)
            where = ", ".join(f"{variable} = {value:.6g}" for variable, value in place)
            raise Error(f"in {label}, {expression} has no finite value at {where}; rewrite it or change the domain")
        return values

    dimension = len(equation.terms[0].orders)
    terms = {(term.unknown, term.orders): finite(term.coefficient) for term in equation.terms}
    return Rows(label, (Probe(arguments[:, :dimension], terms),), finite(equation.source), weights)


@lru_cache(maxsize=1024)
def _compiled(expression: Expr, variables: tuple[Symbol, ...]) -> Callable[..., np.ndarray | complex]:
    if missing := sorted(map(str, expression.free_symbols - set(variables))):
        raise Error(f"{', '.join(missing)} has no value; give one in params, such as {missing[0]} = 1")
    if expression.is_Rational:
        return lambda *_: float(expression)
    # NumPy's functions refuse integers that outgrow 64 bits.
    huge = {n: sympy.Float(n, 17) for n in expression.atoms(sympy.Rational) if max(abs(n.p), n.q) > _LARGEST_INTEGER}
    # Users' names never reach the compiled text.
    anonymous = {variable: Symbol(f"_{k}", real=True) for k, variable in enumerate(variables)}
    body = expression.xreplace(huge | anonymous)
    return sympy.lambdify(list(anonymous.values()), body, ["scipy", "numpy"], docstring_limit=0)
