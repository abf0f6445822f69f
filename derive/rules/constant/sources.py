"""Fundamental solutions G(x - s), with the singular point s outside the domain, and their dipoles."""

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Expr, ImmutableMatrix, Matrix

from derive.chain_rule import derivative
from derive.complex_parts import is_plainly_real
from derive.family import Causal, Family
from derive.operator import Operator
from derive.priors import Position, Weight
from derive.rules.constant.factors import Factor
from derive.rules.constant.normal_form import Elliptic, Parabolic, elliptic, parabolic
from derive.rules.constant.signs import nonzero, positive, usual_sign
from derive.shapes import Sources


def sources(operator: Operator, factor: Factor) -> list[Family]:
    """Monopoles and dipoles. Profile j belongs to the factor's power j + 1.

    A factor that ignores a coordinate, or is hyperbolic or of first order, has none: its fundamental solution is
    singular on whole lines or cones, which no placement keeps out of the domain.
    """
    if len(factor.axes) < len(operator.coords):
        return []
    weights = tuple(Weight(operator.fresh(f"s_{name}"), Position(k)) for k, name in enumerate(operator.coords))
    offset = [x - weight.symbol for x, weight in zip(operator.variables, weights, strict=True)]
    family = Family("sources", "source", operator.variables, (), None, weights, group="sources", primary=False)
    if round_form := elliptic(factor):
        family, axes = _radial(family, round_form, offset, factor.multiplicity), round_form.axes
    elif heat_form := parabolic(factor):
        family, axes = _spreading(family, heat_form, offset, factor.multiplicity), heat_form.axes
    else:
        return []
    dipoles = Sources(1, ImmutableMatrix(round_form.frame) if round_form else None)
    family = replace(family, shape=replace(dipoles, order=0))
    slopes = tuple((derivative(profile, operator.variables[k], {}),) for (profile,) in family.profiles for k in axes)
    return [family, replace(family, name="dipoles", group="dipoles", profiles=slopes, shape=dipoles)]


def _radial(family: Family, form: Elliptic, offset: Sequence[Expr], multiplicity: int) -> Family:
    squared = sum(entry**2 for entry in form.normal(offset))
    profiles = tuple((_green(form, squared, power + 1),) for power in range(multiplicity))
    if form.constant != 0 and is_plainly_real(form.constant):
        conditions = positive([usual_sign(form.constant) * form.constant])
    else:
        conditions = nonzero([form.constant])
    rates = tuple(form.gauge) if any(form.gauge) else None
    family = replace(family, profiles=profiles, rates=rates)
    return family.provided((*form.conditions, *conditions))


def _green(form: Elliptic, squared: Expr, power: int) -> Expr:
    """The fundamental solution of (laplace + constant)^power, up to a factor, from the squared distance."""
    order = power - sympy.Rational(form.dimension, 2)
    if form.constant == 0:
        return squared**order * (sympy.log(squared, evaluate=False) if order.is_integer and order >= 0 else 1)
    oscillates = is_plainly_real(form.constant) and usual_sign(form.constant) > 0
    wavenumber = sympy.sqrt(form.constant if oscillates else -form.constant)
    radius = wavenumber * sympy.sqrt(squared)
    if order.is_integer:  # Unevaluated, since SymPy would search a long argument for special values.
        return radius**order * (sympy.bessely if oscillates else sympy.besselk)(abs(order), radius, evaluate=False)
    r = sympy.Dummy(positive=True)
    return sympy.expand_mul(r**order * _half_integer(int(abs(order)), r, oscillates)).xreplace({r: radius})


def _half_integer(steps: int, r: Expr, oscillates: bool) -> Expr:
    """Y or K of order steps + 1/2, up to a factor, by Rayleigh's formula."""
    shape = (sympy.cos(r) if oscillates else sympy.exp(-r)) / r
    for _ in range(steps):
        shape = shape.diff(r) / r
    return shape * r ** (steps + sympy.S.Half)


def _spreading(family: Family, form: Parabolic, offset: Sequence[Expr], multiplicity: int) -> Family:
    elapsed = offset[form.time]
    moved = Matrix([offset[k] for k in form.axes]) + form.drift * elapsed
    inverse = form.diffusion.inv()
    spread = sympy.Add(*(inverse[j, k] * moved[j] * moved[k] for j in range(len(moved)) for k in range(len(moved))))
    pulse = sympy.exp(-spread / (4 * elapsed)) / (form.direction * elapsed) ** sympy.Rational(len(form.axes), 2)
    rates = tuple(form.growth if k == form.time else sympy.S.Zero for k in range(len(offset)))
    diffusivity = form.direction * form.diffusion[0, 0] if len(form.axes) == 1 else None
    return replace(
        family,
        profiles=tuple((elapsed**power * pulse,) for power in range(multiplicity)),
        rates=rates if form.growth != 0 else None,
        causal=Causal(form.time, sympy.Integer(form.direction), diffusivity),
        conditions=form.conditions,
    )
