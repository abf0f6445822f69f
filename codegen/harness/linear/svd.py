"""Bayesian regression with normal amplitudes and noise: the factorisation for measurements."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.linalg

from codegen.harness.linear.householder import Projection, qr
from codegen.harness.linear.interface import Gaussian

ROUNDING = 4 * np.finfo(float).eps
"""Singular values below this share of the largest are rounding error."""
GRAM_ROUNDING = 2e-7
"""The same, for singular values taken from a Gram matrix."""
MOST_MODES = 256
"""A sketch of so many gives a field's deviation to about 4%."""


@dataclass(frozen=True)
class Svd:
    """One factorisation gives the posterior and the evidence at every noise level."""

    singular: np.ndarray
    directions: np.ndarray
    """(neurons, singular values): the right singular vectors."""
    project: Projection
    """On the left singular vectors."""
    rounding: float = ROUNDING

    @classmethod
    def of(cls, matrix: np.ndarray) -> Svd:
        if len(matrix) > 1.2 * matrix.shape[1] + 1:  # QR first is then quicker.
            triangle, project = qr(matrix)
            left, singular, right = _svd(triangle)

            def both(values: np.ndarray) -> tuple[np.ndarray, float]:
                along, remainder = project(values)
                return left.conj().T @ along, remainder

            return cls(singular, right.conj().T, both)
        left, singular, right = _svd(matrix)
        return cls(singular, right.conj().T, _onto(left))

    @classmethod
    def rough(cls, matrix: np.ndarray) -> Svd:
        """From the smaller Gram matrix: several times faster, but blind below `GRAM_ROUNDING`."""
        if matrix.shape[0] <= matrix.shape[1]:
            singular, left = _eigen(matrix @ matrix.conj().T)
            return cls(singular, matrix.conj().T @ (left / singular), _onto(left), GRAM_ROUNDING)
        singular, directions = _eigen(matrix.conj().T @ matrix)

        def project(values: np.ndarray) -> tuple[np.ndarray, float]:
            along, energy = (values.conj().T @ matrix @ directions / singular).conj().T, np.linalg.norm(values) ** 2
            return along, float(max(energy - np.linalg.norm(along) ** 2, GRAM_ROUNDING**2 * energy))

        return cls(singular, directions, project, GRAM_ROUNDING)

    @cached_property
    def largest(self) -> float:
        return float(self.singular.max(initial=0)) or 1.0

    @property
    def floor(self) -> float:
        """The smallest ratio of noise to amplitude that it resolves."""
        return self.rounding * self.largest

    def condition(self, values: np.ndarray, rows: int = 0, remainder: float = 0.0) -> SvdPosterior:
        """At the noise level of the highest evidence, which all cases share.

        If the matrix and the values are a compressed form of more `rows`, these left the squared misfit `remainder`.
        """
        projections, outside = self.project(values)
        return SvdPosterior(self, projections, remainder + outside, rows or max(len(values), 1), self.floor).tuned()

    def weakest(self, inside: np.ndarray) -> np.ndarray:
        spread = SvdPosterior(self, 0 * self.singular, 0.0, 1, self.floor).spread
        return spread(_svd(spread(inside.conj().T))[0][:, :1])[:, 0]


