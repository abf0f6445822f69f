"""What a model leaves of an equation or a condition, measured by autograd."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from codegen.harness.problem.equations import operator_rows
from codegen.harness.rows import Probe, Rows
from codegen.runtime.slopes import partial_derivative
from derive import Operator
from derive.numeric.values import evaluate
from derive.operator import repeated

PROBES = 48


@dataclass(frozen=True)
class Residual:
    """Of one equation, at each of its points."""

    rows: Rows
    values: np.ndarray
    """|left side - right side|."""
    terms: np.ndarray
    """The sum of the terms' absolute values."""
    field: np.ndarray
    """(n, unknowns)."""


def values_at(model: nn.Module, points: np.ndarray, method: Callable[[torch.Tensor], torch.Tensor]) -> np.ndarray:
    with torch.no_grad():
        return method(torch.tensor(points, device=next(model.buffers()).device)).numpy(force=True)


def residuals(model: nn.Module, equations: Sequence[Rows]) -> list[Residual]:
    """Equations at the same points share one evaluation of the model."""
    device = next(model.buffers()).device
    graphs: dict[bytes, tuple[list[torch.Tensor], torch.Tensor]] = {}

    def graph(points: np.ndarray) -> tuple[list[torch.Tensor], torch.Tensor]:
        if (key := points.tobytes()) not in graphs:
            coords = [torch.tensor(x, dtype=torch.float64, device=device, requires_grad=True) for x in points.T]
            graphs[key] = coords, model(torch.stack(coords, -1))
        return graphs[key]

    def terms_of(probe: Probe) -> list[np.ndarray]:
        coords, field = graph(probe.points)
        return [
            coefficient * partial_derivative(field[:, k], repeated(coords, orders), keep_graph=False).numpy(force=True)
            for (k, orders), coefficient in probe.terms.items()
        ]

    found = []
    with torch.enable_grad(), np.errstate(all="ignore"):
        for rows in equations:
            terms = np.array([-rows.values, *(term for probe in rows.probes for term in terms_of(probe))])
            field = graph(rows.points)[1].numpy(force=True)
            found.append(Residual(rows, abs(terms.sum(axis=0)), abs(terms).sum(axis=0), field))
    return found


def relative_residual(parts: Sequence[Residual], weights: np.ndarray, extent: np.ndarray) -> float:
    """|O u - f| as a share of its terms. A model that is not finite has an infinite one.

    The terms of a flat field vanish, so they count as at least those of a field that changes over the domain.
    """
    with np.errstate(all="ignore"):
        sizes = np.sqrt(weights @ abs(parts[0].field) ** 2)
        scales = np.array([part.rows.scale(sizes + np.finfo(float).tiny ** 0.25, extent / 2) for part in parts])
        shares = np.array([[part.values, part.terms] for part in parts]) / np.where(scales > 0, scales, np.inf)[:, None]
        residual, terms = np.sqrt((shares**2).sum(axis=0) @ weights)
    return float(np.nan_to_num(residual / max(terms, 1), nan=np.inf, posinf=np.inf))


def measure_residual(model: nn.Module, operator: Operator, points: np.ndarray) -> float:
    """`relative_residual` at some of `points`. Every parameter must have a value."""
    extent = np.ptp(points, axis=0)
    points = points[np.linspace(0, len(points) - 1, min(PROBES, len(points))).astype(int)]
    values = [evaluate(part, operator.variables, points) for part in operator.parts]
    points = points[np.isfinite(np.array(values)).all(axis=0)]  # A coefficient may be singular on an axis.
    if not len(points):
        return 0.0
    parts = residuals(model, operator_rows(operator, points))
    return relative_residual(parts, np.full(len(points), 1 / len(points)), np.where(extent > 0, extent, np.inf))
