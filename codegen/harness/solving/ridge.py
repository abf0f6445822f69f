"""Least squares on nearly dependent columns, damped at the level of rounding."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import get_lapack_funcs, solve_triangular

DAMPING = 2e-15
_TAME = 1e4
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
    def solve(cls, matrix: np.ndarray, values: np.ndarray, norms: np.ndarray) -> Ridge:
        count = matrix.shape[1]
        joined = np.zeros((max(len(matrix), count + 1), count + 1), np.result_type(matrix, values), order="F")
        np.divide(matrix, norms, out=joined[: len(matrix), :count])
        joined[: len(matrix), count] = values
        factor = get_lapack_funcs("geqrt", (joined,))
        upper = _damped(np.triu(factor(min(_BLOCK, count + 1), joined, overwrite_a=True)[0][: count + 1]), DAMPING)
        return cls(np.asfortranarray(upper[:count, :count]), norms, _tame_solution(upper) / norms)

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


def _damped(upper: np.ndarray, damping: float) -> np.ndarray:
    """`upper` has the values in its last column, and so the length of the misfit in its last entry."""
    rows = np.diag(np.append(np.full(len(upper) - 1, damping), 0)).astype(upper.dtype)
    return get_lapack_funcs("tpqrt", (upper,))(len(upper), min(_BLOCK, len(upper)), upper, rows)[0]


def _tame_solution(upper: np.ndarray) -> np.ndarray:
    """Huge amplitudes cancel with a loss of digits, so they are damped further if that costs little of the fit."""
    solution, misfit = _solution(upper), abs(upper[-1, -1])
    limit = _TAME * np.linalg.norm(upper[:, -1])
    if np.linalg.norm(solution) > limit and misfit / limit > DAMPING:
        firmer = _damped(upper, misfit / limit)
        return _solution(firmer) if abs(firmer[-1, -1]) < 3 * misfit else solution
    return solution


def _solution(upper: np.ndarray) -> np.ndarray:
    return solve_triangular(upper[:-1, :-1], upper[:-1, -1], check_finite=False)
