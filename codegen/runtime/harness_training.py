"""How the generated harness reads samples and trains a network on them."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

FEWEST_SAMPLES = 5
CUTOFFS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
"""Relative singular values below which least squares ignores a direction. Lower ones cost the residual its digits."""


def read_samples(path: Path, coords: Sequence[str], unknowns: Sequence[str]) -> tuple[Tensor, Tensor]:
    """Points and values, by column name. An unknown without a column, or an empty cell of one, is NaN."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = [[cell.strip() for cell in row] for row in csv.reader(file) if row] or [[]]
    if not set(coords) <= set(header) or not set(unknowns) & set(header) or len(set(header)) < len(header):
        raise ValueError(f"{path} needs one column each for {', '.join([*coords, *unknowns])}; it has {header}")
    if len(rows) < FEWEST_SAMPLES:
        raise ValueError(f"{path} has {len(rows)} rows, and training needs at least {FEWEST_SAMPLES}")
    table = []
    for number, row in enumerate(rows, 1):
        try:
            cells = dict(zip(header, row, strict=True))
            table.append([float(cells[c]) for c in coords] + [complex(cells.get(u) or "nan") for u in unknowns])
        except ValueError:
            raise ValueError(f"row {number} of {path} does not have a number under each of {header}") from None
    points, values = torch.tensor(table, dtype=torch.complex128).split([len(coords), len(unknowns)], 1)
    if not points.isfinite().all() or values.isinf().any() or values.isnan().all():
        raise ValueError(f"{path} has a coordinate or value that is not finite, or no values at all")
    return points.real, values if values.imag.any() else values.real


def relative_misfit(network: Any, points: Tensor, values: Tensor) -> Tensor:
    known = ~values.isnan()
    return (network(points)[known] - values[known]).norm() / (values[known].norm() or 1)


def train_by_adam(network: Any, points: Tensor, values: Tensor, steps: int, rate: float) -> None:
    """Moves every free weight. The amplitudes start, and step, at the size of the values."""
    amplitudes = [layer.amplitudes for layer in network.layers if layer.trainable]
    others = [weight for weight in network.parameters() if all(weight is not a for a in amplitudes)]
    size = float(values[~values.isnan()].abs().square().mean().sqrt()) or 1.0
    with torch.no_grad():
        for amplitude in amplitudes:
            amplitude *= size
    groups: list[dict[str, Any]] = [{"params": amplitudes, "lr": rate * size, "eps": 1e-8 / size}, {"params": others}]
    optimiser = torch.optim.Adam(groups, lr=rate)
    for _ in range(steps):
        optimiser.zero_grad()
        relative_misfit(network, points, values).square().backward()
        optimiser.step()


@torch.no_grad()
def solve_amplitudes(network: Any, points: Tensor, values: Tensor) -> float:
    """Least squares for the output weights, and its misfit. Leave-one-out errors choose how much of it to trust."""
    amplitudes = [layer.amplitudes.zero_() for layer in network.layers if layer.trainable]
    known = ~values.isnan()
    wanted = (values - network(points))[known]
    left, sizes, right = torch.linalg.svd(network.neurons(points).mT[known].to(wanted.dtype), full_matrices=False)
    projected = left.mH @ wanted

    def leave_one_out(rank: int) -> float:
        leverage = left[:, :rank].abs().square().sum(1)
        errors = (wanted - left[:, :rank] @ projected[:rank]).abs() / (1 - leverage).clamp(min=1e-12)
        return float(errors.norm()) if leverage.max() < 1 - 1e-9 else float("inf")

    rank = min((int((sizes > cutoff * sizes[0]).sum()) for cutoff in CUTOFFS), key=leave_one_out)
    solution = right[:rank].mH @ (projected[:rank] / sizes[:rank])
    parts = torch.view_as_real(solution) if solution.is_complex() else solution[:, None]
    for amplitude, share in zip(amplitudes, parts.split([len(a) for a in amplitudes]), strict=True):
        amplitude.copy_(share)
    return float(relative_misfit(network, points, values))
