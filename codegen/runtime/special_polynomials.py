"""Polynomials whose degree is a tensor of whole numbers. No gradient flows to a degree."""

import numpy as np
import scipy.special
import torch
from torch import Tensor

from codegen.runtime.special import Argument, analytic


def whole_power(x: Tensor, degree: Argument) -> Tensor:
    """A negative degree arises only in a derivative that is multiplied by zero, so it must not give infinity."""
    return x ** _fixed(degree).to(x).clamp(min=0)


def gegenbauer(degree: Argument, alpha: Argument, x: Argument) -> Tensor:
    """0 for a negative degree."""

    def values(n: np.ndarray, alpha: np.ndarray, x: np.ndarray) -> np.ndarray:
        return scipy.special.eval_gegenbauer(np.rint(n).astype(int), alpha, x)

    return analytic(values, lambda n, alpha, x: 2 * alpha * gegenbauer(n - 1, alpha + 1, x), _fixed(degree), alpha, x)


def _fixed(degree: Argument) -> Tensor:
    return torch.as_tensor(degree).detach()
