"""The limit: a basis that an expert chose for this very problem, and one least-squares solve in NumPy."""

import numpy as np
from scipy.linalg import lstsq
from scipy.special import y0


def _harmonic_polynomials(points):
    powers = np.vander((points - 0.5) @ [1.4, 1.4j], 70)
    return np.hstack([powers.real, powers.imag])


def _ring_of_sources(points):
    sources = 1.1 * np.exp(2j * np.pi * np.arange(100) / 100)
    return y0(20 * abs(((points - 0.5) @ [1, 1j])[:, None] - sources))


def _decaying_sines(points):
    rates = np.pi * np.arange(1, 21)
    return np.sin(points[:, :1] * rates) * np.exp(-0.4 * points[:, 1:] * rates**2)


BASES = {"laplace": _harmonic_polynomials, "helmholtz": _ring_of_sources, "heat": _decaying_sines}


def solve(case):
    basis, boundary = BASES[case.name], case.boundary(80)
    amplitudes = lstsq(basis(boundary), case.solution(boundary), lapack_driver="gelsy")[0]
    return lambda points: basis(points) @ amplitudes
