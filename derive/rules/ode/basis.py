"""What a construction yields: solutions, and what the parameters must satisfy for them to be independent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean


@dataclass(frozen=True)
class Basis:
    solutions: tuple[Expr, ...]
    method: str
    conditions: tuple[Boolean, ...] = ()

    @property
    def is_possible(self) -> bool:
        return sympy.false not in self.conditions

    def mapped(self, change: Callable[[Expr], Expr]) -> "Basis":
        return replace(self, solutions=tuple(map(change, self.solutions)))

    def times(self, gauge: Expr) -> "Basis":
        return self.mapped(lambda solution: gauge * solution)

    def provided(self, conditions: Iterable[Boolean]) -> "Basis":
        merged = dict.fromkeys((*self.conditions, *conditions))
        return replace(self, conditions=tuple(condition for condition in merged if condition != sympy.true))


def nonzero(*constants: Expr) -> tuple[Boolean, ...]:
    """That the constants are neither zero nor infinite, factor by factor."""
    parts = [part.as_base_exp()[0] for constant in constants for part in sympy.Mul.make_args(sympy.factor(constant))]
    return tuple(sympy.Ne(-part if part.could_extract_minus_sign() else part, 0) for part in parts)


def fractional(constant: Expr) -> Boolean:
    """That the constant is no integer."""
    constant = sympy.expand(constant)
    if constant.is_number or constant.is_integer is not None:
        return sympy.sympify(not constant.is_integer)
    offset, rest = constant.as_coeff_Add()
    shortest = (-rest + -offset % 1) if rest.could_extract_minus_sign() else rest + offset % 1
    return sympy.Ne(
        shortest, sympy.floor(shortest if shortest.is_real else sympy.re(shortest, evaluate=False), evaluate=False)
    )


def no_pole_of_gamma(constant: Expr) -> Boolean:
    """That the constant is none of 0, -1, -2, ..."""
    constant = sympy.expand(constant)
    if constant.is_positive:
        return sympy.true
    if constant.is_number or not constant.is_real:
        return fractional(constant)
    return sympy.Or(constant > 0, fractional(constant))
