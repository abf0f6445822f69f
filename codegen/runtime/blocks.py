"""Evaluation in blocks of rows, so that memory does not grow with points times neurons, for any order of derivative."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

type BlockFunction = Callable[..., Sequence[Tensor]]


def is_traced() -> bool:
    """Whether a compiler, torch.func or forward mode is watching. They get plain operations, and transform those."""
    if torch.compiler.is_compiling() or torch.jit.is_tracing():
        return True
    return torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0


def is_asked_for(ctx: Any, k: int) -> bool:
    """Whether this backward pass uses the gradient of the k-th tensor: one along x must not pay for the weights'."""
    node = ctx.next_functions[k][0]
    if node is None or torch._C._are_functorch_transforms_active():
        return node is not None
    try:
        return bool(torch._C._will_engine_execute_node(node))
    except RuntimeError:  # Torch does not answer for a leaf that `grad` was asked about.
        return True


def block_rows(entries: int, width: int, points: Tensor) -> int:
    """How many rows of this width make a block. An accelerator wants larger blocks than fit in a CPU's cache."""
    return max((entries if points.is_cpu else max(entries, 1 << 24)) // max(width, 1), 1)


def blockwise(
    function: BlockFunction, step: int, rows: Sequence[Tensor], shared: Sequence[Tensor], joined: int = 1
) -> Sequence[Tensor]:
    """function(*rows, *shared), `step` rows at a time. The first `joined` results have those rows; the rest add up."""
    if is_traced() or rows[0].shape[0] <= step:
        return function(*rows, *shared)
    return Blockwise.apply(function, step, len(rows), joined, *rows, *shared)


class Blockwise(torch.autograd.Function):
    """Keeps only its inputs. The backward pass computes each block again, and is itself blockwise."""

    @staticmethod
    def forward(ctx: Any, function: BlockFunction, step: int, split: int, joined: int, *tensors: Tensor) -> Any:
        ctx.plan = function, step, split, joined
        ctx.save_for_backward(*tensors)
        inputs = [tensor.detach() if tensor.requires_grad else tensor for tensor in tensors]
        count, totals = len(tensors[0]), list[Tensor]()
        for start in range(0, count, step):
            parts = function(*(tensor[start : start + step] for tensor in inputs[:split]), *inputs[split:])
            totals = totals or [
                p.new_zeros((count, *p.shape[1:]) if k < joined else p.shape) for k, p in enumerate(parts)
            ]
            for k, part in enumerate(parts):
                (totals[k][start : start + step] if k < joined else totals[k]).add_(part)
        return tuple(totals)

    @staticmethod
    def backward(ctx: Any, *seeds: Tensor) -> tuple[Tensor | None, ...]:
        (function, step, split, joined), tensors = ctx.plan, ctx.saved_tensors
        wanted = [k for k in range(len(tensors)) if is_asked_for(ctx, k)]

        def pullback(*arguments: Tensor) -> Sequence[Tensor]:
            end = joined + len(tensors)
            return pull_back(function, arguments[joined:end], wanted, arguments[:joined] + arguments[end:])

        rows, shared = (*seeds[:joined], *tensors[:split]), (*tensors[split:], *seeds[joined:])
        slopes = dict(zip(wanted, blockwise(pullback, step, rows, shared, sum(k < split for k in wanted)), strict=True))
        return None, None, None, None, *map(slopes.get, range(len(tensors)))


def pull_back(
    function: BlockFunction, tensors: Sequence[Tensor], wanted: Sequence[int], seeds: Sequence[Tensor]
) -> Sequence[Tensor]:
    """The gradient of `seeds` . function(*tensors) in the `wanted` ones."""
    keep = torch.is_grad_enabled()
    with torch.enable_grad():
        inputs = list(tensors)
        for k in wanted:  # An alias stops the gradient here, even if one tensor was computed from another.
            inputs[k] = inputs[k].view_as(inputs[k]) if inputs[k].requires_grad else inputs[k].detach().requires_grad_()
        pairs = [pair for pair in zip(function(*inputs), seeds, strict=True) if pair[0].requires_grad]
        if not pairs:
            return [torch.zeros_like(inputs[k]) for k in wanted]
        outputs, seeds = zip(*pairs, strict=True)
        return torch.autograd.grad(
            outputs, [inputs[k] for k in wanted], seeds, create_graph=keep, materialize_grads=True
        )
