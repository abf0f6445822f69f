"""Which coefficients are wanted, and within what bounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from derive import Error, Operator
from derive.operator import symbol
from derive.proof.zero import is_zero
from derive.syntax.names import declared_name

MOST_COEFFICIENTS = 12


@dataclass(frozen=True)
class Wanted:
    names: tuple[str, ...]
    low: np.ndarray
    high: np.ndarray
    even: np.ndarray
    """Those whose sign does not matter to the equation."""

    def values(self, numbers: np.ndarray) -> dict[str, float]:
        return dict(zip(self.names, map(float, numbers), strict=True))

    def confine(self, numbers: np.ndarray) -> np.ndarray:
        return np.clip(np.where(self.even & (self.high > 0), abs(numbers), numbers), self.low, self.high)


def read_wanted(operator: Operator, learn: Any) -> Wanted:
    """`learn` is a name, some names, or {name: (low, high) or None}. Every parameter needs a value or a place here."""
    entries = learn if isinstance(learn, Mapping) else dict.fromkeys([learn] if isinstance(learn, str) else learn or ())
    bounds = {declared_name(str(name)): _bounds(name, ends) for name, ends in entries.items()}
    free = [parameter.name for parameter in operator.parameters]
    for name in bounds:
        if name in operator.values:
            raise Error(f"{name} is both given a value and learnt; keep one of the two")
        if name not in free:
            raise Error(
                f"the equation has no parameter {name} to learn; its free ones are: {', '.join(free) or 'none'}"
            )
    if missing := [name for name in free if name not in bounds]:
        raise Error(f"{missing[0]} has no value; give one in `params`, or name it in `learn` to find it from the data")
    if len(bounds) > MOST_COEFFICIENTS:
        raise Error(f"at most {MOST_COEFFICIENTS} coefficients can be learnt at once, not {len(bounds)}")
    low, high = np.reshape(list(bounds.values()), (-1, 2)).T
    return Wanted(tuple(bounds), low, high, np.array([_is_even(operator, name) for name in bounds], bool))


def _bounds(name: str, ends: Any) -> tuple[float, float]:
    try:
        low, high = (None, None) if ends is None else ends
        low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    except TypeError, ValueError:
        raise Error(f"the bounds of {name} are two numbers, (low, high), not {ends!r}") from None
    if not low < high:
        raise Error(f"the bounds of {name} must rise, but run from {low:g} to {high:g}")
    return low, high


def _is_even(operator: Operator, name: str) -> bool:
    parts: list[sympy.Expr] = [*(term.coefficient for term in operator.terms), *operator.sources]
    return all(is_zero(part - part.xreplace({symbol(name): -symbol(name)})) for part in parts if part.has(symbol(name)))
