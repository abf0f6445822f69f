"""A problem with numbers for all its parameters, as weighted rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codegen.harness.audit.points import CheckPoints, inside, on_condition
from codegen.harness.basis import Workshop
from codegen.harness.problems import Condition, Domain, Mesh, Nodes, Piece, Problem
from codegen.harness.problems.limits import check_size
from codegen.harness.problems.mesh import Focus
from codegen.harness.problems.scales import Scales
from codegen.harness.rows import Rows
from codegen.harness.solving.kinks import Kinks, kinks_of
from codegen.harness.solving.layout import Layout
from derive.syntax import read_number

_WATCHED_POINTS = 200
_FEWEST_ROWS, _MOST_ROWS = 2.2, 5.0
"""For each neuron, apart from the nodes that crowd around a focus."""
_SHARE_OF_A_PIECE = 0.6
_FRESH_SHARE = 0.77
_BALANCING_STEPS = 6
_GRID_DIMENSIONS = 3
_MOST_ON_FEATURES = 200


@dataclass(frozen=True, eq=False)
class Task:
    problem: Problem
    seed: int
    workshop: Workshop

    @classmethod
    def of(cls, problem: Problem, seed: int, device: Any = None) -> Task:
        domain = problem.domain
        shares = np.random.default_rng(0).uniform(-0.25, 1.25, (_WATCHED_POINTS, len(domain.coords))).clip(0, 1)
        if domain.section:
            outline = Nodes.joined(face.sample(8, np.random.default_rng(0)) for face in domain.faces).points
            points = np.concatenate([domain.sample(32, np.random.default_rng(0)), outline, np.array(domain.box).T])
        else:
            points = domain.low + domain.extent * shares
        return cls(problem, seed, Workshop(problem.operator, points, device=device))

    @classmethod
    def on(cls, workshop: Workshop, seed: int) -> Task:
        """The equation alone, on the box of a workshop's points and with the values of its parameters."""
        operator = workshop.operator.with_values({name: read_number(v) for name, v in workshop.values.items()})
        return cls(Problem(operator, Domain.around(operator.coords, workshop.points), ()), seed, workshop)

    @cached_property
    def watched(self) -> np.ndarray:
        """The points inside at which a field's size is taken."""
        return self.problem.domain.sample(_WATCHED_POINTS, np.random.default_rng(self.seed))

    @cached_property
    def scales(self) -> Scales:
        return Scales.of(self.problem.operator, self.watched, self.problem.domain.extent)

    @cached_property
    def kinks(self) -> Kinks:
        return kinks_of(self.problem)

    @cached_property
    def spans(self) -> np.ndarray:
        """How many natural lengths fit across half of the domain, along each coordinate."""
        return self.problem.domain.extent / (2 * self.scales.lengths)

    @cached_property
    def places(self) -> list[tuple[Condition, Piece]]:
        return [(condition, piece) for condition in self.problem.conditions for piece in condition.pieces]

    @cached_property
    def sides(self) -> list[tuple[Condition, Piece]]:
        """The places that run along time."""
        time = self.problem.domain.time_axis
        return [(condition, piece) for condition, piece in self.places if piece.line and piece.line.axes == (time,)]

    @cached_property
    def data_size(self) -> float:
        """Of the conditions' right sides, in units of the field."""
        return float(np.linalg.norm([np.linalg.norm(part.weights * part.values) for part in self.rows(Layout(()))]))

    def check_sizes(self) -> None:
        """Refuse conditions and sources whose field double precision could not hold."""
        places = zip(self.places, self._features_on_places, strict=True)
        rows = [condition.rows(features.nodes) for (condition, _), features in places]
        rows += [] if self.problem.operator.is_homogeneous else self.problem.interior_rows(self.features_inside.nodes)
        sizes = (float(abs(part.values).max()) / self.scales.of_rows(part) for part in rows if len(part))
        check_size(max(sizes, default=0), "the field that the conditions and the sources call for")

    def rows(self, layout: Layout, fresh: bool = False) -> list[Rows]:
        """In natural units, each piece as a mean square. Fresh rows lie between the others, and on narrow features."""
        generator = np.random.default_rng([self.seed, layout.width, fresh])
        mesh = self._mesh(layout, fresh)

        def nodes(piece: Piece, features: CheckPoints) -> Nodes:
            return Nodes.joined([_nodes(piece, mesh, generator), *([features.narrow] if fresh else [])])

        places = zip(self.places, self._features_on_places, strict=True)
        rows = [self._condition_rows(c, nodes(piece, features), mesh.foci) for (c, piece), features in places]
        if layout.collocates:
            equations = self.problem.interior_rows(nodes(self.problem.domain.interior, self.features_inside))
            rows += map(self.in_natural_units, equations)
        return rows

    @cached_property
    def features_inside(self) -> CheckPoints:
        return inside(self.problem.operator, self.problem.domain, _MOST_ON_FEATURES, seed=1)

    @cached_property
    def _features_on_places(self) -> list[CheckPoints]:
        return [on_condition(condition, piece, _MOST_ON_FEATURES, seed=1) for condition, piece in self.places]

    def _condition_rows(self, condition: Condition, nodes: Nodes, foci: Sequence[Focus]) -> Rows:
        rows = self.in_natural_units(condition.rows(nodes))
        if not foci or not condition.order or len(nodes) == 1:
            return rows
        # Derivatives may be unbounded at a focus, and a miss there moves the field only by its integral.
        offsets = (nodes.points[:, None] - [focus.point for focus in foci]) / self.problem.domain.extent
        distance = np.minimum(np.linalg.norm(offsets, axis=2).min(axis=1), 1)
        return replace(rows, weights=rows.weights * distance ** (condition.order / 2))

    def in_natural_units(self, rows: Rows) -> Rows:
        return replace(rows, weights=rows.weights / np.linalg.norm(rows.weights) / self.scales.of_rows(rows))

    def _counts(self, layout: Layout) -> np.ndarray:
        """Nodes across the domain along each coordinate: what the layout asks for, within bounds set by its width."""
        domain = self.problem.domain
        pieces = [piece for _, piece in self.places] + [domain.interior] * layout.collocates * len(self.scales.sizes)
        dimension = max((piece.dimension for piece in pieces), default=0)
        if not dimension:
            return np.ones(len(domain.coords))
        # Neurons may vary along a coordinate in ways that their rates do not tell.
        fewest = max((_SHARE_OF_A_PIECE * layout.width) ** (1 / dimension), 8 / dimension)
        counts = np.maximum(layout.density * domain.extent, fewest)
        for _ in range(_BALANCING_STEPS):
            total = sum(_size(piece, Mesh(counts / domain.extent)) for piece in pieces)
            wanted = np.clip(total, _FEWEST_ROWS * layout.width + 40, _MOST_ROWS * layout.width + 200)
            factor = (wanted / total) ** (1 / dimension)
            # Too many nodes are taken from the finest coordinate alone, so that the others stay resolved.
            counts = counts * factor if factor >= 1 else np.minimum(counts, counts.max() * factor)
        return counts

    def _mesh(self, layout: Layout, fresh: bool) -> Mesh:
        domain, counts = self.problem.domain, self._counts(layout)
        known = [focus.point for focus in layout.foci]
        foci = [*layout.foci, *(Focus(p, 0.1, 6) for p in self.kinks.points if not any((p == q).all() for q in known))]
        if fresh:
            foci = [Focus(focus.point, focus.nearest / 3, math.floor(_FRESH_SHARE * focus.order)) for focus in foci]
        least = max(3, round(counts.min() / 12)) - (1 if fresh else 0)
        return Mesh(counts / domain.extent * (_FRESH_SHARE if fresh else 1), least, tuple(foci))


def _nodes(piece: Piece, mesh: Mesh, generator: np.random.Generator) -> Nodes:
    """Grids need too many nodes in many dimensions."""
    return piece.rule(mesh) if piece.dimension < _GRID_DIMENSIONS + 1 else piece.sample(_size(piece, mesh), generator)


def _size(piece: Piece, mesh: Mesh) -> int:
    return math.ceil(math.prod(cell.count(mesh.along(cell.axes)) for cell in piece.cells))
