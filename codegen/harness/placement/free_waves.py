"""Collocation: plain Fourier waves, which are the features of a stationary kernel, with the equation among the rows."""

from dataclasses import replace

import sympy

from codegen.harness.placement.lattices import lattices
from codegen.harness.placement.trial import Placer
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from codegen.harness.space import Space
from derive.family import Family, Part
from derive.operator import Operator
from derive.priors import Normal, Weight, length


def collocations(problem: Problem, space: Space) -> list[Placer]:
    family = _in_each_unknown(problem.operator)
    return [free_waves(problem, space, family, period) for period in Policy.collocation_periods]


def free_waves(problem: Problem, space: Space, family: Family, period: float) -> Placer:
    for layout in lattices(problem, space, [family], (), period):
        yield replace(layout, collocates=True)


def _in_each_unknown(operator: Operator) -> Family:
    """exp(i w.x) in each unknown. They obey no equation."""
    spreads = (Normal(sympy.S.Zero, 1 / length(axis)) for axis in range(len(operator.coords)))
    weights = tuple(Weight(operator.fresh(f"w_{x}"), prior) for x, prior in zip(operator.coords, spreads, strict=True))
    profiles = tuple(map(tuple, sympy.eye(len(operator.unknowns)).tolist()))
    rates = tuple(sympy.I * weight.symbol for weight in weights)
    part: Part = "whole" if operator.is_complex else "both"
    return Family("free waves", "exponential", operator.variables, profiles, rates, weights, part, group="free waves")
