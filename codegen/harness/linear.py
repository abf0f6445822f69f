"""The linear-Gaussian core: values = matrix @ amplitudes + noise, with independent normal amplitudes and noise."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg

ROUNDING = 4 * np.finfo(float).eps
"""Singular values below this share of the largest are rounding error."""

GRAM_ROUNDING = 2e-7
"""The same, for singular values taken from a Gram matrix."""

MOST_MODES = 256


@dataclass(frozen=True)
class Spectrum:
    """One factorisation of a problem, which gives its posterior and evidence at every noise level."""

    singular: np.ndarray
    directions: np.ndarray
    """(neurons, singular values): the right singular vectors."""
    projections: np.ndarray
    """The values along the left singular vectors."""
    remainder: float
    """The squared length of what no amplitudes can fit."""
    rows: int
    floor: float
    """The smallest ratio of noise to amplitude that the factorisation resolves."""

    @classmethod
    def of(cls, matrix: np.ndarray, values: np.ndarray, rows: int | None = None) -> Spectrum:
        """By SVD, to rounding error. `rows` counts the original rows, if these are a `triangle` of them."""
        rows = rows or len(values)
        if len(values) > 1.2 * matrix.shape[1] + 1:
            matrix, values = triangle([(matrix, values)])
        left, singular, right = _svd(matrix)
        projections = left.conj().T @ values
        remainder = np.linalg.norm(values - left @ projections) ** 2 if len(values) > len(singular) else 0.0
        return cls(singular, right.conj().T, projections, float(remainder), rows, ROUNDING * _largest(singular))

    @classmethod
    def rough(cls, matrix: np.ndarray, values: np.ndarray) -> Spectrum:
        """From the smaller Gram matrix: several times faster, but blind below `GRAM_ROUNDING`."""
        if matrix.shape[0] > matrix.shape[1]:
            adjoint = matrix.conj().T
            return cls.of_gram(adjoint @ matrix, adjoint @ values, np.vdot(values, values).real, len(values))
        singular, left = _eigen(matrix @ matrix.conj().T)
        projections = left.conj().T @ values
        remainder = float(np.linalg.norm(values - left @ projections) ** 2) if len(values) > len(singular) else 0.0
        directions = matrix.conj().T @ (left / singular)
        return cls(singular, directions, projections, remainder, len(values), GRAM_ROUNDING * _largest(singular))

    @classmethod
    def of_gram(cls, gram: np.ndarray, moments: np.ndarray, energy: float, rows: int) -> Spectrum:
        """From AᴴA, Aᴴy and yᴴy."""
        singular, directions = _eigen(gram)
        projections = directions.conj().T @ moments / singular
        remainder = max(energy - np.vdot(projections, projections).real, GRAM_ROUNDING**2 * energy)
        return cls(singular, directions, projections, remainder, rows, GRAM_ROUNDING * _largest(singular))

    def at(self, ratio: float, noise: float | None = None) -> Posterior:
        """The posterior when the noise is `ratio` times the amplitudes' deviation."""
        return Posterior(self, max(ratio, self.floor), noise)

    def best(self, noise: float | None = None) -> Posterior:
        """The posterior of the highest evidence. The noise level is estimated, unless it is given."""
        ratios = np.geomspace(self.floor, 1e3 * _largest(self.singular), 64)
        peak = int(np.argmax(self.evidence(ratios, noise)))
        ratios = np.geomspace(ratios[max(peak - 1, 0)], ratios[min(peak + 1, len(ratios) - 1)], 33)
        return Posterior(self, float(ratios[np.argmax(self.evidence(ratios, noise))]), noise)

    def misfit(self, ratios: np.ndarray) -> np.ndarray:
        """The least value of |misfit|² + ratio² |amplitudes|², for each ratio."""
        damping = 1 / (1 + (self.singular / ratios[:, None]) ** 2)
        return damping @ abs(self.projections) ** 2 + self.remainder + np.finfo(float).tiny

    def evidence(self, ratios: np.ndarray, noise: float | None = None) -> np.ndarray:
        """The log marginal likelihood for each ratio, up to a constant."""
        volume = np.log1p((self.singular / ratios[:, None]) ** 2).sum(1)
        misfit = self.misfit(ratios)
        surprise = self.rows * (np.log(misfit / self.rows) + 1) if noise is None else misfit / noise**2
        return -(surprise + volume) * (1 if np.iscomplexobj(self.projections) else 0.5)


