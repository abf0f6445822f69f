"""One component of a system's solutions, where the algebra meets the scalar families."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from derive.family import Family
from derive.operator import Equation, Field, Operator, Orders
from derive.rules.constant import wave_kernels
from derive.rules.constant.factors import Factor, rate_symbols
from derive.rules.constant.modes import modes
from derive.rules.constant.sheets import free_waves, sheets
from derive.rules.systems.components import Component
from derive.rules.systems.multipliers import multipliers
from derive.rules.systems.symbol import Algebra, Matrix, Vector
from derive.rules.systems.varieties import Variety


@dataclass(frozen=True)
class ComponentSolutions:
    """The solutions of a system that belong to one of its components."""

    operator: Operator
    matrix: Matrix
    component: Component

    @property
    def variety(self) -> Variety:
        return self.component.variety

    @property
    def algebra(self) -> Algebra:
        return self.variety.algebra

    @cached_property
    def factor(self) -> Factor:
        """The variety's equation, as the scalar rules take it: in a single rate if the variety is a set of points."""
        rates = rate_symbols(self.algebra.dimension)
        used = rates if self.variety.dimension else [rates[axis] for axis in self.variety.base]
        return Factor(sympy.Poly(self.algebra.expression(self.variety.factor, rates), *used))

    @cached_property
    def scalars(self) -> list[Family]:
        """Scalar exponentials whose rates along the base axes range over the variety, the primary ones first."""
        operator = self.operator
        if not self.variety.normals:
            return [_potentials(operator)]
        if self.variety.dimension:
            return sheets(operator, self.factor)
        # The other coordinates count as values, so that no root is given one of their names.
        reserved = {**operator.values, **dict.fromkeys(operator.coords, sympy.S.Zero)}
        return modes(replace(operator, coords=(operator.coords[self.variety.base[0]],), values=reserved), self.factor)

    @cached_property
    def multipliers(self) -> list[Vector]:
        """They span along every axis, but a rate that the primary waves solve for is not free to vanish."""
        rates = dict(enumerate(self.base_rates(self.scalars[0])))
        solved = [axis for axis in self.variety.base if not (rates[axis] / sympy.I).is_Symbol]
        return multipliers(self.component, self.matrix, [axis for axis in self.variety.base if [axis] != solved])

    def base_rates(self, scalar: Family) -> tuple[Expr, ...]:
        """The rates of a scalar family, with zeros on the axes that follow from the base."""
        given = dict(zip(scalar.variables, scalar.rates or (), strict=True))
        variables = enumerate(self.operator.variables)
        return tuple(given[x] if axis in self.variety.base else sympy.S.Zero for axis, x in variables)

    def lifted(self, base_rates: Sequence[Expr]) -> tuple[Expr, ...]:
        denominator = self.algebra.expression(self.variety.denominator, base_rates)
        return tuple(self.algebra.expression(lift, base_rates) / denominator for lift in self.variety.lifts)

    def field(self, coefficients: Sequence[Expr], variables: Sequence[Symbol]) -> Field:
        """The polynomial field with these coefficients, which are ordered as in a multiplier."""
        size = len(self.operator.unknowns)
        monomials = [sympy.prod(map(pow, variables, powers, strict=True)) for powers in self.component.powers]
        return tuple(
            sympy.Add(*map(sympy.Mul, monomials, coefficients[unknown::size], strict=True)) for unknown in range(size)
        )

    def derivatives(self, polynomials: Vector) -> Operator:
        """The polynomials as operators on one unknown, one in each row."""
        split, rows = self.algebra.dimension, []
        for polynomial in polynomials:
            coefficients = defaultdict[tuple[int, Orders], Expr](lambda: sympy.S.Zero)
            for monomial, value in polynomial.items():
                term = self.algebra.ring.term_new(monomial, value)
                coefficients[0, monomial[:split]] += self.algebra.expression(term, [sympy.S.One] * split)
            rows.append(Equation.of(coefficients))
        return replace(self.operator, unknowns=self.operator.unknowns[:1], rows=tuple(rows))


def _potentials(operator: Operator) -> Family:
    family = free_waves(operator, "potentials")
    return replace(family, closed_kernel=wave_kernels.gaussian(operator, family))
