"""The coefficients that are to be found from data, with their bounds and first guesses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Expr

from derive import Error, Operator
from derive.operator import symbol
from derive.proof.zero import is_zero
from derive.syntax.names import declared_name

MOST_COEFFICIENTS = 12

type Bounds = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Coefficients:
    names: tuple[str, ...]
    low: np.ndarray
    high: np.ndarray
    even: np.ndarray
    """Those whose sign does not matter."""
    guesses: np.ndarray
    """NaN where none was given."""

    @classmethod
    def of(cls, bounds: Bounds, formulas: Sequence[Expr], guesses: Mapping[str, float] = frozendict()) -> Coefficients:
        low, high = np.reshape(list(bounds.values()), (-1, 2)).T
        even = np.array([_is_even(formulas, name) for name in bounds], bool)
        return cls(tuple(bounds), low, high, even, np.array([guesses.get(name, np.nan) for name in bounds]))

    def __len__(self) -> int:
        return len(self.names)

    def only(self, names: Iterable[str]) -> Coefficients:
        kept = [self.names.index(name) for name in names]
        columns = (column[kept] for column in (self.low, self.high, self.even, self.guesses))
        return Coefficients(tuple(self.names[k] for k in kept), *columns)

    def values(self, numbers: np.ndarray) -> dict[str, float]:
        return dict(zip(self.names, map(float, numbers), strict=True))

    def confine(self, numbers: np.ndarray) -> np.ndarray:
        is_mirrored = self.even & (self.high > 0) & (abs(numbers) <= self.high)
        return np.clip(np.where(is_mirrored, abs(numbers), numbers), self.low, self.high)


def read_bounds(learn: Any) -> Bounds:
    """`learn` is a name, some names, or {name: (low, high) or None}."""
    try:
        entries = (
            learn if isinstance(learn, Mapping) else dict.fromkeys([learn] if isinstance(learn, str) else learn or ())
        )
    except TypeError:
        raise Error(f"`learn` is a name, a list of names, or {{name: (low, high)}}, not {learn!r:.200}") from None
    if len(entries) > MOST_COEFFICIENTS:
        raise Error(f"at most {MOST_COEFFICIENTS} coefficients can be learnt at once, not {len(entries)}")
    return {declared_name(str(name)): _ends(name, ends) for name, ends in entries.items()}


def coefficients_of(operator: Operator, learn: Any) -> Coefficients:
    """For `fit`, where every parameter needs either a value or a place in `learn`."""
    bounds, free = read_bounds(learn), [parameter.name for parameter in operator.parameters]
    for name in bounds:
        if name in operator.values:
            raise Error(f"{name} is both given a value and learnt; keep one of the two")
        if name not in free:
            listed = ", ".join(free) or "none"
            raise Error(f"the equation has no parameter {name} to learn; its free ones are: {listed}")
    if missing := [name for name in free if name not in bounds]:
        raise Error(f"{missing[0]} has no value; give one in `params`, or name it in `learn` to find it from the data")
    return Coefficients.of(bounds, operator.parts)


def _ends(name: str, ends: Any) -> tuple[float, float]:
    try:
        low, high = (None, None) if ends is None or not len(ends) else [ends] if isinstance(ends, str) else ends
        low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    except OverflowError, TypeError, ValueError:
        raise Error(f"the bounds of {name} are two numbers, (low, high), not {ends!r:.200}") from None
    if not low < high:
        raise Error(f"the bounds of {name} must rise, but run from {low:g} to {high:g}")
    return low, high


def _is_even(formulas: Sequence[Expr], name: str) -> bool:
    return all(is_zero(f - f.xreplace({symbol(name): -symbol(name)})) for f in formulas if f.has(symbol(name)))
