"""Checks on the arguments that several entry points share."""

from collections.abc import Iterable, Sequence
from typing import Any

from sympy import Symbol

from derive.errors import Error

LARGEST_SEED = 2**63 - 1


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if not hasattr(value, "__index__") or not low <= value <= high:
        raise Error(f"the {name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def checked_seed(seed: Any) -> int:
    return whole_number("seed", seed, 0, LARGEST_SEED)


def learnable(learn: Sequence[str], parameters: Iterable[Symbol]) -> list[str]:
    """`learn` is one name or several, of the `parameters` that have no value."""
    names = [learn] if isinstance(learn, str) else list(learn)
    if strangers := set(names) - {parameter.name for parameter in parameters}:
        raise Error(f"cannot learn {', '.join(sorted(strangers))}: only a parameter without a value can be learnt")
    return names
