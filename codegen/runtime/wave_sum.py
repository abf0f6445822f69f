"""Sums of damped waves, in real arithmetic and in blocks of rows that stay in cache.

`rates` is (coords, waves) for the frequencies, above as many rows for the growth rates unless those are all zero.
"""

from typing import Any

import torch
from torch import Tensor

from codegen.runtime.blocks import block_rows, blockwise, is_asked_for, is_traced

WAVE_BLOCK = 1 << 16


def waves(x: Tensor, rates: Tensor, reach: Tensor, in_place: bool = False) -> tuple[Tensor, Tensor]:
    """Real and imaginary parts of exp(z . x) over its peak within `reach` of zero, each (n, waves)."""
    frequency, *growth = rates.chunk(rates.shape[0] // x.shape[1])
    phase = x.mm(frequency)
    real, imaginary = phase.cos(), phase.sin_() if in_place else phase.sin()
    if not growth:
        return real, imaginary
    size = envelope(x, growth[0], reach)
    return (real.mul_(size), imaginary.mul_(size)) if in_place else (real * size, imaginary * size)


def envelope(x: Tensor, growth: Tensor, reach: Tensor) -> Tensor:
    return (x.mm(growth) - reach.unsqueeze(0).mm(growth.abs())).exp_()


def wave_sum(x: Tensor, amplitudes: Tensor, rates: Tensor, reach: Tensor) -> Tensor:
    """real @ a + imaginary @ b for the `waves`, with a and b as (waves, 2, columns): (n, columns)."""
    if is_traced():
        return combined(amplitudes, *waves(x, rates, reach))
    return WaveSum.apply(x, amplitudes, rates, reach)


def combined(amplitudes: Tensor, real: Tensor, imaginary: Tensor) -> Tensor:
    a, b = amplitudes.unbind(1)
    return real.mm(a) + imaginary.mm(b)


def blocked_sum(x: Tensor, amplitudes: Tensor, rates: Tensor, reach: Tensor, step: int) -> Tensor:
    """One column needs only one sine of each wave, as a cos(p) + b sin(p) = r sin(p + shift).

    The shift stays within a quarter turn, so a slow wave with a large b loses no digits.
    """
    total, (a, b) = x.new_empty(len(x), amplitudes.shape[2]), amplitudes.unbind(1)
    (frequency, *growth), size = rates.split(x.shape[1]), torch.hypot(a, b).copysign(b)
    shift = torch.atan2(a * torch.ones_like(b).copysign(b), b.abs()).T
    for rows, part in zip(x.split(step), total.split(step), strict=True):
        if len(shift) > 1:
            part.copy_(combined(amplitudes, *waves(rows, rates, reach, in_place=True)))
        else:
            values = torch.addmm(shift, rows, frequency).sin_()
            part.copy_((values.mul_(envelope(rows, growth[0], reach)) if growth else values).mm(size))
    return total


def steeper(amplitudes: Tensor, frequency: Tensor, growth: Tensor | None = None) -> Tensor:
    """The amplitudes of the gradient: (waves, 2, columns * coords)."""
    (a, b), turn = amplitudes[..., None].unbind(1), frequency.T[:, None]
    grow = 0 if growth is None else growth.T[:, None]
    return torch.stack([a * grow + b * turn, b * grow - a * turn], 1).flatten(2)


def moments(x: Tensor, seed: Tensor, real: Tensor, imaginary: Tensor) -> tuple[Tensor, ...]:
    """Each part of each wave, summed over the points against (1, x) times `seed`: ((1 + coords) * columns, waves)."""
    products = (
        x * seed if seed.shape[1] == 1 else (x[:, :, None] * seed[:, None]).reshape(len(x), x.shape[1] * seed.shape[1])
    )
    weights = torch.cat([seed, products], 1).t()
    return weights.mm(real), weights.mm(imaginary)


def block_moments(x: Tensor, seed: Tensor, rates: Tensor, reach: Tensor) -> tuple[Tensor, ...]:
    return moments(x, seed, *waves(x, rates, reach, in_place=not torch.is_grad_enabled()))


def weight_gradients(
    even: Tensor, odd: Tensor, amplitudes: Tensor, rates: Tensor, reach: Tensor
) -> tuple[Tensor, Tensor]:
    """In the amplitudes and in the rates, from the `moments`."""
    (count, _, columns), coords = amplitudes.shape, reach.shape[0]
    a, b = amplitudes.reshape(count, -1).t().chunk(2)
    to_amplitudes = torch.cat([even[:columns], odd[:columns]]).t().view_as(amplitudes)

    def summed(first: Tensor, second: Tensor, sign: int) -> Tensor:
        if columns == 1:
            return torch.addcmul(first * even, second, odd, value=sign)
        return (first * even.view(-1, columns, count) + sign * second * odd.view(-1, columns, count)).sum(1)

    to_frequency = summed(b, a, -1)[1:]
    if rates.shape[0] == coords:
        return to_amplitudes, to_frequency
    to_peak, to_growth = summed(a, b, 1).split_with_sizes([1, coords])
    to_growth = torch.addcmul(to_growth, rates[coords:].sign(), reach.unsqueeze(1) * to_peak, value=-1)
    return to_amplitudes, torch.cat([to_frequency, to_growth])


class WaveSum(torch.autograd.Function):
    """Keeps the waves only if they fit in one block. The backward pass is itself differentiable, to any order."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, amplitudes: Tensor, rates: Tensor, reach: Tensor) -> Tensor:
        ctx.step = block_rows(WAVE_BLOCK, rates.shape[1], x)
        kept = waves(x, rates, reach, in_place=True) if x.shape[0] <= ctx.step else ()
        ctx.save_for_backward(x, amplitudes, rates, reach, *kept)
        return combined(amplitudes, *kept) if kept else blocked_sum(x, amplitudes, rates, reach, ctx.step)

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        (seed,), (x, amplitudes, rates, reach, *kept) = upstream, ctx.saved_tensors
        kept = [] if torch.is_grad_enabled() else kept  # They are not part of the graph.
        to_x = None
        if ctx.needs_input_grad[0] and is_asked_for(ctx, 0):
            steep = steeper(amplitudes, *rates.split(x.shape[1]))
            slopes = combined(steep, *kept) if kept else wave_sum(x, steep, rates, reach)
            to_x = (seed[..., None] * slopes.view(*seed.shape, x.shape[1])).sum(1)
        if to_x is not None and not (is_asked_for(ctx, 1) or is_asked_for(ctx, 2)):
            return to_x, None, None, None
        even, odd = (
            moments(x, seed, *kept) if kept else blockwise(block_moments, ctx.step, (x, seed), (rates, reach), 0)
        )
        return to_x, *weight_gradients(even, odd, amplitudes, rates, reach), None