@dataclass(frozen=True)
class SvdPosterior:
    """The posterior of amplitudes whose prior is standard normal times `amplitude`."""

    svd: Svd
    projections: np.ndarray
    remainder: float
    """The squared length of what no amplitudes can fit."""
    rows: int
    ratio: float
    """Of the noise to the amplitudes' prior deviation."""
    known_noise: float | None = None

    def at(self, ratio: float, noise: float | None = None) -> SvdPosterior:
        return replace(self, ratio=max(ratio, self.svd.floor), known_noise=noise)

    def tuned(self, noise: float | None = None) -> SvdPosterior:
        """At the ratio of the highest evidence. The noise level is estimated, unless it is given."""
        ratios = np.geomspace(self.svd.floor, 1e3 * self.svd.largest, 64)
        peak = int(np.argmax(self._evidence(ratios, noise)))
        ratios = np.geomspace(ratios[max(peak - 1, 0)], ratios[min(peak + 1, len(ratios) - 1)], 33)
        return self.at(float(ratios[np.argmax(self._evidence(ratios, noise))]), noise)

    @cached_property
    def mean(self) -> np.ndarray:
        singular = self.svd.singular
        return self.svd.directions @ (self.projections.T * singular / (singular**2 + self.ratio**2)).T

    @cached_property
    def evidence(self) -> float:
        """The log marginal likelihood, up to a constant."""
        return float(self._evidence(np.array([self.ratio]), self.known_noise)[0])

    @cached_property
    def noise(self) -> float:
        """The deviation of a weighted row's noise."""
        return self.known_noise or float(np.sqrt(self._misfit(np.array([self.ratio]))[0] / (self.rows * self._cases)))

    @cached_property
    def resolved(self) -> np.ndarray:
        """For each singular direction, the share of its variance that the rows remove."""
        return 1 / (1 + (self.ratio / np.maximum(self.svd.singular, 1e-100 * self.ratio)) ** 2)

    @property
    def freedom(self) -> float:
        """The effective number of amplitudes that the rows determine."""
        return float(self.resolved.sum())

    @property
    def needs_precision(self) -> bool:
        """Whether the noise is so low that a Gram matrix could not resolve it."""
        is_faint = self.noise**2 * self.rows * self._cases < (10 * GRAM_ROUNDING) ** 2 * self.powers.sum()
        return bool(is_faint or self.ratio < 5 * GRAM_ROUNDING * self.svd.largest)

    @cached_property
    def left_out(self) -> float:
        """The error on a row that was left out, by generalised cross-validation. It holds when interpolating too."""
        damping = 1 / (1 + (self.svd.singular / self.ratio) ** 2)
        misfit = (damping**2 @ self.powers + self.remainder) / self._cases
        return float(np.sqrt(misfit * self.rows) / (damping.sum() + (self.rows - len(damping))))

    @property
    def amplitude(self) -> float:
        """The amplitudes' prior deviation. Where rounding sets the ratio, only the fitted amplitudes tell it."""
        fitted = np.linalg.norm(self.mean) / np.sqrt(max(self.freedom, 1) * self._cases)
        return float(max(self.noise / self.ratio, fitted if self.ratio < 2 * self.svd.floor else 0))

    @cached_property
    def powers(self) -> np.ndarray:
        """The squared projections, summed over the cases."""
        return (abs(self.projections) ** 2).reshape(len(self.projections), self._cases).sum(axis=1)

    def error_modes(self, seed: int) -> np.ndarray:
        neurons = len(self.svd.directions)
        if neurons <= MOST_MODES:
            return self.spread(np.eye(neurons)) * self.amplitude
        sketch = np.linalg.qr(np.random.default_rng(seed).normal(size=(neurons, MOST_MODES)))[0]
        return self.spread(sketch) * (self.amplitude * np.sqrt(neurons / MOST_MODES))

    def spread(self, columns: np.ndarray) -> np.ndarray:
        """The Hermitian root of the covariance, in units of the prior's, times some columns."""
        directions = self.svd.directions
        along = directions.conj().T @ columns
        seen = directions @ (along * (self.ratio / np.hypot(self.svd.singular, self.ratio))[:, None])
        if directions.shape[1] == len(directions):
            return seen
        unseen = columns - directions @ along  # Projected twice, because the prior dwarfs what the rows leave.
        return seen + (unseen - directions @ (directions.conj().T @ unseen))

    def updated(self, prior: Gaussian) -> Gaussian:
        """What becomes of `prior`, if the amplitudes here are its standard normal numbers."""
        return Gaussian(prior.mean + prior.root @ self.mean, self.spread(prior.root.conj().T).conj().T)

    @property
    def _cases(self) -> int:
        return self.projections.shape[1] if self.projections.ndim > 1 else 1

    def _misfit(self, ratios: np.ndarray) -> np.ndarray:
        """The least value of |misfit|² + ratio² |amplitudes|², for each ratio."""
        damping = 1 / (1 + (self.svd.singular / ratios[:, None]) ** 2)
        return damping @ self.powers + self.remainder + np.finfo(float).tiny

    def _evidence(self, ratios: np.ndarray, noise: float | None) -> np.ndarray:
        volume = self._cases * np.log1p((self.svd.singular / ratios[:, None]) ** 2).sum(1)
        misfit, count = self._misfit(ratios), self.rows * self._cases
        surprise = count * (np.log(misfit / count) + 1) if noise is None else misfit / noise**2
        return -(surprise + volume) * (1 if np.iscomplexobj(self.projections) else 0.5)


def _onto(left: np.ndarray) -> Projection:
    def project(values: np.ndarray) -> tuple[np.ndarray, float]:
        along = left.conj().T @ values
        return along, float(np.linalg.norm(values - left @ along) ** 2) if len(values) > len(along) else 0.0

    return project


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
