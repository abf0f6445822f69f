"""The toy model: f' = 0 on the half line with f(0) = g, learnt by a network of cosines.

Its kernel is (exp(-(x - x')^2 / 2l^2) + exp(-(x + x')^2 / 2l^2)) / sqrt(2 pi l^2), which is diagonal in cos(k x).
"""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad

from codegen.diagnostics.settings import positive

_REACH = 9.0
"""Beyond k = _REACH / length the spectrum is below 1e-17."""


def green(x: ArrayLike, source: ArrayLike, *, length: float, eta: float) -> np.ndarray:
    """G(x, x') = (2/pi) * integral over k > 0 of cos(k x) cos(k x') / (exp((k l)^2 / 2) + eta k^2), by quadrature."""
    width = _decay(length, eta)
    breaks = [0.0, *np.geomspace(width, _REACH / length, 2 + int(math.log(_REACH / length / width)))]

    def spectrum(k: float) -> float:
        return 1 / (math.exp((k * length) ** 2 / 2) + eta * k**2)

    def transform(distance: float) -> float:
        parts = (quad(spectrum, a, b, weight="cos", wvar=distance, epsabs=1e-14 * width) for a, b in pairwise(breaks))
        return sum(value for value, _ in parts) / math.pi

    along = np.vectorize(transform, otypes=[float])
    return along(np.asarray(x) - source) + along(np.asarray(x) + source)


def single_pole(x: ArrayLike, source: ArrayLike, *, length: float, eta: float) -> np.ndarray:
    """G from the pole nearest the real axis alone, which is accurate for eta >> length^2."""
    kappa = _decay(length, eta)
    return kappa / 2 * (np.exp(-kappa * abs(np.asarray(x) - source)) + np.exp(-kappa * abs(np.asarray(x) + source)))


def solution(x: ArrayLike, *, length: float, eta: float, eta_boundary: float, value: float = 1.0) -> np.ndarray:
    """The average prediction, eta_boundary g G(x, 0) / (1 + eta_boundary G(0, 0)). The true solution is g."""
    pull = positive("eta_boundary", eta_boundary)
    return pull * value * green(x, 0, length=length, eta=eta) / (1 + pull * green(0, 0, length=length, eta=eta))


def _decay(length: float, eta: float) -> float:
    return 1 / math.sqrt(positive("length", length) ** 2 / 2 + positive("eta", eta))
