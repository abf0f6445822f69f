"""Ridge activations for a component that is a cone.

With z = λ d every p(x, λ d) e^(λ d·x) is a solution, so λ^m e^(λ s) may be replaced by the m-th derivative of any h(s).
"""

from dataclasses import replace

import sympy
from sympy import Expr

from derive.family import Family
from derive.operator import Field
from derive.rules.constant.ridges import ridge
from derive.rules.systems.exponentials import on_variety
from derive.rules.systems.solutions import ComponentSolutions
from derive.rules.systems.symbol import Vector


def ridges(part: ComponentSolutions, shape: Expr | None) -> list[Family]:
    if not part.variety.dimension or any(len(part.algebra.by_degree(entry)) > 1 for entry in part.variety.ideal):
        return []
    families = []
    for sheet in (scalar for scalar in part.scalars if scalar.primary):
        if scalar := ridge(part.operator, on_variety(part, sheet), shape):
            directions = [sympy.expand_mul(z / sympy.I) for z in part.base_rates(sheet)]
            profiles = tuple(_profile(part, scalar, directions, vector) for vector in part.multipliers)
            families.append(replace(scalar, profiles=profiles))
    return families


def _profile(part: ComponentSolutions, scalar: Family, directions: list[Expr], vector: Vector) -> Field:
    ((neuron,),), bias = scalar.profiles, scalar.weights[-1].symbol
    graded = [part.algebra.by_degree(entry) for entry in vector]
    degrees = sorted({degree for entry in graded for degree in entry})
    slopes = {degree: neuron.diff(bias, degree - degrees[0]) for degree in degrees}
    coefficients = [
        sympy.Add(*(part.algebra.expression(form, directions) * slopes[degree] for degree, form in entry.items()))
        for entry in graded
    ]
    return part.field(coefficients, part.operator.variables)
