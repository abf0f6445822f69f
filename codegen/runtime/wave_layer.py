"""The fast layer for neurons p(x) exp(z . x), with polynomials p."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from codegen.runtime.blocks import blockwise, is_traced
from codegen.runtime.layer import Layer, Orders
from codegen.runtime.tensors import Value, columns, to_complex
from codegen.runtime.wave_sum import wave_sum, waves

TERM_BLOCK = 1 << 22


class WaveLayer(Layer):
    """Neurons p(x) exp(z . x). Each exponential is divided by its peak on the domain, so none overflows.

    A derivative has the same rates z and other polynomials, so it costs one forward pass.
    """

    powers: tuple[Orders, ...]
    """The monomials of the polynomials, each after all that divide it."""
    plain = False
    """Whether the neurons are just the two parts of one exponential."""

    def rates(self, weights: Sequence[Tensor], given: Any) -> tuple[Sequence[Value] | None, Sequence[Value]]:
        """The real parts of z, or None if all are zero, and the imaginary parts."""
        raise NotImplementedError

    def multipliers(self, weights: Sequence[Tensor], given: Any) -> Mapping[tuple[int, int, int], Value]:
        """The coefficients of the polynomials, by profile, output and monomial."""
        return {(0, 0, 0): 1}

    def forward(self, points: Tensor, given: Any, orders: Orders = ()) -> Tensor:
        """The sum of the neurons, or its derivative: (n, coords) -> (n, outputs * parts)."""
        weights, amplitudes = self.inner(), self.scaled_amplitudes()
        rates = self.exponents(weights, given)
        if not self.plain or any(orders):
            amplitudes = self.collected(self.polynomials(weights, given, rates, orders), amplitudes)
        step = max(TERM_BLOCK // (amplitudes.shape[2] * self.dimension), 1)
        return blockwise(self.total, step, [points], [amplitudes, rates, self.centre, self.reach])[0]

    def collected(self, neurons: Tensor, amplitudes: Tensor) -> Tensor:
        """What multiplies each part of each exponential: (draws, 2, outputs * monomials * parts)."""
        sums = (neurons[..., None] * amplitudes[:, :, None, None]).sum(1)
        if self.part == "complex":
            whole = sums[..., 0] + 1j * sums[..., 1]
            sums = torch.stack([whole, -1j * whole], -1)
        return torch.stack([sums.real, -sums.imag], 1).flatten(2)

    def total(self, points: Tensor, amplitudes: Tensor, rates: Tensor, centre: Tensor, reach: Tensor) -> tuple[Tensor]:
        x, size = points - centre, len(self.powers)
        terms = wave_sum(x, amplitudes, rates, reach)
        if size > 1:
            terms = (
                (terms.unflatten(1, (self.outputs, size, -1)) * self.monomials(x)[:, None, :, None]).sum(2).flatten(1)
            )
        return (terms,)

    def features(self, points: Tensor, given: Any, orders: Orders = ()) -> Tensor:
        x, weights = points - self.centre, self.inner()
        rates = self.exponents(weights, given)
        real, imaginary = waves(x, rates, self.reach, in_place=not (torch.is_grad_enabled() or is_traced()))
        if self.plain and not any(orders):
            return (torch.stack([real, imaginary], -1).flatten(1) * self.gain.flatten())[:, : self.neurons, None]
        neurons = self.polynomials(weights, given, rates, orders) * self.gain[..., None, None]
        real, imaginary, monomials = real[..., None, None], imaginary[..., None, None], self.monomials(x)
        a, b = (
            torch.tensordot(monomials, part, ([1], [3])) if len(self.powers) > 1 else part[..., 0]
            for part in (neurons.real, neurons.imag)
        )
        values = torch.addcmul(real * a, imaginary, b, value=-1)
        if self.part == "complex":
            values = torch.complex(values, real * b + imaginary * a)
        return values.flatten(1, 2)[:, : self.neurons]

    def sizes(self, probes: Tensor, given: Any) -> Tensor:
        weights = self.inner()
        neurons = self.polynomials(weights, given, self.exponents(weights, given), ())
        return (neurons.abs() * self.monomials(self.lengths()[None])[0]).norm(dim=-1)

    def exponents(self, weights: Sequence[Tensor], given: Any) -> Tensor:
        """A row of frequencies for each coordinate, and then one of growth rates, if there are any."""
        real, imaginary = self.rates(weights, given)
        return columns([*imaginary, *(real or ())], weights[0] if weights else self.gain[:, 0], 0)

    def polynomials(self, weights: Sequence[Tensor], given: Any, rates: Tensor, orders: Orders) -> Tensor:
        """(draws, per_draw, outputs, monomials): a real neuron is the real part of polynomial times exponential."""
        entries, size = self.multipliers(weights, given), len(self.powers)
        values = to_complex(columns(list(entries.values()), self.gain[:, 0]))
        places = torch.tensor([(p * self.outputs + u) * size + m for p, u, m in entries], device=values.device)
        profiles = self.per_draw // 2 if self.part == "both" else self.per_draw
        table = values.new_zeros(self.draws, profiles * self.outputs * size).index_copy(1, places, values)
        table = table.view(self.draws, profiles, self.outputs, size)
        for axis, order in enumerate(orders):
            for _ in range(order):
                rate = 1j * rates[axis] + (rates[self.dimension + axis] if len(rates) > self.dimension else 0)
                faster = table * rate[:, None, None, None]
                table = faster + table @ table.new_tensor(self.slopes(axis)) if size > 1 else faster
        return torch.stack([table, -1j * table], 2).flatten(1, 2) if self.part == "both" else table

    def slopes(self, axis: int) -> list[list[int]]:
        """The matrix that differentiates the monomials along `axis`."""
        return [[p[axis] * (q == lowered(p, axis)) for q in self.powers] for p in self.powers]

    def monomials(self, x: Tensor) -> Tensor:
        """Built as products, since the derivatives of x**0 are NaN at zero."""
        values = [torch.ones_like(x[:, 0])]
        for power in self.powers[1:]:
            axis = power.index(max(power))
            values.append(values[self.powers.index(lowered(power, axis))] * x[:, axis])
        return torch.stack(values, -1)


def lowered(power: Orders, axis: int) -> Orders:
    return (*power[:axis], power[axis] - 1, *power[axis + 1 :])
