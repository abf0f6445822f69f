"""Least squares on nearly dependent columns, damped at the level of rounding, for exact conditions."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from codegen.harness.linear.householder import Projection, damped, qr
from codegen.harness.linear.interface import Gaussian
from codegen.harness.policy import Policy

_POWER_STEPS = 6
_MODES = 8


@dataclass(frozen=True)
class DampedQr:
    """`triangle` is R of the matrix, with its columns divided by `norms` and the damping stacked under it."""

    triangle: np.ndarray
    project: Projection
    norms: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray, norms: np.ndarray) -> DampedQr:
        rows, count = matrix.shape
        scaled = np.zeros((max(rows, count), count), matrix.dtype, order="F")
        np.divide(matrix, norms, out=scaled[:rows])
        triangle, project = qr(scaled)

        def padded(values: np.ndarray) -> tuple[np.ndarray, float]:
            return project(np.concatenate([values, np.zeros((len(scaled) - rows, *values.shape[1:]))]))

        return cls(*damped(triangle, padded, Policy.damping), norms)

    def condition(self, values: np.ndarray) -> Gaussian:
        """The error modes are how the amplitudes move under random misfits."""
        along, squared = self.project(values)
        solution, misfit = self._solve(along), np.sqrt(squared)
        limit = Policy.largest_amplitude * np.linalg.norm(values)
        if np.linalg.norm(solution) > limit and misfit > Policy.damping * limit:
            triangle, project = damped(self.triangle, self.project, misfit / limit)
            along, squared = project(values)
            if np.sqrt(squared) < Policy.price_of_damping * misfit:
                solution = solve_triangular(triangle, along, check_finite=False)
        modes = self._solve(np.random.default_rng(0).normal(size=(len(self.norms), _MODES)))
        return Gaussian((solution.T / self.norms).T, modes / self.norms[:, None])

    def weakest(self, inside: np.ndarray) -> np.ndarray:
        """By power iteration."""
        scaled = inside / self.norms
        direction = np.random.default_rng(0).normal(size=len(self.norms))
        for _ in range(_POWER_STEPS):
            image = scaled @ self._solve(direction)
            image /= abs(image).max() or 1
            direction = solve_triangular(self.triangle, (image.conj() @ scaled).conj(), trans="C", check_finite=False)
            direction /= np.linalg.norm(direction) or 1
        return self._solve(direction) / self.norms

    def _solve(self, values: np.ndarray) -> np.ndarray:
        return solve_triangular(self.triangle, values, check_finite=False)
