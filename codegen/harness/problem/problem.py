"""An equation with its domain, its conditions, any measured data, and the coefficients to find from those."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from scipy.linalg import norm

from codegen.geometry import Domain, Nodes, Piece
from codegen.harness.policy import Policy
from codegen.harness.problem.coefficients import Coefficients
from codegen.harness.problem.conditions import Condition
from codegen.harness.problem.equations import operator_rows
from codegen.harness.problem.features import CheckPoints, inside, on_condition
from codegen.harness.problem.kinks import Kinks, kinks_of
from codegen.harness.problem.limits import check_extent, without_deltas
from codegen.harness.problem.scales import Scales
from codegen.harness.rows import Rows
from derive import Derivation, activations
from derive.operator import Operator, symbol
from derive.syntax import read_number


@dataclass(frozen=True, eq=False)
class Problem:
    """What `solve` and `fit` work on. That of `fit` has no conditions, and the box of its data as the domain."""

    operator: Operator
    domain: Domain
    conditions: tuple[Condition, ...] = ()
    data: Any = None
    """Measurements, in any form that `fit` takes."""
    coefficients: Coefficients = field(default_factory=lambda: Coefficients.of({}, ()))
    tolerance: float | None = None
    seed: int = 0

    @property
    def is_complex(self) -> bool:
        parts = (part for condition in self.conditions for part in condition.equation.parts)
        return self.operator.is_complex or any(part.has(sympy.I) for part in parts)

    def with_values(self, values: Mapping[str, float]) -> Problem:
        if not values:
            return self
        numbers = {name: read_number(value) for name, value in values.items()}
        substitutions = {symbol(name): number for name, number in numbers.items()}
        conditions = tuple(replace(c, equation=c.equation.substitute(substitutions)) for c in self.conditions)
        left = self.coefficients.only([name for name in self.coefficients.names if name not in values])
        return replace(self, operator=self.operator.with_values(numbers), conditions=conditions, coefficients=left)

    def checked(self, subject: str = "the domain") -> Problem:
        """Refuses what double precision or smooth neurons cannot hold, and drops Dirac deltas that lie outside."""
        check_extent(self.operator, self.domain, subject)
        return replace(self, operator=without_deltas(self.operator, self.domain))

    def derivation(self) -> Derivation:
        """Only variable coefficients can give neurons a pole that a hole keeps out, so only they need the shapes."""
        shapes = None if self.operator.has_constant_coefficients else self.domain.shapes
        return activations(self.operator, domain=shapes or dict(zip(self.domain.coords, self.domain.box, strict=True)))

    def interior_rows(self, nodes: Nodes) -> list[Rows]:
        """Each equation, weighted by the roots of the nodes' weights, so that a sum of squares is an integral."""
        return operator_rows(self.operator, nodes.points, np.sqrt(nodes.weights))

    @cached_property
    def places(self) -> list[tuple[Condition, Piece]]:
        return [(condition, piece) for condition in self.conditions for piece in condition.pieces]

    @cached_property
    def sides(self) -> list[tuple[Condition, Piece]]:
        """The places that run along time."""
        return [(c, piece) for c, piece in self.places if piece.line and piece.line.axes == (self.domain.time_axis,)]

    @cached_property
    def samples(self) -> np.ndarray:
        """The points inside at which a field's size is taken."""
        return self.domain.sample(Policy.samples, np.random.default_rng(self.seed))

    @cached_property
    def scales(self) -> Scales:
        return Scales.of(self.operator, self.samples, self.domain.extent)

    @cached_property
    def spans(self) -> np.ndarray:
        """How many natural lengths fit across half of the domain, along each coordinate."""
        return self.domain.extent / (2 * self.scales.lengths)

    @cached_property
    def kinks(self) -> Kinks:
        return kinks_of(self.conditions, self.domain)

    @cached_property
    def points_inside(self) -> CheckPoints:
        """Those of the search. The audit draws others."""
        return inside(self.operator, self.domain, Policy.points_on_features, seed=1)

    @cached_property
    def points_on_places(self) -> list[CheckPoints]:
        return [on_condition(c, piece, Policy.points_on_features, seed=1) for c, piece in self.places]

    @cached_property
    def data_size(self) -> float:
        """Of the conditions' right sides, in units of the field."""
        places = zip(self.places, self.points_on_places, strict=True)
        return self._size([condition.rows(points.nodes) for (condition, _), points in places])

    @cached_property
    def source_size(self) -> float:
        return 0.0 if self.operator.is_homogeneous else self._size(self.interior_rows(self.points_inside.nodes))

    def _size(self, equations: list[Rows]) -> float:
        parts = [rows.weighted(rows.values) for rows in map(self.scales.weighted, filter(len, equations))]
        return float(norm(np.concatenate([[0.0], *parts]), check_finite=False))  # SciPy's does not overflow.
