"""Derivatives by the plain chain rule, several times quicker than SymPy's."""

import sympy
from sympy import Expr, S, Symbol


def derivative(expression: Expr, variable: Symbol, known: dict[Expr, Expr]) -> Expr:
    """SymPy's `diff` walks a shared subexpression anew each time, which makes fourth derivatives take seconds."""
    if expression not in known:
        known[expression] = _by_chain_rule(expression, variable, known)
    return known[expression]


def _by_chain_rule(expression: Expr, variable: Symbol, known: dict[Expr, Expr]) -> Expr:
    if expression.is_Atom:
        return S.One if expression == variable else S.Zero
    if isinstance(expression, sympy.re | sympy.im | sympy.conjugate):
        return expression.func(derivative(expression.args[0], variable, known), evaluate=False)
    if not (expression.is_Add or expression.is_Mul or expression.is_Pow or _has_plain_slopes(expression)):
        return expression.diff(variable)
    slopes = [derivative(part, variable, known) if isinstance(part, Expr) else S.Zero for part in expression.args]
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
