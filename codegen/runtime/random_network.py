"""A network of one hidden layer, drawn from its prior, with an activation of the user's choice."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from codegen.runtime.kernels import Entries, Formulas


class RandomNetwork(Formulas):
    """f(x) = sum of outer * neuron(x; inner) / sqrt(width). Every weight is standard normal; `neuron` scales them."""

    def __init__(self, given: Mapping[str, Tensor | float], weights: int, width: int, seed: int) -> None:
        super().__init__(given)
        generator = torch.Generator().manual_seed(seed)
        self.inner = nn.Parameter(torch.randn(width, weights, generator=generator, dtype=torch.float64))
        self.outer = nn.Parameter(torch.randn(width, generator=generator, dtype=torch.float64))

    def neuron(self, point: Sequence[Tensor], weights: Sequence[Tensor], given: Any) -> Entries:
        raise NotImplementedError

    def features(self, points: Tensor) -> Tensor:
        """(n, coords) -> (n, outputs, width). Their products, summed over the width, estimate the kernel."""
        points = self.table(points, len(self.coords))
        values = self.neurons(self.neuron, points, self.inner).reshape(len(points), -1, len(self.outer))
        return values / len(self.outer) ** 0.5

    def forward(self, points: Tensor) -> Tensor:
        """(n, coords) -> (n, outputs)."""
        return (self.features(points) * self.outer).sum(-1)
