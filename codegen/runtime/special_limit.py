"""The confluent limit 0F1(b; z) for real b: Bessel's J and I, made entire. It is the common case, so it is quick."""

import numpy as np
import scipy.special
import torch
from torch import Tensor

from codegen.runtime.special import Argument, analytic, in_double, like_arguments
from codegen.runtime.special_bessel import besseli_values, besselj_values


def hyp0f1(b: Argument, z: Argument) -> Tensor:
    """0F1(b; z) for 0 < b < 100."""
    return analytic(confluent_limit_values, lambda b, z: hyp0f1(b + 1, z) / b, b, z)


def has_confluent_limit_formula(b: np.ndarray) -> bool:
    """Whether the series near 0 and the Bessel functions beyond keep full precision."""
    return not np.iscomplexobj(b) and bool(((b > 0.01) & (b < 40)).all())


def confluent_limit_values(b: np.ndarray, z: np.ndarray) -> np.ndarray:
    """0F1(b; z) = Gamma(b) (x/2)^(1 - b) J_(b-1)(x), where z = -x^2/4."""
    z = np.broadcast_to(z, np.broadcast_shapes(b.shape, z.shape))
    values = np.empty(z.shape, z.dtype)
    near = abs(z) < 1 + b
    waving = ~near & (z.real < 0)
    for where, method in ((near, _limit_near_zero), (waving, _limit_waving), (~near & ~waving, _limit_growing)):
        values[where] = method(np.broadcast_to(b, z.shape)[where] if b.ndim else b, z[where])
    return values


def _limit_near_zero(b: np.ndarray, z: np.ndarray) -> np.ndarray:
    total = np.ones_like(z)
    for k in range(18, 0, -1):
        total *= z
        total *= 1 / (k * (b + (k - 1)))
        total += 1
    return total


def _limit_waving(b: np.ndarray, z: np.ndarray) -> np.ndarray:
    half = np.sqrt(-z)
    return scipy.special.gamma(b) * half ** (1 - b) * besselj_values(b - 1, 2 * half)


def _limit_growing(b: np.ndarray, z: np.ndarray) -> np.ndarray:
    half = np.sqrt(z)
    return scipy.special.gamma(b) * half ** (1 - b) * besseli_values(b - 1, 2 * half)


def damped_limit(b: float, z: Argument, c: Argument) -> Tensor:
    """e^-c 0F1(b; z) for z >= 0. It is finite wherever the product is, though its factors may not be."""
    wide, damping = in_double(z, c)
    growth = 2 * wide.detach().sqrt()
    return like_arguments(torch.exp(growth - damping) * _levelled_limit(b, wide.detach(), wide), z, c)


def _levelled_limit(b: float, level: Tensor, z: Tensor) -> Tensor:
    """e^(-2 sqrt(level)) 0F1(b; z), where `level` is a copy of z that takes no part in derivatives."""

    def values(_: np.ndarray, z: np.ndarray) -> np.ndarray:
        half = np.sqrt(z)
        near = _limit_near_zero(np.asarray(b), np.asarray(np.minimum(z, 1))) * np.exp(-2 * half)
        return np.where(z < 1, near, scipy.special.gamma(b) * half ** (1 - b) * _scaled_besseli(b - 1, 2 * half))

    return analytic(values, lambda level, z: _levelled_limit(b + 1, level, z) / b, level, z)


def _scaled_besseli(order: float, x: np.ndarray) -> np.ndarray:
    """e^-x I(x). Far out SciPy's is slow, and beyond 1e9 it gives up."""
    term = total = 1 / np.sqrt(2 * np.pi * x)
    for k in range(1, 12):
        term = term * ((k - 0.5) ** 2 - order**2) / (2 * k * x)
        total = total + term
    # Indexed, because `where=` corrupts memory in SciPy's ufuncs.
    values, near = np.array(total), x < 60 + 4 * order**2
    values[near] = scipy.special.ive(order, np.asarray(x)[near])
    return values
