"""The rule: one ODE with variable coefficients gets a finite family in closed form."""

import sympy
from sympy import Expr

from derive.budget import OverBudget, budget
from derive.family import Family
from derive.functions import power
from derive.proof.families import prove
from derive.rules.ode.solver import OdeSolutions, solve_ode
from derive.rules.proposal import Completeness, Declined, OtherKind, Proposal, Request

_PROOF_STEPS = 4_000_000
"""Four times what the longest proof of an equation of Kamke's spends, bar one that would take ten seconds."""


def closed_form_ode(request: Request) -> Proposal:
    operator = request.operator
    if not operator.is_scalar or len(operator.coords) > 1:
        raise OtherKind("it is not a single ordinary differential equation")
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
        spelling=lambda: tuple((_safe_to_evaluate(function),) for function in solutions.functions),
    )
    _check_proof_is_quick(request, family)
    return Proposal((family,), _completeness(solutions), (f"found by way of {solutions.method}",))


def _safe_to_evaluate(solution: Expr) -> Expr:
    """With `power` wherever an exponent multiplies symbols together."""

    def is_product(exponent: Expr) -> bool:
        parts = sympy.together(exponent).as_numer_denom()
        return all(part.is_polynomial() for part in parts) and max(map(sympy.total_degree, parts)) > 1

    powers = [node for node in solution.atoms(sympy.Pow) if node.exp.free_symbols and is_product(node.exp)]
    return solution.xreplace({node: power(*node.args) for node in powers})


def _check_proof_is_quick(request: Request, family: Family) -> None:
    """A proof that stalls would use up the time of the rules that come after this one."""
    try:
        with budget(_PROOF_STEPS):
            prove(request.operator, family)
    except OverBudget:
        raise Declined("its closed form takes too much work to prove") from None


def _completeness(solutions: OdeSolutions) -> Completeness:
    independence = "whose Wronskian is not zero" + (" under the conditions" if solutions.conditions else "")
    evidence = f"an equation of order {solutions.order} has that many solutions, {independence}"
    if left_out := solutions.order - len(solutions.functions):
        evidence += f"; by Frobenius's method, {left_out} of them cannot be regular on the interval"
    return Completeness(True, evidence)
