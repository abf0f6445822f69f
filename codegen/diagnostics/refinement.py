"""The neurally informed equation, f + eta * integral of (L f - source) L K + its like on the boundary = 0.

On a quadrature rule it is a regression in which the nodes' weights scale the noise. The rule is refined until the
answer stands still.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from codegen.diagnostics.features import MOST_ROWS
from codegen.diagnostics.losses import Loss, condition_loss, equation_loss
from codegen.diagnostics.priors import FieldPrior
from codegen.diagnostics.regression import Regression
from codegen.harness.linear import relative_size
from codegen.harness.problem import Problem
from derive.errors import Error

GOOD_ENOUGH = 1e-4
"""Accepted where the next rule would be slow, or the last gained little: at a kink, or at the level of rounding."""
UNRESOLVED = 0.05
_SMALL_RESIDUAL = 0.01
_FIRST_NODES = 32
_PROBES = 64


@dataclass(frozen=True)
class Effort:
    """Refinement stops at a relative change of `tolerance`, or once a rule has cost about this many `flops`."""

    tolerance: float
    flops: float

    def suffices(self, change: float, last_change: float, regression: Regression) -> bool:
        """A smooth kernel repays one more rule with many digits, and a kernel with a kink does not."""
        rows, prior = len(regression), regression.prior
        flops = 10 * rows * len(regression.features) ** 2 + rows**2 * prior.flops
        is_slow = flops > self.flops / 30 or change > last_change / 2
        is_spent = flops > self.flops / (3 if prior.has_kink else 1) and (
            change <= UNRESOLVED or flops > 2 * self.flops
        )
        return change <= max(self.tolerance, prior.error) or (change <= GOOD_ENOUGH and is_slow) or is_spent


FULL, ROUGH = Effort(1e-8, 3e10), Effort(0.02, 3e9)


class Unresolved(Error):
    """No rule within the limit on rows gives a stable answer."""


def converged(
    problem: Problem, prior: FieldPrior, eta: float, eta_boundary: float, effort: Effort = FULL
) -> tuple[Regression, float]:
    """The regression on the last rule tried, and its relative change from the one before."""
    rules = list(_rules(problem, prior, eta, eta_boundary))
    if len(rules) < 2:
        raise Unresolved(f"two quadrature rules for this problem do not fit in the limit of {MOST_ROWS:,} rows")
    probes = problem.domain.sample(_PROBES, np.random.default_rng(0))
    before, change = _outcome(Regression(problem, prior, *rules[0]), probes), math.inf
    for losses in rules[1:]:
        regression = Regression(problem, prior, *losses)
        after, last_change = _outcome(regression, probes), change
        before, change = after, max(relative_change(before, after), _source_missed(losses, rules[-1]))
        if effort.suffices(change, last_change, regression):
            break
    if not change <= UNRESOLVED:
        raise Unresolved(
            f"the quadrature for {prior.label} has not settled at {len(regression):,} rows (the limit is"
            f" {MOST_ROWS:,}); the kernel or the data vary too fast for this domain, so lengthen the kernel's scale,"
            " lower eta or shrink the domain"
        )
    return regression, max(change, prior.error)


def _rules(problem: Problem, prior: FieldPrior, eta: float, eta_boundary: float) -> Iterator[tuple[Loss, Loss]]:
    """Each has about twice the rows of the last. The count is checked before any node is made."""
    dimension, rows = len(problem.operator.coords), 0
    count = first = max(2, round(_FIRST_NODES ** (1 / dimension)))
    # A prior that is proved to obey the equation needs finer rules on the boundary only.
    refined = max(dimension - 1, 1) if prior.is_exact else dimension
    while max(count**refined, first**dimension) * len(problem.operator.rows) <= 2 * MOST_ROWS:
        losses = (
            equation_loss(problem, first if prior.is_exact else count, eta),
            condition_loss(problem, count, eta_boundary),
        )
        if sum(map(len, losses)) > MOST_ROWS:
            return
        if sum(map(len, losses)) > 1.3 * rows or prior.is_exact:
            rows = sum(map(len, losses))
            yield losses
        count = max(count + 1, round(count * 2 ** (1 / refined)))


def _outcome(regression: Regression, probes: np.ndarray) -> list[np.ndarray]:
    """What must stand still. Residuals that are already tiny count by their size, since rounding rules them."""
    spectrum = regression.update.spectrum
    residuals = (np.sqrt([share]) + _SMALL_RESIDUAL for share in (spectrum.q, regression.loss_left))
    stiffest = spectrum.eta * spectrum.eigenvalues[:1].sum(keepdims=True)
    return [regression.predict(probes), stiffest / (1 + stiffest), *residuals]


def relative_change(before: list[np.ndarray], after: list[np.ndarray]) -> float:
    return max(relative_size(a - b, b) for a, b in zip(before, after, strict=True))


def _source_missed(losses: tuple[Loss, Loss], finest: tuple[Loss, Loss]) -> float:
    """Two coarse rules would agree with each other if both stepped over a narrow source."""
    return relative_change(*([np.array(loss.at_zero) for loss in pair] for pair in (losses, finest)))
