"""Whether the functions that a kernel describes have a given derivative. These are numerical checks."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import mpmath
import sympy
from sympy import Expr, Symbol

from derive.box import Box
from derive.compiling import lambdified
from derive.kernels.functions import Switch
from derive.kernels.parts import KernelParts
from derive.operator import Orders, stencil

_STEPS = (1e-10, 1e-14)
"""A coarse and a fine one, as shares of the box."""
_GROWTH = 1.01
"""A variance that grows by more than this factor from one step to the other is unbounded."""


def has_derivative(kernel: KernelParts, unknown: int, orders: Orders, box: Box) -> bool:
    """Whether D^orders of the unknown exists in mean square, at a typical point of `box`."""
    generator = random.Random(0)
    point = [generator.uniform(low, high) for low, high in box]
    neurons = [neuron for mixture in kernel.mixtures for neuron in mixture.left.row(unknown)]
    if not all(_kinks_allow(neuron, dict(zip(kernel.first, orders, strict=True))) for neuron in neurons):
        return False
    function = _in_mpmath(kernel.closed[unknown, unknown], kernel.first + kernel.second)
    with mpmath.workdps(60 + 40 * sum(orders)):
        coarse, fine = (_difference_variance(function, point, orders, [h * (b - a) for a, b in box]) for h in _STEPS)
        return bool(mpmath.isfinite(fine) and fine <= _GROWTH * coarse + mpmath.mpf(10) ** -40 * _unit(orders, box))


def _unit(orders: Orders, box: Box) -> float:
    return math.prod((high - low) ** (-2 * n) for n, (low, high) in zip(orders, box, strict=True))


@lru_cache(maxsize=16)
def _in_mpmath(expression: Expr, variables: tuple[Symbol, ...]) -> Callable[..., mpmath.mpf]:
    modules = [{"Switch": lambda z: int(z >= 0), "Matern": _matern}, "mpmath"]
    anonymous = {variable: Symbol(f"_{k}", real=True) for k, variable in enumerate(variables)}
    return lambdified(list(anonymous.values()), expression.xreplace(anonymous), modules)


def _matern(order: mpmath.mpf, square: mpmath.mpf) -> mpmath.mpf:
    r = mpmath.sqrt(square)
    return r**order * mpmath.besselk(order, r) if r else 2 ** (order - 1) * mpmath.gamma(order)


def _difference_variance(
    kernel: Callable, point: Sequence[float], orders: Orders, steps: Sequence[float]
) -> mpmath.mpf:
    """The variance of a difference quotient. It stays bounded as the steps shrink only if the derivative exists."""

    def moved(shifts: Orders) -> list[mpmath.mpf]:
        return [mpmath.mpf(x) + k * mpmath.mpf(h) for x, k, h in zip(point, shifts, steps, strict=True)]

    nodes = [(weight, moved(shifts)) for shifts, weight in stencil(orders)]
    try:
        total = mpmath.fsum(a * b * kernel(*here, *there) for a, here in nodes for b, there in nodes)
    except ZeroDivisionError, ValueError:
        return mpmath.inf
    return abs(total) / mpmath.fprod(mpmath.mpf(h) ** (2 * n) for h, n in zip(steps, orders, strict=True))


def _kinks_allow(neuron: Expr, orders: Mapping[Symbol, int]) -> bool:
    """Across each kink, the derivatives below the wanted one must be continuous."""
    for switch in neuron.atoms(Switch):
        crossing = [variable for variable, n in orders.items() if n and switch.has(variable)]
        jump = neuron.xreplace({switch: sympy.S.One}) - neuron.xreplace({switch: sympy.S.Zero})
        for n in range(sum(orders[variable] for variable in crossing)):
            if not _vanishes_on(jump.diff(crossing[0], n), switch.args[0], crossing[0]):
                return False
    return True


def _vanishes_on(jump: Expr, level: Expr, variable: Symbol) -> bool:
    """Whether `jump` is 0 where `level` is, for some typical values of everything but `variable`."""
    generator = random.Random(0)
    others = sorted((jump.free_symbols | level.free_symbols) - {variable}, key=str)
    values = {name: sympy.Rational(generator.randint(100, 900), 1009) for name in others}
    try:
        root = sympy.nsolve(level.xreplace(values), variable, 0.5, prec=40)
    except ValueError, ZeroDivisionError:
        return True  # The kink is not reached.
    here, beside = (abs(jump.xreplace(values | {variable: root + shift}).evalf(40)) for shift in (0, 0.01))
    return bool(here <= 1e-20 * beside)
