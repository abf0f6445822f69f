"""Functions written in terms of fewer functions. Each identity holds for principal values, on branch cuts too."""

from collections.abc import Callable

import sympy
from sympy import Expr, I, exp, log, pi, sqrt
from sympy.core.function import AppliedUndef

from derive.functions import damped_limit, power, ultraspherical, whole_power
from derive.interning import interned

_HALF = sympy.S.Half


def _exp(z: Expr) -> Expr:
    """Left unevaluated, which is faster."""
    return exp(z, evaluate=False)


def _asin(z: Expr) -> Expr:
    return -I * log(I * z + sqrt(1 - z**2))


_REWRITES: dict[type, Callable[..., Expr]] = {
    sympy.tan: lambda z: sympy.sin(z) / sympy.cos(z),
    sympy.cot: lambda z: sympy.cos(z) / sympy.sin(z),
    sympy.sec: lambda z: 1 / sympy.cos(z),
    sympy.csc: lambda z: 1 / sympy.sin(z),
    sympy.sinc: lambda z: sympy.sin(z) / z,
    sympy.tanh: lambda z: 1 - 2 / (_exp(2 * z) + 1),
    sympy.coth: lambda z: 1 + 2 / (_exp(2 * z) - 1),
    sympy.sech: lambda z: 1 / sympy.cosh(z),
    sympy.csch: lambda z: 1 / sympy.sinh(z),
    sympy.asin: _asin,
    sympy.acos: lambda z: pi / 2 - _asin(z),
    sympy.atan: lambda z: I * (log(1 - I * z) - log(1 + I * z)) / 2,
    sympy.acot: lambda z: sympy.atan(1 / z),
    sympy.asec: lambda z: sympy.acos(1 / z),
    sympy.acsc: lambda z: sympy.asin(1 / z),
    sympy.atan2: lambda y, x: -I * log((x + I * y) / sqrt(x**2 + y**2)),
    sympy.asinh: lambda z: log(z + sqrt(z**2 + 1)),
    sympy.acosh: lambda z: log(z + sqrt(z + 1) * sqrt(z - 1)),
    sympy.atanh: lambda z: (log(1 + z) - log(1 - z)) / 2,
    sympy.acoth: lambda z: sympy.atanh(1 / z),
    sympy.re: lambda z: (z + sympy.conjugate(z)) / 2,
    sympy.im: lambda z: (z - sympy.conjugate(z)) / (2 * I),
    sympy.erfc: lambda z: 1 - sympy.erf(z),
    sympy.erfi: lambda z: -I * sympy.erf(I * z, evaluate=False),
    sympy.factorial: lambda n: sympy.gamma(n + 1),
    sympy.lowergamma: lambda a, z: sympy.gamma(a) - sympy.uppergamma(a, z),
    sympy.hankel1: lambda n, z: sympy.besselj(n, z) + I * sympy.bessely(n, z),
    sympy.hankel2: lambda n, z: sympy.besselj(n, z) - I * sympy.bessely(n, z),
    sympy.jn: lambda n, z: sqrt(pi / 2) / sqrt(z) * sympy.besselj(n + _HALF, z, evaluate=False),
    sympy.yn: lambda n, z: sqrt(pi / 2) / sqrt(z) * sympy.bessely(n + _HALF, z, evaluate=False),
    sympy.laguerre: lambda n, z: sympy.assoc_laguerre(n, 0, z, evaluate=False),
    sympy.chebyshevt: lambda n, z: sympy.chebyshevu(n, z) - z * sympy.chebyshevu(n - 1, z),
    ultraspherical: lambda n, alpha, x: sympy.gegenbauer(n, alpha, x, evaluate=False),
    whole_power: sympy.Pow,
    power: sympy.Pow,
    damped_limit: lambda b, z, c: _exp(-c) * sympy.hyper([], [b], z),
    type(sympy.GoldenRatio): lambda: (1 + sqrt(5)) / 2,
}

# Times sqrt(2 / (pi z)), the Bessel functions of order -1/2 and 1/2.
_HALF_ORDERS: dict[type, Callable[[Expr], tuple[Expr, Expr]]] = {
    sympy.besselj: lambda z: (sympy.cos(z), sympy.sin(z)),
    sympy.bessely: lambda z: (sympy.sin(z), -sympy.cos(z)),
    sympy.besseli: lambda z: (sympy.cosh(z), sympy.sinh(z)),
    sympy.besselk: lambda z: (pi * exp(-z) / 2,) * 2,
}

PARITIES: dict[type, int] = {
    **dict.fromkeys((sympy.erf, sympy.Si, sympy.Shi, sympy.fresnels, sympy.fresnelc, sympy.sign), -1),
    sympy.Abs: 1,
}
"""f(-z) / f(z)."""


def rewritten(expression: Expr) -> Expr:
    """In more basic functions, or as it is."""
    kind = type(expression)
    if kind in _REWRITES:
        return _REWRITES[kind](*expression.args)
    if kind in _HALF_ORDERS and expression.args[0].is_Rational and expression.args[0].q == 2:
        return _half_order(kind, *expression.args)
    if kind is sympy.hyper:
        return _elementary_hyper(expression)
    if kind is sympy.Abs and not expression.args[0].is_extended_real:
        return sqrt(expression.args[0] * sympy.conjugate(expression.args[0]), evaluate=False)
    if isinstance(expression, AppliedUndef | sympy.Derivative | sympy.Subs):
        return expression.replace(lambda part: isinstance(part, AppliedUndef | sympy.Derivative | sympy.Subs), _in_jets)
    return expression


def _half_order(kind: type, order: Expr, z: Expr) -> Expr:
    if abs(order) == _HALF:
        return sqrt(2 / pi) / sqrt(z) * _HALF_ORDERS[kind](z)[bool(order > 0)]
    # One step of the recurrence towards those two.
    step = 1 if order > 0 else -1
    near, far = (kind(order - k * step, z, evaluate=False) for k in (1, 2))
    slope = 2 * (order - step) / z * near
    return {sympy.besseli: far - step * slope, sympy.besselk: far + step * slope}.get(kind, slope - far)


def _elementary_hyper(function: sympy.hyper) -> Expr:
    upper, lower, z = function.ap, function.bq, function.argument
    degrees = [-a for a in upper if a.is_Integer and a <= 0]
    if not upper and not lower:
        return exp(z)
    if len(upper) == 1 and not lower:
        return (1 - z) ** -upper[0]
    if not degrees:
        return function
    terms = [sympy.S.One]
    for k in range(min(degrees)):
        terms.append(terms[-1] * z * sympy.prod(a + k for a in upper) / sympy.prod(b + k for b in (*lower, 1)))
    return sympy.Add(*terms)


def _in_jets(part: Expr) -> Expr:
    if isinstance(part, AppliedUndef):
        return _jet(part.func, (0,) * len(part.args))(*part.args)
    if isinstance(part, sympy.Derivative):
        return part.expr.diff(*part.variable_count)
    if part.expr.has(sympy.Derivative, sympy.Integral):
        return part
    return part.expr.xreplace(dict(zip(part.variables, part.point, strict=True)))


@interned
def _jet(function: type, orders: tuple[int, ...]) -> type:
    """One derivative of an undefined function as a function of its own, so that it has a single spelling."""

    def fdiff(self: Expr, argindex: int = 1) -> Expr:
        return _jet(function, tuple(n + (k == argindex) for k, n in enumerate(orders, 1)))(*self.args)

    return type(f"{function.__name__}_{'_'.join(map(str, orders))}", (sympy.Function,), {"fdiff": fdiff})
