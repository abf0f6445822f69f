"""Spectral bias: which modes of a problem a kernel learns, and which it misses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from codegen.checks import whole_number
from codegen.diagnostics.advice import advise
from codegen.diagnostics.features import MOST_ROWS
from codegen.diagnostics.losses import Loss, sampled_rows, value_rows
from codegen.diagnostics.regression import Regression
from codegen.diagnostics.spectrum import Spectrum
from codegen.harness.report.result import as_points
from derive.errors import Error

_NEGLIGIBLE = 1e-20
_HIGHEST_ORDER = 20


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The solution of the neurally informed equation, and the spectrum of A = L K-hat L^H behind it."""

    regression: Regression
    quadrature_error: float
    """The relative change of the results in the last refinement."""

    @property
    def label(self) -> str:
        return self.regression.prior.label

    @property
    def interior(self) -> Spectrum:
        """A's eigenvalues, and the effective source in its modes."""
        return self.regression.update.spectrum

    @property
    def boundary(self) -> Spectrum:
        """The same with the parts exchanged: the conditions, as a prior that has learnt the equation sees them."""
        return self.regression.reversed_update.spectrum

    @property
    def is_exact(self) -> bool:
        """Whether every function of the prior obeys the equation to rounding, so that A = 0 and no source is left."""
        left = self.regression.equations.at_zero
        return not self.regression.inside.any() and left <= _NEGLIGIBLE * self.regression.loss_at_zero

    @property
    def spectrum(self) -> Spectrum:
        """`interior`, but for an exact kernel, which has only the conditions to learn."""
        return self.boundary if self.is_exact else self.interior

    @property
    def q(self) -> float:
        """|L f - source|^2 / |effective source|^2: 0 is learnt, and 1 is ignored."""
        return self.spectrum.q

    @property
    def eigenvalues(self) -> np.ndarray:
        return self.spectrum.eigenvalues

    @property
    def alignment(self) -> np.ndarray:
        return self.spectrum.alignment

    @property
    def loss_left(self) -> float:
        return self.regression.loss_left

    @cached_property
    def advice(self) -> str:
        """One sentence on what to change."""
        return advise(self.regression, None if self.is_exact else self.interior, self.boundary)

    def eta_for(self, residual: float) -> float:
        return self.spectrum.eta_for(residual)

    def predict(self, points: ArrayLike) -> np.ndarray:
        return self.regression.predict(points)

    def std(self, points: ArrayLike) -> np.ndarray:
        return self.regression.std(points)

    def residual(self, points: ArrayLike) -> np.ndarray:
        return self.regression.residual(points)

    def effective_source(self, points: ArrayLike) -> np.ndarray:
        """The source less L applied to the fit of the conditions alone, (n, equations)."""
        regression = self.regression
        return regression.of_equations(points, lambda rows: rows.values - regression.expected(rows, regression.hat))

    def mode(self, index: int, points: ArrayLike) -> np.ndarray:
        """An eigenfunction of A, counted from 0, with unit norm over the domain: (n, equations)."""
        regression, eigenvalues = self.regression, self.interior.eigenvalues
        if not 0 <= index < np.count_nonzero(eigenvalues):
            raise Error(f"A has {np.count_nonzero(eigenvalues)} modes, counted from 0, so none is number {index}")
        weights = regression.update.directions[:, index] / np.sqrt(eigenvalues[index])
        return regression.of_equations(points, lambda rows: regression.features.under(rows) @ weights)

    def k_hat(self, first: ArrayLike, second: ArrayLike, order: int | None = None) -> np.ndarray:
        """The covariance left by the conditions alone; with an `order`, its expansion in powers of eta_boundary.

        The result is (n * unknowns, m * unknowns), with the unknowns of one point next to each other.
        """
        regression, operator = self.regression, self.regression.problem.operator
        tables = [as_points(points, operator.coords) for points in (first, second)]
        whole_number("number of points", max(map(len, tables)) * len(operator.unknowns), 1, MOST_ROWS)
        left, right = ([value_rows(table, k) for k in range(len(operator.unknowns))] for table in tables)
        under, lost = regression.features.under, self._covariance_lost(order)
        blocks = [[regression.prior.between(a, b) - under(a) @ lost @ under(b).conj().T for b in right] for a in left]
        return np.array(blocks).transpose(2, 0, 3, 1).reshape(len(left) * len(tables[0]), -1)

    def sampled(self, points: int, boundary_points: int | None = None, seed: int = 0) -> Regression:
        """The regression on random points whose limit this is: their noise has variance points / (eta |domain|)."""
        regression = self.regression
        equations, conditions = sampled_rows(regression.problem, points, boundary_points, seed)
        losses = Loss(equations, regression.equations.eta), Loss(conditions, regression.conditions.eta)
        return Regression(regression.problem, regression.prior, *losses)

    def _covariance_lost(self, order: int | None) -> np.ndarray:
        root, outside = self.regression.hat.root, self.regression.outside
        if order is None:
            return np.eye(len(root)) - root @ root.conj().T
        step = -self.regression.conditions.eta * outside.conj().T @ outside
        powers = range(1, 1 + whole_number("order", order, 1, _HIGHEST_ORDER))
        return -np.sum([np.linalg.matrix_power(step, n) for n in powers], axis=0)

    def __str__(self) -> str:
        return f"Q = {self.q:.3g}. {self.advice}"

    def __repr__(self) -> str:
        return f"<Diagnosis of {self.label}: Q = {self.q:.3g}>"
