"""The judges of measurements: Bayesian regression, scored by its marginal likelihood."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from codegen.geometry import Domain
from codegen.harness.linear import Gaussian, Svd, SvdPosterior, compressed, ratio, root_mean_square
from codegen.harness.placement.layout import Layout, Placement
from codegen.harness.placement.trial import NO_MISSES, DataTrial, Misses, Trial
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.search.judge import Judge
from codegen.harness.search.nodes import rows_for
from codegen.harness.search.noise import as_stated

BATCH = 4096


@dataclass
class _LatestTrial:
    needs_precision: bool = False
    """If so, the next skips the Gram matrix, which would be in vain."""


@dataclass(frozen=True)
class Evidence(Judge[Layout, DataTrial]):
    """Regression on the data alone, for neurons that obey the equation."""

    observations: Observations
    _latest: _LatestTrial = field(default_factory=_LatestTrial)

    def on(self, observations: Observations) -> Self:
        return replace(self, observations=observations)

    def at(self, values: Mapping[str, float]) -> Self:
        """For other values of the coefficients."""
        return replace(self, space=self.space.at(values))

    def around(self, window: Observations) -> Self:
        """With neurons that are scaled to the extent of these observations."""
        problem = replace(self.problem, domain=Domain.around(self.problem.domain.coords, window.points))
        return replace(self, problem=problem, space=self.space.around(window.points), observations=window)

    def __call__(self, layout: Layout) -> DataTrial:
        basis, matrix = layout.columns(self.space, self.problem.seed, self.observations)
        values = self.particular.targets(self.observations.rows)
        if np.isfinite(values).all() and matrix.any():
            posterior = self._posterior(matrix, values, layout.is_finite)
            misfit = posterior.left_out / (root_mean_square(values) or np.inf)
            score = posterior.evidence - layout.penalty(posterior.noise)
        else:
            posterior = Svd(np.zeros(0), np.zeros((len(basis), 0)), lambda _: (np.zeros(0), 1.0)).condition(values)
            misfit, score = np.inf, -np.inf
        return DataTrial(
            layout, basis, posterior, len(values), misfit, score, NO_MISSES, self.observations, matrix, values
        )

    def _posterior(self, matrix: np.ndarray, values: np.ndarray, is_finite: bool) -> SvdPosterior:
        """From the Gram matrix, unless the noise is too low for that."""
        posterior = None if self._latest.needs_precision or is_finite else Svd.rough(matrix).condition(values)
        if posterior is None or posterior.needs_precision:
            posterior = Svd.of(matrix).condition(values)
        self._latest.needs_precision = posterior.needs_precision
        return posterior


@dataclass(frozen=True)
class ConditionedEvidence(Judge[Placement, Trial]):
    """The conditions, and the equation if it is collocated, narrow the prior first. The data fill in the rest."""

    observations: Observations

    def __call__(self, layout: Placement) -> Trial:
        problem, particular, observations = self.problem, self.particular, self.observations
        basis, rows = layout.basis(self.space, problem.seed), rows_for(problem, layout)
        matrix, values = basis.matrix(rows), particular.targets(rows)
        seen = np.linalg.norm(basis.jets(problem.samples) / problem.scales.sizes, axis=(0, 2)) / Policy.samples**0.5
        norms = np.where(seen > 0, np.maximum(seen, np.linalg.norm(matrix, axis=0)), 1)
        prior = Gaussian(np.zeros(len(basis)), np.diag(1 / norms))
        if len(matrix):
            prior = Svd.of(matrix / norms).condition(values).at(Policy.firmness).updated(prior)

        def reduced(batch: Observations) -> tuple[np.ndarray, np.ndarray]:
            columns = basis.matrix(batch.rows)
            return columns @ prior.root, particular.targets(batch.rows) - columns @ prior.mean

        upper, along = compressed(map(reduced, observations.batches(BATCH)))
        found = as_stated(Svd.of(upper).condition(along, observations.size), observations)
        posterior = Gaussian(prior.mean + prior.root @ found.mean, prior.root @ found.error_modes(problem.seed))
        points = np.concatenate([problem.samples[:0], *(some.points for some in rows)])
        misses = Misses(points, abs(matrix @ posterior.mean - values))
        # A miss of the conditions counts as if the data had been missed by as much.
        breach = misses.norm / found.noise * max(np.mean(some.weights) for some in observations.rows if len(some))
        score = found.evidence - observations.size * np.log1p(breach**2) / 2
        return Trial(
            layout, basis, posterior, observations.size, ratio(found.left_out, observations.level), score, misses
        )
