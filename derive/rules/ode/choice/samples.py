"""Values of solutions on the interval, to tell how well double precision keeps them apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import mpmath
import numpy as np
import sympy
from sympy import Expr

from derive.budget import spend
from derive.proof.regions.zeros import compiled, evaluation_steps
from derive.rules.ode.choice.interval import OdeInterval, typical

_LARGEST = 1e150
"""A neuron's square must neither overflow nor vanish."""
_EPSILON = float(np.finfo(float).eps)
_WORST_CONDITION = _EPSILON**-0.5
_STIFF = 30.0
"""Wavelengths or e-foldings on the interval."""


@dataclass(frozen=True)
class SampledBasis:
    """The values of a basis at points of the interval."""

    values: np.ndarray
    """Points by solutions, each solution scaled to a largest magnitude of 1."""
    sizes: np.ndarray
    """What each was divided by."""
    noise: float
    """The largest error of the formulas when every step is rounded to double precision."""

    @cached_property
    def parts(self) -> np.ndarray:
        """The real and the imaginary part of each solution in turn."""
        return np.stack([self.values.real, self.values.imag], axis=2).reshape(len(self.values), -1)

    def error(self, columns: np.ndarray) -> float:
        """The relative error to expect of the least favoured combination."""
        return self.noise / max(float(np.linalg.svd(columns, compute_uv=False)[-1]), 1 / _LARGEST)

    def most_independent_parts(self) -> list[int]:
        """As many as there are solutions, by pivoted Gram-Schmidt. The earlier of two equals wins."""
        columns, chosen = self.parts, []
        for _ in range(self.values.shape[1]):
            lengths = (columns**2).sum(axis=0)
            chosen.append(k := int((lengths >= 0.99 * lengths.max()).argmax()))
            columns = columns - columns[:, [k]] * (columns[:, k] @ columns) / max(lengths[k], 1 / _LARGEST)
        return sorted(chosen)


def sampled(solutions: Sequence[Expr], interval: OdeInterval) -> SampledBasis | None:
    """None if they cannot be evaluated, or leave the range of floating point."""
    evaluate, points = compiled(sympy.Tuple(*solutions), interval.x), _points(interval, 6 + 3 * len(solutions))
    spend(2 * len(points) * sum(map(evaluation_steps, solutions)))

    def table(bits: int) -> np.ndarray:
        with mpmath.workprec(bits):
            return np.array([[complex(value) for value in evaluate(mpmath.mpf(point))] for point in points])

    try:
        exact, rounded = table(100), table(53)
    except mpmath.libmp.NoConvergence, ValueError, ZeroDivisionError, OverflowError:
        return None
    sizes = abs(exact).max(axis=0)
    if not np.all((sizes > 1 / _LARGEST) & (sizes < _LARGEST)):
        return None
    return SampledBasis(exact / sizes, sizes, max(float((abs(rounded - exact) / sizes).max()), _EPSILON))


def are_nearly_dependent(solutions: Sequence[Expr], interval: OdeInterval) -> bool:
    """At the site, for typical parameters; never, if the equation's own scale shows the interval to be a bad guess."""
    *lower, first = (abs(complex(interval.site.value(typical(c, interval.x)))) for c in interval.coefficients)
    rate = max((c / first) ** (1 / (len(lower) - k)) for k, c in enumerate(lower)) if first else np.inf
    return rate * np.ptp(interval.core) < _STIFF and _wronskian_condition(solutions, interval) > _WORST_CONDITION


def _wronskian_condition(solutions: Sequence[Expr], interval: OdeInterval) -> float:
    """With derivatives in units of the interval."""
    n, (low, high) = len(solutions), interval.core
    evaluate = compiled(typical(sympy.Tuple(*solutions), interval.x), interval.x)
    with mpmath.workdps(20 + 8 * n):
        anchor, step = mpmath.mpf(float(interval.site.anchor)), mpmath.mpf(10) ** -8
        columns = zip(*(evaluate(anchor + k * step * (high - low)) for k in range(n)), strict=True)
        jets = [[mpmath.difference(column, k) / step**k for k in range(n)] for column in columns]
        return float(np.linalg.cond([[complex(entry / mpmath.norm(jet)) for entry in jet] for jet in jets]))


def _points(interval: OdeInterval, count: int) -> list[float]:
    """Much like Chebyshev's, which come close to the ends; but none is the middle, where a singular point may be."""
    low, high = interval.span if interval.is_given else interval.core
    return (low + (high - low) * np.sin(np.pi / 2 * (np.arange(count) + 0.4) / count) ** 2).tolist()
