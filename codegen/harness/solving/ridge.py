"""Least squares on nearly dependent columns, damped at the level of rounding."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import get_lapack_funcs, solve_triangular

DAMPING = 2e-15
_BLOCK = 32
_POWER_STEPS = 6
_MODES = 8


@dataclass(frozen=True)
class Ridge:
    """`triangle` is R of the matrix, with its columns divided by `norms` and the damping stacked under it."""

    triangle: np.ndarray
    norms: np.ndarray
    amplitudes: np.ndarray

    @classmethod
    def solve(cls, matrix: np.ndarray, values: np.ndarray, norms: np.ndarray) -> "Ridge":
        count = matrix.shape[1]
        joined = np.zeros((max(len(matrix), count + 1), count + 1), np.result_type(matrix, values), order="F")
        np.divide(matrix, norms, out=joined[: len(matrix), :count])
        joined[: len(matrix), count] = values
        factor, append = get_lapack_funcs(("geqrt", "tpqrt"), (joined,))
        block = min(_BLOCK, count + 1)
        upper = np.triu(factor(block, joined, overwrite_a=True)[0][: count + 1])
        damping = np.diag(np.append(np.full(count, DAMPING), 0)).astype(joined.dtype)
        upper = append(count + 1, block, upper, damping)[0]
        triangle = np.asfortranarray(upper[:count, :count])
        return cls(triangle, norms, solve_triangular(triangle, upper[:count, count], check_finite=False) / norms)

    def doubts(self) -> np.ndarray:
        noise = np.random.default_rng(0).normal(size=(len(self.norms), _MODES))
        return solve_triangular(self.triangle, noise, check_finite=False) / self.norms[:, None]

    def loosest(self, watched: np.ndarray) -> np.ndarray:
        """The amplitudes that make the rows `watched` largest for what they cost in the matrix, by power iteration."""
        scaled = watched / self.norms
        direction = np.random.default_rng(0).normal(size=len(self.norms))
        for _ in range(_POWER_STEPS):
            image = scaled @ solve_triangular(self.triangle, direction, check_finite=False)
            image /= abs(image).max() or 1
            direction = solve_triangular(self.triangle, (image.conj() @ scaled).conj(), trans="C", check_finite=False)
            direction /= np.linalg.norm(direction) or 1
        return solve_triangular(self.triangle, direction, check_finite=False) / self.norms
