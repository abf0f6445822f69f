"""Random points of a variety modulo a prime, where ranks are exact and cheap, whatever the units.

A rank there is never above the general one, and falls below it with a chance of the degree over the prime. The points
only steer the algebra, whose results are proved afterwards.
"""

import copy
import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import sympy
from sympy.polys.galoistools import gf_factor, gf_sqf_part, gf_strip
from sympy.polys.rings import PolyElement, PolyRing

from derive.operator import Orders
from derive.rules.systems.symbol import Algebra, Matrix, Vector

_PRIME_BOUND = 2**26  # thousands of products of two residues add up within 64 bits


class Residues:
    """The integers modulo a prime, with a value for each constant and for the ground's algebraic number."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self._random = algebra, random.Random(0)
        self.prime, self._adjoined = _prime_with_root(algebra.ring.domain)
        self.constants = [self.draw() for _ in algebra.constants]

    def draw(self) -> int:
        return self._random.randrange(1, self.prime)

    def with_zero(self, constant: int) -> Residues:
        other = copy.copy(self)
        other.constants = [0 if k == constant else value for k, value in enumerate(self.constants)]
        return other

    def number(self, value: Any) -> int:
        ground = self.algebra.ring.domain
        if ground.is_ZZ:
            return int(value % self.prime)
        parts = value.to_list() if ground.is_AlgebraicField else [value.y, value.x]
        total = 0
        for part in parts:
            total = total * self._adjoined + part.numerator * pow(part.denominator, -1, self.prime)
        return int(total % self.prime)

    def terms(self, polynomial: PolyElement) -> dict[Orders, int]:
        """The coefficient of each monomial in the rates."""
        split, found = self.algebra.dimension, defaultdict[Orders, int](int)
        for monomial, number in polynomial.items():
            found[monomial[:split]] += self.number(number) * math.prod(
                map(pow, self.constants, monomial[split:], strict=True)
            )
        return found

    def specialise(self, matrix: Matrix) -> tuple[Algebra, list[Vector]]:
        ring = PolyRing(self.algebra.ring.symbols[: self.algebra.dimension], sympy.GF(self.prime))
        return Algebra(ring, ()), [tuple(ring.from_dict(self.terms(entry)) for entry in row) for row in matrix]

    def coefficients(self, polynomial: PolyElement, rates: list[int], axis: int) -> list[int]:
        """The polynomial in one rate, highest power first, with the other rates at the given values."""
        values = [*rates[:axis], 1, *rates[axis + 1 :]]
        found = [0] * (max(polynomial.degree(axis), 0) + 1)
        for orders, number in self.terms(polynomial).items():
            found[-1 - orders[axis]] += number * math.prod(map(pow, values, orders, strict=True))
        return [value % self.prime for value in found]

    def point(self, factor: PolyElement, zeros: Collection[int] = ()) -> AlgebraicPoint:
        """A general point of factor = 0 where the rates `zeros` vanish; of degree 0 if they leave only the origin."""
        axes = [axis for axis in range(self.algebra.dimension) if axis not in zeros]
        rates = [self.draw() if axis in axes else 0 for axis in range(self.algebra.dimension)]
        slices = {axis: gf_strip(self.coefficients(factor, rates, axis)) for axis in axes}
        if not slices:
            return AlgebraicPoint(self, rates, 0, [1])
        axis = min(slices, key=lambda axis: (len(slices[axis]) < 2, len(slices[axis])))
        modulus = gf_sqf_part(slices[axis], self.prime, sympy.ZZ) if slices[axis] else [1, -rates[axis]]
        has_origin = zeros and len(axes) == 1 and not modulus[-1]
        return AlgebraicPoint(self, rates, axis, modulus[:-1] if has_origin else modulus)

    def pivots(self, matrix: np.ndarray) -> list[int]:
        """The columns that do not depend on earlier ones."""
        rows, found = matrix % self.prime, []
        for column in range(matrix.shape[1]):
            if len(live := rows[:, column].nonzero()[0]):
                pivot = rows[live[0], column:] * pow(int(rows[live[0], column]), -1, self.prime) % self.prime
                rows[live, column:] = (rows[live, column:] - rows[live, column, None] * pivot) % self.prime
                found.append(column)
        return found


class AlgebraicPoint:
    """All roots of a monic `modulus` in one rate at once: that rate is its companion matrix, so no root is sought."""

    def __init__(self, residues: Residues, rates: list[int], axis: int, modulus: list[int]) -> None:
        self.residues, self._rates, self._axis = residues, rates, axis
        self.degree = len(modulus) - 1
        self._companion = np.eye(self.degree, k=-1, dtype=np.int64)
        self._companion[:, -1:] = -np.array(modulus[:0:-1]).reshape(-1, 1) % residues.prime

    def value(self, polynomial: PolyElement) -> np.ndarray:
        total, identity = np.zeros_like(self._companion), np.eye(self.degree, dtype=np.int64)
        for coefficient in self.residues.coefficients(polynomial, self._rates, self._axis):
            total = (total @ self._companion + coefficient * identity) % self.residues.prime
        return total

    def values(self, matrix: Matrix) -> np.ndarray:
        """Each entry becomes a square block of side `degree`."""
        blocks = np.zeros((len(matrix), self.degree, len(matrix[0]), self.degree), np.int64)
        for i, row in enumerate(matrix):
            for j, entry in enumerate(row):
                if entry:
                    blocks[i, :, j] = self.value(entry)
        return blocks.reshape(len(matrix) * self.degree, -1)

    def is_zero(self, polynomials: Iterable[PolyElement]) -> bool:
        return not any(self.value(polynomial).any() for polynomial in polynomials)

    def pivots(self, matrix: Matrix) -> list[int]:
        found = self.residues.pivots(self.values(matrix))
        return [column // self.degree for column in found if column % self.degree == 0]

    def rank(self, matrix: Matrix) -> float:
        """The mean over the roots, which at a special point may differ."""
        return len(self.residues.pivots(self.values(matrix))) / self.degree

    def nullity(self, matrix: Matrix) -> int:
        return len(matrix[0]) - len(self.pivots(matrix))


def _prime_with_root(ground: sympy.polys.domains.Domain) -> tuple[int, int]:
    """A prime, and a root modulo it of the minimal polynomial of the ground's generator."""
    prime = sympy.prevprime(_PRIME_BOUND)
    if ground.is_ZZ:
        return prime, 0
    minimal = ground.ext.minpoly.clear_denoms(convert=True)[1].all_coeffs() if ground.is_AlgebraicField else [1, 0, 1]
    while True:
        lowest = gf_factor([int(c) % prime for c in minimal], prime, sympy.ZZ)[1][0][0]
        if len(lowest) == 2:
            return prime, -lowest[1] % prime
        prime = sympy.prevprime(prime)
