"""Nodes and weights for averaging over independent weights, each standard normal or uniform between -1 and 1."""

import math
from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

MOST_GRID_DIMENSIONS = 5
PANEL_NODES = 24


@lru_cache(maxsize=32)
def weight_rule(laws: Sequence[str], budget: int) -> tuple[Tensor, Tensor]:
    """About `budget` nodes (count, weights) and their shares (count,): a grid, or Sobol points past five weights."""
    if len(laws) > MOST_GRID_DIMENSIONS:
        return sobol_rule(laws, budget)
    # Odd, because two coarse rules could agree if both stepped over the mean, where a steep activation turns.
    count = round(budget ** (1 / len(laws))) | 1
    axes, shares = zip(*(normal_rule(count) if law == "normal" else uniform_rule(count) for law in laws), strict=True)
    nodes = torch.cartesian_prod(*axes).reshape(-1, len(laws))
    products = torch.cartesian_prod(*shares).reshape(-1, len(laws)).prod(1)
    # The corners of the grid are far less likely than the ends of its axes.
    kept = nodes[:, [law == "normal" for law in laws]].norm(dim=1) <= normal_reach(count) + 1e-9
    return nodes[kept], products[kept] / products[kept].sum()


def normal_reach(count: int) -> float:
    return min(math.sqrt(math.pi * count / 2), 5 + math.log2(count) / 2)


def normal_rule(count: int) -> tuple[Tensor, Tensor]:
    """Equal steps, which converge faster than Gauss-Hermite where the activation has poles, as tanh does."""
    nodes = normal_reach(count) * (2 * torch.arange(count, dtype=torch.float64) + 1 - count) / count
    return nodes, torch.exp(-(nodes**2) / 2)


def uniform_rule(count: int) -> tuple[Tensor, Tensor]:
    """Gauss-Legendre on equal panels, by the Golub-Welsch method."""
    panels = math.ceil(count / PANEL_NODES)
    k = torch.arange(1, math.ceil(count / panels), dtype=torch.float64)
    nodes, vectors = torch.linalg.eigh(torch.diag(k / torch.sqrt(4 * k**2 - 1), -1))
    centres = 2 * torch.arange(panels, dtype=torch.float64) + 1 - panels
    return ((centres[:, None] + nodes) / panels).flatten(), vectors[0].square().repeat(panels)


def sobol_rule(laws: Sequence[str], count: int) -> tuple[Tensor, Tensor]:
    cube = torch.quasirandom.SobolEngine(len(laws), scramble=True, seed=0).draw(count, dtype=torch.float64)
    cube = cube + 2.0**-31  # The engine's points are multiples of 2^-30, and may be 0.
    nodes = torch.where(torch.tensor([law == "normal" for law in laws]), torch.special.ndtri(cube), 2 * cube - 1)
    return nodes, torch.full((count,), 1 / count, dtype=torch.float64)
