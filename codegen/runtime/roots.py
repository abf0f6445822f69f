"""Roots of polynomials that have no formula."""

from collections.abc import Sequence

import torch
from torch import Tensor

from codegen.runtime.tensors import Value, columns, to_complex


def polynomial_root(coefficients: Sequence[Value], like: Tensor) -> Tensor:
    """One root for each entry of `like`, taking the roots in turn. Coefficients start with the highest power.

    Newton steps from the eigenvalue carry the implicit gradient: four of them make it exact to order fifteen.
    """
    table = to_complex(columns(coefficients, like))
    monic = table[:, 1:] / table[:, :1]
    count, degree = monic.shape
    shift = torch.eye(degree, dtype=monic.dtype, device=monic.device)[:-1].expand(count, -1, -1)
    roots = torch.linalg.eigvals(torch.cat([-monic.detach().nan_to_num()[:, None], shift], 1))
    ranks = (roots.real + roots.imag / 3).argsort(-1)  # A slanted order separates conjugate pairs.
    draw = torch.arange(count, device=monic.device)
    root = roots[draw, ranks[draw, draw % degree]]
    for _ in range(4):
        value, slope = torch.ones_like(root), torch.zeros_like(root)
        for coefficient in monic.unbind(-1):
            value, slope = value * root + coefficient, slope * root + value
        root = root - value / torch.where(slope == 0, 1, slope)
    return root
