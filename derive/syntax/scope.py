"""What each name stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from derive.operator import symbol
from derive.syntax.linear import OPERAND, Linear, Value, times, total
from derive.syntax.names import spelling, splits

CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "i": sympy.I}


@dataclass(frozen=True)
class Scope:
    coords: tuple[str, ...] = ()
    unknowns: tuple[str, ...] = ()
    """A vector is listed under its own name, or by its components."""
    values: Mapping[str, Expr] = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    """Parameters that were declared, and so are neither constants nor operators."""
    vectors: frozenset[str] = frozenset()
    subscripts_components: bool = False
    """Whether B_x is a component of the vector B, as in most textbooks, rather than its derivative."""
    primed: str | None = None
    """The coordinate that primes mean."""
    normal: Mapping[str, Expr] = field(default_factory=dict)
    """In a condition: the outward normal's component along each coordinate."""

    @property
    def space(self) -> tuple[str, ...]:
        return tuple(name for name in self.coords if name != "t")

    @property
    def scalar_unknowns(self) -> tuple[str, ...]:
        return tuple(part for name in self.unknowns for part in self.components(name))

    def components(self, name: str) -> tuple[str, ...]:
        return tuple(name + axis.replace("_", "") for axis in self.space) if name in self.vectors else (name,)

    def declares(self, name: str) -> bool:
        return name in self.values or name in self.names or name in self.coords

    def meaning(self, name: str) -> Value:
        if name in self.vectors:
            return tuple(map(self.meaning, self.components(name)))
        if self.declares(name):
            return self.values[name] if name in self.values else symbol(name)
        if name in self.scalar_unknowns:
            return Linear.derivative(name)
        if name.startswith("D") and "_" not in name and (along := spelling(name[1:], self.coords)):
            return Linear.derivative(OPERAND, along)
        for stem, subscript in splits(name):
            if (derivative := self._derivative(stem, subscript)) is not None:
                return derivative
        return CONSTANTS[name] if name in CONSTANTS else symbol(name)

    def _derivative(self, stem: str, subscript: str) -> Value | None:
        if stem in self.vectors and subscript in self.space and self.subscripts_components:
            return self.meaning(stem + subscript)
        if stem in self.vectors:
            parts = [self._derivative(component, subscript) for component in self.components(stem)]
            return tuple(part for part in parts if part is not None) or None
        if stem not in self.scalar_unknowns:
            return None
        along = spelling(subscript, [*self.coords, "n"] if self.normal else self.coords)
        return self._along(stem, along) if along else None

    def _along(self, unknown: str, along: tuple[str, ...]) -> Value:
        if "n" not in along or "n" in self.coords:
            return Linear.derivative(unknown, along)
        k = along.index("n")
        parts = {axis: self._along(unknown, (*along[:k], axis, *along[k + 1 :])) for axis in self.normal}
        return total([times(self.normal[axis], part) for axis, part in parts.items()])
