"""Averages over a neuron's weights in closed form, found from the structure of the expression."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from sympy import Expr, Symbol

from derive.kernels.averages.angles import as_circle
from derive.kernels.averages.normal import normal_average
from derive.kernels.averages.sphere import named, sphere_average
from derive.kernels.averages.terms import NoClosedForm
from derive.kernels.averages.tidying import tidy
from derive.kernels.averages.uniform import uniform_average
from derive.kernels.distributions import Distribution, UniformOnSphere
from derive.priors import Normal, Uniform

__all__ = ["NoClosedForm", "average"]

type Stage = Callable[[Expr], Expr]


def average(expression: Expr, priors: Mapping[tuple[Symbol, ...], Distribution]) -> Expr:
    """E[expression] for independent weights; raises `NoClosedForm` where the structure gives none."""
    normals = {names[0]: prior for names, prior in priors.items() if isinstance(prior, Normal)}
    normal: list[Stage] = [partial(normal_average, priors=normals)] if normals else []
    uniform: list[Stage] = []
    spherical: list[Stage] = []
    for names, prior in priors.items():
        if isinstance(prior, UniformOnSphere):
            spherical.append(partial(sphere_average, weights=names, radius=prior.radius))
        elif isinstance(prior, Uniform) and (circle := as_circle(expression, names[0], prior)):
            expression = circle.expression
            spherical.append(circle.average)
        elif isinstance(prior, Uniform):
            uniform.append(partial(uniform_average, weight=names[0], prior=prior))
    try:
        return _in_turn(expression, uniform + normal + spherical)
    except NoClosedForm:
        if len(uniform + normal + spherical) < 2:
            raise
        return _in_turn(expression, normal + spherical + uniform[::-1])


def _in_turn(expression: Expr, stages: Iterable[Stage]) -> Expr:
    for stage in stages:
        expression = stage(expression)
    return tidy(named(expression))
