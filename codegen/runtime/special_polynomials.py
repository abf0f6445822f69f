"""Polynomials whose degree is a tensor of whole numbers. No gradient flows to a degree."""

import numpy as np
import torch
from torch import Tensor

from codegen.runtime.special import Argument, analytic


def whole_power(x: Argument, degree: Argument) -> Tensor:
    """A negative degree arises only in a derivative that is multiplied by zero, so it must not give infinity."""
    return analytic(lambda m, x: x ** np.rint(m).clip(0), lambda m, x: m * whole_power(x, m - 1), _fixed(degree), x)


def gegenbauer(degree: Argument, alpha: Argument, x: Argument) -> Tensor:
    """0 for a negative degree."""

    def values(n: np.ndarray, alpha: np.ndarray, x: np.ndarray) -> np.ndarray:
        n, previous, current = np.rint(n), 0 * x * alpha, 1 + 0 * x * alpha
        chosen = np.where(n == 0, current, 0)
        for k in range(1, int(n.max(initial=0)) + 1):
            previous, current = current, (2 * (k + alpha - 1) * x * current - (k + 2 * alpha - 2) * previous) / k
            chosen = np.where(n == k, current, chosen)
        return chosen

    return analytic(values, lambda n, alpha, x: 2 * alpha * gegenbauer(n - 1, alpha + 1, x), _fixed(degree), alpha, x)


def _fixed(degree: Argument) -> Tensor:
    return torch.as_tensor(degree).detach()
