"""The layer for an ODE that has no closed form: it computes its solutions, for the parameters that it is given."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from codegen.runtime.blocks import is_traced
from codegen.runtime.formula_layer import FormulaLayer
from codegen.runtime.tensors import Value

type ParameterValues = tuple[tuple[str, float], ...]


class ComputedLayer(FormulaLayer):
    """Piecewise Chebyshev series. Points beyond the interval continue the solutions, or give NaN past a singularity."""

    shifted = (False,)
    parameter_names: tuple[str, ...] = ()
    orders: tuple[int, ...]
    span: tuple[float, float]
    singular: tuple[bool, bool]
    breaks: tuple[float, ...] = ()
    solver: tuple[Callable[..., Any], Callable[..., Any], Callable[..., Any]]
    """What states the ODE, what solves it on its interval, and what continues the solutions."""

    def coefficients(self, coords: Sequence[Tensor], given: Any) -> dict[tuple[int, int, int], Value]:
        """By equation, unknown and derivative."""
        raise NotImplementedError

    def profiles(self, variables: Sequence[Tensor], weights: Sequence[Tensor], given: Any) -> Sequence[Sequence[Value]]:
        (x,), tensors = variables, {name: getattr(given, name) for name in self.parameter_names}
        values = {name: tensor.item() for name, tensor in tensors.items()}
        solutions = self.solutions(x, values)
        for name, tensor in tensors.items():
            if tensor.requires_grad and torch.is_grad_enabled():
                # A term that is zero, and whose gradient is the central difference.
                step = 1e-6 * (abs(values[name]) or 1)
                above, below = (self.solutions(x, values | {name: values[name] + s}) for s in (step, -step))
                solutions = solutions + (tensor - tensor.detach()) * (above - below) / (2 * step)
        return [solution.unbind(-1) for solution in solutions.unbind(-1)]

    def solutions(self, x: Tensor, values: dict[str, float]) -> Tensor:
        """(...) -> (..., unknowns, solutions)."""
        reach = self.reach_of(x)
        layer: type = type(self)
        with torch._C._DisableFuncTorch():  # The tables are constants, computed in NumPy.
            tables = _tabulated(layer, tuple(values.items()), reach)
        breaks, series = (torch.as_tensor(table, device=x.device) for table in tables)
        piece = torch.bucketize(x.detach().double().contiguous(), breaks[1:-1])
        low, high = breaks[piece], breaks[piece + 1]
        local = ((x - low) - (high - x)) / (high - low)
        local = torch.where(local.abs() <= 1 + 1e-6, local, torch.nan)[..., None, None]
        current = previous = torch.zeros_like(local)
        for degree in range(len(series) - 1, 0, -1):  # Clenshaw's recurrence.
            current, previous = series[degree][piece] + 2 * local * current - previous, current
        total = series[0][piece] + local * current - previous
        return total.to(x.dtype.to_complex() if total.is_complex() else x.dtype)

    def reach_of(self, x: Tensor) -> tuple[float, ...]:
        """How far the points go beyond each end, in lengths of the interval, rounded up so that tables are reused."""
        if is_traced():  # The points cannot be read.
            return 1.0, 1.0
        (low, high), finite = self.span, x.detach()[x.isfinite()]
        beyond = (low - finite.min().item(), finite.max().item() - high) if len(finite) else (0, 0)
        return tuple(2.0 ** math.ceil(max(math.log2(gap / (high - low)), -4)) if gap > 0 else 0 for gap in beyond)


def _coefficient_table(layer: type[ComputedLayer], values: ParameterValues, points: np.ndarray) -> np.ndarray:
    given = SimpleNamespace(**{name: torch.tensor(value, dtype=torch.float64) for name, value in values})
    table = np.zeros((len(points), layer.outputs, layer.outputs, max(layer.orders) + 1), complex)
    for place, value in layer(layer.per_draw).coefficients([torch.from_numpy(points)], given).items():
        table[:, *place] = value.numpy(force=True) if isinstance(value, Tensor) else value
    return table if layer.part == "complex" else np.where(abs(table.imag) <= 1e-14 * abs(table), table.real, np.nan)


@lru_cache(maxsize=32)
def _solved(layer: Any, values: ParameterValues) -> tuple[Any, Any]:
    state, solve, _ = layer.solver
    ode = state(partial(_coefficient_table, layer, values), layer.orders, layer.span, layer.singular, layer.breaks)
    basis = solve(ode)
    if basis.series.shape[-1] != layer.per_draw:
        raise ValueError("these values change the number of smooth solutions; derive the equation again with them")
    return ode, basis


@lru_cache(maxsize=32)
def _tabulated(layer: Any, values: ParameterValues, reach: tuple[float, ...]) -> tuple[Any, Any]:
    """The breaks, and the series as (coefficients, pieces, unknowns, solutions)."""
    (ode, basis), (low, high), continued = _solved(layer, values), layer.span, layer.solver[2]
    breaks, series = [basis.breaks], [basis.series]
    if reach[0] and not layer.singular[0]:
        before = continued(ode, basis, low - reach[0] * (high - low))
        breaks.insert(0, before.breaks[:0:-1])
        series.insert(0, before.series[::-1] * (-1) ** np.arange(before.series.shape[2])[:, None])
    if reach[1] and not layer.singular[1]:
        after = continued(ode, basis, high + reach[1] * (high - low))
        breaks.append(after.breaks[1:])
        series.append(after.series)
    return np.concatenate(breaks), np.concatenate(series).transpose(2, 0, 1, 3).copy()
