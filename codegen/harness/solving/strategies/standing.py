"""Eigenmodes of a separated family on an interval over time: the frequencies that meet the side conditions."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize.elementwise import find_root

from codegen.harness.solving.layers import Layer
from codegen.harness.solving.layout import Strategy
from codegen.harness.solving.strategies.lattices import lattice, resolving, widths
from codegen.harness.solving.task import Task
from derive.family import Family

_ZOOMS = 3
_SCAN_STEPS = 8
"""For each step of the box's own lattice."""


def standing_waves(task: Task, families: Sequence[Family], fixed: tuple[Layer, ...]) -> Strategy:
    """For variable coefficients, where `modes` has no symbol to work with."""
    separated = [f for f in families if f.kind == "separable" and len(f.weights) == 1 and f.weights[0].is_frequency]
    if len(task.spans) != 2 or not task.sides or not separated:
        return
    for width in widths(task):
        layers = [_eigenmodes(task, family, width // len(separated)) for family in separated]
        if not any(layer.width for layer in layers):
            return
        yield resolving(task, (*fixed, *(layer for layer in layers if layer.width)))


def _eigenmodes(task: Task, family: Family, width: int) -> Layer:
    scan = np.sort(lattice(task, family, width * _SCAN_STEPS, _SCAN_STEPS).weights[:, 0])
    if (determinant := _determinant(task, family, scan)) is None:
        return Layer(family, np.empty((0, 1)))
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
    return Layer(family, roots[np.isfinite(roots), None])


def _determinant(task: Task, family: Family, scan: np.ndarray) -> Callable[[np.ndarray], np.ndarray] | None:
    """Of the side conditions on one draw's neurons, at the middle time, where the factor in time is real."""
    rows = [condition.rows(piece.at(np.array([0.5]))) for condition, piece in task.sides]

    def matrices(frequencies: np.ndarray) -> np.ndarray:
        block = task.workshop.placed(family, frequencies.reshape(-1, 1))
        entries = np.concatenate([part.apply(block.jets) for part in rows]).real
        return entries.reshape(len(rows), frequencies.size, -1).transpose(1, 0, 2)

    # A condition on an axis holds by itself, and a sine in time vanishes at the middle.
    present = np.nan_to_num(matrices(scan[:: len(scan) // 4])) != 0
    conditions, neurons = np.flatnonzero(present.any(axis=(0, 2))), np.flatnonzero(present.any(axis=(0, 1)))
    if not 0 < len(conditions) == len(neurons):
        return None
    return lambda frequencies: np.linalg.det(np.nan_to_num(matrices(frequencies))[:, conditions][:, :, neurons])
