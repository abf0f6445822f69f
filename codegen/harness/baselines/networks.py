"""The baselines: networks with one hidden layer (the paper's eq. 7), trained by Adam on its eq. 12."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from codegen.harness.problem.equations import operator_rows
from codegen.harness.problem.observations import Samples
from derive import Error, Operator

SPAN = 4 * np.pi
"""Inputs are scaled to this extent and outputs to a peak of 1, so that the paper's settings suit any units."""
PIVOTS = 64
MOST_WIDTH, MOST_STEPS = 4096, 1_000_000


@dataclass(frozen=True)
class Training:
    width: int = 64
    steps: int = 1000
    rate: float = 0.02
    physics_weight: float = 0.1

    def __post_init__(self) -> None:
        if not (1 <= self.width <= MOST_WIDTH and 1 <= self.steps <= MOST_STEPS):
            raise Error(f"the width must be from 1 to {MOST_WIDTH}, and the steps from 1 to {MOST_STEPS:,}")
        if not (0 < self.rate < np.inf and 0 <= self.physics_weight < np.inf):
            raise Error("the learning rate must be positive, and the weight of the physics loss not negative")


@dataclass(frozen=True)
class Baseline:
    name: str
    activation: Callable[[Tensor], Tensor]
    is_informed: bool = False


BASELINES = (
    Baseline("plain ReLU", torch.relu),
    Baseline("physics-informed ReLU", torch.relu, is_informed=True),
    Baseline("physics-informed tanh", torch.tanh, is_informed=True),
    Baseline("sine, trained frequency", torch.sin),
)


class Shallow(nn.Module):
    """v · activation(w x + a) + b, in the units of the samples. Weights start as those of `nn.Linear` do."""

    centre: Tensor
    unit: Tensor
    peak: Tensor

    def __init__(self, activation: Callable[[Tensor], Tensor], samples: Samples, width: int, seed: int) -> None:
        super().__init__()
        self.activation, self.is_complex = activation, np.iscomplexobj(samples.values)
        low, high = samples.points.min(axis=0), samples.points.max(axis=0)
        self.register_buffer("centre", torch.tensor((low + high) / 2))
        self.register_buffer("unit", torch.tensor(np.where(high > low, (high - low) / SPAN, 1)))
        self.register_buffer("peak", torch.tensor(peaks(samples.values)))
        generator, outputs = torch.Generator().manual_seed(seed), len(self.peak) * (1 + self.is_complex)

        def drawn(fan_in: int, *shape: int) -> nn.Parameter:
            return nn.Parameter((2 * torch.rand(shape, generator=generator, dtype=torch.float64) - 1) / fan_in**0.5)

        self.w, self.a = drawn(len(low), len(low), width), drawn(len(low), width)
        self.v, self.b = drawn(width, width, outputs), drawn(width, outputs)

    def forward(self, points: Tensor) -> Tensor:
        return self._in_units(self.activation(self._phases(points)) @ self.v + self.b)

    def derivatives(self, points: Tensor, wanted: set[tuple[int, ...]]) -> dict[tuple[int, ...], Tensor]:
        """Each is a derivative of the activation times powers of w, so one chain of autograd gives them all."""
        phases = self._phases(points)
        chain = [self.activation(phases)]
        for _ in range(max(map(sum, wanted))):
            chain += torch.autograd.grad(chain[-1].sum(), phases, create_graph=True, materialize_grads=True)
        slopes, result = self.w / self.unit[:, None], {}
        for orders in wanted:
            factors = [slopes[axis] ** n for axis, n in enumerate(orders) if n]
            output = chain[sum(orders)] @ (torch.stack(factors).prod(0)[:, None] * self.v if factors else self.v)
            result[orders] = self._in_units(output if factors else output + self.b)
        return result

    def _phases(self, points: Tensor) -> Tensor:
        return torch.addmm(self.a, (points - self.centre) / self.unit, self.w)

    def _in_units(self, output: Tensor) -> Tensor:
        return (torch.complex(*output.chunk(2, -1)) if self.is_complex else output) * self.peak


def peaks(values: np.ndarray) -> np.ndarray:
    """Of each unknown. One without data borrows the largest."""
    largest = np.nan_to_num(abs(values)).max(axis=0)
    return np.where(largest > 0, largest, largest.max() or 1)


def train(
    baseline: Baseline,
    operator: Operator,
    samples: Samples,
    training: Training,
    seed: int,
    advance: Callable[[float], None],
) -> tuple[Shallow, np.ndarray]:
    """The network, and its sum of squared errors at each step."""
    network = Shallow(baseline.activation, samples, training.width, seed)
    points, values, known = (torch.tensor(a) for a in (samples.points, samples.values, ~np.isnan(samples.values)))
    physics = _physics_loss(network, operator, samples.points, seed) if baseline.is_informed else None
    optimiser, losses = torch.optim.Adam(network.parameters(), lr=training.rate, fused=True), np.empty(training.steps)
    for step in range(training.steps):
        optimiser.zero_grad()
        loss = ((network(points) - values).where(known, 0) / network.peak).abs().square().sum()
        losses[step] = loss.item()
        (loss + training.physics_weight * physics() if physics else loss).backward()
        optimiser.step()
        if step % 50 == 0:
            advance(step / training.steps)
    return network, losses


def _physics_loss(network: Shallow, operator: Operator, points: np.ndarray, seed: int) -> Callable[[], Tensor]:
    """The sum of |O f - source| over pivots. Each equation is divided by its largest coefficient in scaled units."""
    spread = np.random.default_rng(seed).uniform(size=(PIVOTS, points.shape[1]))
    pivots = points.min(axis=0) + spread * np.ptp(points, axis=0)
    equations, unit, peak = [], network.unit.numpy(), network.peak.numpy()
    for rows in operator_rows(operator, pivots):
        terms = rows.probes[0].terms
        size = max(np.max(np.abs(c)) * peak[k] / np.prod(unit**orders) for (k, orders), c in terms.items())
        equations.append(({key: torch.tensor(c / size) for key, c in terms.items()}, torch.tensor(rows.values / size)))
    inputs, wanted = torch.tensor(pivots), {term.orders for term in operator.terms}

    def loss() -> Tensor:
        jets = network.derivatives(inputs, wanted)
        sides = (
            sum((c * jets[orders][:, k] for (k, orders), c in terms.items()), -source) for terms, source in equations
        )
        return torch.stack([side.abs().sum() for side in sides]).sum()

    return loss
