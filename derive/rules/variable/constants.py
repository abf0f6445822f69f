"""Values for the rates and separation constants, in terms of inner weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

import sympy
from sympy import Expr, I, Symbol

from derive.factoring import factored
from derive.priors import Normal, Weight, length
from derive.rules.constant.factors import rate_symbols
from derive.rules.constant.signs import square_root
from derive.rules.proposal import Declined
from derive.rules.variable.axes import Latitude, indicial_polynomial, latitude
from derive.rules.variable.place import Place
from derive.rules.variable.splitting import SeparatedOde
from derive.shapes import BoundaryWaves, ComplexWaves, GrowingWaves, Waves

_ANGULAR = 8
"""A whole-number order is 0 for weights below 1. This spreads it over the first few when the length is half a turn."""


@dataclass(frozen=True)
class SeparationConstants:
    """One choice of the rates and separation constants, in terms of inner weights.

    `values` are what the ODE solver sees. They hold stand-ins, whose `meanings` are put into its solutions. A stand-in
    is positive where it can be, so that the solver knows waves from growth, and J from I.
    """

    values: dict[Symbol, Expr] = field(default_factory=dict)
    meanings: dict[Symbol, Expr] = field(default_factory=dict)
    weights: tuple[Weight, ...] = ()
    shape: type[Waves] = Waves
    signed: dict[Symbol, Expr] = field(default_factory=dict)
    """Rates with the sign that an ODE which is even in them has no use for."""

    def setting(
        self, constant: Symbol, value: Expr, stand_in: Symbol, meaning: Expr, *weights: Weight
    ) -> SeparationConstants:
        values, meanings = self.values | {constant: value}, self.meanings | {stand_in: meaning}
        return replace(self, values=values, meanings=meanings, weights=self.weights + weights)

    def rate(self, z: Symbol) -> Expr:
        return self.signed.get(z, self.values[z].xreplace(self.meanings))


@dataclass(frozen=True)
class Separated:
    """The ODEs of a PDE, and what their structure says about each constant."""

    place: Place
    odes: Sequence[SeparatedOde]

    @cached_property
    def rates(self) -> dict[int, Symbol]:
        """Of the coordinates that have no ODE."""
        taken = {ode.axis for ode in self.odes}
        return {k: z for k, z in enumerate(rate_symbols(len(self.place.variables))) if k not in taken}

    @cached_property
    def latitudes(self) -> dict[int, Latitude]:
        constants = [*(ode.constant for ode in self.odes if ode.constant), *reversed(self.rates.values())]
        pairs = ((ode, latitude(self.place, ode, constants)) for ode in self.odes)
        return {ode.axis: found for ode, found in pairs if found}

    def choices(self) -> Iterator[SeparationConstants]:
        """Those of the group "waves" are primary. The others differ along time, or the last straight coordinate."""
        first = self._angles(I)
        windings = sum(first.values[z].has(I) for z in self.rates.values() if z in first.values)
        # Conjugation reverses one winding for free, but only in a real equation.
        bases = [first, self._angles(-I)] if windings + self.place.operator.is_complex > 1 else [first]
        for ode in self.odes:
            if ode.constant and ode.constant not in first.values:
                bases = [self._wavenumber(base, ode, ode.constant, sign) for base in bases for sign in (1, -1)]
        for base in bases:
            straight = sorted((k for k, z in self.rates.items() if z not in base.values), key=self._is_time)
            for axis in straight[:-1]:
                base = self._linear(base, axis, I, self._weight("w", axis))
            yield from self._along(base, straight[-1]) if straight else [base]

    def _weight(self, stem: str, axis: int, std: Expr | None = None) -> Weight:
        name = self.place.operator.fresh(f"{stem}_{self.place.operator.coords[axis]}")
        return Weight(name, Normal(sympy.S.Zero, 1 / length(axis) if std is None else std))

    def _is_time(self, axis: int) -> tuple[bool, bool]:
        return self.place.operator.coords[axis] == "t", self._degree(axis) == 1

    def _degree(self, axis: int) -> int:
        return max(term.orders[axis] for term in self.place.operator.terms)

    def _angles(self, turn: Expr) -> SeparationConstants:
        """Whole numbers, where only they give solutions that are smooth on an axis or on a whole sphere."""
        choice = SeparationConstants()
        for ode in reversed(self.odes):
            order = sympy.Dummy("order", positive=True)
            if sphere := self.latitudes.get(ode.axis):
                choice = self._harmonic(self._winding(choice, sphere.indicial(order), order, turn), ode, sphere)
            elif self.place.reaches_zero(x := self.place.variables[ode.axis]):
                choice = self._winding(choice, indicial_polynomial(ode, x, order), order, turn)
        return choice

    def _winding(self, choice: SeparationConstants, indicial: Expr, order: Symbol, turn: Expr) -> SeparationConstants:
        """Choose the rate on which the exponent at an axis depends, so that the exponent is a whole number."""
        for axis, z in self.rates.items():
            rest, own = sympy.expand(indicial).as_independent(z, as_Add=True)
            if own != 0 and z not in choice.values and not (own / z**2).has(z) and rest.subs(order, 0) == 0:
                weight = self._weight("m", axis, _ANGULAR / length(axis))
                rate = turn * square_root(rest * z**2 / own)
                return choice.setting(z, rate, order, _whole_number(weight), weight)
        return choice

    def _harmonic(self, choice: SeparationConstants, ode: SeparatedOde, sphere: Latitude) -> SeparationConstants:
        """The degree exceeds the order by a whole number: the count of nodes between the poles."""
        nodes = self._weight("n", ode.axis, _ANGULAR / (2 * length(ode.axis)))
        degree = sympy.Dummy("degree", positive=True)
        order = sphere.order(choice.values).xreplace(choice.meanings)
        value = sphere.constant_for(degree).xreplace(choice.values)
        return choice.setting(sphere.constant, value, degree, order + _whole_number(nodes), nodes)

    def _wavenumber(
        self, choice: SeparationConstants, ode: SeparatedOde, constant: Symbol, sign: int
    ) -> SeparationConstants:
        """A separation constant that makes its ODE oscillate, or with the other sign those after it."""
        scale, size = self._scale(ode, constant)
        weight, k = self._weight("k", ode.axis, size / length(ode.axis)), sympy.Dummy(positive=True)
        return choice.setting(constant, sign * scale * k**ode.order, k, sympy.Abs(weight.symbol), weight)

    def _scale(self, ode: SeparatedOde, constant: Symbol) -> tuple[Expr, Expr]:
        """s and q such that the constant s w^order gives the ODE a wavenumber near w / q."""
        fixed, varying = factored(ode.coefficients[0].diff(constant)).as_independent(*self.place.variables)
        if not 0 < (typical := abs(self.place.value(varying))) < inf:
            raise Declined("it separates, but its coefficients differ by more than floating-point numbers can")
        size = sympy.Rational(f"{typical ** (-1 / ode.order):.1e}")
        return -((-1) ** (ode.order // 2)) * self.place.sign(varying) / fixed, size

    def _linear(self, choice: SeparationConstants, axis: int, unit: Expr, weight: Weight) -> SeparationConstants:
        """The rate unit * w."""
        z = self.rates[axis]
        is_even = all(c.xreplace({z: -z}) == c for ode in self.odes for c in ode.coefficients)
        k = sympy.Dummy(positive=True) if is_even else sympy.Dummy(real=True)
        choice = replace(choice, signed=choice.signed | {z: unit * weight.symbol})
        return choice.setting(z, unit * k, k, sympy.Abs(weight.symbol) if is_even else weight.symbol, weight)

    def _along(self, base: SeparationConstants, axis: int) -> Iterator[SeparationConstants]:
        z, frequency = self.rates[axis], self._weight("w", axis)
        driven = [ode for ode in self.odes if ode.order % 2 == 0 and ode.coefficients[0].has(z)]
        if self._degree(axis) == 1 and driven and (powers := self._powers(base, z, driven[0])):
            yield from powers
            return
        if self._degree(axis) == 1 and driven:
            yield from self._first_order(base, axis, driven[0])
        else:
            yield self._linear(base, axis, I, frequency)
            yield replace(self._linear(base, axis, sympy.S.One, frequency), shape=BoundaryWaves)
        growth, generic = self._weight("g", axis), sympy.Dummy(real=True)
        spiral = base.setting(z, generic, generic, growth.symbol + I * frequency.symbol, frequency, growth)
        yield replace(spiral, shape=ComplexWaves)

    def _powers(self, base: SeparationConstants, z: Symbol, ode: SeparatedOde) -> list[SeparationConstants]:
        """If the rate sets the exponent at a singular end, take that exponent as the weight, to keep it positive."""
        x, exponent, box = self.place.variables[ode.axis], sympy.Dummy("exponent", positive=True), self.place.box
        if not (box and self.place.reaches_zero(x) and (indicial := indicial_polynomial(ode, x, exponent)).has(z)):
            return []
        rate = sympy.expand(-indicial.subs(z, 0) / indicial.diff(z)).xreplace(base.values)
        std = sympy.Rational(f"{box[ode.axis][1] - box[ode.axis][0]:.1e}") / (2 * length(ode.axis))
        power, turn = (self._weight(stem, ode.axis, std) for stem in "pw")
        spiral = base.setting(z, rate, exponent, sympy.Abs(power.symbol) / 4 + I * turn.symbol, power, turn)
        return [base.setting(z, rate, exponent, sympy.Abs(power.symbol), power), replace(spiral, shape=ComplexWaves)]

    def _first_order(self, base: SeparationConstants, axis: int, ode: SeparatedOde) -> Iterator[SeparationConstants]:
        """Diffusion's modes decay at the rate that their wavenumber sets. A Schrödinger energy has either sign."""
        z, (scale, size) = self.rates[axis], self._scale(ode, self.rates[axis])
        if scale.has(I):
            energy = self._weight("w", axis, sympy.Abs(scale) * (size / length(ode.axis)) ** ode.order)
            yield self._linear(base, axis, I, energy)
            return
        weight, k = self._weight("w", ode.axis, size / length(ode.axis)), sympy.Dummy(positive=True)
        level = ode.coefficients[0].subs(z, 0).as_independent(*self.place.variables, as_Add=True)[0]
        slope = ode.coefficients[0].diff(z)
        shift = 0 if slope.has(*self.place.variables) else (-level / slope).xreplace(base.values)
        for sign, shape in ((1, Waves), (-1, GrowingWaves)):
            rate = shift + sign * scale * k**ode.order
            yield replace(base.setting(z, rate, k, sympy.Abs(weight.symbol), weight), shape=shape)
        periodic, generic = self._weight("w", axis), sympy.Dummy(real=True)
        yield replace(base.setting(z, generic, generic, I * periodic.symbol, periodic), shape=BoundaryWaves)


def _whole_number(weight: Weight) -> Expr:
    return sympy.floor(sympy.Abs(weight.symbol))
