"""Small tensor helpers that generated formulas call."""

import base64
from collections.abc import Sequence

import torch
from torch import Tensor

type Value = Tensor | complex


def to_complex(value: Tensor) -> Tensor:
    """So that roots and logarithms of negative numbers are complex, and not NaN."""
    return value if value.is_complex() else torch.complex(value, torch.zeros_like(value))


def columns(values: Sequence[Value], like: Tensor, axis: int = -1) -> Tensor:
    """Numbers and tensors side by side, each spread to the shape of the real tensor `like`."""
    return torch.stack([spread_to(value, like) for value in values], axis)


def spread_to(value: Value, like: Tensor) -> Tensor:
    if isinstance(value, Tensor):
        return value if value.shape == like.shape else value.expand_as(like)
    return torch.zeros_like(like) + value if value else torch.zeros_like(like)


def unpack(text: str) -> Tensor:
    """Stored weights: little-endian float64 in base 64, which keeps every bit."""
    data = bytearray(base64.b64decode(text))
    return torch.frombuffer(data, dtype=torch.float64) if data else torch.zeros(0, dtype=torch.float64)
