"""Where a locus in one variable lies on an interval, found numerically. It guides the rules, and proves nothing."""

from collections.abc import Callable, Iterable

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


@remembered
def vanishing_factors(base: Expr, x: Symbol) -> tuple[Expr, ...]:
    """Factors with the same zeros in x as `base`, each written with a canonical sign."""
    if not base.has(x):
        return ()
    roots = (power for power in base.atoms(sympy.Pow) if not power.exp.is_Integer)
    names = {node: sympy.Dummy() for node in (*base.atoms(sympy.Function), *roots)}
    meanings = {name: node for node, name in names.items()}
    numerator = sympy.factor(base.xreplace(names)).as_numer_denom()[0]
    parts = (part.as_base_exp()[0].xreplace(meanings).as_base_exp()[0] for part in sympy.Mul.make_args(numerator))
    return tuple(-part if part.could_extract_minus_sign() else part for part in parts if part.has(x))


def fixed_zeros(bases: Iterable[Expr], x: Symbol, span: Span) -> list[float]:
    """The points of the span at which some base vanishes, whatever the parameters are."""
    factors = {factor for base in bases for factor in vanishing_factors(base, x)}
    plain = {factor for factor in factors if factor.free_symbols == {x}}
    at_origin = span[0] <= 0 <= span[1] and any(factor.subs(x, 0) == 0 for factor in factors - plain)  # as sin(a x) is
    return [point for factor in plain for point in zeros(factor, x, span)] + [0.0] * at_origin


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
