"""What the residuals say: each column's noise level, and whether they hold structure that noise cannot."""

import numpy as np

from codegen.harness.linear import SvdPosterior
from codegen.harness.placement.trial import DataTrial
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.problem.coverage import Coverage

_MOST_CORRELATION = 0.99
_FINEST = 1e-7
"""No column is trusted beyond this share of another's relative noise."""


def as_stated(posterior: SvdPosterior, observations: Observations) -> SvdPosterior:
    """The posterior at the noise level that the user stated, if any, unless the residuals are clearly larger."""
    is_contradicted = posterior.noise > 1 + 3 / np.sqrt(posterior.rows) and posterior.freedom < 0.9 * posterior.rows
    return posterior if observations.stated is None or is_contradicted else posterior.tuned(noise=1.0)


def leverages(trial: DataTrial) -> np.ndarray:
    """The share of each row's own value in the fit there."""
    svd = trial.posterior.svd
    return abs(trial.matrix @ svd.directions) ** 2 @ (1 / (svd.singular**2 + trial.posterior.ratio**2))


def column_noise(trial: DataTrial) -> np.ndarray:
    """The noise of each column, in the weighted rows' units."""
    observations, leverage = trial.observations, leverages(trial)
    pairs = zip(observations.by_column(trial.residuals), observations.by_column(leverage), strict=True)
    # Two rows at the pooled level steady a column that has few of its own.
    pooled = trial.posterior.noise**2
    return np.sqrt([(np.sum(abs(r) ** 2) + 2 * pooled) / (max(len(r) - h.sum(), 0) + 2) for r, h in pairs])


def rescaled(trial: DataTrial) -> np.ndarray | None:
    """Scales that give every column the same noise, or None if the present ones nearly do."""
    observations = trial.observations
    if len(observations.columns) == 1 or observations.stated is not None or trial.misfit < Policy.noiseless_misfit:
        return None
    noise = column_noise(trial)
    noise = np.maximum(noise, _FINEST * noise.max())
    return (
        None
        if noise.max() < Policy.equal_noise * noise.min()
        else observations.scales * noise / np.exp(np.log(noise).mean())
    )


def unexplained(observations: Observations, residuals: np.ndarray) -> float:
    """The size, as a share of the signal, of what neighbouring residuals have in common; 0 if chance explains it."""
    coverage, pairs, signal = Coverage(observations.points), [], 0.0
    for present, own, rows in zip(
        observations.present.T, observations.by_column(residuals), observations.rows, strict=True
    ):
        if len(own) > 2:
            pairs.append([own, own[coverage.neighbours(np.flatnonzero(present))]])
            signal += float(np.sum(abs(rows.weights * (rows.values - rows.values.mean())) ** 2))
    if not pairs:
        return 0.0
    excess = _shared_power(*np.concatenate(pairs, axis=1))
    signal = signal or float(sum(np.sum(abs(rows.weights * rows.values) ** 2) for rows in observations.rows))
    if observations.stated is not None:
        misfit = float(np.sum(abs(residuals) ** 2))
        excess = max(excess, misfit - len(residuals)) if misfit > 4 * len(residuals) + 10 else excess
    return float(np.sqrt(excess / signal)) if signal else 0.0


def _shared_power(own: np.ndarray, beside: np.ndarray) -> float:
    """The sum of the residuals' products with their neighbours', if it is significant."""
    products = (own * beside.conj()).real
    power = float(np.sum(abs(own) ** 2 + abs(beside) ** 2)) / 2
    # Most neighbours are mutual, so each product tends to count twice.
    chance = np.sqrt(1.6 * np.sum(products**2))
    # Without Fisher's transformation, a few dozen values could never be significant, however smooth the residuals.
    evidence = power * np.arctanh(np.clip(products.sum() / (power or 1), 0, _MOST_CORRELATION))
    return float(products.sum()) if evidence > Policy.significance * chance else 0.0
