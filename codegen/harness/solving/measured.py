"""Measurements beside conditions: they fill in what the conditions leave free, or else they check the field."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from codegen.harness.basis import Basis
from codegen.harness.fitting import noise
from codegen.harness.fitting.observations import Observations
from codegen.harness.linear import Posterior, Spectrum, triangle
from codegen.harness.solving.answer import Answer, answer_of
from codegen.harness.solving.attempt import matrix_of, wanted
from codegen.harness.solving.layers import basis_of
from codegen.harness.solving.layout import Layout, Misfit, Strategy, next_layout
from codegen.harness.solving.solution import Solution

_FIRMNESS = 1e-11
"""The conditions count as measurements whose noise is this share of a neuron."""
_WIDEST = 900
_PATIENCE = 2
_CHUNK = 4096


@dataclass(frozen=True)
class _Regression:
    basis: Basis
    start: np.ndarray
    """The amplitudes that the conditions alone call for."""
    freedom: np.ndarray
    """(neurons, directions): what they leave of the amplitudes' prior."""
    posterior: Posterior
    misfit: Misfit

    @property
    def amplitudes(self) -> np.ndarray:
        return self.start + self.freedom @ self.posterior.mean


def answer_with(solution: Solution, observations: Observations) -> tuple[Answer, np.ndarray]:
    """The answer, and its weighted misses of the data."""
    answer = answer_of(solution) if solution.is_unique else regress(solution, observations)
    fitted = [matrix @ answer.amplitudes - values for matrix, values in _chunks(solution, answer.basis, observations)]
    misses = np.concatenate(fitted)
    levels = {
        rows.label: float(np.sqrt(np.mean(abs(own / rows.weights) ** 2)))
        for rows, own in zip(observations.rows, observations.by_column(misses), strict=True)
    }
    return replace(
        answer,
        explains_data=noise.unexplained(observations, misses) <= noise.TOLERATED,
        noise=levels,
        samples=observations.samples(len(solution.task.scales.sizes)),
        notes=(*answer.notes, *observations.notes),
    ), misses


def regress(solution: Solution, observations: Observations) -> Answer:
    """The evidence chooses among the layouts, and so the kernel's scale."""
    task = solution.task
    best, _ = max(_candidates(solution, solution.strategies(), observations), key=lambda pair: pair[1])
    inside = best.basis.jets(task.watched)
    uncertainty = best.freedom @ best.posterior.uncertainty(np.random.default_rng(task.seed))
    field = best.amplitudes @ inside + solution.known.jets(task.watched)[:, 0]
    spread = np.linalg.norm(uncertainty.T @ inside) + best.misfit.norm * task.scales.sizes.max() * len(inside) ** 0.5
    notes = ("the conditions leave the field free, so the data fill it in",) if task.places else ()
    error = float(spread / np.hypot(spread, np.linalg.norm(field))) if spread else 0.0
    misfit, gain = best.misfit, float(task.scales.sizes.max())
    return Answer(solution, best.basis, best.amplitudes, uncertainty, 0.0, misfit, gain, notes=notes, noise_error=error)


def _candidates(
    solution: Solution, strategies: Sequence[Strategy], observations: Observations
) -> Iterator[tuple[_Regression, float]]:
    for strategy in strategies:
        layout, scores = next(strategy, None), [-np.inf]
        while layout and layout.width <= _WIDEST and len(scores) - np.argmax(scores) <= _PATIENCE:
            regression = _regression(solution, layout, observations)
            # A miss of the conditions counts as if the data had been missed by as much.
            breach = regression.misfit.norm / (regression.posterior.noise * observations.scales.min())
            scores.append(regression.posterior.evidence - observations.size * np.log1p(breach**2) / 2)
            yield regression, scores[-1]
            layout = next_layout(strategy, regression.misfit)


def _regression(solution: Solution, layout: Layout, observations: Observations) -> _Regression:
    task = solution.task
    basis, rows = basis_of(layout.layers, task.workshop), task.rows(layout)
    matrix, values = matrix_of(rows, basis), wanted(rows, solution.known)
    seen = np.linalg.norm(basis.jets(task.watched) / task.scales.sizes, axis=(0, 2)) / len(task.watched) ** 0.5
    norms = np.where(seen > 0, np.maximum(seen, np.linalg.norm(matrix, axis=0)), 1)
    padding = np.zeros((len(basis), len(basis)))
    held = Spectrum.of(np.concatenate([matrix / norms, padding]), np.concatenate([values, padding[0]]))
    start = held.at(_FIRMNESS).mean / norms
    freedom = held.directions * (_FIRMNESS / np.hypot(held.singular, _FIRMNESS)) / norms[:, None]
    reduced = ((part @ freedom, given - part @ start) for part, given in _chunks(solution, basis, observations))
    posterior = Spectrum.of(*triangle(reduced), rows=observations.size).best()
    misses = abs(matrix @ (start + freedom @ posterior.mean) - values)
    points = np.concatenate([task.watched[:0], *(part.points for part in rows)])
    return _Regression(basis, start, freedom, posterior, Misfit(points, misses))


def _chunks(solution: Solution, basis: Basis, observations: Observations) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for rows in observations.rows:
        for first in range(0, len(rows), _CHUNK):
            part = [rows.take(slice(first, first + _CHUNK))]
            yield basis.matrix(part), wanted(part, solution.known)
