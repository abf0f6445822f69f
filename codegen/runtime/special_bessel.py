"""Bessel, Hankel and Airy functions. Those of torch.special have no gradient, and lose up to ten digits."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.special
from torch import Tensor

from codegen.runtime.special import Argument, analytic, is_fixed_zero

type Cylinder = Callable[[Argument, Argument], Tensor]


def besselj(order: Argument, z: Argument) -> Tensor:
    return analytic(besselj_values, partial(regular_bessel_slope, besselj, -1), order, z)


def besseli(order: Argument, z: Argument) -> Tensor:
    return analytic(besseli_values, partial(regular_bessel_slope, besseli, 1), order, z)


def bessely(order: Argument, z: Argument) -> Tensor:
    return analytic(_bessely_values, partial(singular_bessel_slope, bessely, 1), order, z)


def besselk(order: Argument, z: Argument) -> Tensor:
    return analytic(_besselk_values, partial(singular_bessel_slope, besselk, -1), order, z)


def hankel1(order: Argument, z: Argument) -> Tensor:
    return analytic(partial(_hankel_values, 1j), partial(singular_bessel_slope, hankel1, 1), order, z)


def hankel2(order: Argument, z: Argument) -> Tensor:
    return analytic(partial(_hankel_values, -1j), partial(singular_bessel_slope, hankel2, 1), order, z)


def regular_bessel_slope(function: Cylinder, sign: int, order: Tensor, z: Tensor) -> Tensor:
    """The recurrence that does not divide by z."""
    if is_fixed_zero(order):
        return sign * function(1, z)
    return (function(order - 1, z) + sign * function(order + 1, z)) / 2


def singular_bessel_slope(function: Cylinder, sign: int, order: Tensor, z: Tensor) -> Tensor:
    """The recurrence that keeps orders 0 and 1, which are the quick ones, among themselves."""
    if is_fixed_zero(order):
        return -function(1, z)
    return sign * function(order - 1, z) - order / z * function(order, z)


def besselj_values(order: np.ndarray, z: np.ndarray) -> np.ndarray:
    if order.ndim == 0 and not np.iscomplexobj(z):
        if order in (-1, 0, 1):
            return order * scipy.special.j1(z) if order else scipy.special.j0(z)
        if order % 1 == 0.5 and 0 < order < 10 and (z > order).all():
            return scipy.special.spherical_jn(int(order), z) * np.sqrt(2 / np.pi * z)
    return scipy.special.jv(order, z)


def besseli_values(order: np.ndarray, z: np.ndarray) -> np.ndarray:
    if order.ndim == 0 and not np.iscomplexobj(z) and order in (-1, 0, 1):
        return scipy.special.i1(z) if order else scipy.special.i0(z)
    return scipy.special.iv(order, z)


def _bessely_values(order: np.ndarray, z: np.ndarray) -> np.ndarray:
    if order.ndim == 0 and not np.iscomplexobj(z) and order % 1 == 0 and 0 <= order < 20:
        if order > 1:
            return scipy.special.yn(int(order), z)
        return scipy.special.y1(z) if order else scipy.special.y0(z)
    return scipy.special.yv(order, z)


def _besselk_values(order: np.ndarray, z: np.ndarray) -> np.ndarray:
    if order.ndim == 0 and not np.iscomplexobj(z) and order in (0, 1):
        return scipy.special.k1(z) if order else scipy.special.k0(z)
    return scipy.special.kv(order, z)


def _hankel_values(unit: complex, order: np.ndarray, z: np.ndarray) -> np.ndarray:
    if order.ndim == 0 and order in (0, 1) and not z.imag.any() and (z.real > 0).all():
        return besselj_values(order, z.real) + unit * _bessely_values(order, z.real)
    return (scipy.special.hankel1 if unit == 1j else scipy.special.hankel2)(order, z)


def airyai(z: Argument) -> Tensor:
    return analytic(partial(_airy_values, 0), airyaiprime, z)


def airyaiprime(z: Argument) -> Tensor:
    return analytic(partial(_airy_values, 1), lambda z: z * airyai(z), z)


def airybi(z: Argument) -> Tensor:
    return analytic(partial(_airy_values, 2), airybiprime, z)


def airybiprime(z: Argument) -> Tensor:
    return analytic(partial(_airy_values, 3), lambda z: z * airybi(z), z)


def _airy_values(which: int, z: np.ndarray) -> np.ndarray:
    return scipy.special.airy(z)[which]
