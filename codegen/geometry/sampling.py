"""Evenly spread points, which stand in for random ones with far fewer of them."""

from functools import cache

import numpy as np
from scipy.special import betaincinv


def evenly(count: int, dimension: int, seed: int = 0) -> np.ndarray:
    """A shifted Kronecker sequence in the unit cube. Each prefix of it is evenly spread too."""
    return (np.random.default_rng(seed).random(dimension) + np.arange(count)[:, None] * _steps(dimension)) % 1


def in_equal_steps(count: int, dimension: int) -> np.ndarray:
    """Equal steps along the first side of the unit cube, and a Kronecker sequence along the others."""
    return (np.arange(count)[:, None] + 0.5) * np.r_[1 / count, _steps(dimension - 1)][:dimension] % 1


def on_sphere(cube: np.ndarray, dimension: int) -> np.ndarray:
    """An area-preserving map from dimension - 1 uniform numbers to unit vectors."""
    if dimension == 1:
        return np.where(np.arange(len(cube)) % 2, 1.0, -1.0)[:, None]
    points = np.column_stack([np.cos(2 * np.pi * cube[:, 0]), np.sin(2 * np.pi * cube[:, 0])])
    for k in range(2, dimension):
        height = 2 * betaincinv(k / 2, k / 2, cube[:, k - 1]) - 1
        points = np.column_stack([points * np.sqrt(1 - height**2)[:, None], height])
    return points


@cache
def _steps(dimension: int) -> np.ndarray:
    """The inverse powers of the positive root of x^(dimension + 1) = x + 1, which generalises the golden ratio."""
    root = 2.0
    for _ in range(60):
        root = (1 + root) ** (1 / (max(dimension, 1) + 1))
    return root ** -np.arange(1.0, dimension + 1)
