"""Gaussian process regression with K_PINN: what an infinitely wide physics-informed network learns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from codegen.diagnostics.features import Features
from codegen.diagnostics.losses import Loss, value_rows
from codegen.diagnostics.priors import FieldPrior
from codegen.diagnostics.spectrum import Spectrum
from codegen.harness.linear import Gaussian, Svd
from codegen.harness.problem import Problem
from codegen.harness.problem.equations import operator_rows
from codegen.harness.report.result import as_points
from codegen.harness.rows import Rows
from derive.errors import Error

_BATCH = 2048
type Measure = Callable[[Rows], np.ndarray]


@dataclass(frozen=True)
class Update:
    belief: Gaussian
    """About the weights of the kernel's features."""
    spectrum: Spectrum
    directions: np.ndarray
    """In columns: the weights that give each mode, times the root of its eigenvalue."""


def _observed(belief: Gaussian, design: np.ndarray, values: np.ndarray, eta: float) -> Update:
    """Observe design @ weights = values, with noise of variance 1/eta. One SVD gives the posterior and the spectrum."""
    source = values - design @ belief.mean
    if not design.any():
        nothing = Spectrum(np.zeros(0), np.zeros(0), float(np.linalg.norm(source) ** 2), eta)
        return Update(belief, nothing, belief.root[:, :0])
    svd = Svd.of(design @ belief.root)
    posterior = svd.condition(source).at(eta**-0.5)
    spectrum = Spectrum(svd.singular**2, posterior.powers, posterior.remainder, eta)
    return Update(posterior.updated(belief), spectrum, belief.root @ svd.directions)


class Regression:
    """The posterior of a Gaussian prior, given the equation on some rows and the conditions on others."""

    def __init__(self, problem: Problem, prior: FieldPrior, equations: Loss, conditions: Loss) -> None:
        self.problem, self.prior = problem, prior
        self.loss_at_zero = equations.at_zero + conditions.at_zero
        self.equations, self.conditions = equations.less(prior.mean), conditions.less(prior.mean)
        self.features = Features(prior, [*equations.groups, *conditions.groups])
        self.inside = self._design(equations, self.features.values[: len(equations.groups)])
        self.outside = self._design(conditions, self.features.values[len(equations.groups) :])
        self._prior = Gaussian(np.zeros(len(self.features)), np.eye(len(self.features)))
        self.hat = self._with_conditions(self._prior).belief
        """The belief given the conditions alone. Its covariance is K-hat."""
        self.update = self._with_equations(self.hat)

    def __len__(self) -> int:
        return len(self.equations) + len(self.conditions)

    def predict(self, points: ArrayLike) -> np.ndarray:
        """The average output of trained networks, (n, unknowns)."""
        return self.of_values(points, lambda rows: self.expected(rows, self.update.belief))

    def std(self, points: ArrayLike) -> np.ndarray:
        """The spread of trained networks about their average, (n, unknowns)."""
        return np.sqrt(self.of_values(points, self._variance))

    def residual(self, points: ArrayLike) -> np.ndarray:
        """L f - source for the average output f, (n, equations)."""
        return self.of_equations(points, lambda rows: self.expected(rows, self.update.belief) - rows.values)

    @property
    def loss_left(self) -> float:
        """The training loss of the average output, as a share of the loss of the zero function."""
        pairs = ((self.equations, self.inside), (self.conditions, self.outside))
        mean = self.update.belief.mean
        left = sum(loss.eta * np.linalg.norm(design @ mean - loss.targets) ** 2 for loss, design in pairs)
        return float(left / self.loss_at_zero) if self.loss_at_zero else 0.0

    @cached_property
    def reversed_update(self) -> Update:
        """The same posterior, reached by taking the conditions last."""
        return self._with_conditions(self._with_equations(self._prior).belief)

    def expected(self, rows: Rows, belief: Gaussian) -> np.ndarray:
        return self.prior.mean(rows) + self.features.under(rows) @ belief.mean

    def of_values(self, points: ArrayLike, measure: Measure) -> np.ndarray:
        unknowns = range(len(self.problem.operator.unknowns))
        return self._in_batches(points, lambda batch: [measure(value_rows(batch, k)) for k in unknowns])

    def of_equations(self, points: ArrayLike, measure: Measure) -> np.ndarray:
        return self._in_batches(points, lambda batch: list(map(measure, operator_rows(self.problem.operator, batch))))

    def _in_batches(self, points: ArrayLike, columns: Callable[[np.ndarray], list[np.ndarray]]) -> np.ndarray:
        table = as_points(points, self.problem.operator.coords)
        if not np.isfinite(table).all():
            raise Error("the points must be finite; leave out the rows that hold NaN or infinity")
        batches = np.array_split(table, 1 + len(table) // _BATCH)
        return np.vstack([np.stack(columns(batch), axis=1) for batch in batches])

    def _design(self, loss: Loss, features: Sequence[np.ndarray]) -> np.ndarray:
        return loss.weights[:, None] * np.vstack([np.zeros((0, len(self.features))), *features])

    def _with_equations(self, belief: Gaussian) -> Update:
        return _observed(belief, self.inside, self.equations.targets, self.equations.eta)

    def _with_conditions(self, belief: Gaussian) -> Update:
        return _observed(belief, self.outside, self.conditions.targets, self.conditions.eta)

    def _variance(self, rows: Rows) -> np.ndarray:
        features = self.features.under(rows)
        unseen = self.prior.variance(rows) - (abs(features) ** 2).sum(axis=1)
        return np.maximum(unseen, 0) + (abs(features @ self.update.belief.root) ** 2).sum(axis=1)
