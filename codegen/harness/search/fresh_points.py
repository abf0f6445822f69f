"""The judge of exact conditions: least squares on some nodes, and the misfit on others."""

from dataclasses import dataclass, replace

import numpy as np

from codegen.harness.linear import DampedQr, ratio, root_mean_square
from codegen.harness.placement.layers import without_neurons
from codegen.harness.placement.layout import Placement
from codegen.harness.placement.trial import Misses, Trial
from codegen.harness.search.judge import Judge
from codegen.harness.search.nodes import rows_for
from codegen.harness.space import Basis

_LARGEST_GAIN, _LARGEST_NORM = 1e100, 1e150


@dataclass(frozen=True)
class FreshTrial(Trial):
    layout: Placement
    field: np.ndarray
    """The solution at the problem's samples, (n, unknowns)."""
    bulk: np.ndarray
    """The same without cancellation between neurons, which sets the rounding error."""
    weakest_mode: np.ndarray
    """There too, the field of the span that the rows see least, scaled to a misfit of one."""
    amplification: float
    """The size of that field in natural units, where it would show as a freedom."""


@dataclass(frozen=True)
class FreshPoints(Judge[Placement, FreshTrial]):
    def __call__(self, layout: Placement) -> FreshTrial:
        problem, particular, sizes = self.problem, self.particular, self.problem.scales.sizes
        basis, rows = layout.basis(self.space, problem.seed), rows_for(problem, layout)
        matrix, jets = basis.matrix(rows), basis.jets(problem.samples)
        inside = (jets / sizes).transpose(0, 2, 1).reshape(-1, len(basis)) / len(jets) ** 0.5
        with np.errstate(all="ignore"):
            held, seen = np.linalg.norm(matrix, axis=0), np.linalg.norm(inside, axis=0)
        if not (usable := np.maximum(held, seen) < _LARGEST_NORM).all():
            return self(replace(layout, layers=without_neurons(layout.layers, ~usable)))
        # Along one coordinate, a solution may rightly grow by many orders away from its conditions.
        norms = np.maximum(held, seen * (1e-60 if layout.is_finite and len(problem.spans) == 1 else 1))
        factorisation = DampedQr.of(matrix, np.where(norms > 0, norms, 1))
        posterior, weakest = factorisation.condition(particular.targets(rows)), factorisation.weakest(inside)

        fresh = rows_for(problem, layout, fresh=True)
        images = basis.matrix(fresh) @ np.column_stack([posterior.mean, weakest])
        weighted = np.nan_to_num(abs(images[:, 0] - particular.targets(fresh)), nan=_LARGEST_NORM)
        misses = Misses(np.concatenate([problem.samples[:0], *(some.points for some in fresh)]), weighted)
        costs = images[:, 1], matrix @ weakest, inside @ weakest / _LARGEST_GAIN
        weakest = weakest / max(*map(np.linalg.norm, costs), 1 / _LARGEST_NORM)
        given = particular.field(problem.samples)
        field = posterior.mean @ jets + given
        return FreshTrial(
            layout,
            basis,
            posterior,
            len(matrix),
            ratio(misses.norm, root_mean_square(field / sizes)),
            -np.log(misses.norm + np.finfo(float).tiny),
            misses,
            field,
            abs(posterior.mean) @ abs(jets) + abs(given),
            weakest @ jets,
            float(np.linalg.norm(weakest @ self._near_conditions(basis, jets) / sizes, axis=1).mean()),
        )

    def _near_conditions(self, basis: Basis, jets: np.ndarray) -> np.ndarray:
        """The neurons where a free field must show. Along one coordinate, growth far from the conditions is none."""
        problem = self.problem
        if len(problem.spans) > 1 or not problem.places:
            return jets
        places = np.concatenate([condition.rule(problem.domain.mesh(1)).points for condition in problem.conditions])
        points = np.concatenate([places + side * problem.scales.lengths / 2 for side in (-1, 1)])
        return basis.jets(points[problem.domain.contains(points)])
