"""An equation with its domain, its conditions and any measured data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from codegen.harness.problems.conditions import Condition
from codegen.harness.problems.domain import Domain
from codegen.harness.problems.expressions import equation_rows
from codegen.harness.problems.mesh import Nodes
from codegen.harness.rows import Rows
from derive.operator import Operator, symbol


@dataclass(frozen=True, eq=False)
class Problem:
    operator: Operator
    domain: Domain
    conditions: tuple[Condition, ...]
    data: Any = None
    """Measurements, in any form that `fit` takes."""
    learn: Mapping[str, float | None] = field(default_factory=dict)
    """The parameters to find, each with its first guess if `params` gave one."""
    tolerance: float | None = None

    @property
    def is_complex(self) -> bool:
        parts = (part for condition in self.conditions for part in condition.equation.parts)
        return self.operator.is_complex or any(part.has(sympy.I) for part in parts)

    def interior_rows(self, nodes: Nodes) -> list[Rows]:
        """Each equation, weighted by the roots of the nodes' weights, so that a sum of squares is an integral."""
        return operator_rows(self.operator, nodes.points, np.sqrt(nodes.weights))

    def quadrature_rows(self, count: float) -> tuple[list[Rows], list[Rows]]:
        """The equations and the conditions on Gauss rules with about `count` nodes along each coordinate."""
        mesh = self.domain.mesh(count)
        conditions = [condition.rows(condition.rule(mesh)) for condition in self.conditions]
        return self.interior_rows(self.domain.interior.rule(mesh)), conditions

    def with_values(self, values: Mapping[str, Expr]) -> Problem:
        substitutions = {symbol(name): value for name, value in values.items()}
        conditions = tuple(replace(c, equation=c.equation.substitute(substitutions)) for c in self.conditions)
        learn = {name: guess for name, guess in self.learn.items() if name not in values}
        return replace(self, operator=self.operator.with_values(values), conditions=conditions, learn=learn)


def operator_rows(operator: Operator, points: np.ndarray, weights: np.ndarray | float = 1.0) -> list[Rows]:
    labels = [f"equation {k + 1}" for k in range(len(operator.rows))] if len(operator.rows) > 1 else ["the equation"]
    pairs = zip(labels, operator.rows, strict=True)
    return [equation_rows(label, row, operator.variables, points, weights) for label, row in pairs]
