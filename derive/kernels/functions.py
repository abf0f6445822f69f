"""Two functions that exist only so that kernels can be differentiated and printed."""

import sympy
from sympy import Expr, S


class Switch(sympy.Function):
    """1 where the argument is not negative, else 0. It chooses between spellings, so its derivative is 0."""

    is_real = True
    torch_template = "switched({})"

    @classmethod
    def eval(cls, argument: Expr) -> Expr | None:
        return sympy.Integer(bool(argument >= 0)) if argument.is_comparable else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return S.Zero

    def _eval_power(self, exponent: Expr) -> Expr | None:
        return self if exponent.is_positive else None


class Matern(sympy.Function):
    """Matern(nu, r^2) = r^nu K_nu(r)."""

    is_real = True
    torch_template = "matern({}, {})"

    def fdiff(self, argindex: int = 2) -> Expr:
        order, square = self.args
        return -Matern(order - 1, square) / 2 if argindex == 2 else super().fdiff(argindex)


def one_sided(expression: Expr) -> Expr:
    """Kinks and jumps in terms of `Switch`. A derivative is then one-sided, which is right wherever it exists."""
    expression = expression.replace(sympy.Max, lambda a, *b: _larger(a, sympy.Max(*b)))
    expression = expression.replace(sympy.Min, lambda a, *b: -_larger(-a, -sympy.Min(*b)))
    expression = expression.replace(sympy.Heaviside, lambda z, *_: _side(z))
    expression = expression.replace(sympy.Abs, lambda z: abs(z) if z.has(sympy.I) else z * (2 * _side(z) - 1))
    return expression.replace(sympy.sign, lambda z: 2 * _side(z) - 1)


def _larger(a: Expr, b: Expr) -> Expr:
    side = _side(a - one_sided(b))
    return a * side + one_sided(b) * (1 - side)


def _side(z: Expr) -> Expr:
    """One switch for z, -z and 2 z, so that all of them break the tie at 0 the same way."""
    z = z.as_content_primitive(clear=False)[1]
    return 1 - Switch(-z) if z.could_extract_minus_sign() else Switch(z)


def without_cases(expression: Expr) -> Expr:
    """Each `Piecewise` as a sum of values times steps."""

    def summed(*cases: sympy.Tuple) -> Expr:
        (value, condition), *others = cases
        holds = _indicator(condition)
        return holds * value + (1 - holds) * summed(*others) if others else holds * value

    return expression.replace(sympy.Piecewise, summed)


def _indicator(condition: sympy.Basic) -> Expr:
    if isinstance(condition, sympy.And):
        return sympy.Mul(*map(_indicator, condition.args))
    if isinstance(condition, sympy.Or):
        return 1 - sympy.Mul(*(1 - _indicator(part) for part in condition.args))
    if hasattr(condition, "gts"):
        return sympy.Heaviside(condition.gts - condition.lts)
    return S.Zero if isinstance(condition, sympy.Eq) else S.One
