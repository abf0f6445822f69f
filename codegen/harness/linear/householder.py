"""QR factorisations that keep Q as reflections, so that it can be applied to any values later."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.linalg import get_lapack_funcs

_PANEL = 32

type Projection = Callable[[np.ndarray], tuple[np.ndarray, float]]
"""Gives the coordinates of some values in an orthonormal basis, and the squared length of what lies outside it."""


def qr(matrix: np.ndarray) -> tuple[np.ndarray, Projection]:
    """R and the projection on Q, for a matrix that is not wide."""
    count = matrix.shape[1]
    factorise, apply = get_lapack_funcs(("geqrt", "gemqrt"), (matrix,))
    reflections, panels, _ = factorise(min(_PANEL, count), matrix)

    def project(values: np.ndarray) -> tuple[np.ndarray, float]:
        rotated = _by_columns(lambda c: apply(reflections, panels, c, trans=_adjoint(matrix))[0], values, matrix)
        return rotated[:count], float(np.linalg.norm(rotated[count:]) ** 2)

    return np.triu(reflections[:count]), project


def damped(triangle: np.ndarray, project: Projection, damping: float) -> tuple[np.ndarray, Projection]:
    """The same for the matrix with `damping` times the identity stacked under it, whose values are zero."""
    count = len(triangle)
    factorise, apply = get_lapack_funcs(("tpqrt", "tpmqrt"), (triangle,))
    upper, reflections, panels, _ = factorise(count, min(_PANEL, count), triangle, damping * np.eye(count, order="F"))

    def rotate(columns: np.ndarray) -> np.ndarray:
        return np.concatenate(apply(count, reflections, panels, columns, 0 * columns, trans=_adjoint(triangle))[:2])

    def further(values: np.ndarray) -> tuple[np.ndarray, float]:
        along, remainder = project(values)
        rotated = _by_columns(rotate, along, triangle)
        return rotated[:count], remainder + float(np.linalg.norm(rotated[count:]) ** 2)

    return upper, further


def compressed(blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """A stream of (matrix, values) as at most neurons + 1 rows that have the same least squares."""
    upper = None
    for matrix, values in blocks:
        joined = np.column_stack([matrix, values])
        joined = joined if upper is None else np.concatenate([upper, joined])
        upper = qr(joined)[0] if len(joined) > joined.shape[1] else np.linalg.qr(joined, mode="r")
    assert upper is not None
    return upper[:, :-1], upper[:, -1]


def _adjoint(matrix: np.ndarray) -> str:
    return "C" if np.iscomplexobj(matrix) else "T"


def _by_columns(rotate: Callable[[np.ndarray], np.ndarray], values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """LAPACK wants columns of the matrix's own type."""
    if np.iscomplexobj(values) and not np.iscomplexobj(matrix):
        return _by_columns(rotate, values.real, matrix) + 1j * _by_columns(rotate, values.imag, matrix)
    return rotate(values.reshape(len(values), -1).astype(matrix.dtype)).reshape(-1, *values.shape[1:])
