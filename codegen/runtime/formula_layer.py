"""The layer for neurons with any formula: sources, ridges, special functions."""

from collections.abc import Sequence
from functools import partial, reduce
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from codegen.runtime.blocks import block_rows, blockwise
from codegen.runtime.layer import Layer, Orders
from codegen.runtime.slopes import differentiated
from codegen.runtime.tensors import Value, to_complex

FORMULA_BLOCK = 1 << 16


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
        """The sum of the neurons, or its derivative: (n, coords) -> (n, outputs * parts)."""
        step = block_rows(FORMULA_BLOCK, self.draws, points)
        if len(points) <= 4 * step:  # Computing blocks twice pays only once the arrays are well out of the cache.
            return self.total(points, self.scaled_amplitudes(), self.inner(), given, orders)
        values = vars(given) if isinstance(given, SimpleNamespace) else given.state_dict(keep_vars=True)

        def block(rows: Tensor, amplitudes: Tensor, *rest: Tensor) -> tuple[Tensor]:
            parameters = SimpleNamespace(**dict(zip(values, rest, strict=False)))
            return (self.total(rows, amplitudes, rest[len(values) :], parameters, orders),)

        return blockwise(block, step, [points], [self.scaled_amplitudes(), *values.values(), *self.inner()])[0]

    def total(
        self, points: Tensor, amplitudes: Tensor, weights: Sequence[Tensor], given: Any, orders: Orders
    ) -> Tensor:
        def field(*coords: Tensor) -> list[Tensor]:
            values = self.evaluate(weights, given, *coords)
            factors = (torch.view_as_complex(amplitudes)[..., None] if self.part == "complex" else amplitudes).unbind(1)
            terms = [
                [v @ a for v, a in zip(values[u :: self.outputs], factors, strict=True)] for u in range(self.outputs)
            ]
            return [column for first, *rest in terms for column in sum(rest, first).split(1, 1)]

        values = torch.cat(differentiated(field, points.split(1, 1), orders), 1)
        return torch.view_as_real(values).flatten(1) if self.part == "complex" else values

    def features(self, points: Tensor, given: Any, orders: Orders = ()) -> Tensor:
        # With its own copy of the points for each draw, one backward pass differentiates every neuron.
        coords = [x.expand(-1, self.draws) if any(orders[k : k + 1]) else x for k, x in enumerate(points.split(1, 1))]
        values = differentiated(partial(self.evaluate, self.inner(), given), coords, orders)
        stacked = torch.stack(values, -1) if len(values) > 1 else values[0]
        scaled = stacked.reshape(len(points), self.draws, self.per_draw, self.outputs) * self.gain[..., None]
        return scaled.flatten(1, 2)[:, : self.neurons]

    def sizes(self, probes: Tensor, given: Any) -> Tensor:
        weights, step = self.inner(), block_rows(16 * FORMULA_BLOCK, self.draws, probes)
        blocks = (torch.stack(self.evaluate(weights, given, *rows.split(1, 1))) for rows in probes.split(step))
        peaks = reduce(torch.maximum, (values.abs().nan_to_num(nan=0, posinf=0).amax(1) for values in blocks))
        sizes = peaks.T.unflatten(1, (self.per_draw, self.outputs))
        return sizes.unflatten(1, (-1, 2)).amax(2).repeat_interleave(2, 1) if self.part == "both" else sizes

    def evaluate(self, weights: Sequence[Tensor], given: Any, *coords: Tensor) -> list[Tensor]:
        """For each neuron of a draw, and within that for each output: (n, draws)."""
        charted = self.chart(coords, given)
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
            neurons += [to_complex(v) if self.part == "complex" else v.real for v in values]
            if self.part == "both":
                neurons += [to_complex(v).imag for v in values]
        return neurons
