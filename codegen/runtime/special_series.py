"""pFq anywhere in the plane: its series where that keeps its digits, and Taylor steps along its ODE beyond.

Parameters are arrays (p, n) and (q, n) for n points. Sums that may cancel run in NumPy's long double.
"""

import decimal
import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

_MOST_CANCELLATION = 2e-15 / float(np.finfo(np.longdouble).eps)
_MOST_TERMS = 4000
_MOST_STEPS = 20000


def _extended(array: np.ndarray) -> np.ndarray:
    return array.astype(np.result_type(array, np.longdouble))


def _summed_series(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the series, and of its terms' sizes: infinite if it has not converged."""
    totals, sizes, active = np.zeros_like(z), np.ones(len(z), z.real.dtype), np.arange(len(z))
    term, negligible = np.ones_like(z), np.finfo(z.dtype).eps / 8
    for first in range(0, _MOST_TERMS, 8):
        total, largest = np.zeros_like(term), abs(term)
        for k in range(first, first + 8):
            total += term
            below = reduce(np.multiply, lower + k, k + 1.0)
            term = term * (reduce(np.multiply, upper + k, z) / np.where(below == 0, 1, below))
            term[(below == 0) & (term != 0)] = np.inf
            if k % 2:
                largest = np.maximum(largest, abs(term))
        totals[active] += total
        sizes[active] += 3 * largest
        # Terms may grow again until k has passed every negative parameter.
        going = (abs(term) > negligible * sizes[active]) | ((term != 0) & (lower.real < -first).any(0))
        upper, lower, z, term, active = (array[..., going] for array in (upper, lower, z, term, active))
        if not active.size:
            break
    sizes[active] = np.inf
    return totals, sizes


def plain_series(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> np.ndarray:
    """In double precision, which is quick; NaN where that costs more than two digits."""
    total, size = _summed_series(upper, lower, z)
    return np.where(size < 100 * abs(total), total, np.nan)


def hypergeometric_polynomial(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> np.ndarray:
    """A series that ends. Steps along the ODE would drift towards a faster solution, so add digits instead."""
    total, size = _summed_series(_extended(upper), _extended(lower), _extended(z))
    for k in np.flatnonzero(np.isfinite(size) & (size > _MOST_CANCELLATION * abs(total))):
        with decimal.localcontext(prec=40 + int(np.log10(size[k]))):
            value = _decimal_polynomial(upper[:, k], lower[:, k], z[k])
        total[k] = value if np.iscomplexobj(z) else value.real
    return total


def _decimal_polynomial(upper: np.ndarray, lower: np.ndarray, z: complex) -> complex:
    def pair(number: complex, shift: int = 0) -> tuple[Any, Any]:
        return decimal.Decimal(number.real) + shift, decimal.Decimal(number.imag)

    def times(u: tuple[Any, Any], v: tuple[Any, Any]) -> tuple[Any, Any]:
        return u[0] * v[0] - u[1] * v[1], u[0] * v[1] + u[1] * v[0]

    degree = min(int(-a.real) for a in upper if is_nonpositive_integer(a))
    total = pair(1)
    for k in reversed(range(degree)):
        x, y = reduce(times, (pair(b, k) for b in lower), pair(k + 1))
        real, imag = reduce(times, (total, (x, -y), pair(z), *(pair(a, k) for a in upper)))
        total = 1 + real / (x * x + y * y), imag / (x * x + y * y)
    return complex(*total)


def is_nonpositive_integer(number: Any) -> Any:
    return (number == np.round(number.real)) & (number.real <= 0)


def continued_hypergeometric(upper: np.ndarray, lower: np.ndarray, z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """pFq for p <= q + 1."""
    return by_taylor_polynomials(_jet_by_continuation, upper, lower, z, labels)


def by_taylor_polynomials(
    jet_at: Callable[..., np.ndarray], upper: np.ndarray, lower: np.ndarray, z: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """A solution of the ODE from its jets at a few anchors, shared by close points whose parameters have one label."""
    spacing = 2.0 ** np.floor(np.log2(_safe_step(upper, lower, z)))
    centres = np.round(z / spacing) * spacing
    side = np.sign(z.imag)
    first, group = _distinct_rows(labels, centres.real, centres.imag, spacing, side)
    upper, lower, anchors, steps = (_extended(a[..., first]) for a in (upper, lower, centres, spacing))
    jet = jet_at(upper, lower, anchors, side[first])
    offset, total = (z - centres) / spacing, np.zeros_like(z)
    for k, scaled in reversed(list(enumerate(_scaled_derivatives(upper, lower, anchors, jet, steps, 26)))):
        total *= offset
        total += (scaled / float(math.factorial(k))).astype(z.dtype)[group]
    return total


def _distinct_rows(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index of one row of each kind, and the kind of each row."""
    order = np.lexsort(columns)
    is_new = np.append(True, np.any([np.diff(column[order]) != 0 for column in columns], axis=0))
    group = np.empty_like(order)
    group[order] = np.cumsum(is_new) - 1
    return order[is_new], group


def _falling_coefficients(parameters: np.ndarray, order: int) -> np.ndarray:
    """c such that the product of (z D + a) over the parameters is the sum of c[j] z^j D^j, for j <= order."""
    coefficients = np.zeros((order + 1, parameters.shape[1]), parameters.dtype)
    coefficients[0] = 1
    for a in parameters:
        coefficients = np.roll(coefficients, 1, axis=0) + (np.arange(order + 1)[:, None] + a) * coefficients
    return coefficients


def _ode_coefficients(left: np.ndarray, right: np.ndarray, z: np.ndarray) -> np.ndarray:
    """c such that the sum of c[j] z^j D^j f is 0. The ODE is prod(z D + b) f' = prod(z D + a) f."""
    coefficients = -z * right
    coefficients[1:] += left[:-1]
    return coefficients


def _safe_step(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> np.ndarray:
    """A distance from z that is well short of the singular points, and over which no solution changes much."""
    order = len(lower) + 1
    sizes = abs(_ode_coefficients(_falling_coefficients(lower, order), _falling_coefficients(upper, order), z))
    rate = np.max([(sizes[j] / sizes[order]) ** (1 / (order - j)) for j in range(order)], axis=0)
    clearance = np.minimum(abs(z), abs(z - 1)) if len(upper) == order else abs(z)
    return np.minimum(clearance / 4, 2 * abs(z) / rate)


def _scaled_derivatives(
    upper: np.ndarray, lower: np.ndarray, z: np.ndarray, jet: np.ndarray, step: np.ndarray, count: int
) -> np.ndarray:
    """step^k times the k-th derivative at z, for k < count. Each derivative obeys the ODE with parameters + 1."""
    order = len(jet)
    left, right = _falling_coefficients(lower, order), _falling_coefficients(upper, order)
    degrees = np.arange(order + 1)[:, None]
    powers = (step / z) ** (order - degrees)
    scaled = np.empty((count, len(z)), jet.dtype)
    scaled[:order] = jet * step ** degrees[:-1]
    for k in range(count - order):
        weights = _ode_coefficients(left, right, z) * powers
        scaled[k + order] = -(weights[:-1] * scaled[k : k + order]).sum(0) / weights[-1]
        left[:-1] += degrees[1:] * left[1:]
        right[:-1] += degrees[1:] * right[1:]
    return scaled


def _jet_by_series(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The derivatives below the ODE's order, and whether the series kept their digits."""
    factor, jet, is_accurate = np.ones_like(z), [], np.ones(len(z), bool)
    for k in range(len(lower) + 1):
        total, size = _summed_series(upper + k, lower + k, z)
        is_accurate &= size < _MOST_CANCELLATION * abs(total)
        jet.append(factor * total)
        factor = factor * (upper + k).prod(0) / (lower + k).prod(0)
    return np.array(jet), is_accurate


def _last_accurate_series(upper: np.ndarray, lower: np.ndarray, goal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A point on the way from 0 to the goal, as far as the series can be trusted, and the jet there."""
    reach = 0.7 if len(upper) > len(lower) else 30.0 ** (len(lower) + 1 - len(upper))
    z = goal * np.minimum(1, reach / abs(goal))
    z *= np.minimum(1, 150 / abs(z * upper.prod(0) / (1 + abs(lower)).prod(0)))  # Large parameters cancel sooner.
    jet, is_accurate = _jet_by_series(upper, lower, z)
    while (poor := np.flatnonzero(~is_accurate & (abs(z) > 1e-30))).size:
        z[poor] /= 3
        jet[:, poor], is_accurate[poor] = _jet_by_series(upper[:, poor], lower[:, poor], z[poor])
    return z, jet


def _jet_by_continuation(upper: np.ndarray, lower: np.ndarray, z: np.ndarray, side: np.ndarray) -> np.ndarray:
    goals = [z]
    if len(upper) > len(lower) and np.iscomplexobj(z):
        # Go round the branch point at 1, but closely: off the axis an oscillating solution grows.
        berth = 1 / (2 + abs(upper).prod(0))
        is_behind = (z.real > 1) & (abs(z.imag) < berth * z.real)
        goals.insert(0, np.where(is_behind, 1 + np.where(side > 0, 1j, -1j) * berth, z))
    position, jet = _last_accurate_series(upper, lower, goals[0])
    for goal in goals:
        march_along_ode(upper, lower, position, jet, goal)
    return jet


def march_along_ode(upper: np.ndarray, lower: np.ndarray, z: np.ndarray, jet: np.ndarray, goal: np.ndarray) -> None:
    """Move z to the goal in a straight line, and the jet with it."""
    terms = 34
    inverse_factorials = 1 / np.cumprod(np.arange(terms, dtype=np.longdouble).clip(1))
    for _ in range(_MOST_STEPS):
        moving = np.flatnonzero((z != goal) & np.isfinite(jet[0]))
        if not moving.size:
            return
        a, b, here, gap = upper[:, moving], lower[:, moving], z[moving], (goal - z)[moving]
        share = _safe_step(a, b, here) / abs(gap)
        z[moving] = np.where(share >= 1, goal[moving], here + share * gap)
        step = z[moving] - here
        scaled = _scaled_derivatives(a, b, here, jet[:, moving], step, terms + len(jet))
        jet[:, moving] = [inverse_factorials @ scaled[k : k + terms] / step**k for k in range(len(jet))]
    raise OverflowError(f"a hypergeometric function was asked for too far out, at |z| = {abs(goal).max():.3g}")
