"""A generated kernel in GPyTorch's terms. Only this file imports GPyTorch, which is optional."""

from typing import Any

import gpytorch
import torch
from torch import Tensor

from derive import Error


class GeneratedKernel(gpytorch.kernels.Kernel):
    def __init__(self, generated: Any) -> None:
        super().__init__()
        self.generated = generated
        try:
            sample = generated.diagonal(torch.full((1, len(generated.coords)), 0.5, dtype=torch.float64))
        except ValueError:  # The point lies outside its region, so the first call decides.
            return
        _real(sample)

    def forward(self, x1: Tensor, x2: Tensor, diag: bool = False, **_: Any) -> Tensor:
        return _real(self.generated.diagonal(x1, x2) if diag else self.generated(x1, x2)).to(x1.dtype)

    def num_outputs_per_input(self, x1: Tensor, x2: Tensor) -> int:
        return self.generated.outputs


def _real(values: Tensor) -> Tensor:
    if values.is_complex():
        raise Error("GPyTorch has no complex kernels; write the real and imaginary parts as two unknowns")
    return values
