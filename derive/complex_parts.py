"""Real and imaginary parts that stay compact, where SymPy's own would expand into polar form."""

import sympy
from sympy import Expr

_REAL_ON_REALS = (sympy.exp, sympy.cos, sympy.sin, sympy.tan, sympy.cosh, sympy.sinh, sympy.tanh, sympy.erf)


def is_plainly_real(expression: Expr) -> bool:
    """Whether it is real wherever it is defined. SymPy's `is_real` gives up on every quotient."""
    if expression.is_Atom:
        return bool(expression.is_extended_real)
    if expression.is_Pow and not expression.exp.is_integer:
        return is_plainly_real(expression.exp) and is_plainly_nonnegative(expression.base)
    if expression.is_Add or expression.is_Mul or expression.is_Pow or isinstance(expression, _REAL_ON_REALS):
        return all(map(is_plainly_real, expression.args))
    return bool(expression.is_extended_real)


def is_plainly_nonnegative(expression: Expr) -> bool:
    """Whether it is real and not negative wherever it is defined."""
    if expression.is_Add and not expression.is_number:  # SymPy's own answer for a sum differentiates it.
        return all(map(is_plainly_nonnegative, expression.args))
    if expression.is_Mul:
        others = [factor for factor in expression.args if not is_plainly_nonnegative(factor)]
        return len(others) % 2 == 0 and all(
            is_plainly_nonnegative(-f) if f.is_Add else f.is_nonpositive for f in others
        )
    if expression.is_Pow and is_plainly_real(expression.exp):
        is_square = bool(expression.exp.is_even) and is_plainly_real(expression.base)
        return is_square or is_plainly_nonnegative(expression.base)
    return bool(expression.is_extended_nonnegative)


def real_and_imaginary(expression: Expr) -> tuple[Expr, Expr]:
    """Both parts; what cannot be split stays inside an unevaluated `re` or `im`."""
    return split(expression) or (sympy.re(expression, evaluate=False), sympy.im(expression, evaluate=False))


def conjugate(expression: Expr) -> Expr:
    if is_plainly_real(expression):
        return expression
    if expression.is_Add or expression.is_Mul or isinstance(expression, _REAL_ON_REALS):
        return expression.func(*map(conjugate, expression.args))
    if expression.is_Pow and (expression.exp.is_integer or is_plainly_nonnegative(expression.base)):
        return conjugate(expression.base) ** conjugate(expression.exp)
    return sympy.conjugate(expression, evaluate=bool(expression.is_Atom))


def split(expression: Expr) -> tuple[Expr, Expr] | None:
    """Both parts, if sums, products, integer powers and exponentials of real things and i are all there is."""
    if is_plainly_real(expression):
        return expression, sympy.S.Zero
    if expression == sympy.I:
        return sympy.S.Zero, sympy.S.One
    is_power = expression.is_Pow and expression.exp.is_Integer
    if not (is_power or expression.is_Add or expression.is_Mul or isinstance(expression, sympy.exp)):
        return None
    pairs = [pair for pair in map(split, expression.args) if pair]
    if len(pairs) < len(expression.args):
        return None
    if expression.is_Add:
        return sympy.Add(*(a for a, _ in pairs)), sympy.Add(*(b for _, b in pairs))
    a, b = pairs[0]
    if isinstance(expression, sympy.exp):
        return sympy.exp(a) * sympy.cos(b), sympy.exp(a) * sympy.sin(b)
    if is_power:
        base = (a, b) if expression.exp > 0 else (a / (a**2 + b**2), -b / (a**2 + b**2))
        pairs = [base] * abs(int(expression.exp))
    a, b = pairs[0]
    for c, d in pairs[1:]:
        a, b = a * c - b * d, a * d + b * c
    return a, b
