"""The conditions of a problem as rows, on as many nodes as a layout needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from codegen.geometry import Focus, Mesh, Nodes, Piece
from codegen.harness.placement.layout import Placement
from codegen.harness.policy import Policy
from codegen.harness.problem import Condition, Problem
from codegen.harness.problem.features import CheckPoints
from codegen.harness.rows import Rows

_BALANCING_STEPS = 6
_GRID_DIMENSIONS = 3
"""Grids need too many nodes in more."""


def rows_for(problem: Problem, layout: Placement, fresh: bool = False) -> list[Rows]:
    """In natural units, each piece as a mean square. Fresh rows lie between the others, and on narrow features."""
    generator = np.random.default_rng([problem.seed, layout.width, fresh])
    mesh = _mesh(problem, layout, fresh)

    def nodes(piece: Piece, points: CheckPoints) -> Nodes:
        even = piece.rule(mesh) if piece.dimension <= _GRID_DIMENSIONS else piece.sample(_size(piece, mesh), generator)
        return Nodes.joined([even, points.narrow]) if fresh else even

    places = zip(problem.places, problem.points_on_places, strict=True)
    rows = [_condition_rows(problem, c, nodes(piece, points), mesh.foci) for (c, piece), points in places]
    if layout.collocates:
        rows += map(
            problem.scales.weighted, problem.interior_rows(nodes(problem.domain.interior, problem.points_inside))
        )
    return rows


def _condition_rows(problem: Problem, condition: Condition, nodes: Nodes, foci: Sequence[Focus]) -> Rows:
    rows = problem.scales.weighted(condition.rows(nodes))
    if not foci or not condition.order or len(nodes) == 1:
        return rows
    # Derivatives may be unbounded at a focus, and a miss there moves the field only by its integral.
    offsets = (nodes.points[:, None] - [focus.point for focus in foci]) / problem.domain.extent
    distance = np.minimum(np.linalg.norm(offsets, axis=2).min(axis=1), 1)
    return replace(rows, weights=rows.weights * distance ** (condition.order / 2))


def _mesh(problem: Problem, layout: Placement, fresh: bool) -> Mesh:
    counts, share = _counts(problem, layout), Policy.fresh_share if fresh else 1
    bare = (point for point in problem.kinks.points if not any((point == f.point).all() for f in layout.foci))
    foci = [*layout.foci, *(Focus(point, 0.1, 6) for point in bare)]
    if fresh:
        foci = [Focus(focus.point, focus.nearest / 3, math.floor(share * focus.order)) for focus in foci]
    return Mesh(counts / problem.domain.extent * share, max(3, round(counts.min() / 12)) - fresh, tuple(foci))


def _counts(problem: Problem, layout: Placement) -> np.ndarray:
    """Nodes across the domain along each coordinate: what the layout asks for, within bounds set by its width."""
    domain, width = problem.domain, layout.width
    pieces = [piece for _, piece in problem.places] + [domain.interior] * layout.collocates * len(problem.scales.sizes)
    if not (dimension := max((piece.dimension for piece in pieces), default=0)):
        return np.ones(len(domain.coords))
    fewest = max((Policy.nodes_on_a_piece * width) ** (1 / dimension), 8 / dimension)
    counts = np.maximum(layout.density * domain.extent, fewest)
    for _ in range(_BALANCING_STEPS):
        total = sum(_size(piece, Mesh(counts / domain.extent)) for piece in pieces)
        wanted = np.clip(total, Policy.fewest_rows * width + 40, Policy.most_rows * width + 200)
        factor = (wanted / total) ** (1 / dimension)
        # Too many nodes are taken from the finest coordinate alone, so that the others stay resolved.
        counts = counts * factor if factor >= 1 else np.minimum(counts, counts.max() * factor)
    return counts


def _size(piece: Piece, mesh: Mesh) -> int:
    return math.ceil(math.prod(cell.count(mesh.along(cell.axes)) for cell in piece.cells))
