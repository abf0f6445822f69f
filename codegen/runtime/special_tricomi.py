"""Tricomi's confluent function U. SciPy's is real only, and loses digits."""

import numpy as np
from torch import Tensor

from codegen.runtime.special import Argument, analytic
from codegen.runtime.special_hyper import as_parameter_table, asymptotic_series
from codegen.runtime.special_series import (
    by_taylor_polynomials,
    hypergeometric_polynomial,
    is_nonpositive_integer,
    march_along_ode,
)


def hyperu(a: Argument, b: Argument, z: Argument) -> Tensor:
    return analytic(_hyperu_values, lambda a, b, z: -a * hyperu(a + 1, b + 1, z), a, b, z)


def _hyperu_values(*arguments: np.ndarray) -> np.ndarray:
    (a, b), z, labels = as_parameter_table(*arguments)
    upper = np.array([a, a - b + 1])
    values = z**-a * asymptotic_series(a, a - b + 1, -1 / z)
    if (ends := is_nonpositive_integer(upper).any(0)).any():
        values[ends] = z[ends] ** -a[ends] * hypergeometric_polynomial(upper[:, ends], upper[:0, ends], -1 / z[ends])
    is_defined = np.isfinite(z + a + b) & (z != 0 if np.iscomplexobj(z) else z > 0)
    if (near := np.isnan(values) & is_defined).any():
        values[near] = by_taylor_polynomials(_hyperu_jet, a[None, near], b[None, near], z[near], labels[near])
    return values.reshape(np.broadcast_shapes(*map(np.shape, arguments)))


def _hyperu_jet(upper: np.ndarray, lower: np.ndarray, z: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Come in from where the asymptotic series holds, on a path along which the other solution, e^z, dies away."""
    a, b = upper[0], lower[0]
    corner = np.where(z.real > 0, z, z.imag * 1j + np.where(side < 0, -2j, 2j)) if np.iscomplexobj(z) else z
    far = corner + 60 + (abs(a) + 2) * (abs(a - b) + 2)
    jet = np.array([(-a) ** k * far ** -(a + k) * asymptotic_series(a + k, a - b + 1, -1 / far) for k in (0, 1)])
    for goal in (corner, z):
        march_along_ode(upper, lower, far, jet, goal)
    return jet
