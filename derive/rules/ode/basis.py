"""What a construction yields: solutions, and what the parameters must satisfy for them to be independent."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from derive.rules.ode.algebra.rational import leaves
from derive.rules.ode.branches import plain


@dataclass(frozen=True)
class OdeBasis:
    """Solutions that a construction found, and the conditions under which they are independent."""

    solutions: tuple[Expr, ...]
    """As many as the order, or fewer, which can serve only an interval that holds a singular point."""
    method: str
    conditions: tuple[Boolean, ...] = ()

    @property
    def is_possible(self) -> bool:
        return sympy.false not in self.conditions

    def mapped(self, change: Callable[[Expr], Expr]) -> OdeBasis:
        return replace(self, solutions=tuple(map(change, self.solutions)))

    def times(self, gauge: Expr) -> OdeBasis:
        return self.mapped(lambda solution: gauge * solution)

    def provided(self, conditions: Iterable[Boolean]) -> OdeBasis:
        merged = dict.fromkeys((*self.conditions, *conditions))
        return replace(self, conditions=tuple(condition for condition in merged if condition != sympy.true))


def nonzero(*constants: Expr) -> tuple[Boolean, ...]:
    """That the constants are neither zero nor infinite, factor by factor."""
    parts = [part.as_base_exp()[0] for constant in constants for part in sympy.Mul.make_args(sympy.factor(constant))]
    return tuple(sympy.Ne(-part if part.could_extract_minus_sign() else part, 0) for part in parts)


def fractional(constant: Expr) -> Boolean:
    """That the constant is no integer."""
    constant = plain(constant)
    if constant.is_number or constant.is_integer is not None:
        return sympy.S(not constant.is_integer)
    offset, rest = constant.as_coeff_Add()
    shortest = -rest + -offset % 1 if rest.could_extract_minus_sign() else rest + offset % 1
    real = shortest if is_rational_in_reals(shortest) else sympy.re(shortest, evaluate=False)
    return sympy.Ne(shortest, sympy.floor(real, evaluate=False))


def no_pole_of_gamma(constant: Expr) -> Boolean:
    """That the constant is none of 0, -1, -2, ..."""
    if constant.is_number or not is_rational_in_reals(constant):
        return sympy.S(True) if constant.is_positive else fractional(constant)
    return sympy.Or(constant > 0, fractional(constant))


def is_rational_in_reals(constant: Expr) -> bool:
    """Whether it is real wherever it is defined."""
    return all(leaf.is_real for leaf in leaves(constant))


def without_implied(conditions: Sequence[Boolean]) -> tuple[Boolean, ...]:
    """Less those that follow from a condition on the sign of a single parameter."""
    kinds = {sympy.StrictGreaterThan: "positive", sympy.GreaterThan: "nonnegative"}
    signs = [c for c in conditions if type(c) in kinds and c.lhs.is_Symbol and c.rhs == 0]
    assumed = {c.lhs: sympy.Dummy(**{kinds[type(c)]: True}) for c in signs}
    return tuple(c for c in conditions if c in signs or c.xreplace(assumed) != sympy.true)
