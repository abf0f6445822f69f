"""The rule: one ODE with variable coefficients gets a finite family in closed form."""

import sympy

from derive.family import Family
from derive.rules.ode.solver import Solutions, solve_ode
from derive.rules.proposal import Completeness, Declined, Proposal, Request


def closed_form_ode(request: Request) -> Proposal:
    operator = request.operator
    if not operator.is_scalar or len(operator.coords) > 1:
        raise Declined("it is not a single ordinary differential equation")
    by_order = {term.orders[0]: term.coefficient for term in operator.terms}
    coefficients = [by_order.get(k, sympy.S.Zero) for k in range(operator.order + 1)]
    solutions = solve_ode(coefficients, operator.variables[0], request.box[0] if request.box else None)
    family = Family(
        "closed-form solutions",
        "finite",
        operator.variables,
        tuple((profile,) for profile in solutions.profiles),
        part=solutions.part,
        group="modes",
        conditions=solutions.conditions,
        region=solutions.region,
        spelling=lambda: tuple((function,) for function in solutions.functions),
    )
    return Proposal((family,), _completeness(solutions), (f"found by way of {solutions.method}",))


def _completeness(solutions: Solutions) -> Completeness:
    independence = "whose Wronskian is not zero" + (" under the conditions" if solutions.conditions else "")
    evidence = f"an equation of order {solutions.order} has that many solutions, {independence}"
    if left_out := solutions.order - len(solutions.functions):
        evidence += f"; {left_out} of them, found numerically to be singular on the interval, left out"
    return Completeness(True, evidence)
