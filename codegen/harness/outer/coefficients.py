"""The search for coefficients: a scan, and Gauss-Newton steps on the likelihood."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from codegen.harness.outer.likelihood import Estimate, Likelihood, Slopes
from codegen.harness.policy import Policy


def most_likely(likelihood: Likelihood) -> tuple[Estimate, Slopes]:
    """The best coefficients, and the problem linearised there on all rows."""
    estimate = _recorded(likelihood, likelihood.start())
    for turn in range(Policy.refinements):
        likelihood.trace.advance("refining the coefficients", turn / Policy.refinements)
        start = likelihood.refined(estimate, turn)
        estimate = _recorded(likelihood, descended(likelihood, start, Policy.descent_steps))
        has_moved = (abs(estimate.numbers - start.numbers) > Policy.goal * start.units).any()
        if estimate.score - start.score < Policy.decisive_evidence / 2 or not has_moved:
            break
    rivals = (descended(likelihood, rival, Policy.descent_steps) for rival in likelihood.rivals(estimate))
    estimate = best_of(likelihood, [estimate, *rivals])
    everything = replace(likelihood.observations, scales=estimate.observations.scales)
    if estimate.observations.size == everything.size or estimate.misfit < 10 * Policy.goal:
        return estimate, likelihood.slopes(estimate, estimate.observations)
    likelihood.trace.advance("refining the coefficients on all rows", 0.5)
    slopes = likelihood.slopes(estimate, everything)
    moved = _stepped(likelihood, estimate, _newton_step(likelihood, estimate, slopes))
    estimate = _recorded(likelihood, moved if np.isfinite(moved.score) else estimate)
    if slopes.amplitudes is None:
        return estimate, slopes
    return estimate, replace(slopes, amplitudes=likelihood.slopes(estimate).amplitudes)


def best_of(likelihood: Likelihood, estimates: Iterable[Estimate]) -> Estimate:
    return max(estimates, key=lambda estimate: (likelihood.is_admissible(estimate), estimate.score))


def best_start(likelihood: Likelihood, starts: Iterable[Estimate]) -> Estimate:
    """A few steps from each of the leading starts, and more from the one that is then ahead."""
    leading = sorted(starts, key=lambda estimate: -estimate.score)[: Policy.starts + len(likelihood.coefficients) // 2]
    reached = []
    for start in leading:
        reached.append(descended(likelihood, start, Policy.descent_steps // 4))
        if likelihood.is_final(reached[-1]):
            return reached[-1]
    return descended(likelihood, best_of(likelihood, reached), Policy.descent_steps // 2)


def descended(likelihood: Likelihood, estimate: Estimate, steps: int) -> Estimate:
    """Take Gauss-Newton steps with a line search, so that the score never falls."""
    for _ in range(steps if np.isfinite(estimate.score) else 0):
        slopes = likelihood.slopes(estimate)
        step = _newton_step(likelihood, estimate, slopes)
        promise, length = step @ slopes.gradient, abs(step).max()
        if not (promise >= Policy.least_promise and 1e-15 <= length < np.inf):
            break
        if not (moved := _line_search(likelihood, estimate, step / max(1, length / Policy.longest_step))):
            break
        estimate = moved
    return estimate


def _newton_step(likelihood: Likelihood, estimate: Estimate, slopes: Slopes) -> np.ndarray:
    """In the coefficients' units. It leaves alone what the data do not see, and what a bound holds back."""
    bounds, numbers = likelihood.coefficients, estimate.numbers
    is_held = np.where(slopes.gradient > 0, numbers >= bounds.high, numbers <= bounds.low)
    root, _ = replace(slopes, jacobian=slopes.jacobian * ~is_held).decomposed()
    return root @ (root.T @ slopes.gradient)


def _line_search(likelihood: Likelihood, estimate: Estimate, step: np.ndarray) -> Estimate | None:
    """The longest share of the step that raises the score."""
    tried = (_stepped(likelihood, estimate, length * step) for length in Policy.step_lengths)
    return next((moved for moved in tried if moved.score > estimate.score), None)


def _stepped(likelihood: Likelihood, estimate: Estimate, step: np.ndarray) -> Estimate:
    return likelihood.moved(estimate, likelihood.coefficients.confine(estimate.numbers + step * estimate.units))


def _recorded(likelihood: Likelihood, estimate: Estimate) -> Estimate:
    assert estimate.solution is not None
    trial = replace(
        estimate.solution.trial, rows=estimate.observations.size, misfit=estimate.misfit, score=estimate.score
    )
    values = likelihood.coefficients.values(estimate.numbers)
    likelihood.trace.record("coefficients", trial, ", ".join(f"{name} = {value:.6g}" for name, value in values.items()))
    return estimate
