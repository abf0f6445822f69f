"""The layer for neurons with any formula: sources, ridges, special functions."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from codegen.runtime.layer import Layer, Orders
from codegen.runtime.tensors import Value, to_complex
from codegen.runtime.wave_sum import is_traced

FORMULA_BLOCK = 1 << 22


class FormulaLayer(Layer):
    """Neurons gauge(x) profile(X) exp(z . X), in the variables X of the chart."""

    shifted: tuple[bool, ...]
    """The variables that the profiles measure from the centre of the domain."""

    def profiles(self, variables: Sequence[Tensor], weights: Sequence[Tensor], given: Any) -> Sequence[Sequence[Value]]:
        """For each profile, its value for each output."""
        raise NotImplementedError

    def rates(self, weights: Sequence[Tensor], given: Any) -> Sequence[Value]:
        return ()

    def gauge(self, coords: Sequence[Tensor], given: Any) -> Tensor | None:
        return None

    def forward(self, points: Tensor, given: Any, orders: Orders = ()) -> Tensor:
        """The sum of the neurons, or its derivative: (n, coords) -> (n, outputs, parts)."""
        step = max(FORMULA_BLOCK // (self.neurons * self.outputs), 1)
        if is_traced() or len(points) <= step:
            return self.total(points, given, orders)
        # Checkpoints recompute each block in the backward pass, so memory does not grow with the points.
        blocks = (checkpoint(self.total, rows, given, orders, use_reentrant=False) for rows in points.split(step))
        return torch.cat(list(blocks))

    def total(self, points: Tensor, given: Any, orders: Orders) -> Tensor:
        neurons, amplitudes = self.neuron_values(points, given, orders), self.scaled_amplitudes()
        if self.part == "complex":
            amplitudes = torch.view_as_complex(amplitudes)[..., None]
        sums = [sum(n[u] @ amplitudes[:, k] for k, n in enumerate(neurons)) for u in range(self.outputs)]
        field = torch.stack(sums, 1)  # type: ignore[arg-type]
        return torch.view_as_real(field[..., 0]) if self.part == "complex" else field

    def features(self, points: Tensor, given: Any, orders: Orders = ()) -> Tensor:
        values = torch.stack([v for neuron in self.neuron_values(points, given, orders) for v in neuron], -1)
        scaled = values.unflatten(-1, (self.per_draw, self.outputs)) * self.gain[..., None]
        return scaled.flatten(1, 2)[:, : self.neurons]

    def sizes(self, probes: Tensor, given: Any) -> Tensor:
        values = torch.stack([torch.stack(neuron, -1) for neuron in self.neuron_values(probes, given, ())], 2)
        sizes = values.abs().nan_to_num(nan=0, posinf=0).amax(0)
        return sizes.unflatten(1, (-1, 2)).amax(2).repeat_interleave(2, 1) if self.part == "both" else sizes

    def neuron_values(self, points: Tensor, given: Any, orders: Orders) -> list[list[Tensor]]:
        """For each neuron of a draw and each output, (n, draws)."""
        coords: Sequence[Tensor] = points[..., None].unbind(1)
        if not any(orders):
            return self.evaluate(coords, given)
        keep = torch.is_grad_enabled()
        with torch.enable_grad():
            # With its own copy of the points for each draw, one backward pass differentiates every neuron.
            coords = [x.expand(-1, self.draws) if n else x for x, n in zip(coords, orders, strict=True)]
            coords = [
                x if x.requires_grad or not n else x.detach().requires_grad_()
                for x, n in zip(coords, orders, strict=True)
            ]
            path = [x for x, n in zip(coords, orders, strict=True) for _ in range(n)]
            return [[partial_derivative(v, path, keep) for v in neuron] for neuron in self.evaluate(coords, given)]

    def evaluate(self, coords: Sequence[Tensor], given: Any) -> list[list[Tensor]]:
        weights, charted = self.inner(), self.chart(coords, given)
        centred = [x - c for x, c in zip(charted, self.centre, strict=True)]
        variables = [c if shift else x for x, c, shift in zip(charted, centred, self.shifted, strict=True)]
        factor = self.gauge(coords, given)
        if rates := self.rates(weights, given):
            terms = (z * x - abs(z.real) * reach for z, x, reach in zip(rates, centred, self.reach, strict=True))
            wave = sum(terms, torch.zeros_like(self.reach[0])).exp()
            factor = wave if factor is None else factor * wave
        neurons, zero = [], torch.zeros_like(self.centre[0])
        for profile in self.profiles(variables, weights, given):
            values = [v * factor if factor is not None else v if isinstance(v, Tensor) else zero + v for v in profile]
            values = [v.expand(len(coords[0]), self.draws) for v in values]
            neurons.append([to_complex(v) if self.part == "complex" else v.real for v in values])
            if self.part == "both":
                neurons.append([to_complex(v).imag for v in values])
        return neurons


def partial_derivative(value: Tensor, path: Sequence[Tensor], keep_graph: bool) -> Tensor:
    """Differentiate by each tensor of `path` in turn; each entry of `value` depends on the same entry of those."""
    if value.is_complex():
        return torch.complex(*(partial_derivative(part, path, keep_graph) for part in (value.real, value.imag)))
    for step, x in enumerate(path, 1):
        if not value.requires_grad:
            return torch.zeros_like(x)
        again = keep_graph or step < len(path)
        (value,) = torch.autograd.grad(value.sum(), x, create_graph=again, retain_graph=True, materialize_grads=True)
    return value if keep_graph else value.detach()
