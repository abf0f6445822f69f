"""A family with chosen inner weights, before it is made into a block of neurons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy

from codegen.harness.space import Block, Space, roots_in_turn
from derive.family import Family
from derive.numeric.values import evaluate


@dataclass(frozen=True, eq=False)
class PlacedLayer:
    family: Family
    weights: np.ndarray
    """(draws, weights). A family with a root repeats each draw once for every root."""

    @classmethod
    def of(cls, family: Family, weights: np.ndarray) -> PlacedLayer:
        return cls(family, weights.repeat(family.roots_per_draw, axis=0))

    @classmethod
    def whole(cls, family: Family) -> PlacedLayer:
        return cls.of(family, np.empty((1, 0)))

    @property
    def width(self) -> int:
        return len(self.weights) * self.family.neurons_per_draw

    @cached_property
    def rates(self) -> np.ndarray:
        """(draws, variables), of a family that has rates and weights."""
        family, table = self.family, self.weights.astype(complex)
        symbols = [weight.symbol for weight in family.weights]
        if family.root:
            coefficients = sympy.Poly(family.root.polynomial, family.root.symbol).all_coeffs()
            table = np.column_stack([table, roots_in_turn([evaluate(c, symbols, table) for c in coefficients])])
            symbols.append(family.root.symbol)
        return np.column_stack([evaluate(rate, symbols, table) for rate in family.rates or ()])

    def keeping(self, draws: np.ndarray) -> PlacedLayer:
        """Only some draws, by index, with all the roots of each."""
        degree = self.family.roots_per_draw
        return PlacedLayer.of(self.family, self.weights[::degree][np.unique(draws // degree)])

    def block(self, space: Space) -> Block:
        if self.family.is_finite:
            return space.finite(self.family)
        weights = self.weights
        if self.family.has_positions:
            centre = space.frame(self.family)[0] * _is_centred(space, self.family)
            weights = weights - centre[self.family.position_axes]
        return space.placed(self.family, weights)


def without_neurons(layers: Sequence[PlacedLayer], unusable: np.ndarray) -> tuple[PlacedLayer, ...]:
    """The layers less each draw that has one of the marked neurons."""
    kept = []
    for layer, marks in zip(layers, np.split(unusable, np.cumsum([layer.width for layer in layers])), strict=False):
        degree = layer.family.roots_per_draw
        (good,) = np.nonzero(~marks.reshape(len(layer.weights) // degree, -1).any(axis=1))
        kept += [layer.keeping(good * degree)] if len(good) else []
    return tuple(kept)


def _is_centred(space: Space, family: Family) -> np.ndarray:
    return (np.array(space.operator.invariant) | bool(family.chart)) & (not family.anchored)
