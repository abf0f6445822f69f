"""Fundamental matrices: v(D) G, for a fundamental solution G of P^m and null vectors v modulo P^m."""

from dataclasses import replace

import sympy

from derive.family import Family
from derive.operator import Field
from derive.rules.constant.sources import sources
from derive.rules.systems.modules import Exhausted, Module, new_generators
from derive.rules.systems.multipliers import generators
from derive.rules.systems.solutions import ComponentSolutions
from derive.rules.systems.symbol import Vector


def fundamental_matrix(part: ComponentSolutions) -> list[Family]:
    """The point sources of a hypersurface. Every other singular solution of it is a sum of their derivatives."""
    if len(part.variety.normals) != 1 or not part.variety.dimension:
        return []
    scalars = sources(part.operator, replace(part.factor, multiplicity=part.component.degree + 1))
    try:
        profiles = tuple(_column(part, scalars[0], *pair) for pair in _source_vectors(part)) if scalars else ()
    except Exhausted:
        return []
    return [replace(scalars[0], profiles=profiles)] if profiles else []


def _source_vectors(part: ComponentSolutions) -> list[tuple[int, Vector]]:
    """Powers of the factor with their null vectors, without those that are derivatives of the others."""
    algebra, factor, top = part.algebra, part.variety.factor, part.component.degree + 1
    found = {
        tuple(factor ** (top - power) * entry for entry in vector): (power, vector)
        for power in range(top, 0, -1)
        for vector in generators(algebra, part.matrix, (factor**power,))
    }
    known = Module(algebra, algebra.diagonal(factor**top, len(part.operator.unknowns)))
    strongest = sorted(found, key=lambda v: (min(algebra.degree([entry]) for entry in v if entry), found[v][0]))
    return [found[vector] for vector in new_generators(known, strongest)]


def _column(part: ComponentSolutions, scalar: Family, power: int, vector: Vector) -> Field:
    positions = [weight.symbol for weight in scalar.weights]
    at_origin = [entry.xreplace(dict.fromkeys(positions, sympy.S.Zero)) for entry in scalar.profiles[power - 1]]
    offsets = {x: x - position for x, position in zip(scalar.variables, positions, strict=True)}
    return tuple(entry.xreplace(offsets) for entry in part.derivatives(vector).apply(at_origin, rates=scalar.rates))
