"""The fast layer for neurons p(x) exp(z . x), with polynomials p."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from codegen.runtime.layer import Layer, Orders
from codegen.runtime.tensors import Value, columns, to_complex
from codegen.runtime.wave_sum import wave_sum, waves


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
        """The sum of the neurons, or its derivative: (n, coords) -> (n, outputs, parts)."""
        x, weights, amplitudes = points - self.centre, self.inner(), self.scaled_amplitudes()
        frequency, growth = self.exponents(weights, given)
        if self.plain and not any(orders):
            return wave_sum(x, frequency, growth, *amplitudes.unbind(1))[:, None]
        neurons = self.polynomials(weights, given, frequency, growth, orders)
        sums = (neurons[..., None] * amplitudes[:, :, None, None]).sum(1)
        if self.part == "complex":
            whole = sums[..., 0] + 1j * sums[..., 1]
            sums = torch.stack([whole, -1j * whole], -1)
        terms = wave_sum(x, frequency, growth, sums.real.flatten(1), -sums.imag.flatten(1)).unflatten(1, sums.shape[1:])
        return (terms * self.monomials(x)[:, None, :, None]).sum(2) if len(self.powers) > 1 else terms[:, :, 0]

    def features(self, points: Tensor, given: Any, orders: Orders = ()) -> Tensor:
        x, weights = points - self.centre, self.inner()
        frequency, growth = self.exponents(weights, given)
        real, imaginary = waves(x, frequency, growth)
        if self.plain and not any(orders):
            return (torch.stack([real, imaginary], -1) * self.gain).flatten(1)[:, : self.neurons, None]
        neurons = self.polynomials(weights, given, frequency, growth, orders) * self.gain[..., None, None]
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
        neurons = self.polynomials(weights, given, *self.exponents(weights, given), ())
        return (neurons.abs() * self.monomials(self.lengths()[None])[0]).norm(dim=-1)

    def exponents(self, weights: Sequence[Tensor], given: Any) -> tuple[Tensor, Tensor | None]:
        """The frequencies, and the growth rates followed by minus the exponent's peak."""
        real, imaginary = self.rates(weights, given)
        like = self.gain[:, 0]
        if real is None:
            return columns(imaginary, like), None
        growth = columns(real, like)
        return columns(imaginary, like), torch.cat([growth, growth.abs() @ -self.reach[:, None]], 1)

    def polynomials(
        self, weights: Sequence[Tensor], given: Any, frequency: Tensor, growth: Tensor | None, orders: Orders
    ) -> Tensor:
        """(draws, per_draw, outputs, monomials): a real neuron is the real part of polynomial times exponential."""
        entries, size = self.multipliers(weights, given), len(self.powers)
        values = to_complex(columns(list(entries.values()), self.gain[:, 0]))
        places = torch.tensor([(p * self.outputs + u) * size + m for p, u, m in entries], device=values.device)
        profiles = self.per_draw // 2 if self.part == "both" else self.per_draw
        table = values.new_zeros(self.draws, profiles * self.outputs * size).index_copy(1, places, values)
        table = table.view(self.draws, profiles, self.outputs, size)
        for axis, order in enumerate(orders):
            for _ in range(order):
                rate = 1j * frequency[:, axis] + (0 if growth is None else growth[:, axis])
                table = table * rate[:, None, None, None] + table @ table.new_tensor(self.slopes(axis))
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
