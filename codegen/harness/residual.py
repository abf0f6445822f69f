"""How well a model obeys its equation, measured by autograd."""

import numpy as np
import torch
from torch import nn

from codegen.harness.problems.problem import operator_rows
from codegen.runtime.slopes import partial_derivative
from derive import Operator
from derive.operator import repeated

PROBES = 48


def measure_residual(model: nn.Module, operator: Operator, points: np.ndarray) -> float:
    """|O u - f| relative to the size of its terms, at some of `points`. Every parameter must have a value."""
    points = points[np.linspace(0, len(points) - 1, min(PROBES, len(points))).astype(int)]
    device = next(model.buffers()).device
    total, size = np.zeros(len(points)), np.zeros(len(points))
    with torch.enable_grad(), np.errstate(all="ignore"):
        coords = [torch.tensor(column, dtype=torch.float64, device=device, requires_grad=True) for column in points.T]
        field = model(torch.stack(coords, -1))
        for rows in operator_rows(operator, points, 1.0):
            terms = [-rows.values]
            for (unknown, orders), coefficient in rows.probes[0].terms.items():
                slope = partial_derivative(field[:, unknown], repeated(coords, orders), keep_graph=False)
                terms.append(coefficient * slope.cpu().numpy())
            total += abs(np.sum(terms, 0)) ** 2
            size += np.abs(terms).sum(0) ** 2
    regular = np.isfinite(size)  # A coefficient may be singular on an axis.
    return float(np.sqrt(total[regular].sum() / size[regular].sum())) if size[regular].any() else 0.0
