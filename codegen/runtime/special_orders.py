"""Bessel functions whose order may be complex, which SciPy lacks."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.special
from torch import Tensor

from codegen.runtime.special import Argument, analytic
from codegen.runtime.special_bessel import regular_bessel_slope, singular_bessel_slope
from codegen.runtime.special_hyper import hyper_values


def besselj_any_order(order: Argument, z: Argument) -> Tensor:
    values = partial(_by_order, scipy.special.jv, partial(_first_kind, -1))
    return analytic(values, partial(regular_bessel_slope, besselj_any_order, -1), order, z)


def besseli_any_order(order: Argument, z: Argument) -> Tensor:
    values = partial(_by_order, scipy.special.iv, partial(_first_kind, 1))
    return analytic(values, partial(regular_bessel_slope, besseli_any_order, 1), order, z)


def bessely_any_order(order: Argument, z: Argument) -> Tensor:
    values = partial(_by_order, scipy.special.yv, _second_kind)
    return analytic(values, partial(singular_bessel_slope, bessely_any_order, 1), order, z)


def besselk_any_order(order: Argument, z: Argument) -> Tensor:
    values = partial(_by_order, scipy.special.kv, _macdonald)
    return analytic(values, partial(singular_bessel_slope, besselk_any_order, -1), order, z)


def hankel1_any_order(order: Argument, z: Argument) -> Tensor:
    values = partial(_by_order, scipy.special.hankel1, partial(_third_kind, 1j))
    return analytic(values, partial(singular_bessel_slope, hankel1_any_order, 1), order, z)


def hankel2_any_order(order: Argument, z: Argument) -> Tensor:
    values = partial(_by_order, scipy.special.hankel2, partial(_third_kind, -1j))
    return analytic(values, partial(singular_bessel_slope, hankel2_any_order, 1), order, z)


def _by_order(
    if_real: Callable[..., np.ndarray], if_complex: Callable[..., np.ndarray], order: np.ndarray, z: np.ndarray
) -> np.ndarray:
    values = if_real(order.real, z)
    return np.where(order.imag == 0, values, if_complex(order, z)) if np.iscomplexobj(order) else values


def _first_kind(sign: int, order: np.ndarray, z: np.ndarray) -> np.ndarray:
    return (z / 2) ** order * scipy.special.rgamma(order + 1) * hyper_values(0, order + 1, sign * z * z / 4)


def _second_kind(order: np.ndarray, z: np.ndarray) -> np.ndarray:
    return (_first_kind(-1, order, z) * np.cos(np.pi * order) - _first_kind(-1, -order, z)) / np.sin(np.pi * order)


def _third_kind(unit: complex, order: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Through K, since J + iY cancels in the half plane where the function decays."""
    decaying = 2 / (np.pi * unit) * np.exp(-unit * np.pi * order / 2) * _macdonald(order, -unit * z)
    difference = _first_kind(-1, -order, z) - np.exp(-unit * np.pi * order) * _first_kind(-1, order, z)
    return np.where((unit * z).real < 0, decaying, difference / (unit * np.sin(np.pi * order)))


def _macdonald(order: np.ndarray, z: np.ndarray) -> np.ndarray:
    """K. Where I(-order) - I(order) cancels, the trapezoid rule on the integral of exp(-z cosh t) cosh(order t)."""
    difference = np.pi / 2 * (_first_kind(1, -order, z) - _first_kind(1, order, z)) / np.sin(np.pi * order)
    spacing, root = 1 / 8, np.sqrt(2 * z)
    nodes = np.arange(spacing / 2, 8 + np.sqrt(abs(order.real).max(initial=0)), spacing)
    terms = (np.exp(-s * s) * np.cosh(2 * order * np.arcsinh(s / root)) / np.sqrt(2 * z + s * s) for s in nodes)
    return np.where(z.real > np.maximum(1, abs(order.imag)), 2 * spacing * np.exp(-z) * sum(terms), difference)
