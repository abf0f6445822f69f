"""One layout, solved and judged at fresh points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from codegen.harness.basis import Basis
from codegen.harness.rows import Rows
from codegen.harness.solving.known import Known
from codegen.harness.solving.layers import basis_of, without_neurons
from codegen.harness.solving.layout import Layout, Misfit
from codegen.harness.solving.ridge import Ridge
from codegen.harness.solving.task import Task

_LOOSEST = 1e100
_LARGEST_NORM = 1e150


@dataclass(frozen=True)
class Attempt:
    layout: Layout
    basis: Basis
    amplitudes: np.ndarray
    misfit: Misfit
    field: np.ndarray
    """The solution at the watched points, (n, unknowns)."""
    bulk: np.ndarray
    """The same without cancellation between neurons, which sets the rounding error."""
    loosest: np.ndarray
    """The field of the span that the rows hold least, scaled to a misfit of one."""
    amplification: float
    """The size of that field in natural units, where it would show as a freedom."""
    doubts: np.ndarray
    """(neurons, modes): how the amplitudes move under random misfits."""


def attempt(task: Task, known: Known, layout: Layout) -> Attempt:
    basis = basis_of(layout.layers, task.workshop)
    rows = task.rows(layout)
    matrix, inside = matrix_of(rows, basis), basis.jets(task.watched)
    watched = (inside / task.scales.sizes).transpose(0, 2, 1).reshape(-1, inside.shape[1]) / len(inside) ** 0.5
    with np.errstate(all="ignore"):
        held, seen = np.linalg.norm(matrix, axis=0), np.linalg.norm(watched, axis=0)
    if not (usable := np.maximum(held, seen) < _LARGEST_NORM).all():
        return attempt(task, known, replace(layout, layers=without_neurons(layout.layers, ~usable)))
    # Along one coordinate, a solution may rightly grow by many orders away from its conditions.
    norms = np.maximum(held, seen * (1e-60 if layout.is_finite and len(task.spans) == 1 else 1))
    ridge = Ridge.solve(matrix, wanted(rows, known), np.where(norms > 0, norms, 1))
    loosest = ridge.loosest(watched)

    fresh = task.rows(layout, fresh=True)
    images = matrix_of(fresh, basis) @ np.column_stack([ridge.amplitudes, loosest])
    misses = np.nan_to_num(abs(images[:, 0] - wanted(fresh, known)), nan=_LARGEST_NORM)
    misfit = Misfit(np.concatenate([np.empty_like(task.watched[:0]), *(part.points for part in fresh)]), misses)
    cost = max(
        np.linalg.norm(images[:, 1]),
        np.linalg.norm(matrix @ loosest),
        np.linalg.norm(watched @ loosest) / _LOOSEST,
        1 / _LARGEST_NORM,
    )
    given = known.jets(task.watched)[:, 0]
    field, bulk = ridge.amplitudes @ inside + given, abs(ridge.amplitudes) @ abs(inside) + abs(given)
    free = loosest / cost
    gain = float(np.linalg.norm(free @ _near_conditions(task, basis, inside) / task.scales.sizes, axis=1).mean())
    return Attempt(layout, basis, ridge.amplitudes, misfit, field, bulk, free @ inside, gain, ridge.doubts())


def _near_conditions(task: Task, basis: Basis, inside: np.ndarray) -> np.ndarray:
    """The neurons where a free field must show. Along one coordinate, growth far from the conditions is no freedom."""
    if len(task.spans) > 1 or not task.places:
        return inside
    places = np.concatenate(
        [condition.rule(task.problem.domain.mesh(1)).points for condition in task.problem.conditions]
    )
    points = np.concatenate([places + side * task.scales.lengths / 2 for side in (-1, 1)])
    return basis.jets(points[task.problem.domain.contains(points)])


def matrix_of(rows: Sequence[Rows], basis: Basis) -> np.ndarray:
    return basis.matrix(rows) if rows else np.zeros((0, len(basis)))


def wanted(rows: Sequence[Rows], known: Known) -> np.ndarray:
    return np.concatenate([[], *(part.weights * (part.values - known.under(part)) for part in rows)])
