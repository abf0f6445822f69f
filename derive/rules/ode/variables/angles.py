"""The ways to make the trigonometric or hyperbolic functions of one angle rational in a single one of them."""

from collections.abc import Callable, Mapping

import sympy
from sympy import Dummy, Expr, cos, cosh, exp, sin, sinh, tan, tanh

from derive.rules.ode.algebra.rational import T
from derive.rules.ode.variables.generators import FieldGenerator, Naming

type Multiples = Mapping[Expr, tuple[int, Expr]]

_RATIOS: dict[type, Callable[[Expr, Expr], Expr]] = {
    function: ratio
    for functions, ratio in {
        (sin, sinh): lambda s, c: s,
        (cos, cosh): lambda s, c: c,
        (tan, tanh): lambda s, c: s / c,
        (sympy.cot, sympy.coth): lambda s, c: c / s,
        (sympy.sec, sympy.sech): lambda s, c: 1 / c,
        (sympy.csc, sympy.csch): lambda s, c: 1 / s,
    }.items()
    for function in functions
}


def circular(angle: Expr, multiples: Multiples) -> list[Naming]:
    k, w, half = Dummy("ratio"), Dummy("cofunction"), angle / 2

    def named(s: Expr, c: Expr, *generators: FieldGenerator) -> Naming:
        return Naming(generators, _expanded(multiples, sin, cos, s, c))

    halves = {1 - T: 2 * sin(half) ** 2, 1 + T: 2 * cos(half) ** 2}
    quarters = {1 - T: (cos(half) - sin(half)) ** 2, 1 + T: (cos(half) + sin(half)) ** 2}
    cosine = FieldGenerator(k, cos(angle), -w, angle, halves, {sympy.asin(T): angle})
    sine = FieldGenerator(k, sin(angle), w, angle, quarters, {sympy.asin(T): angle})
    return [
        named(w, k, cosine, FieldGenerator(w, sin(angle), k, angle, square=1 - k**2)),
        named(k, w, sine, FieldGenerator(w, cos(angle), -k, angle, square=1 - k**2)),
        named(k * w, w, _tangent(k, angle), FieldGenerator(w, cos(angle), -k * w, angle, square=1 / (1 + k**2))),
        named(2 * k / (1 + k**2), (1 - k**2) / (1 + k**2), _tangent(k, half)),
    ]


def _tangent(k: Dummy, angle: Expr) -> FieldGenerator:
    products = {1 + T**2: cos(angle) ** -2, T: sin(angle) / cos(angle)}
    return FieldGenerator(k, tan(angle), 1 + k**2, angle, products, {sympy.atan(T): angle})


def hyperbolic(angle: Expr, multiples: Multiples) -> list[Naming]:
    k, w, half = Dummy("ratio"), Dummy("cofunction"), angle / 2

    def named(s: Expr, c: Expr, *generators: FieldGenerator) -> Naming:
        return Naming(generators, _expanded(multiples, sinh, cosh, s, c))

    tangent = FieldGenerator(
        k, tanh(angle), 1 - k**2, angle, {1 + j * T: exp(j * angle) / cosh(angle) for j in (1, -1)}
    )
    cosine = FieldGenerator(k, cosh(angle), w, angle, {T - 1: 2 * sinh(half) ** 2, T + 1: 2 * cosh(half) ** 2})
    sine = FieldGenerator(k, sinh(angle), w, angle, {1 + T**2: cosh(angle) ** 2})
    return [
        named(k * w, w, tangent, FieldGenerator(w, cosh(angle), k * w, angle, square=1 / (1 - k**2))),
        named(w, k, cosine, FieldGenerator(w, sinh(angle), k, angle, square=k**2 - 1)),
        named(k, w, sine, FieldGenerator(w, cosh(angle), k, angle, square=k**2 + 1)),
    ]


def _expanded(multiples: Multiples, sine: type, cosine: type, s: Expr, c: Expr) -> dict[Expr, Expr]:
    """Each function of m angle + offset, where s and c are the sine and cosine of the angle."""
    angle, shift = Dummy(), Dummy()

    def value(function: type, m: int, offset: Expr) -> Expr:
        return sympy.expand_trig(function(m * angle + shift)).xreplace(
            {sine(angle): s, cosine(angle): c, shift: offset}
        )

    return {f: _RATIOS[f.func](value(sine, *at), value(cosine, *at)) for f, at in multiples.items()}
