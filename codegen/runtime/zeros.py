"""A numerical search for a zero in a box, by which a generated class checks that no pole lies in its domain."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

GRID_POINTS = 4096
REFINEMENTS = 12
TOUCHING_RATIO = 1e-6
"""A least value this far below its neighbours on the first grid counts as a zero that changes no sign."""


@torch.no_grad()
def has_zero(function: Callable[[Sequence[Tensor]], Tensor], box: Sequence[tuple[float, float]]) -> bool:
    """Whether it changes sign on a grid, or falls to zero on ever finer grids about its least size."""
    count, sizes = max(round(GRID_POINTS ** (1 / len(box))), 5), []
    for _ in range(REFINEMENTS):
        axes = [torch.linspace(low, high, count, dtype=torch.float64, device="cpu") for low, high in box]
        values = function(torch.meshgrid(*axes, indexing="ij"))
        if values.isnan().any() or (not values.is_complex() and values.min() <= 0 <= values.max()):
            return True
        sizes.append(values.abs())
        least = map(int, torch.unravel_index(sizes[-1].argmin(), values.shape))
        box = [(float(a[max(k - 1, 0)]), float(a[min(k + 1, count - 1)])) for a, k in zip(axes, least, strict=True)]
    return bool(sizes[-1].min() <= TOUCHING_RATIO * sizes[1].max())
