"""Closed-form solutions of one linear ODE, for the rule and for rules that separate variables."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.budget import OverBudget, budget
from derive.family import Part
from derive.functions import is_supported
from derive.proof.regions.zeros import Span
from derive.rules.ode.basis import nonzero, without_implied
from derive.rules.ode.choice.interval import OdeInterval
from derive.rules.ode.choice.selection import choose
from derive.rules.proposal import Declined

_SURVEY_STEPS = 3_000_000
"""Five times the most that an equation of Kamke's spends on finding its singular points."""


@dataclass(frozen=True)
class OdeSolutions:
    """The closed-form solutions of one ODE that serve its interval."""

    functions: tuple[Expr, ...]
    """Independent solutions: `order` of them, less those that are singular on the interval."""
    profiles: tuple[Expr, ...]
    part: Part
    """With `profiles`, neurons of the same span that are real for a real equation."""
    conditions: tuple[Boolean, ...]
    method: str
    order: int


def solve_ode(coefficients: Sequence[Expr], variable: Symbol, interval: Span | None = None) -> OdeSolutions:
    """Solve sum of coefficients[k] y^(k) = 0, or raise `Declined`. The solutions are still to be proved."""
    exact = [sympy.sympify(c, strict=True) for c in coefficients]
    if len(exact) < 2:
        raise Declined("the equation has no derivative")
    if not all(is_supported(c, variable) for c in exact):
        raise Declined("a coefficient holds a function for which there is no construction")
    where = _interval(exact, variable, interval)
    choice = choose(where)
    basis = choice.basis.provided(nonzero(sympy.factor_terms(exact[-1]).as_independent(variable, as_Add=False)[0]))
    conditions, neurons = without_implied(basis.conditions), choice.neurons
    return OdeSolutions(basis.solutions, neurons.profiles, neurons.part, conditions, basis.method, len(exact) - 1)


def _interval(coefficients: Sequence[Expr], x: Symbol, span: Span | None) -> OdeInterval:
    try:
        with budget(_SURVEY_STEPS):
            interval = OdeInterval.of(coefficients, x, span if span and span[0] < span[1] else None)
            is_real = interval.has_real_coefficients
    except OverBudget:
        raise Declined("its singular points take too much work to find") from None
    if not is_real and not any(c.has(sympy.I) for c in coefficients):
        raise Declined("a root or logarithm in the coefficients is not real on the interval")
    return interval
