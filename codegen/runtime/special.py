"""The bridge from an analytic function, evaluated in NumPy, to autograd of any order."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import forward_ad

from codegen.runtime.blocks import is_asked_for

type Argument = Tensor | complex


def analytic(values: Callable[..., Any], slope: Callable[..., Tensor], *arguments: Argument) -> Tensor:
    """f(*parameters, z), from its `values` on arrays and its `slope` df/dz on tensors.

    The slope is written in functions like this one, so derivatives go on without end. The work is done in double
    precision; the result has the precision and device of the tensors given, and is complex if any argument is.
    """
    return like_arguments(_Analytic.apply(values, slope, *in_double(*arguments)), *arguments)


def in_double(*arguments: Argument) -> list[Tensor]:
    """Numbers and tensors, as double-precision tensors on one device."""
    device = next((a.device for a in reversed(arguments) if isinstance(a, Tensor)), None)
    tensors = (a if isinstance(a, Tensor) else torch.as_tensor(np.asarray(a) * 1.0) for a in arguments)
    return [t.to(device, torch.complex128 if t.is_complex() else torch.float64) for t in tensors]


def like_arguments(result: Tensor, *arguments: Argument) -> Tensor:
    """The result in the precision that torch's own arithmetic on these arguments would have."""
    tensors = [a for a in arguments if isinstance(a, Tensor) and (a.is_floating_point() or a.is_complex())]
    deciding = [t for t in tensors if t.ndim] or tensors or [result]
    dtype = reduce(torch.promote_types, (t.dtype.to_real() for t in deciding))
    return result.to(dtype.to_complex() if result.is_complex() else dtype)


def is_fixed_zero(parameter: Tensor) -> bool:
    """Whether this is the number 0, with no derivative or batch riding on it, so that a formula may rely on it."""
    is_watched = parameter.requires_grad or torch._C._functorch.is_functorch_wrapped_tensor(parameter)
    return not (parameter.ndim or is_watched or forward_ad.unpack_dual(parameter).tangent is not None or parameter != 0)


class _Analytic(torch.autograd.Function):
    @staticmethod
    def forward(values: Callable[..., Any], slope: Callable[..., Tensor], *arguments: Tensor) -> Tensor:
        arrays = [argument.numpy(force=True) for argument in arguments]
        is_complex = any(map(np.iscomplexobj, arrays))
        if is_complex:
            arrays[-1] = arrays[-1] + 0j  # This also puts -0 on the principal side of a cut.
        with np.errstate(all="ignore"):
            result = np.asarray(values(*(_real_if_exact(a) for a in arrays[:-1]), arrays[-1]))
        result = result.astype(complex if is_complex or np.iscomplexobj(result) else float, copy=False)
        return torch.as_tensor(result, device=arguments[-1].device)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.values, ctx.slope, *arguments = inputs
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*arguments)
        ctx.save_for_forward(*arguments)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor | None) -> tuple[Tensor | None, ...]:
        arguments = ctx.saved_tensors
        gradients: list[Tensor | None] = [None] * (2 + len(arguments))
        for k, argument in enumerate(arguments):
            if gradient is not None and ctx.needs_input_grad[2 + k] and is_asked_for(ctx, k):
                total = (gradient * _partial_derivative(ctx, arguments, k).conj()).sum_to_size(argument.shape)
                gradients[2 + k] = total if argument.is_complex() else total.real
        return tuple(gradients)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor | None) -> Any:
        # Torch switches forward mode off here, which would silently make jacfwd(jacfwd(f)) zero.
        with forward_ad._set_fwd_grad_enabled(True):
            arguments = [forward_ad.unpack_dual(saved).primal for saved in ctx.saved_tensors]
            return sum(t * _partial_derivative(ctx, arguments, k) for k, t in enumerate(tangents[2:]) if t is not None)

    @staticmethod
    def vmap(info: Any, in_dims: tuple[int | None, ...], values: Any, slope: Any, *arguments: Tensor) -> Any:
        pairs = list(zip(arguments, in_dims[2:], strict=True))
        rank = max(a.ndim + (dim is None) for a, dim in pairs)
        aligned = (
            a if dim is None else a[(None,) * (rank - a.ndim)].movedim(dim + rank - a.ndim, 0) for a, dim in pairs
        )
        return _Analytic.apply(values, slope, *aligned), 0


def _real_if_exact(parameter: np.ndarray) -> np.ndarray:
    return parameter if np.iscomplexobj(parameter) and parameter.imag.any() else parameter.real


def _partial_derivative(ctx: Any, arguments: Any, k: int) -> Tensor:
    """Exact in z. An order or parameter has no such formula, and gets a central difference of order 8."""
    if k == len(arguments) - 1:
        return ctx.slope(*arguments)
    step, weights = 2.0**-9, (4 / 5, -1 / 5, 4 / 105, -1 / 280)

    def shifted(shift: float) -> Tensor:
        return _Analytic.apply(ctx.values, ctx.slope, *arguments[:k], arguments[k] + shift, *arguments[k + 1 :])

    return reduce(torch.add, (w / step * (shifted(n * step) - shifted(-n * step)) for n, w in enumerate(weights, 1)))
