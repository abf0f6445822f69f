"""Familiar solutions of prod(z D - e) Y = z Y: exponentials, Airy functions and Bessel functions.

Applying z D - e to the solutions raises the exponent e by one, so the exponents matter only modulo the integers.
"""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, Rational

from derive.rules.ode.algebra.rational import T
from derive.rules.ode.basis import OdeBasis
from derive.rules.ode.branches import Site
from derive.rules.ode.constructions.hypergeometric import Hypergeometric

_MAX_RAISES = 12
"""Past this the elementary form is longer than the Bessel function, and cancels badly."""

_V = sympy.Dummy("v", positive=True)
"""The n-th root of z, or of -z."""


def familiar_bases(equation: Hypergeometric, site: Site) -> Iterator[OdeBasis]:
    yield from _exponentials(equation, site)
    if equation.order == 2:
        yield from _airy(equation, site)
        yield from _bessel(equation, site)
    elif equation.order == 4:
        yield from _two_bessels(equation, site)


def _exponentials(equation: Hypergeometric, site: Site) -> Iterator[OdeBasis]:
    """With exponents 1/n apart, Y = z^e exp(n z^(1/n))."""
    n, sign = equation.order, site.sign(equation.z)
    if (ladder := _ladder(equation.exponents, n)) is None or n > 6:
        return
    lowest, steps = ladder
    cores = []
    for k in range(sign < 0, n + 1, 2):
        growth, angle = n * _V * sympy.cos(sympy.pi * k / n), n * _V * sympy.sin(sympy.pi * k / n)
        cores += [sympy.exp(growth) * wave for wave in (sympy.cos(angle), sympy.sin(angle)) if wave != 0]
    solutions = _lifted(cores, lowest, steps, site.root(sign * equation.z, n), equation, site)
    yield OdeBasis(solutions, f"{equation.name}, in its elementary case")


def _airy(equation: Hypergeometric, site: Site) -> Iterator[OdeBasis]:
    high, low = equation.exponents
    pairs = {Rational(1, 3): (sympy.airyai, sympy.airybi), Rational(2, 3): (sympy.airyaiprime, sympy.airybiprime)}
    if (pair := pairs.get(high - low)) and (argument := site.root(9 * equation.z, 3)).is_rational_function(T):
        yield OdeBasis(tuple(site.raised(equation.z, low) * f(argument) for f in pair), "Airy's equation")


def _bessel(equation: Hypergeometric, site: Site) -> Iterator[OdeBasis]:
    high, low = equation.exponents
    order, sign = sympy.expand_mul(high - low), site.sign(equation.z)
    if order.is_real is False:
        return
    argument, factor = site.root(4 * sign * equation.z, 2), site.raised(equation.z, (high + low) / 2)
    first, second = (factor * f for f in _cylinder_functions(order, argument, sign))
    yield OdeBasis((first, second), equation.name)
    # The series stays real where SymPy would take a sign out of the first function's argument.
    if order.is_nonnegative:
        yield OdeBasis((equation.series(0, site), second), equation.name)


def _cylinder_functions(order: Expr, argument: Expr, sign: int) -> list[Expr]:
    pair = (sympy.besselj, sympy.bessely) if sign < 0 else (sympy.besseli, sympy.besselk)
    return [f(order, argument, evaluate=False) for f in pair]


def _two_bessels(equation: Hypergeometric, site: Site) -> Iterator[OdeBasis]:
    """With exponents in two pairs 1/2 apart, the operator is the product of Bessel's and the modified one."""
    first, *others = equation.exponents
    options = []
    for k, partner in enumerate(others):
        one, two = _ladder([first, partner], 2), _ladder(others[:k] + others[k + 1 :], 2)
        if one and two:
            options.append((one[0], two[0], one[1] + two[1]))
    if options:
        e, f, steps = min(options, key=lambda option: len(option[2]))
        order = sympy.expand_mul(2 * (e - f))
        order = -order if order.could_extract_minus_sign() else order
        cores = [y for sign in (-1, 1) for y in _cylinder_functions(order, 4 * _V, sign)]
        solutions = _lifted(cores, (e + f) / 2, steps, site.root(equation.z, 4), equation, site)
        yield OdeBasis(solutions, "a product of two of Bessel's operators")


def _ladder(exponents: Sequence[Expr], n: int) -> tuple[Expr, list[Expr]] | None:
    """The lowest exponent e, and the exponents to raise in turn to get from e, e + 1/n, ... to the given ones."""
    offsets = [sympy.expand(n * (e - exponents[0])) for e in exponents]
    if not all(offset.is_Integer for offset in offsets) or len({offset % n for offset in offsets}) < n:
        return None
    lowest, heights = exponents[0] + min(offsets) / n, [offset - min(offsets) for offset in offsets]
    if sum(height // n for height in heights) > _MAX_RAISES:
        return None
    return lowest, [lowest + height % n / n + j for height in heights for j in range(height // n)]


def _lifted(
    cores: Sequence[Expr], power: Expr, steps: Sequence[Expr], root: Expr, equation: Hypergeometric, site: Site
) -> tuple[Expr, ...]:
    """z^power core(root), with z D - e applied for each e in `steps`."""
    for e in steps:
        cores = [sympy.expand_mul(_V * core.diff(_V) / equation.order + (power - e) * core) for core in cores]
    grouped = (sympy.factor_terms(sympy.collect(core, core.atoms(sympy.Function))) if steps else core for core in cores)
    return tuple(site.raised(equation.z, power) * core.xreplace({_V: root}) for core in grouped)
