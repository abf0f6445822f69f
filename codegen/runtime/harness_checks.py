"""What the generated harness measures: the equation's residual, and the covariance of random networks."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from codegen.runtime.slopes import partial_derivative
from codegen.runtime.tensors import Value

type Terms = Sequence[tuple[int, tuple[int, ...], Value]]
"""The unknown, the orders of its derivative and the coefficient of each term."""
type Equations = Callable[[Sequence[Tensor], Any], Sequence[tuple[Terms, Value]]]
"""From the coordinates and the parameters, the terms and the source of each equation."""

DRAWS_PER_NETWORK = 24
"""Divisible by the degree of most polynomials, whose roots a layer gives to its draws in turn."""


def autograd_residual(network: Any, equations: Equations, points: Tensor) -> float:
    """|O u - f| relative to the size of its terms. No term counts as smaller than the field's size suggests."""
    coords = [column.clone().requires_grad_() for column in points.T]
    field = network(torch.stack(coords, -1))
    extents = [float(column.max() - column.min()) or math.inf for column in points.T]
    total = size = zero = torch.zeros(len(points), dtype=torch.float64)
    for terms, source in equations(points.unbind(-1), network.given):
        left, scale = zero - source, (zero - source).abs()
        for unknown, orders, coefficient in terms:
            path = [x for x, order in zip(coords, orders, strict=True) for _ in range(order)]
            slope = partial_derivative(field[:, unknown], path, keep_graph=False)
            typical = field[:, unknown].detach().abs() / math.prod(map(pow, extents, orders))
            left, scale = left + coefficient * slope, scale + (coefficient * slope.abs().maximum(typical)).abs()
        total, size = total + left.abs() ** 2, size + scale**2
    return float((total.sum() / (size.sum() or 1)).sqrt())


@torch.no_grad()
def covariance_mismatch(network: Any, kernel: Any, points: Tensor, count: int) -> float:
    """The largest gap between `kernel` and the covariance of `count` random networks, in standard errors.

    `network` is used up. Its layers are replaced by ones at unit length and without a source, as the kernel is.
    """
    network.layers = torch.nn.ModuleList(
        type(layer)(DRAWS_PER_NETWORK * layer.per_draw if layer.laws else layer.neurons, layer.amplitudes.shape[1])
        for layer in network.layers
        if layer.trainable
    )
    fields = []
    for seed in range(count):
        network.draw(seed, None)
        fields.append(network(points).flatten())
    draws = torch.stack(fields)
    products = draws[:, :, None] * draws[:, None].conj()
    errors = products.std(0) / count**0.5
    return float(((products.mean(0) - kernel(points)).abs() / errors.clamp(min=1e-12 * float(errors.max()))).max())


@torch.no_grad()
def tame_points(kernel: Any, origin: Tensor, reach: Tensor) -> Tensor:
    """A few points from `origin` on, near enough for the variance not to explode, which would blunt Monte Carlo."""
    offsets = torch.rand(5, len(origin), generator=torch.Generator().manual_seed(0), dtype=torch.float64) * reach
    limit = 4 * kernel(origin[None]).trace().real
    for _ in range(60):
        if not limit > 0 or kernel(origin + offsets).trace().real <= limit * len(offsets):
            break
        offsets /= 2
    return origin + offsets
