"""Conditions that cannot both hold on one piece of the boundary."""

from collections.abc import Sequence

import numpy as np

from codegen.geometry import Nodes
from codegen.harness.problem.conditions import Condition
from codegen.harness.problem.problem import Problem
from derive.errors import Error

_PROBES = 16
_AGREEMENT = 1e-9


def refuse_conflicts(problem: Problem) -> None:
    """Pieces that merely meet may disagree: that is a jump, and it is solved."""
    shared: dict[bytes, tuple[Nodes, list[Condition]]] = {}
    for condition, piece in problem.places:
        if condition.period is None:
            nodes = piece.sample(_PROBES, np.random.default_rng(0))
            shared.setdefault(nodes.points.tobytes(), (nodes, []))[1].append(condition)
    for nodes, conditions in shared.values():
        for count in range(2, len(conditions) + 1):
            _check(problem, nodes, conditions[:count])


def _check(problem: Problem, nodes: Nodes, conditions: Sequence[Condition]) -> None:
    """At each point, the conditions are linear equations in the derivatives there."""
    rows = [problem.scales.weighted(condition.rows(nodes)) for condition in conditions]
    keys = sorted({key for part in rows for key in part.probes[0].terms})
    units = [problem.scales.sizes[k] / np.prod(problem.scales.lengths**orders) for k, orders in keys]
    matrix = np.array([[part.weights * part.probes[0].terms.get(key, 0) for key in keys] for part in rows])
    matrix = matrix.transpose(2, 0, 1) * units
    values = np.array([part.weights * part.values for part in rows]).T[..., None]
    misses = abs(matrix @ np.linalg.pinv(matrix, _AGREEMENT) @ values - values)[..., 0]
    if misses.max() > _AGREEMENT * max(abs(values).max(), problem.data_size / len(nodes) ** 0.5):
        worst = misses.max(axis=1).argmax()
        guilty = [
            f"`{c.text}`" for c, miss in zip(conditions, misses[worst], strict=True) if miss > 1e-6 * misses.max()
        ]
        where = problem.domain.describe(nodes.points[worst])
        raise Error(
            f"the conditions {' and '.join(guilty)} conflict: they give different values on the same piece of the "
            f"boundary, as at {where}; remove one, or name the sides one by one, such as `at x = 0`"
        )
