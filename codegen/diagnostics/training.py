"""The check on the theory: finite networks, trained on the physics-informed loss, with noise and weight decay."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from codegen.diagnostics.diagnosis import Diagnosis
from codegen.diagnostics.losses import value_rows
from codegen.diagnostics.neurons import NeuronRows
from codegen.harness.linear import relative_size
from derive.errors import Error

MOST_STEPS = 200_000
MOST_ENTRIES = 30_000_000
"""Networks times neurons times rows."""
_STEP = 0.7
"""As a share of the period of the stiffest direction over 2 pi. The scheme is stable up to 2."""
_SETTLING = 0.3
_SAMPLES = 200


@dataclass(frozen=True)
class Training:
    """Trained networks at `points`, beside the diagnosis. The arrays are (points, unknowns)."""

    diagnosis: Diagnosis
    points: np.ndarray
    mean: np.ndarray
    std: np.ndarray
    standard_error: np.ndarray
    """The uncertainty of `mean`, from the scatter between the networks."""

    @property
    def disagreement(self) -> float:
        """The relative distance of the measured average from the predicted one."""
        return relative_size(self.mean - self.diagnosis.predict(self.points), self.diagnosis.predict(self.points))

    @property
    def sampling_error(self) -> float:
        """The part of `disagreement` that chance alone would give."""
        return relative_size(self.standard_error, self.diagnosis.predict(self.points))


class Ensemble:
    """Independent networks. A state is (networks, width, weights), the output weights last, all standard normal."""

    def __init__(self, neurons: NeuronRows, diagnosis: Diagnosis) -> None:
        self.neurons = neurons
        losses = diagnosis.regression.equations, diagnosis.regression.conditions
        self.groups = [rows for loss in losses for rows in loss.groups]
        self.scales = torch.tensor(np.concatenate([math.sqrt(loss.eta) * loss.weights for loss in losses]))
        self.targets = torch.tensor(np.concatenate([math.sqrt(loss.eta) * loss.targets for loss in losses]))

    def misfits(self, state: Tensor) -> Tensor:
        return self.scales * torch.cat([self.neurons.output(rows, state) for rows in self.groups], -1) - self.targets

    def force(self, state: Tensor) -> Tensor:
        """Minus the gradient of half the loss plus the weight decay that is the prior."""
        return -torch.func.grad(lambda moved: self.misfits(moved).square().sum() / 2)(state) - state

    def stiffness(self, state: Tensor) -> float:
        """The largest curvature of the loss for the first few networks, from the Jacobian of their misfits."""
        jacobians = (torch.func.jacrev(self.misfits, chunk_size=16)(network).flatten(1) for network in state[:4])
        return 1 + max(float(torch.linalg.matrix_norm(jacobian, 2)) for jacobian in jacobians) ** 2


def trained(
    diagnosis: Diagnosis, neurons: NeuronRows, points: np.ndarray, shape: tuple[int, int], duration: float, seed: int
) -> Training:
    """Train `shape` = (networks, width) from the prior, and average over the networks and over time."""
    if math.prod(shape) * max(len(diagnosis.regression), len(points)) > MOST_ENTRIES:
        raise Error(f"networks times width times rows may be {MOST_ENTRIES:,}; take fewer or narrower networks")
    generator = torch.Generator().manual_seed(seed)
    start = torch.randn(*shape, neurons.weights, generator=generator, dtype=torch.float64)
    probes = [value_rows(points, k) for k in range(len(diagnosis.regression.problem.operator.unknowns))]
    states = _samples(Ensemble(neurons, diagnosis), start, duration, generator)
    outputs = torch.stack([torch.stack([neurons.output(rows, state) for rows in probes], -1) for state in states])
    if not outputs.isfinite().all():
        raise Error("the training diverged; lower eta and eta_boundary, or take wider networks")
    error = outputs.mean(0).std(0) / math.sqrt(shape[0])
    return Training(diagnosis, points, outputs.mean((0, 1)).numpy(), outputs.std((0, 1)).numpy(), error.numpy())


def _samples(ensemble: Ensemble, state: Tensor, duration: float, generator: torch.Generator) -> Iterator[Tensor]:
    """Langevin dynamics with momentum and unit friction, by the BAOAB scheme, whose step biases no Gaussian."""
    step = _STEP / math.sqrt(ensemble.stiffness(state))
    steps = max(math.ceil(duration / step), 2)
    if steps > MOST_STEPS:
        raise Error(f"training would take {steps:,} steps, and the limit is {MOST_STEPS:,}; lower eta or eta_boundary")
    velocity, kept = torch.zeros_like(state), math.exp(-step)
    for done in range(1, steps + 1):
        velocity = velocity + step * ensemble.force(state)
        noise = torch.randn(state.shape, generator=generator, dtype=state.dtype)
        shaken = kept * velocity + math.sqrt(1 - kept**2) * noise
        state, velocity = state + step / 2 * (velocity + shaken), shaken
        if done > _SETTLING * steps and (steps - done) % math.ceil(steps / _SAMPLES) == 0:
            yield state
