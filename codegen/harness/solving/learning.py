"""Unknown parameters: those for which the problem's solution comes closest to the data."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from codegen.harness.basis import Workshop
from codegen.harness.fitting.forcing import Forcing
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.trial import Task
from codegen.harness.learning.search import scan
from codegen.harness.learning.wanted import read_wanted
from codegen.harness.problems import Problem
from codegen.harness.problems.scales import Scales
from codegen.harness.solving.answer import Answer
from codegen.harness.solving.measured import answer_with
from codegen.harness.solving.race import ROUNDING
from codegen.harness.solving.solution import solution_of
from derive.deadline import unless_refused
from derive.driver import activations
from derive.syntax import read_number

_DECADES = np.arange(-20, 20.1, 0.5)
_PLAUSIBLE_SPANS = 20
"""A guess is tried if it makes the field at most this much rougher than the smoothest guess does."""
_SCAN_GOAL, _SEARCH_GOAL = 1e-2, 1e-9
_STEP = 1e-5
_MOST_STEPS = 25

type Misses = Callable[[np.ndarray, float], np.ndarray]


def learnt(problem: Problem, observations: Observations, seed: int, device: Any) -> Answer:
    def answered(values: np.ndarray, goal: float) -> tuple[Answer, np.ndarray]:
        return answer_with(solution_of(_at(problem, values), seed, device, goal), observations)

    def misses(values: np.ndarray, goal: float) -> np.ndarray:
        with unless_refused():  # These values may be far from the right ones, and have no solution.
            return np.ascontiguousarray(answered(values, goal)[1], complex).view(float)
        return np.full(2 * observations.size, 1e6)

    starts = [_start(problem, misses), *_starts_from_data(problem, observations, seed, misses)]
    start = min(starts, key=lambda values: float(np.linalg.norm(misses(values, _SCAN_GOAL))))
    units = np.where(start != 0, abs(start), 1)
    found = least_squares(
        lambda shares: misses(shares * units, _SEARCH_GOAL),
        start / units,
        diff_step=_STEP,
        max_nfev=_MOST_STEPS,
        gtol=1e-12,
    )
    values = found.x * units
    answer, _ = answered(values, problem.tolerance or ROUNDING)
    variance = 2 * found.cost / max(observations.size - len(values), 1)
    _, singular, directions = np.linalg.svd(found.jac, full_matrices=False)
    with np.errstate(divide="ignore", invalid="ignore"):
        std = units * np.sqrt(variance * ((directions / singular[:, None]) ** 2).sum(axis=0))
    size = np.linalg.norm(np.concatenate([rows.weights * rows.values for rows in observations.rows]))
    return replace(
        answer,
        noise_error=float(np.hypot(answer.noise_error, np.sqrt(variance * len(values)) / size)),
        params=dict(zip(problem.learn, values.tolist(), strict=True)),
        params_std=dict(zip(problem.learn, std.tolist(), strict=True)),
    )


def _at(problem: Problem, values: np.ndarray) -> Problem:
    return problem.with_values(
        {name: read_number(float(f"{v:.13g}")) for name, v in zip(problem.learn, values, strict=True)}
    )


def _start(problem: Problem, misses: Misses) -> np.ndarray:
    """The guesses that were given, and for each other parameter in turn the best of a coarse scan."""
    values = np.array([1.0 if guess is None else guess for guess in problem.learn.values()])
    names = [parameter.name for parameter in problem.operator.parameters]
    unguessed = [k for k, guess in enumerate(problem.learn.values()) if guess is None]
    for k in sorted(unguessed, key=lambda k: list(problem.learn)[k] not in names):
        trials = np.tile(values, (len(_DECADES), 1))
        trials[:, k] = 10**_DECADES
        values = min(_plausible(problem, trials), key=lambda trial: float(np.linalg.norm(misses(trial, _SCAN_GOAL))))
    return values


def _starts_from_data(problem: Problem, observations: Observations, seed: int, misses: Misses) -> Iterator[np.ndarray]:
    """The equation's coefficients as the data alone show them, which finds frequencies and signs that a scan misses."""
    operator, domain = problem.operator, problem.domain
    names = [parameter.name for parameter in operator.parameters]
    if all(problem.learn[name] is not None for name in names):
        return
    with unless_refused():
        derivation = activations(operator, domain=domain.table(operator))
        task = Task(Workshop(operator, observations.points), Forcing(derivation, seed), seed)
        shuffled = observations.take(observations.order(np.random.default_rng(seed)))
        found = scan(task, derivation, read_wanted(operator, names), shuffled, lambda doing, done: None)
        yield _start(replace(problem, learn={**problem.learn, **found.task.workshop.values}), misses)


def _plausible(problem: Problem, trials: np.ndarray) -> np.ndarray:
    """Those near the value at which the equation's terms balance."""
    domain = problem.domain
    points = domain.sample(16, np.random.default_rng(0))
    lengths = [Scales.of(_at(problem, trial).operator, points, domain.extent).lengths for trial in trials]
    spans = np.max(domain.extent / lengths, axis=1)
    changing = ~np.isclose(spans, np.roll(spans, 1)) | ~np.isclose(spans, np.roll(spans, -1))
    if not changing.any():
        return trials[(abs(_DECADES) <= 3) & (_DECADES % 1 == 0)]
    changing[[0, -1]] = False
    return trials[changing & (spans <= _PLAUSIBLE_SPANS * spans.min())]
