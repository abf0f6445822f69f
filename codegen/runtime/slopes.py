"""Derivatives of formulas in their coordinates, whatever mode autograd is in."""

from collections.abc import Callable, Sequence
from functools import reduce

import torch
from torch import Tensor

from codegen.runtime.blocks import is_traced

type EntryFunction = Callable[..., list[Tensor]]


def differentiated(formulas: EntryFunction, coords: Sequence[Tensor], orders: Sequence[int]) -> list[Tensor]:
    """A derivative of each of formulas(*coords), whose entries each depend on the same entry of the coordinates."""
    axes = [axis for axis, order in enumerate(orders) for _ in range(order)]
    if not axes or is_traced():
        return reduce(forward_slopes, axes, formulas)(*coords)
    if torch.is_inference_mode_enabled():  # Its tensors cannot be saved for a backward pass.
        with torch.inference_mode(False), torch.no_grad():
            return reduce(forward_slopes, axes, formulas)(*(x.clone() for x in coords))
    keep = torch.is_grad_enabled()
    with torch.enable_grad():
        coords = [watched(x, keep) if axis in axes else x for axis, x in enumerate(coords)]
        return [partial_derivative(value, [coords[axis] for axis in axes], keep) for value in formulas(*coords)]


def watched(x: Tensor, keep_graph: bool) -> Tensor:
    return x if keep_graph and x.requires_grad else x.detach().requires_grad_()


def forward_slopes(formulas: EntryFunction, axis: int) -> EntryFunction:
    """By forward mode, which is slower than autograd but can itself be transformed."""

    def slopes(*coords: Tensor) -> list[Tensor]:
        before, x, after = coords[:axis], coords[axis].contiguous(), coords[axis + 1 :]
        return torch.func.jvp(lambda moved: formulas(*before, moved, *after), (x,), (torch.ones_like(x),))[1]

    return slopes


def partial_derivative(value: Tensor, path: Sequence[Tensor], keep_graph: bool) -> Tensor:
    """Differentiate by each tensor of `path` in turn; each entry of `value` depends on the same entry of those."""
    if value.is_complex():
        return torch.complex(*(partial_derivative(part, path, keep_graph) for part in (value.real, value.imag)))
    for step, x in enumerate(path, 1):
        if not value.requires_grad:
            return torch.zeros_like(x)
        again = keep_graph or step < len(path)
        (value,) = torch.autograd.grad(value.sum(), x, create_graph=again, retain_graph=True, materialize_grads=True)
    return value if keep_graph else value.detach()
