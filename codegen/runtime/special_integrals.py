"""Functions defined by integrals: error functions, exponential integrals, and their kin."""

import math

import numpy as np
import scipy.special
import torch
from torch import Tensor

from codegen.runtime.special import Argument, analytic
from codegen.runtime.special_limit import hyp0f1


def error_function(z: Argument) -> Tensor:
    return analytic(scipy.special.erf, _gaussian_bell, z)


def complementary_error_function(z: Argument) -> Tensor:
    return analytic(scipy.special.erfc, lambda z: -_gaussian_bell(z), z)


def imaginary_error_function(z: Argument) -> Tensor:
    return analytic(scipy.special.erfi, lambda z: 2 / math.sqrt(math.pi) * torch.exp(z * z), z)


def _gaussian_bell(z: Tensor) -> Tensor:
    return 2 / math.sqrt(math.pi) * torch.exp(-z * z)


def fresnel_sine(z: Argument) -> Tensor:
    return analytic(lambda z: scipy.special.fresnel(z)[0], lambda z: torch.sin(math.pi / 2 * z * z), z)


def fresnel_cosine(z: Argument) -> Tensor:
    return analytic(lambda z: scipy.special.fresnel(z)[1], lambda z: torch.cos(math.pi / 2 * z * z), z)


def cardinal_sine(z: Argument) -> Tensor:
    """sin(z)/z, with every derivative finite at 0."""
    return hyp0f1(1.5, -z * z / 4)


def exponential_integral(z: Argument) -> Tensor:
    """Ei, which is real on the whole real line."""
    return analytic(_exponential_integral_values, lambda z: torch.exp(z) / z, z)


def _exponential_integral_values(z: np.ndarray) -> np.ndarray:
    on_axis = scipy.special.expi(z.real)
    return np.where(z.imag == 0, on_axis, scipy.special.expi(z)) if np.iscomplexobj(z) else on_axis


def logarithmic_integral(z: Argument) -> Tensor:
    return analytic(lambda z: _exponential_integral_values(np.log(z)), lambda z: 1 / torch.log(z), z)


def sine_integral(z: Argument) -> Tensor:
    return analytic(lambda z: scipy.special.sici(z)[0], cardinal_sine, z)


def cosine_integral(z: Argument) -> Tensor:
    return analytic(lambda z: scipy.special.sici(z)[1], lambda z: torch.cos(z) / z, z)


def hyperbolic_sine_integral(z: Argument) -> Tensor:
    return analytic(lambda z: scipy.special.shichi(z)[0], lambda z: hyp0f1(1.5, z * z / 4), z)


def hyperbolic_cosine_integral(z: Argument) -> Tensor:
    return analytic(lambda z: scipy.special.shichi(z)[1], lambda z: torch.cosh(z) / z, z)


def lambert_w(z: Argument, branch: int = 0) -> Tensor:
    def values(z: np.ndarray) -> np.ndarray:
        w = scipy.special.lambertw(z, int(branch), tol=1e-15)
        return w if np.iscomplexobj(z) else np.where(w.imag == 0, w.real, np.nan)

    def slope(z: Tensor) -> Tensor:
        w = lambert_w(z, branch)
        return torch.exp(-w) / (1 + w)

    return analytic(values, slope, z)