@dataclass(frozen=True)
class Posterior:
    spectrum: Spectrum
    ratio: float
    known_noise: float | None = None

    @cached_property
    def evidence(self) -> float:
        return float(self.spectrum.evidence(np.array([self.ratio]), self.known_noise)[0])

    @cached_property
    def noise(self) -> float:
        """The deviation of a weighted row's noise."""
        return self.known_noise or float(np.sqrt(self.spectrum.misfit(np.array([self.ratio]))[0] / self.spectrum.rows))

    @cached_property
    def resolved(self) -> np.ndarray:
        """For each singular direction, the share of its variance that the rows remove."""
        return 1 / (1 + (self.ratio / np.maximum(self.spectrum.singular, 1e-100 * self.ratio)) ** 2)

    @property
    def is_blurred(self) -> bool:
        """Whether the noise is so low that a Gram matrix could not resolve it."""
        return (
            self.ratio < 5 * GRAM_ROUNDING * _largest(self.spectrum.singular)
            or self.noise**2 * self.spectrum.rows
            < (10 * GRAM_ROUNDING * np.linalg.norm(self.spectrum.projections)) ** 2
        )

    @property
    def freedom(self) -> float:
        """The effective number of amplitudes that the rows determine."""
        return float(self.resolved.sum())

    @cached_property
    def left_out(self) -> float:
        """The error on a row that was left out, by generalised cross-validation. It holds when interpolating too."""
        spectrum = self.spectrum
        damping = 1 / (1 + (spectrum.singular / self.ratio) ** 2)
        misfit = np.linalg.norm(damping * spectrum.projections) ** 2 + spectrum.remainder
        return float(np.sqrt(misfit * spectrum.rows) / (damping.sum() + (spectrum.rows - len(damping))))

    @cached_property
    def mean(self) -> np.ndarray:
        singular = self.spectrum.singular
        return self.spectrum.directions @ (self.spectrum.projections * singular / (singular**2 + self.ratio**2))

    @property
    def amplitude(self) -> float:
        """The amplitudes' prior deviation. Where rounding sets the ratio, only the fitted amplitudes tell it."""
        fitted = np.linalg.norm(self.mean) / np.sqrt(max(self.freedom, 1))
        return float(max(self.noise / self.ratio, fitted if self.ratio < 2 * self.spectrum.floor else 0))

    def uncertainty(self, generator: np.random.Generator) -> np.ndarray:
        """S, (neurons, modes), with S Sᴴ the amplitudes' covariance.

        Beyond `MOST_MODES` neurons S is a random sketch, unbiased, which gives a field's deviation to about 4%.
        """
        directions = self.spectrum.directions
        neurons = len(directions)
        sketch = np.eye(neurons)
        if neurons > MOST_MODES:
            sketch = np.linalg.qr(generator.normal(size=(neurons, MOST_MODES)))[0] * np.sqrt(neurons / MOST_MODES)
        along = directions.conj().T @ sketch
        kept = self.ratio / np.hypot(self.spectrum.singular, self.ratio)
        spread = directions @ (kept[:, None] * along)
        if directions.shape[1] < neurons:  # Projected twice, because the prior dwarfs what the rows leave.
            unseen = sketch - directions @ along
            spread = spread + (unseen - directions @ (directions.conj().T @ unseen))
        return spread * self.amplitude


def triangle(blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Compress a stream of (matrix, values) by QR into at most neurons + 1 rows with the same least squares."""
    upper = None
    for matrix, values in blocks:
        joined = np.column_stack([matrix, values])
        joined = joined if upper is None else np.concatenate([upper, joined])
        upper = scipy.linalg.qr(joined, mode="raw", overwrite_a=True, check_finite=False)[1]
    assert upper is not None
    return upper[:, :-1], upper[:, -1]


def realified(array: np.ndarray) -> np.ndarray:
    """Complex rows as twice as many real ones, for unknowns that are real."""
    return np.concatenate([array.real, array.imag]) if np.iscomplexobj(array) else array


def relative_size(part: np.ndarray, whole: np.ndarray) -> float:
    """In the L2 norm; the size of `part` itself if `whole` is zero."""
    return float(np.linalg.norm(part) / (np.linalg.norm(whole) or 1.0))


def root_mean_square(field: np.ndarray) -> float:
    """Over the points of a field, (n, unknowns)."""
    return float(np.linalg.norm(field) / np.sqrt(len(field)))


def ratio(part: float, whole: float) -> float:
    """Infinite where it has no value, so that it passes no test for being small."""
    quotient = float(part / whole) if whole and np.isfinite(whole) else (np.inf if part or whole else 0.0)
    return np.inf if np.isnan(quotient) else quotient


def _svd(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if matrix.shape[0] < matrix.shape[1]:  # LAPACK is a quarter faster on the tall transpose.
        left, singular, right = _svd(matrix.T)
        return right.T, singular, left.T
    try:
        return scipy.linalg.svd(matrix, full_matrices=False, check_finite=False)
    except np.linalg.LinAlgError:
        return scipy.linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd")


def _eigen(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The singular values and vectors that a Gram matrix resolves."""
    squares, vectors = scipy.linalg.eigh(gram, driver="evd", check_finite=False)
    kept = squares > max((GRAM_ROUNDING / 10) ** 2 * squares[-1], 0)
    return np.sqrt(squares[kept]), vectors[:, kept]


def _largest(singular: np.ndarray) -> float:
    return float(singular.max(initial=0)) or 1.0
