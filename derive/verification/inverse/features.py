"""Random features: k(x, x') is the sum of weight * E[φ(x) φ(x')*] over a basis of functions φ."""

from dataclasses import dataclass, replace
from typing import Literal

import sympy
from sympy import Expr, Symbol

from derive.operator import Field
from derive.proof.regions.points import Pair


@dataclass(frozen=True)
class Draw:
    """The prior of one weight, or of several that lie on a sphere together. "gamma" has a shape and unit scale."""

    symbols: tuple[Symbol, ...]
    law: Literal["normal", "uniform", "sphere", "gamma", "fixed"]
    arguments: tuple[Expr, ...]

    @classmethod
    def normal(cls, stem: str, std: Expr = sympy.S.One) -> Draw:
        return cls((sympy.Dummy(stem, real=True),), "normal", (sympy.S.Zero, std))

    @classmethod
    def gamma(cls, shape: Expr) -> Draw:
        return cls((sympy.Dummy("s", positive=True),), "gamma", (shape,))

    @classmethod
    def direction(cls, dimension: int) -> Draw:
        return cls(tuple(sympy.Dummy("n", real=True) for _ in range(dimension)), "sphere", (sympy.S.One,))

    @property
    def symbol(self) -> Symbol:
        return self.symbols[0]


@dataclass(frozen=True)
class Atom:
    """A known kernel, E[e^(exponent(x) + conj exponent(x'))] over the weights in `draws`."""

    name: str
    kernel: Expr
    exponent: Expr
    draws: tuple[Draw, ...]
    derivatives: float = float("inf")
    """How many continuous derivatives the kernel has on the diagonal."""


@dataclass(frozen=True)
class Feature:
    """φ = field * the atoms' exponentials, with a weight that is not negative."""

    weight: Expr
    field: Field
    atoms: tuple[Atom, ...] = ()

    def times(self, atom: Atom) -> Feature:
        return replace(self, atoms=(atom, *self.atoms))

    def with_image(self, x: Symbol, parity: int) -> Feature:
        """(φ(x) ± φ(-x)) / sqrt(2)."""
        return replace(self._plus(sympy.Integer(parity), {x: -x}), weight=self.weight / 2)

    def less_its_value(self, point: dict[Symbol, Expr], share: Expr) -> Feature:
        """φ(x) - share * φ(point)."""
        return self._plus(-share, point)

    def _plus(self, factor: Expr, moved: dict[Symbol, Expr]) -> Feature:
        exponent = sympy.Add(*(atom.exponent for atom in self.atoms))
        shift = sympy.exp(exponent.xreplace(moved) - exponent)
        return replace(self, field=tuple(entry + factor * entry.xreplace(moved) * shift for entry in self.field))

    @property
    def draws(self) -> tuple[Draw, ...]:
        return tuple(draw for atom in self.atoms for draw in atom.draws)

    def covariance(self, pair: Pair) -> sympy.Matrix:
        """Averaged over the weights, unless `field` depends on them."""
        column = sympy.Matrix(self.field)
        scale = self.weight * sympy.Mul(*(atom.kernel for atom in self.atoms))
        return scale * column * column.applyfunc(pair.mirrored).T


def square_root(square: Expr) -> Expr:
    """Of a nonnegative quantity, up to a sign."""
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(sympy.sqrt(sympy.factor(square))))
    return sympy.Mul(*((b.args[0] if isinstance(b, sympy.Abs) and n.is_Integer else b) ** n for b, n in powers))
