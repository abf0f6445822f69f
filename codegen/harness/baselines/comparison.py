"""Training every method on the same samples, over several seeds, and scoring them."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from codegen import harness
from codegen.harness.baselines.experiments import (
    Experiment,
    Sampling,
    manufactured_experiment,
    read_samples,
    split_experiment,
)
from codegen.harness.baselines.networks import BASELINES, Baseline, Training, peaks, train
from codegen.harness.linear import relative_size
from codegen.harness.problem.observations import Samples
from codegen.harness.report.residual import measure_residual
from derive import Error, Operator, parse
from derive.precision import own_precision

EXACT = "exact (nullbasis)"
SCORES = ("error", "extrapolation", "residual", "seconds")
MOST_SEEDS = 100


@dataclass(frozen=True)
class Scored:
    """One method on one seed. The errors are relative, in the L2 norm."""

    model: nn.Module
    losses: np.ndarray
    """The data loss at each step. A linear solve has only one."""
    error: float
    extrapolation: float
    residual: float
    seconds: float


@dataclass(frozen=True)
class Comparison:
    operator: Operator
    tasks: tuple[Experiment, ...]
    runs: Mapping[str, Sequence[Scored]]
    """By method, one for each seed."""

    def scores(self) -> dict[str, dict[str, list[float]]]:
        """By method and score, the value for each seed."""
        return {name: {s: [getattr(run, s) for run in runs] for s in SCORES} for name, runs in self.runs.items()}


@own_precision()
def compare(
    equation: Any,
    data: Any = None,
    *,
    sampling: Sampling | None = None,
    training: Training | None = None,
    seeds: Sequence[int] = range(3),
    coords: Sequence[str] | None = None,
    unknowns: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    progress: Callable[[str, float], None] = lambda doing, share: None,
) -> Comparison:
    """On `data` as `fit` takes them, or else on noisy samples of a solution."""
    operator = parse(equation, coords=coords, unknowns=unknowns, params=params)
    tasks = _tasks(operator, data, sampling, seeds)
    # The exact method goes first, so that an equation which it refuses is refused at once.
    progress(EXACT, 0)
    exact = [_exact_run(operator, task, seed) for task, seed in zip(tasks, seeds, strict=True)]
    # The first optimiser imports much of torch, which should count against no method's time.
    train(BASELINES[0], operator, tasks[0].train, Training(steps=1), 0, lambda share: None)
    runs: dict[str, list[Scored]] = {}
    for k, (baseline, index) in enumerate((b, i) for b in BASELINES for i in range(len(seeds))):

        def advance(share: float, done: int = k, doing: str = f"{baseline.name}, seed {seeds[index]}") -> None:
            progress(doing, (done + share) / (len(BASELINES) * len(seeds)))

        run = _baseline_run(baseline, operator, tasks[index], training or Training(), seeds[index], advance)
        runs.setdefault(baseline.name, []).append(run)
    return Comparison(operator, tasks, runs | {EXACT: exact})


def predict(model: nn.Module, points: np.ndarray) -> np.ndarray:
    with torch.no_grad():
        return model(torch.tensor(points)).numpy()


def _tasks(operator: Operator, data: Any, sampling: Sampling | None, seeds: Sequence[int]) -> tuple[Experiment, ...]:
    if operator.parameters:
        raise Error(f"a comparison needs a value for {', '.join(map(str, operator.parameters))}; use --set or params")
    if not 1 <= len(seeds) <= MOST_SEEDS:
        raise Error(f"a comparison takes from 1 to {MOST_SEEDS} seeds, not {len(seeds)}")
    if data is None:
        return tuple(manufactured_experiment(operator, sampling or Sampling(), seed) for seed in seeds)
    if sampling not in (None, Sampling()):
        raise Error("a solution, domain, number of samples or noise level is for made-up samples; drop it or the data")
    samples = read_samples(operator, data)
    return tuple(split_experiment(samples, seed) for seed in seeds)


def _exact_run(operator: Operator, task: Experiment, seed: int) -> Scored:
    points, values = task.train.points, task.train.values
    columns = zip(operator.coords + operator.unknowns, [*points.T, *values.T], strict=True)
    start = time.perf_counter()
    model = harness.fit(operator, {name: c for name, c in columns if not np.isnan(c).all()}, seed=seed).model.cpu()
    seconds = time.perf_counter() - start
    loss = np.nansum(abs((predict(model, points) - values) / peaks(values)) ** 2)
    return _scored(model, np.array([loss]), seconds, operator, task)


def _baseline_run(
    baseline: Baseline,
    operator: Operator,
    task: Experiment,
    training: Training,
    seed: int,
    advance: Callable[[float], None],
) -> Scored:
    samples = Samples(task.train.points, task.train.values + 0j) if operator.is_complex else task.train
    start = time.perf_counter()
    model, losses = train(baseline, operator, samples, training, seed, advance)
    return _scored(model, losses, time.perf_counter() - start, operator, task)


def _scored(model: nn.Module, losses: np.ndarray, seconds: float, operator: Operator, task: Experiment) -> Scored:
    inside, beyond = (_relative_error(model, samples) for samples in (task.inside, task.beyond))
    return Scored(model, losses, inside, beyond, measure_residual(model, operator, task.inside.points), seconds)


def _relative_error(model: nn.Module, samples: Samples) -> float:
    known = ~np.isnan(samples.values)
    miss = predict(model, samples.points)[known] - samples.values[known]
    return relative_size(miss, samples.values[known])
