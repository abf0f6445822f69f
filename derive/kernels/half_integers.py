"""Powers of r times exp(-c r) as Matérn functions of half-integer order, which can be evaluated at r = 0."""

from collections.abc import Mapping
from math import factorial

import sympy
from sympy import Expr, S, Symbol

from derive.kernels.functions import Matern


def in_materns(expression: Expr, r: Symbol, square: Expr, twins: Mapping[Symbol, Symbol]) -> Expr:
    """The same function, if it has one such exponential and a pole in r. `square` is r², and `twins` maps x' to x.

    With r² in place of the square of one difference x - x' the spelling is unique, so all that can cancel does.
    """
    decays = [call for call in expression.atoms(sympy.exp) if call.has(r)]
    has_pole = any(power.base == r and power.exp.is_negative for power in expression.atoms(sympy.Pow))
    if len(decays) != 1 or not has_pole or not twins:
        return expression
    rate, decay = -decays[0].args[0] / r, sympy.Dummy()
    gaps = {sympy.Dummy(real=True): pair for pair in sympy.ordered(twins.items())}
    shift, gap = {x: twin + d for d, (twin, x) in gaps.items()}, next(iter(gaps))
    form, shifted = sympy.expand(square.xreplace(shift)), expression.xreplace({decays[0]: decay}).xreplace(shift)
    if rate.has(r, sympy.I) or rate.could_extract_minus_sign() or sympy.degree(form, gap) != 2:
        return expression
    polynomial, lowered = sympy.expand(shifted), sympy.expand(gap**2 + (r**2 - form) / form.coeff(gap, 2))
    if not polynomial.is_polynomial(gap, decay):
        return expression
    while powers := [p for p in polynomial.atoms(sympy.Pow) if p.base == gap]:
        polynomial = sympy.expand(polynomial.xreplace({p: p / gap**2 * lowered for p in powers}))
    terms = [(term / decay).as_coeff_exponent(r) for term in sympy.Add.make_args(polynomial)]
    if not all(n.is_Integer and not factor.has(r, decay) for factor, n in terms):
        return expression
    total = sympy.expand(sympy.Add(*(factor / rate**n * _damped_power(int(n), rate * r) for factor, n in terms)))
    return sympy.collect(total, list(sympy.ordered(total.atoms(Matern)))).xreplace(
        {d: x - twin for d, (twin, x) in gaps.items()}
    )


def _damped_power(n: int, z: Expr) -> Expr:
    """z^n exp(-z), from Matern(m + 1/2, z²) = sqrt(pi/2) exp(-z) times the reverse Bessel polynomial of degree m.

    Matern(-v, z²) is z^(-2v) Matern(v, z²), which gives the odd negative powers. The even ones keep their pole.
    """
    unit = sympy.sqrt(2 / sympy.pi)
    if n <= 0 and n % 2 == 0:
        return unit * z**n * Matern(S.Half, z**2)
    m, lowest, order = (n, 0, n + S.Half) if n > 0 else (-(n + 1) // 2, n, n * S.Half)
    sizes = {lowest + k: factorial(2 * m - k) // (2 ** (m - k) * factorial(k) * factorial(m - k)) for k in range(m + 1)}
    own = sizes.pop(n)
    return (unit * Matern(order, z**2) - sum(size * _damped_power(k, z) for k, size in sizes.items())) / own
