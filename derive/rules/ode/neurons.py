"""Real neurons from solutions that may be written with complex numbers, and the digits they keep in floating point."""

from collections.abc import Sequence
from dataclasses import dataclass

import mpmath
import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.family import Part
from derive.rules.ode.interval import Interval
from derive.rules.ode.obstacles import is_real
from derive.rules.ode.zeros import compiled

_LARGEST = 1e150
"""A neuron's square must neither overflow nor vanish."""


@dataclass(frozen=True)
class Neurons:
    profiles: tuple[Expr, ...]
    part: Part = "whole"
    conditions: tuple[Boolean, ...] = ()
    error: float = 0.0
    """The relative error to expect of a combination in double precision, where that was measured."""


def neurons(solutions: Sequence[Expr], coefficients: Sequence[Expr], interval: Interval) -> Neurons:
    """Neurons that span the solutions, and are real if the equation is."""
    is_whole = any(c.has(sympy.I) for c in coefficients) or all(is_real(y, interval.site) for y in solutions)
    if any(y.free_symbols - {interval.x} for y in solutions):
        return Neurons(tuple(solutions)) if is_whole else _for_all_parameters(solutions, coefficients, interval)
    if is_whole and not interval.is_given:
        return Neurons(tuple(solutions))
    return _measured(solutions, interval, is_whole)


def _for_all_parameters(solutions: Sequence[Expr], coefficients: Sequence[Expr], interval: Interval) -> Neurons:
    """Which parts are independent depends on the values, so take all, unless an immaterial sign is all that matters."""

    def are_real(positive: Sequence[Symbol]) -> bool:
        assumed = {p: sympy.Dummy(positive=True) for p in positive}
        return all(is_real(y.xreplace(assumed), interval.site) for y in solutions)

    parameters = sympy.ordered(set().union(*(y.free_symbols for y in solutions)) - {interval.x})
    needed = [p for p in parameters if all(c.xreplace({p: -p}) == c for c in coefficients)]
    if not are_real(needed):
        return Neurons(tuple(solutions), "both")
    for p in list(needed):
        if are_real(fewer := [q for q in needed if q != p]):
            needed = fewer
    return Neurons(tuple(solutions), conditions=tuple(p > 0 for p in needed))


def _measured(solutions: Sequence[Expr], interval: Interval, is_whole: bool) -> Neurons:
    import numpy as np

    evaluate = compiled(list(solutions), interval.x)
    points = _points(interval, 8 + 4 * len(solutions))
    with mpmath.workdps(30):
        exact = np.array([[complex(value) for value in evaluate(mpmath.mpf(point))] for point in points])
    sizes = abs(exact).max(axis=0)
    if not np.all((sizes > 1 / _LARGEST) & (sizes < _LARGEST)):
        return Neurons(tuple(solutions), "whole" if is_whole else "both", error=float("inf"))
    with mpmath.workprec(53):
        rounded = np.array([[complex(value) for value in evaluate(mpmath.mpf(point))] for point in points])
    noise, columns = max((abs(rounded - exact) / sizes).max(), 2e-16), exact / sizes
    if is_whole:
        return Neurons(tuple(solutions), error=noise / np.linalg.svd(columns, compute_uv=False)[-1])
    parts = np.stack([columns.real, columns.imag], axis=2).reshape(len(points), -1)
    chosen = _most_independent(parts, len(solutions))
    error = noise / max(np.linalg.svd(parts[:, chosen], compute_uv=False)[-1], 1e-300)
    if all(k ^ 1 in chosen for k in chosen):
        return Neurons(tuple(solutions[k // 2] for k in chosen[::2]), "both", error=error)
    return Neurons(tuple(solutions[k // 2] * (-sympy.I if k % 2 else 1) for k in chosen), "real", error=error)


def _points(interval: Interval, count: int) -> list[float]:
    """Chebyshev points, which come close to the ends without meeting a singular one."""
    low, high = interval.span if interval.is_given else interval.core
    return [low + (high - low) * float(mpmath.sinpi((k + 0.4) / count / 2)) ** 2 for k in range(count)]


def _most_independent(columns: "np.ndarray", count: int) -> list[int]:
    """Pivoted Gram-Schmidt, in which the earlier of two equal columns wins."""
    chosen = []
    for _ in range(count):
        lengths = (columns**2).sum(axis=0)
        chosen.append(k := int((lengths >= 0.99 * lengths.max()).argmax()))
        columns = columns - columns[:, [k]] * (columns[:, k] @ columns) / max(lengths[k], 1e-300)
    return sorted(chosen)
