"""Hypergeometric functions, with real or complex parameters."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import scipy.special
from torch import Tensor

from codegen.runtime.special import Argument, analytic
from codegen.runtime.special_limit import confluent_limit_values, has_confluent_limit_formula
from codegen.runtime.special_series import (
    continued_hypergeometric,
    hypergeometric_polynomial,
    is_nonpositive_integer,
    plain_series,
)


def hyper(upper: Sequence[Argument], lower: Sequence[Argument], z: Argument) -> Tensor:
    """pFq(upper; lower; z). On the cut z > 1 it is NaN for real arguments, and the limit from below for complex."""
    return analytic(partial(hyper_values, len(upper)), partial(_hyper_slope, len(upper)), *upper, *lower, z)


def _hyper_slope(p: int, *arguments: Tensor) -> Tensor:
    upper, lower, z = arguments[:p], arguments[p:-1], arguments[-1]
    above = math.prod(upper)
    # The derivatives of a polynomial vanish, and must not go on to meet the pole of a lower parameter.
    lower = tuple(b + 0.5 * ((above == 0) & (b == b.real.round()) & (b.real <= 0)) for b in lower)
    return above * hyper([a + 1 for a in upper], [b + 1 for b in lower], z) / math.prod(lower)


def hyper_values(p: int, *arguments: np.ndarray) -> np.ndarray:
    """pFq on arrays: p upper parameters, the lower ones, and z."""
    *parameters, z = arguments
    if p == 0 and len(parameters) == 1 and has_confluent_limit_formula(parameters[0]):
        return confluent_limit_values(parameters[0], z)
    table, z, labels = as_parameter_table(*arguments)
    return _hyper_by_cases(table[:p], table[p:], z, labels).reshape(np.broadcast_shapes(*map(np.shape, arguments)))


def as_parameter_table(*arguments: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Parameters (count, n), z (n), and a label that is equal where broadcasting has repeated the parameters."""
    *parameters, z = arguments
    sets = np.broadcast_shapes(*map(np.shape, parameters))
    z, labels, *parameters = np.broadcast_arrays(z, np.arange(math.prod(sets)).reshape(sets), *parameters)
    return np.reshape(parameters, (len(parameters), z.size)), z.ravel(), labels.ravel()


def _hyper_by_cases(upper: np.ndarray, lower: np.ndarray, z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each point goes to the first method that suits it. Poles, the real cut and divergent series are left NaN."""
    values = np.full(z.shape, np.nan, z.dtype)
    pending = np.isfinite(z) & np.isfinite(upper).all(0) & np.isfinite(lower).all(0)

    def settle(suits: np.ndarray, method: Callable[..., np.ndarray], *extras: np.ndarray) -> None:
        if (chosen := np.flatnonzero(pending & suits)).size:
            values[chosen] = method(*(array[..., chosen] for array in (upper, lower, z, *extras)))
            pending[chosen] = np.isnan(values[chosen])

    settle(is_nonpositive_integer(upper).any(0) | (abs(z) < 1e-30), hypergeometric_polynomial)
    pending &= ~is_nonpositive_integer(lower).any(0) & (len(upper) <= len(lower) + 1)
    if len(lower) == 1 and len(upper):
        settle(is_nonpositive_integer(lower - upper).any(0), _transformed_polynomial)
    if len(lower) == len(upper) == 1:
        settle(abs(z) > 50, _kummer_far_out)
    if len(lower) == 1 and len(upper) == 2:
        settle(z == 1, _gauss_sum)
    settle(abs(z) < (0.6 if len(upper) > len(lower) else 60), plain_series)
    if len(upper) > len(lower):
        pending &= z != 1 if np.iscomplexobj(z) else z < 1
    settle(pending, continued_hypergeometric, labels)
    return values


def _transformed_polynomial(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Kummer's and Euler's transformations, where they end the series."""
    if len(upper) == 1:
        return np.exp(z) * hypergeometric_polynomial(lower - upper, lower, -z)
    power = lower[0] - upper.sum(0)
    return (1 - z) ** power * hypergeometric_polynomial(lower - upper, lower, z)


def _gauss_sum(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> np.ndarray:
    excess = lower[0] - upper.sum(0)
    value = scipy.special.gamma(lower[0]) * scipy.special.gamma(excess) * scipy.special.rgamma(lower - upper).prod(0)
    return np.where(excess.real > 0, value, np.inf)


def _kummer_far_out(upper: np.ndarray, lower: np.ndarray, z: np.ndarray) -> np.ndarray:
    """1F1 from its two asymptotic series (DLMF 13.7.2); NaN where they do not reach full precision."""
    a, b, w = upper[0], lower[0], z + 0j
    turn = np.where(w.imag < 0, -1j, 1j) * np.pi
    growing = np.exp(w) * w ** (a - b) * scipy.special.rgamma(a) * asymptotic_series(1 - a, b - a, 1 / w)
    algebraic = np.exp(a * (turn - np.log(w))) * scipy.special.rgamma(b - a) * asymptotic_series(a, a - b + 1, -1 / w)
    value = scipy.special.gamma(b) * (growing + algebraic)
    value = np.where(abs(a) + abs(b) < 60, value, np.nan)
    return value if np.iscomplexobj(z) else value.real


def asymptotic_series(a: np.ndarray, b: np.ndarray, z: np.ndarray) -> np.ndarray:
    """2F0(a, b; z); NaN where it does not reach full precision."""
    term, total, size = np.ones_like(z), np.ones_like(z), np.ones(len(z))
    for k in range(50):
        term = np.where(abs(term) < 1e-17, 0, term * (a + k) * (b + k) * z / (k + 1))
        total += term
        size += abs(term)
    return np.where((term == 0) & (size < 30 * abs(total)), total, np.nan)
