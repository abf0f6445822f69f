"""The gamma function, its logarithmic derivatives, and the incomplete gamma functions."""

from functools import partial

import numpy as np
import scipy.special
import torch
from torch import Tensor

from codegen.runtime.special import Argument, analytic
from codegen.runtime.special_hyper import hyper_values
from codegen.runtime.special_series import is_nonpositive_integer


def gamma_function(z: Argument) -> Tensor:
    return analytic(scipy.special.gamma, lambda z: gamma_function(z) * polygamma_function(0, z), z)


def log_gamma(z: Argument) -> Tensor:
    return analytic(scipy.special.loggamma, partial(polygamma_function, 0), z)


def polygamma_function(order: int, z: Argument) -> Tensor:
    return analytic(partial(_polygamma_values, int(order)), partial(polygamma_function, order + 1), z)


def _polygamma_values(order: int, z: np.ndarray) -> np.ndarray:
    """From the Hurwitz zeta function, by Euler-Maclaurin summation, since SciPy's takes no complex argument."""
    if order == 0:
        return scipy.special.psi(z)
    count = 20 + order - int(np.nan_to_num(z.real).min(initial=0).clip(-1e4))
    far, s = z + count, order + 1.0
    total = sum((z + k) ** -s for k in range(count)) + far ** (1 - s) / order + far**-s / 2
    for k, number in list(enumerate(scipy.special.bernoulli(20)))[2::2]:
        total = total + number / scipy.special.factorial(k) * scipy.special.poch(s, k - 1) * far ** (1 - s - k)
    return (-1) ** (order + 1) * scipy.special.factorial(order) * total


def lower_gamma(a: Argument, z: Argument) -> Tensor:
    return analytic(_lower_gamma_values, lambda a, z: z ** (a - 1) * torch.exp(-z), a, z)


def upper_gamma(a: Argument, z: Argument) -> Tensor:
    return analytic(_upper_gamma_values, lambda a, z: -(z ** (a - 1)) * torch.exp(-z), a, z)


def generalised_exponential_integral(order: Argument, z: Argument) -> Tensor:
    return z ** (order - 1) * upper_gamma(1 - order, z)


def _lower_gamma_values(a: np.ndarray, z: np.ndarray) -> np.ndarray:
    return z**a / a * hyper_values(1, a, a + 1, -z)


def _upper_gamma_values(a: np.ndarray, z: np.ndarray) -> np.ndarray:
    near = scipy.special.gamma(a) - _lower_gamma_values(a, z)
    at_pole = is_nonpositive_integer(a)
    climbing = scipy.special.exp1(z)
    for n in range(int(-a.real[at_pole].min(initial=0)) + 1):
        near = np.where(a == -n, climbing, near)
        climbing = (z ** -(n + 1.0) * np.exp(-z) - climbing) / (n + 1)
    is_far = (np.sqrt(z + 0j).real > 0.7) & (abs(z) > a.real)
    return np.where(is_far, _upper_gamma_fraction(a, z), near)


def _upper_gamma_fraction(a: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Legendre's continued fraction, whose error after n levels is about exp(-4 Re sqrt(n z))."""
    tail = np.zeros_like(z)
    for n in range(250, 0, -1):
        tail = n * (a - n) / (z - a + 2 * n + 1 + tail)
    return z**a * np.exp(-z) / (z - a + 1 + tail)
