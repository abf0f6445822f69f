"""Sizes and their quotients."""

import numpy as np


def realified(array: np.ndarray) -> np.ndarray:
    """Complex rows as twice as many real ones, for unknowns that are real."""
    return np.concatenate([array.real, array.imag]) if np.iscomplexobj(array) else array


def relative_size(part: np.ndarray, whole: np.ndarray) -> float:
    """In the L2 norm; the size of `part` itself if `whole` is zero."""
    return float(np.linalg.norm(part) / (np.linalg.norm(whole) or 1.0))


def root_mean_square(values: np.ndarray) -> float:
    """The mean is over the first axis, and the sum over any other."""
    return float(np.linalg.norm(values) / np.sqrt(len(values)))


def ratio(part: float, whole: float) -> float:
    """Infinite where it has no value, so that it passes no test for being small."""
    quotient = float(part / whole) if whole and np.isfinite(whole) else (np.inf if part or whole else 0.0)
    return np.inf if np.isnan(quotient) else quotient
