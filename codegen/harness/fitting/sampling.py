"""Evenly spread draws, which stand in for a prior with far fewer neurons than random ones."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.special

from derive import Family
from derive.priors import Normal, Position


@dataclass(frozen=True)
class Draws:
    standard: np.ndarray
    """(draws, weights). The frequencies lie in the unit ball, and the other weights follow their standard law."""
    roughness: np.ndarray
    """The length of each draw's frequencies."""


def evenly(count: int, dimension: int, seed: int = 0) -> np.ndarray:
    """A shifted Kronecker sequence in the unit cube. Each prefix of it is evenly spread too."""
    shift = np.random.default_rng(seed).random(dimension)
    return (shift + np.arange(count)[:, None] * _generalised_golden(dimension) ** -np.arange(1.0, dimension + 1)) % 1


def spread_weights(family: Family, count: int, seed: int) -> Draws:
    kinds = [w.is_frequency or isinstance(w.prior, Position) for w in family.weights]
    ball = [k for k, kind in enumerate(kinds) if kind]
    normal = [k for k, w in enumerate(family.weights) if isinstance(w.prior, Normal) and not kinds[k]]
    standard, roughness = evenly(count, len(kinds), seed), np.zeros(count)
    if family.has_positions and not family.causal:
        standard[:, ball] = _sphere(evenly(count, len(ball) - 1, seed), len(ball))
    elif family.has_positions:
        standard = 4 * standard - 2
    elif ball:
        # Between uniform in the ball and uniform in radius: smooth fields need the middle, and rough ones the rim.
        signed = 2 * standard[:, ball[0]] - 1
        roughness = abs(signed) if len(ball) == 1 else standard[:, ball[0]] ** (len(ball) ** -0.7)
        directions = np.sign(signed)[:, None] if len(ball) == 1 else _sphere(standard[:, ball[1:]], len(ball))
        standard[:, ball] = roughness[:, None] * directions
    standard[:, normal] = scipy.special.ndtri(standard[:, normal])
    return Draws(standard, roughness)


def _sphere(cube: np.ndarray, dimension: int) -> np.ndarray:
    """An area-preserving map from dimension - 1 uniform numbers to unit vectors."""
    if dimension == 1:
        return np.where(np.arange(len(cube)) % 2, 1.0, -1.0)[:, None]
    points = np.column_stack([np.cos(2 * np.pi * cube[:, 0]), np.sin(2 * np.pi * cube[:, 0])])
    for k in range(2, dimension):
        height = 2 * scipy.special.betaincinv(k / 2, k / 2, cube[:, k - 1]) - 1
        points = np.column_stack([points * np.sqrt(1 - height**2)[:, None], height])
    return points


@cache
def _generalised_golden(dimension: int) -> float:
    """The positive root of x^(dimension + 1) = x + 1."""
    root = 2.0
    for _ in range(60):
        root = (1 + root) ** (1 / (max(dimension, 1) + 1))
    return root
