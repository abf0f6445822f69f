"""Exponential families p(x, z) e^(z·x) of one component: potentials, waves, or finitely many modes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import sympy
from sympy import Expr, Symbol

from derive.budget import OverBudget, budget
from derive.complex_parts import conjugate, real_and_imaginary
from derive.family import Family
from derive.operator import Field
from derive.roots import all_roots
from derive.rules.constant.modes import independence
from derive.rules.constant.signs import nonzero
from derive.rules.systems.multipliers import essential_constants
from derive.rules.systems.solutions import ComponentSolutions
from derive.rules.systems.symbol import Vector
from derive.shapes import ComplexWaves

_DISCRIMINANT_STEPS = 3_000_000
"""A discriminant that takes more is pages long, and of no use as a condition."""
_MOST_PRODUCTS = 4000
"""Complex waves double the weights in each term, and past this many their proof would outlast all the rest."""


def exponentials(part: ComponentSolutions) -> list[Family]:
    divisor = sympy.gcd_list(part.derivatives((part.variety.denominator,)).coefficients)
    conditions = nonzero([divisor, *essential_constants(part.component, part.multipliers)])
    products = len(part.variety.factor) * sum(len(entry) for vector in part.multipliers for entry in vector)
    scalars = [s for s in part.scalars if not isinstance(s.shape, ComplexWaves) or products <= _MOST_PRODUCTS]
    return [_vectorise(part, scalar).provided(conditions) for scalar in scalars]


def with_distinct_modes(parts: Sequence[ComponentSolutions], families: list[Family]) -> list[Family]:
    """Add to the finite families the conditions under which their roots stay finite and apart."""
    factors = [part.factor for part in parts if not part.variety.dimension]
    rivals = [factors] if len(parts[0].operator.coords) == 1 else [[factor] for factor in factors]
    try:
        with budget(_DISCRIMINANT_STEPS):
            conditions = tuple(condition for some in rivals for condition in independence(some))
    except OverBudget:  # Where roots merge, the neurons are still solutions: only one of them is lost.
        conditions = nonzero([factor.polynomial.LC() for factor in factors])
    return [replace(f, conditions=conditions).provided(f.conditions) if f.is_finite else f for f in families]


def on_variety(part: ComponentSolutions, scalar: Family) -> Family:
    """The scalar family in all the coordinates, without the frequencies of axes that follow from the base."""
    rates = part.lifted(part.base_rates(scalar))
    used = sympy.Tuple(*rates, scalar.root.polynomial if scalar.root else 0).free_symbols
    weights = tuple(weight for weight in scalar.weights if weight.symbol in used)
    return replace(scalar, variables=part.operator.variables, rates=rates, weights=weights)


def _vectorise(part: ComponentSolutions, scalar: Family) -> Family:
    ((scale,),), rates = scalar.profiles, part.base_rates(scalar)
    columns = ([scale * part.algebra.expression(entry, rates) for entry in vector] for vector in part.multipliers)
    profiles = tuple(part.field(column, part.operator.variables) for column in columns)
    family = replace(on_variety(part, scalar), profiles=profiles, spelling=None, closed_kernel=None)
    if len(part.variety.normals) > 1:
        return replace(family, spelling=partial(_spell_by_roots, part, family)) if scalar.spelling else family
    kernel = scalar.closed_kernel and partial(_kernel, part, scalar.closed_kernel)
    return replace(family, closed_kernel=kernel, spelling=scalar.spelling and partial(_spell, part, scalar.spelling))


def _act(
    part: ComponentSolutions, vector: Vector, function: Expr, variables: Sequence[Symbol], adjoint: bool = False
) -> Field:
    """p(x, D) applied to a function, which multiplies each of its exponentials by p(x, z)."""
    operator = part.derivatives(vector)
    operator = operator.with_coefficients(conjugate) if adjoint else operator
    return part.field(operator.apply([function], variables), variables)


def _kernel(part: ComponentSolutions, scalar_kernel: Callable[[], Expr]) -> sympy.Matrix:
    """The sum of p(x, D) k(x, x') p(x', D')^H over the multipliers."""
    here, there, kernel = part.operator.variables, part.operator.primed, scalar_kernel()
    total = sympy.zeros(len(part.operator.unknowns))
    for vector in part.multipliers:
        total += sympy.Matrix(
            [_act(part, vector, entry, there, adjoint=True) for entry in _act(part, vector, kernel, here)]
        )
    return total.applyfunc(sympy.factor_terms)


def _spell(part: ComponentSolutions, scalar_spelling: Callable[[], tuple[Field, ...]]) -> tuple[Field, ...]:
    variables = part.operator.variables
    return tuple(_act(part, vector, wave, variables) for (wave,) in scalar_spelling() for vector in part.multipliers)


def _spell_by_roots(part: ComponentSolutions, family: Family) -> tuple[Field, ...]:
    assert family.root is not None
    roots = ({family.root.symbol: root} for root in all_roots(part.factor.polynomial))
    fields = (tuple(entry.xreplace(root) for entry in neuron) for root in roots for neuron in family.neurons)
    return tuple(
        field if family.part == "whole" else tuple(real_and_imaginary(e)[0] for e in field) for field in fields
    )
