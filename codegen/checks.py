"""Checks on the arguments that several entry points share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sympy import Symbol

from derive.box import real_number
from derive.errors import Error
from derive.syntax import read_values
from derive.syntax.names import declared_name

LARGEST_SEED = 2**63 - 1
LARGEST = 1e120
"""Of a length, a derivative or a field, and the inverse of the smallest. Their squares must not overflow."""


def check_size(size: float, subject: str) -> None:
    if size and not 1 / LARGEST <= size <= LARGEST:
        raise Error(
            f"{subject} has the size {size:.0e}, which must lie between {1 / LARGEST:.0e} and {LARGEST:.0e}; "
            "use other units"
        )


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if not hasattr(value, "__index__") or not low <= value <= high:
        raise Error(f"the {name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def checked_seed(seed: Any) -> int:
    return whole_number("seed", seed, 0, LARGEST_SEED)


def learnable(learn: Sequence[str], parameters: Iterable[Symbol]) -> list[str]:
    """`learn` is one name or several, of the `parameters` that have no value."""
    names = list(map(declared_name, [learn] if isinstance(learn, str) else learn))
    if strangers := set(names) - {parameter.name for parameter in parameters}:
        raise Error(f"cannot learn {', '.join(sorted(strangers))}: only a parameter without a value can be learnt")
    return names


def parameter_values(names: Mapping[Symbol, str], params: Mapping[str, Any] | None) -> dict[str, float]:
    """The arguments of a generated class, whose `names` for the parameters may differ from the user's."""
    values = read_values(params)
    if missing := [symbol.name for symbol in names if symbol.name not in values]:
        raise Error(f"the module needs a value for {', '.join(missing)}: pass params={{'{missing[0]}': ...}}")
    if not all(values[symbol.name].is_real for symbol in names):
        raise Error("a module's parameters are real; give a complex value when deriving the equation")
    return {name: real_number(values[symbol.name]) for symbol, name in names.items()}
