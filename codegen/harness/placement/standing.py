"""Eigenmodes of a separated family on an interval over time: the frequencies that meet the side conditions."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize.elementwise import find_root

from codegen.harness.placement.lattices import lattice, resolving, widths
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.trial import Placer
from codegen.harness.problem import Problem
from codegen.harness.space import Space
from derive.family import Family
from derive.shapes import Waves

_ZOOMS = 3
_SCAN_STEPS = 8
"""For each step of the box's own lattice."""


def standing_waves(
    problem: Problem, space: Space, families: Sequence[Family], fixed: tuple[PlacedLayer, ...]
) -> Placer:
    """For variable coefficients, where `modes` has no symbol to work with."""
    separated = [f for f in families if f.shape == Waves(is_separated=True) and len(f.weights) == 1]
    separated = [family for family in separated if family.weights[0].is_frequency]
    if len(problem.spans) != 2 or not problem.sides or not separated:
        return
    for width in widths(problem):
        layers = [_eigenmodes(problem, space, family, width // len(separated)) for family in separated]
        if not any(layer.width for layer in layers):
            return
        yield resolving(problem, (*fixed, *(layer for layer in layers if layer.width)))


def _eigenmodes(problem: Problem, space: Space, family: Family, width: int) -> PlacedLayer:
    scan = np.sort(lattice(problem, space, family, width * _SCAN_STEPS, _SCAN_STEPS).weights[:, 0])
    if (determinant := _determinant(problem, space, family, scan)) is None:
        return PlacedLayer(family, np.empty((0, 1)))
    for _ in range(_ZOOMS):
        signs = np.sign(determinant(scan))
        (changes,) = np.nonzero(signs[:-1] * signs[1:] < 0)
        if len(changes) * _SCAN_STEPS**2 > len(scan):
            break
        # A potential may space the eigenvalues far more widely than the box does.
        scan = scan * _SCAN_STEPS
    else:
        scan = scan / _SCAN_STEPS
    roots = find_root(determinant, (scan[changes], scan[changes + 1])).x if len(changes) else scan[:0]
    return PlacedLayer(family, roots[np.isfinite(roots), None])


def _determinant(
    problem: Problem, space: Space, family: Family, scan: np.ndarray
) -> Callable[[np.ndarray], np.ndarray] | None:
    """Of the side conditions on one draw's neurons, at the middle time, where the factor in time is real."""
    rows = [condition.rows(piece.at(np.array([0.5]))) for condition, piece in problem.sides]

    def matrices(frequencies: np.ndarray) -> np.ndarray:
        block = space.placed(family, frequencies.reshape(-1, 1))
        entries = np.concatenate([part.apply(block.jets) for part in rows]).real
        return entries.reshape(len(rows), frequencies.size, -1).transpose(1, 0, 2)

    # A condition on an axis holds by itself, and a sine in time vanishes at the middle.
    present = np.nan_to_num(matrices(scan[:: len(scan) // 4])) != 0
    conditions, neurons = np.flatnonzero(present.any(axis=(0, 2))), np.flatnonzero(present.any(axis=(0, 1)))
    if not 0 < len(conditions) == len(neurons):
        return None
    return lambda frequencies: np.linalg.det(np.nan_to_num(matrices(frequencies))[:, conditions][:, :, neurons])
