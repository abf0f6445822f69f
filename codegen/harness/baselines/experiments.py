"""What the methods train on, and the points inside and beyond it on which they are judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from codegen.harness.problem.observations import Samples
from codegen.harness.tables import read_table
from codegen.loading import module
from derive import Error, Operator, activations
from derive.box import bounding_box
from derive.numeric.values import evaluate
from derive.proof.zero import is_zero
from derive.syntax import read_matrix

FEWEST_ROWS, MOST_TRAINING_ROWS = 10, 1000
TEST_POINTS = 400
HELD_OUT = 0.2
BEYOND = 0.5
"""How far past the domain extrapolation is judged, as a share of its extent along the last coordinate."""


@dataclass(frozen=True)
class Sampling:
    """How samples are made when there are no data."""

    solution: Any = None
    """Text or SymPy. By default each seed draws one from the equation's prior."""
    domain: Mapping[str, Any] | None = None
    count: int | None = None
    """By default 11 equidistant points on a line, and otherwise 100 random ones."""
    noise: float = 0.2
    """Its standard deviation, as a share of each unknown's peak."""

    def __post_init__(self) -> None:
        if not 0 <= self.noise < np.inf:
            raise Error(f"the noise must be a share of the peak, 0 or more, not {self.noise}")
        if self.count is not None and not 3 <= self.count <= MOST_TRAINING_ROWS:
            raise Error(f"the number of samples must be from 3 to {MOST_TRAINING_ROWS}, not {self.count}")


@dataclass(frozen=True)
class Experiment:
    train: Samples
    inside: Samples
    beyond: Samples
    truth: Callable[[np.ndarray], np.ndarray] | None = None


def read_samples(operator: Operator, data: Any) -> Samples:
    table = read_table(data, operator.coords, lambda header: header if header in operator.unknowns else None)
    points = np.column_stack([table[name] for name in operator.coords])
    values = np.column_stack([table.get(name, np.full(len(points), np.nan)) for name in operator.unknowns])
    known = ~np.isnan(values).all(axis=1)
    if not known.any():
        raise Error(f"the data have no values of {', '.join(operator.unknowns)}; their columns are: {table.listing}")
    if known.sum() < FEWEST_ROWS:
        raise Error(f"the data have {known.sum()} rows; holding some out to compare on needs {FEWEST_ROWS} or more")
    return Samples(points[known], values[known])


def split_experiment(samples: Samples, seed: int) -> Experiment:
    """The last fifth along the last coordinate lies beyond. A random fifth of the rest is the test inside."""
    order = np.argsort(samples.points[:, -1], kind="stable")
    near, beyond = np.split(order, [round((1 - HELD_OUT) * len(order))])
    inside, train = np.split(np.random.default_rng(seed).permutation(near), [round(HELD_OUT * len(near))])
    parts = [Samples(samples.points[k], samples.values[k]) for k in (train[:MOST_TRAINING_ROWS], inside, beyond)]
    return Experiment(parts[0], parts[1], parts[2])


def manufactured_experiment(operator: Operator, sampling: Sampling, seed: int) -> Experiment:
    domain, generator = sampling.domain, np.random.default_rng(seed)
    low, high = np.array(bounding_box(domain, operator.coords, operator.values) if domain else _natural_box(operator)).T
    edge, far = np.r_[low[:-1], high[-1]], np.r_[high[:-1], high[-1] + BEYOND * (high[-1] - low[-1])]
    whole = dict(zip(operator.coords, np.c_[low, far].tolist(), strict=True))
    truth = _drawn(operator, whole, seed) if sampling.solution is None else _given(operator, sampling.solution)

    def scattered(start: np.ndarray, end: np.ndarray, count: int) -> Samples:
        return _exact(truth, generator.uniform(start, end, (count, len(low))))

    inside, beyond = scattered(low, high, TEST_POINTS), scattered(edge, far, TEST_POINTS)
    if len(low) == 1:
        train = _exact(truth, np.linspace(low, high, sampling.count or 11))
    else:
        train = scattered(low, high, sampling.count or 100)
    normal = generator.normal(size=(*train.values.shape, 2))
    noise = normal @ [1, 1j] / np.sqrt(2) if np.iscomplexobj(train.values) else normal[..., 0]
    noisy = train.values + sampling.noise * abs(inside.values).max(axis=0) * noise
    return Experiment(Samples(train.points, noisy), inside, beyond, truth)


def _exact(truth: Callable[[np.ndarray], np.ndarray], points: np.ndarray) -> Samples:
    if not np.isfinite(values := truth(points)).all():
        raise Error("the solution is not finite on the domain and half as far again beyond it; choose another domain")
    return Samples(points, values)


def _natural_box(operator: Operator) -> list[tuple[float, float]]:
    """One period along a coordinate whose derivative balances the unknown itself, and otherwise a unit length."""
    terms = {t.orders: abs(complex(t.coefficient)) for t in operator.rows[0].terms if t.coefficient.is_number}
    level, box = terms.get((0,) * len(operator.coords)), []
    for axis, is_invariant in enumerate(operator.invariant):
        order, size = max(((n[axis], c) for n, c in terms.items() if sum(n) == n[axis]), default=(0, 0))
        extent = 2 * np.pi * (size / level) ** (1 / order) if level and order else 1.0
        box.append((0.0, extent) if is_invariant else (0.2, 0.6))
    return box


def _drawn(operator: Operator, domain: Mapping[str, Any], seed: int) -> Callable[[np.ndarray], np.ndarray]:
    network = module(activations(operator, domain=domain), width=16, domain=domain, seed=seed).requires_grad_(False)
    return lambda points: network(torch.tensor(points)).numpy()


def _given(operator: Operator, solution: Any) -> Callable[[np.ndarray], np.ndarray]:
    field = list(read_matrix(solution, names=operator.coords, params=operator.values))
    if len(field) != len(operator.unknowns):
        raise Error(f"the solution needs one expression for each of {', '.join(operator.unknowns)}, as in [a, b]")
    if strangers := set().union(*(part.free_symbols for part in field)) - set(operator.variables):
        raise Error(f"the solution has {', '.join(sorted(map(str, strangers)))} in it; give each a value")
    if not all(is_zero(left - right) for left, right in zip(operator.apply(field), operator.sources, strict=True)):
        raise Error(f"the solution was not proved to obey {operator}; correct it, or leave it out for a random one")
    return lambda points: np.column_stack([evaluate(part, operator.variables, points) for part in field])
