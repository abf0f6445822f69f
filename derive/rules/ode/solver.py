"""Closed-form solutions of one linear ODE, for the rule and for rules that separate variables."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.deadline import OutOfTime, time_limit
from derive.family import Part
from derive.rules.ode.basis import nonzero, without_implied
from derive.rules.ode.choice.interval import Interval, Smoothness
from derive.rules.ode.choice.selection import Choice, choose
from derive.rules.ode.obstacles import is_understood, obstacles, vanishing_factors
from derive.rules.ode.zeros import Span
from derive.rules.proposal import Declined
from derive.syntax.printing import expression_text

_SURVEY_SECONDS = 1.0


@dataclass(frozen=True)
class Solutions:
    functions: tuple[Expr, ...]
    """Independent solutions: `order` of them, less those that are singular on the interval."""
    profiles: tuple[Expr, ...]
    part: Part
    """With `profiles`, neurons of the same span that are real for a real equation."""
    conditions: tuple[Boolean, ...]
    region: str
    method: str
    order: int


def solve_ode(coefficients: Sequence[Expr], variable: Symbol, interval: Span | None = None) -> Solutions:
    """Solve sum of coefficients[k] y^(k) = 0, or raise `Declined`. The solutions are still to be proved."""
    exact = [sympy.sympify(c, strict=True) for c in coefficients]
    if len(exact) < 2:
        raise Declined("the equation has no derivative")
    if not all(is_understood(c, variable) for c in exact):
        raise Declined("a coefficient holds a function for which there is no construction")
    where = _interval(exact, variable, interval)
    choice = choose(where)
    basis = choice.basis.provided(nonzero(sympy.factor_terms(exact[-1]).as_independent(variable, as_Add=False)[0]))
    conditions, neurons = without_implied(basis.conditions), choice.neurons
    region = _region(choice, where)
    return Solutions(basis.solutions, neurons.profiles, neurons.part, conditions, region, basis.method, len(exact) - 1)


def _interval(coefficients: Sequence[Expr], x: Symbol, span: Span | None) -> Interval:
    try:
        with time_limit(_SURVEY_SECONDS):
            interval = Interval.of(coefficients, x, span if span and span[0] < span[1] else None)
            is_real = interval.has_real_coefficients
    except OutOfTime:
        raise Declined(f"its singular points were not found within {_SURVEY_SECONDS:g} s") from None
    if not is_real and not any(c.has(sympy.I) for c in coefficients):
        raise Declined("a root or logarithm in the coefficients is not real on the interval")
    return interval


def _region(choice: Choice, interval: Interval) -> str:
    x, (low, high) = interval.x, interval.span
    factors = list(interval.singularities)
    if set(choice.smoothness) & {Smoothness.SINGULAR, Smoothness.DOUBTFUL}:
        bases = (obstacle.base for y in choice.basis.solutions for obstacle in obstacles(y))
        factors += [factor for base in bases for factor in vanishing_factors(base, x)]
    singular = " or ".join(f"{expression_text(f)} = 0" for f in dict.fromkeys(factors) if not _is_definite(f))
    if interval.is_given:
        return f"for {low:g} <= {x} <= {high:g}" + (f"; singular points are where {singular}" if singular else "")
    if not singular:
        return "everywhere"
    return f"between the singular points, where {singular}, on the interval around {x} = {sum(interval.core) / 2:g}"


def _is_definite(factor: Expr) -> bool:
    return bool(factor.is_positive or factor.is_negative)
