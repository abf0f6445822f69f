"""Distributions of a neuron's inner weights."""

from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from derive.interning import interned


@interned
def length(axis: int) -> Symbol:
    """The length over which a field varies along one variable of a family. Priors are stated in these."""
    return sympy.Dummy(f"l{axis}", positive=True)


@dataclass(frozen=True)
class Normal:
    mean: Expr
    std: Expr

    @property
    def support(self) -> tuple[Expr, Expr]:
        return -sympy.oo, sympy.oo

    def density(self, weight: Symbol) -> Expr:
        return sympy.exp(-((weight - self.mean) ** 2) / (2 * self.std**2)) / sympy.sqrt(2 * sympy.pi * self.std**2)


@dataclass(frozen=True)
class Uniform:
    low: Expr
    high: Expr

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.low, self.high

    def density(self, weight: Symbol) -> Expr:
        return 1 / (self.high - self.low)


@dataclass(frozen=True)
class Position:
    """The coordinate along `axis` of a singular point, which lies outside the domain."""

    axis: int

    @property
    def support(self) -> tuple[Expr, Expr]:
        return -sympy.oo, sympy.oo

    def density(self, weight: Symbol) -> Expr:
        """Left open, since any will do that vanishes on the domain."""
        return sympy.Function("p")(weight)


Prior = Normal | Uniform | Position


@dataclass(frozen=True)
class Weight:
    """A real inner weight. The neuron is a solution for every value of it, so it may be trained."""

    symbol: Symbol
    prior: Prior

    @property
    def is_frequency(self) -> bool:
        """Whether a larger value makes a rougher neuron: a normal prior whose width follows a length."""
        return isinstance(self.prior, Normal) and bool(self.prior.std.atoms(sympy.Dummy))
