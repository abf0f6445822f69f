"""Sums of damped waves, in real arithmetic and in blocks of rows that stay in cache."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

WAVE_BLOCK = 1 << 16


def is_traced() -> bool:
    """Whether torch.compile or torch.func is watching. They get plain operations, which they transform themselves."""
    return torch.compiler.is_compiling() or torch._C._are_functorch_transforms_active()


def waves(x: Tensor, frequency: Tensor, growth: Tensor | None) -> tuple[Tensor, Tensor]:
    """Real and imaginary parts of exp(growth . (x, 1) + i frequency . x), each (n, waves)."""
    phase = x @ frequency.T
    if growth is None:
        return phase.cos(), phase.sin()
    envelope = torch.addmm(growth[:, -1], x, growth[:, :-1].T).exp()
    return envelope * phase.cos(), envelope * phase.sin()


def wave_sum(x: Tensor, frequency: Tensor, growth: Tensor | None, a: Tensor, b: Tensor) -> Tensor:
    """real @ a + imaginary @ b for the `waves`: (n, columns of a)."""
    if is_traced() or len(x) * len(frequency) <= WAVE_BLOCK:
        real, imaginary = waves(x, frequency, growth)
        return torch.addmm(real @ a, imaginary, b)
    return BlockedWaveSum.apply(x, frequency, growth, a, b)


def wave_blocks(x: Tensor, frequency: Tensor, growth: Tensor | None) -> Iterator[tuple[slice, Tensor, Tensor]]:
    step = max(WAVE_BLOCK // len(frequency), 1) if x.is_cpu else max(512 * WAVE_BLOCK // len(frequency), 1)
    for start in range(0, len(x), step):
        rows = slice(start, start + step)
        yield rows, *waves(x[rows], frequency, growth)


class BlockedWaveSum(torch.autograd.Function):
    """Keeps nothing of size points times waves. The backward pass is itself differentiable, to any order."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, frequency: Tensor, growth: Tensor | None, a: Tensor, b: Tensor) -> Tensor:
        ctx.save_for_backward(x, frequency, growth, a, b)
        total = x.new_empty(len(x), a.shape[1])
        for rows, real, imaginary in wave_blocks(x, frequency, growth):
            torch.addmm(real @ a, imaginary, b, out=total[rows])
        return total

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        (seed,), (x, frequency, growth, a, b) = upstream, ctx.saved_tensors
        to_x, a, b = None, a[..., None], b[..., None]
        if ctx.needs_input_grad[0]:
            turn, grow = frequency[:, None], 0 if growth is None else growth[:, None, :-1]
            slopes = wave_sum(x, frequency, growth, (a * grow + b * turn).flatten(1), (b * grow - a * turn).flatten(1))
            to_x = (seed[..., None] * slopes.view(*seed.shape, -1)).sum(1)
        if not any(ctx.needs_input_grad[1:]):
            return to_x, None, None, None, None
        even = odd = x.new_zeros(seed.shape[1] * (x.shape[1] + 1), len(frequency))
        for rows, real, imaginary in wave_blocks(x, frequency, growth):
            moments = (seed[rows, :, None] * torch.nn.functional.pad(x[rows], (0, 1), value=1)[:, None]).flatten(1).T
            even, odd = torch.addmm(even, moments, real), torch.addmm(odd, moments, imaginary)
        even, odd = (sums.T.unflatten(1, (seed.shape[1], -1)) for sums in (even, odd))
        to_growth = None if growth is None else (a * even + b * odd).sum(1)
        return to_x, (b * even - a * odd).sum(1)[:, :-1], to_growth, even[..., -1], odd[..., -1]
