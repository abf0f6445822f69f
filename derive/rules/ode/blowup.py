"""Whether solutions that were left out are truly singular, and not only written so, as sin(r) / r is."""

from collections.abc import Callable, Sequence
from math import log10

import mpmath
from sympy import Expr

from derive.rules.ode.interval import Interval, typical
from derive.rules.ode.zeros import compiled

_NEAR, _NEARER = 1e-5, 1e-11
"""Distances from the singular point, as shares of the way to the middle of the interval."""
_DERIVATIVES = 6


def growth_rates(solutions: Sequence[Expr], interval: Interval) -> list[tuple[float, ...]] | None:
    """For each solution and singular point, the e of the leading term (x - point)^e that is not smooth.

    None unless each solution has such a term, and no two could cancel in a regular combination.
    """
    functions = [compiled(typical(solution, interval.x), interval.x) for solution in solutions]
    rates = [tuple(_rate(f, point, interval) for point in interval.singular_points) for f in functions]
    columns = [[rate for rate in column if rate < _DERIVATIVES] for column in zip(*rates, strict=True)]
    if any(min(row) == _DERIVATIVES for row in rates) or any(len(set(column)) < len(column) for column in columns):
        return None
    return rates


def _rate(f: Callable, point: float, interval: Interval) -> float:
    way = float(interval.site.anchor) - point
    with mpmath.workdps(30):
        near, nearer = (
            mpmath.diffs(f, mpmath.mpf(point) + share * way, _DERIVATIVES - 1) for share in (_NEAR, _NEARER)
        )
        for k, (a, b) in enumerate(zip(near, nearer, strict=True)):
            if abs(b) > 10 * abs(a) > 0:
                return round(k - float(mpmath.log10(abs(b / a))) / log10(_NEAR / _NEARER), 1)
    return _DERIVATIVES
