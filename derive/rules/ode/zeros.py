"""The real zeros of a function without parameters on an interval, found numerically."""

from collections.abc import Callable

import mpmath
import sympy
from sympy import Expr, Symbol

from derive.budget import remembered, spend
from derive.compiling import lambdified
from derive.sizes import nodes

type Span = tuple[float, float]

_GRID = 512
_GOLDEN = (5**0.5 - 1) / 2
_SEARCH_STEPS = 70
"""Enough for a golden-section search to take a cell of the grid down to rounding."""
_DIP = 0.9
"""A shallower minimum on the grid is rounding noise, or is far from zero."""
_DEPTH = 1e-9
"""A minimum this far below its neighbours on the grid is a zero."""
_DERIVATIVES = {
    "airyaiprime": lambda z: mpmath.airyai(z, derivative=1),
    "airybiprime": lambda z: mpmath.airybi(z, derivative=1),
}


def compiled(expression: Expr, x: Symbol) -> Callable:
    """For mpmath, at the precision of the call."""
    numeric = expression.xreplace({root: root.eval_approx(40) for root in expression.atoms(sympy.CRootOf)})
    return lambdified(x, numeric, [_DERIVATIVES, "mpmath"], dummify=True)


def evaluation_steps(expression: Expr) -> int:
    """What one value of `compiled` spends. A function costs as much as several arithmetic operations."""
    return 2 * nodes(expression) + 20 * len(expression.atoms(sympy.Function))


def tolerance(span: Span) -> float:
    """Points closer than this are one: an end such as pi/2 arrives rounded."""
    return 1e-12 * max(abs(span[0]), abs(span[1]))


@remembered
def zeros(function: Expr, x: Symbol, span: Span) -> tuple[float, ...]:
    """In increasing order, ends included."""
    if function.is_polynomial(x) and (polynomial := sympy.Poly(function, x)).domain in (sympy.ZZ, sympy.QQ):
        found = [float(root) for root in polynomial.real_roots(radicals=False)]
    else:
        spend(_GRID * evaluation_steps(function))
        found = _minima(_magnitude(function, x), span)
    slack = tolerance(span)
    return tuple(sorted({point for point in found if span[0] - slack <= point <= span[1] + slack}))


def exact_zero(function: Expr, x: Symbol, point: float) -> Expr | None:
    """The zero that rounds to `point`."""
    guesses = [sympy.Rational(point / float(unit)).limit_denominator(1000) * unit for unit in (sympy.S.One, sympy.pi)]

    def first(candidates: list[Expr]) -> Expr | None:
        near = (zero for zero in candidates if abs(complex(zero) - point) <= _DEPTH * (1 + abs(point)))
        return next((zero for zero in near if sympy.expand(function.subs(x, zero)) == 0), None)

    if (zero := first(guesses)) is not None:
        return zero
    try:
        return first(sympy.solve(function, x))
    except NotImplementedError:
        return None


def _magnitude(function: Expr, x: Symbol) -> Callable[[float], float]:
    evaluate = compiled(function, x)

    def magnitude(point: float) -> float:
        try:
            return float(abs(evaluate(mpmath.mpf(point))))
        except ZeroDivisionError:
            return float("inf")

    return magnitude


def _minima(magnitude: Callable[[float], float], span: Span) -> list[float]:
    """The local minima that reach zero. A change of sign would miss double zeros."""
    step = (span[1] - span[0]) / _GRID
    points = [span[0] + k * step for k in range(-1, _GRID + 2)]
    values = [magnitude(point) for point in points]
    found = []
    for k in range(1, len(points) - 1):
        rim = max(values[k - 1], values[k + 1])
        if values[k - 1] > values[k] <= values[k + 1] and values[k] < _DIP * rim:
            floor = _DEPTH * rim
            point = points[k] if values[k] <= floor * _DEPTH**0.5 else _lowest(magnitude, points[k - 1], points[k + 1])
            found += [point] if magnitude(point) <= floor else []
    return found


def _lowest(magnitude: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(_SEARCH_STEPS):
        left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        low, high = (low, right) if magnitude(left) < magnitude(right) else (left, high)
    return (low + high) / 2
