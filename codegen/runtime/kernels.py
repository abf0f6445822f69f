"""What every generated kernel shares: shapes, blocks that stay in cache, and averages over weights."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from codegen.runtime.blocks import is_traced
from codegen.runtime.quadrature import weight_rule

type Entries = Sequence[Sequence[Tensor | complex]]
type Formula = Callable[[Sequence[Tensor], Sequence[Tensor], Any], Entries]
"""A matrix of formulas, from two groups of arguments and the parameters."""
type Mixture = tuple[tuple[str, ...], Formula, Formula]
"""The laws of the weights, and the factors of E[left(x) right(x')^T]."""

CACHED_ENTRIES = 1 << 15
FEATURE_ENTRIES = 1 << 16
FEWEST_NODES, MOST_NODES = 1 << 6, 1 << 18
QUADRATURE_TOLERANCE, QUADRATURE_FAILURE = 1e-9, 0.02


def switched(z: Tensor) -> Tensor:
    return (z >= 0).to(z.dtype)


class Formulas(nn.Module):
    """A module whose formulas have parameters. A number is fixed, and an `nn.Parameter` can be trained."""

    coords: tuple[str, ...]

    def __init__(self, given: Mapping[str, Tensor | float]) -> None:
        super().__init__()
        self.given = nn.Module()
        for name, value in given.items():
            if isinstance(value, nn.Parameter):
                self.given.register_parameter(name, value)
            else:
                self.given.register_buffer(name, torch.as_tensor(value, dtype=torch.float64))

    def evaluated(self, formula: Formula, first: Tensor, second: Tensor) -> Tensor:
        """Arguments in the last axis of two tensors that broadcast -> (..., rows, columns)."""
        shape = torch.broadcast_shapes(first.shape[:-1], second.shape[:-1])
        entries = formula(first.unbind(-1), second.unbind(-1), self.given)
        flat = [(e if isinstance(e, Tensor) else first.new_zeros(()) + e).expand(shape) for row in entries for e in row]
        joined = torch.stack(flat, -1) if len(flat) > 1 else flat[0][..., None]
        return joined.unflatten(-1, (len(entries), -1))

    def neurons(self, formula: Formula, points: Tensor, weights: Tensor) -> Tensor:
        """(..., n, coords), (..., draws, weights) -> (..., n * outputs, draws, columns)."""
        values = self.evaluated(formula, points[..., :, None, :], weights[..., None, :, :])
        return values.transpose(-3, -2).flatten(-4, -3)

    def table(self, points: Tensor, columns: int) -> Tensor:
        points = points if isinstance(points, Tensor) else torch.as_tensor(points, dtype=torch.float64)
        points = points[:, None] if points.ndim == 1 and columns == 1 else points
        if points.ndim < 2 or points.shape[-1] != columns:
            raise ValueError(f"points must be (n, {columns}), for {', '.join(self.coords)}, not {tuple(points.shape)}")
        return points if points.is_floating_point() else points.double()


class BaseKernel(Formulas):
    """k(x, x') = closed(x, x') + the sum of the mixtures.

    With several outputs the matrices are (n * outputs, m * outputs), with the outputs of one point side by side.
    """

    outputs = 1
    columns: tuple[int, int]
    nodes: int | None = None
    """The size of the quadrature rule for a mixture. By default it grows until the values stand still."""
    error = 0.0
    """The estimated relative error of the last values from such a rule."""
    region: tuple[str, ...] = ()
    """What `bounds` asks of a point, as text."""

    def __init__(self, given: Mapping[str, Tensor | float]) -> None:
        super().__init__(given)
        self.check()

    def check(self) -> None:
        """Raise `ValueError` unless the kernel is a covariance at the parameters' present values."""

    def closed(self, first: Sequence[Tensor], second: Sequence[Tensor], given: Any) -> Entries:
        return [[0.0] * self.outputs] * self.outputs

    def bounds(self, point: Sequence[Tensor], given: Any) -> Entries:
        """The kernel is a covariance of the points at which none of these is negative."""
        return []

    def mixtures(self) -> list[Mixture]:
        return []

    def forward(self, first: Tensor, second: Tensor | None = None) -> Tensor:
        """(..., n, coords), (..., m, coords) -> (..., n, m)."""
        first, second = self._tables(first, second)
        strips = first.split(max(1, CACHED_ENTRIES // max(1, second.shape[-2])), -2)
        closed = torch.cat([self.neurons(self.closed, strip, second) for strip in strips], -3)
        total = closed.flatten(-2)
        return total + self._averaged(first, second, all_pairs) if self.mixtures() else total

    def diagonal(self, first: Tensor, second: Tensor | None = None) -> Tensor:
        """The diagonal of `forward`, without the rest: (..., n)."""
        first, second = self._tables(first, second)
        total = self.evaluated(self.closed, first, second).diagonal(dim1=-2, dim2=-1).flatten(-2)
        return total + self._averaged(first, second, lambda a, b: (a * b).sum(-1)) if self.mixtures() else total

    def _tables(self, first: Tensor, second: Tensor | None) -> tuple[Tensor, Tensor]:
        if any(True for _ in self.given.parameters()) and not is_traced():
            self.check()  # Training moves them.
        tables = self.table(first, self.columns[0]), self.table(first if second is None else second, self.columns[1])
        return self._kept_inside(tables[0]), self._kept_inside(tables[1])

    def _kept_inside(self, points: Tensor) -> Tensor:
        """Refuse a point at which the formula is no covariance. Traced code cannot, so there it becomes NaN."""
        for (bound,), text in zip(self.bounds(points.unbind(-1), self.given), self.region, strict=True):
            is_outside = torch.as_tensor(bound).real < 0
            if is_traced():
                points = points + torch.where(is_outside, torch.nan, 0.0).to(points)[..., None]
            elif is_outside.any():
                raise ValueError(
                    f"this kernel is a covariance only where {text}, and {points[is_outside][0].tolist()} is outside; "
                    "shift or rescale the coordinates, or use the features of a network that is made on the domain"
                )
        return points

    def _averaged(self, first: Tensor, second: Tensor, product: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        return self._on_rule(self.nodes or self._nodes_for(extremes(first), extremes(second)), first, second, product)

    def _on_rule(self, budget: int, first: Tensor, second: Tensor, product: Callable[..., Tensor]) -> Tensor:
        parts = (
            product(*pair) for mixture in self.mixtures() for pair in self._factors(mixture, budget, first, second)
        )
        return sum(parts, next(parts))

    @torch.no_grad()
    def _nodes_for(self, first: Tensor, second: Tensor) -> int:
        """The smallest rule that agrees with one of four times its size, or else the largest."""
        budget, values = FEWEST_NODES, self._on_rule(FEWEST_NODES, first, second, all_pairs)
        if not values.isfinite().all() and first.isfinite().all() and second.isfinite().all():
            raise ValueError(
                "the kernel's integrand is infinite for some weights, as that of a Bessel Y is; derive the equation "
                "on a domain that holds its singular point, or use the features of a network"
            )
        while budget < MOST_NODES:
            finer = self._on_rule(4 * budget, first, second, all_pairs)
            self.error = float((finer - values).norm()) / (float(finer.norm()) or 1)
            if self.error <= max(QUADRATURE_TOLERANCE, 100 * torch.finfo(first.dtype).eps):
                return budget
            budget, values = 4 * budget, finer
        if self.error > QUADRATURE_FAILURE:
            raise ValueError("the quadrature over the weights does not settle; rescale the points or the prior")
        return budget

    def _factors(self, mixture: Mixture, budget: int, first: Tensor, second: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """Left and right, (..., points * outputs, features), for one run of nodes after another."""
        laws, left, right = mixture
        nodes, shares = (part.to(first) for part in weight_rule(laws, budget))
        run = max(128, FEATURE_ENTRIES // max(first.shape[-2], second.shape[-2], 1))
        for weights, share in zip(nodes.split(run), shares.split(run), strict=True):
            a, b = self.neurons(left, first, weights) * share[:, None], self.neurons(right, second, weights)
            common = torch.promote_types(a.dtype, b.dtype)
            yield a.flatten(-2).to(common), b.flatten(-2).to(common)


def all_pairs(left: Tensor, right: Tensor) -> Tensor:
    return left @ right.mT


def extremes(points: Tensor) -> Tensor:
    """A few of the points, with the outermost ones, where the integrand varies fastest."""
    rows = points.flatten(0, -2)
    if len(rows) <= 4 + 2 * rows.shape[1]:
        return rows
    return torch.cat([rows[:3], rows[rows.argmin(0)], rows[rows.argmax(0)], rows[rows.norm(dim=1).argmax()][None]])
