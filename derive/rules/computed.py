"""The last resort for ODEs and square systems of them: a basis that is computed on the interval, and not proved."""

from collections.abc import Callable
from functools import partial

import numpy as np
import sympy
from sympy import Expr

from derive.family import Computed, Family
from derive.operator import Operator
from derive.rules.ode.obstacles import obstacles, vanishing_factors
from derive.rules.ode.zeros import tolerance, zeros
from derive.rules.proposal import Completeness, Declined, Proposal, Request
from derive.rules.variable.place import Place


def computed_basis(request: Request) -> Proposal:
    operator, box = request.operator, request.box
    if len(operator.coords) > 1 or len(operator.rows) != len(operator.unknowns):
        raise Declined("it is not an ordinary equation, or a system of them with one for each unknown")
    if box is None or box[0][0] == box[0][1]:
        raise Declined(f"it needs an interval for {operator.coords[0]}; give a domain")
    orders = tuple(
        max((term.orders[0] for term in operator.terms if term.unknown == k), default=0)
        for k in range(len(operator.unknowns))
    )
    problem = Computed(orders, box[0], _singular_ends(Place(operator, box), orders))
    count, residual, notes = _measured(Place(operator, box), problem)
    (x,), (low, high) = operator.variables, box[0]
    reality = {} if operator.is_complex else {"real": True}
    family = Family(
        "computed solutions",
        "computed",
        (x,),
        tuple(tuple(sympy.Function(f"{u}_{k + 1}", **reality)(x) for u in operator.unknowns) for k in range(count)),
        group="modes",
        region=f"for {low:g} <= {x} <= {high:g}, and beyond as far as the next singular point",
        computed=problem,
    )
    evidence = f"{count} numerically orthonormal solutions, of the {sum(orders)} that the equation has"
    if count < sum(orders):
        return Proposal(
            (family,), Completeness(None, evidence + "; the rest are not smooth at an end"), notes, residual
        )
    return Proposal((family,), Completeness(True, evidence), notes, residual)


def _singular_ends(place: Place, orders: tuple[int, ...]) -> tuple[bool, bool]:
    """Declines a singular point inside. One that moves with a parameter is left for the solver to meet."""
    assert place.box is not None
    operator, (x,), (span,) = place.operator, place.variables, place.box
    leading = sympy.zeros(len(orders))
    for k, row in enumerate(operator.rows):
        for term in row.terms:
            leading[k, term.unknown] += term.coefficient * int(term.orders[0] == orders[term.unknown])
    if not sum(orders) or (determinant := sympy.factor_terms(leading.det())) == 0:
        raise Declined("it cannot be solved for the highest derivative of each unknown; eliminate the constraint")
    found = (o for c in (1 / determinant, *(term.coefficient for term in operator.terms)) for o in obstacles(c))
    poles = (o.base for o in found if not o.is_branch or (o.power + 1).is_nonpositive)
    factors = {factor for base in poles for factor in vanishing_factors(base, x) if factor.free_symbols == {x}}
    points = [point for factor in factors for point in zeros(factor, x, span)]
    at_end = [[abs(point - end) <= tolerance(span) for end in span] for point in points]
    if inside := [point for point, ends in zip(points, at_end, strict=True) if not any(ends)]:
        raise Declined(f"it is singular at {x} = {inside[0]:g}, inside the interval; keep to one side of that point")
    return any(low for low, _ in at_end), any(high for _, high in at_end)


def _measured(place: Place, problem: Computed) -> tuple[int, float, tuple[str, ...]]:
    """The number of solutions, their residual, and a note. Parameters without a value are given one for the trial."""
    from derive.standalone.collocation import LinearOde  # SciPy is slow to import, and a refusal has no use for it.
    from derive.standalone.fundamental import UnresolvedOde, fundamental_solutions

    failure = None
    for scale in (1, 1e-4, 1e4, -1) if place.operator.parameters else (1,):
        values = {name: scale * value for name, value in place.parameter_sample.items()}
        table = partial(_coefficient_table, place.operator, _compiled(place.operator, values))
        try:
            basis = fundamental_solutions(LinearOde(table, problem.orders, problem.span, problem.singular))
        except UnresolvedOde as reason:
            failure = failure or reason
            continue
        trial = ", ".join(f"{name} = {float(value):.3g}" for name, value in values.items())
        notes = (f"the residual is that for {trial}; a network computes the basis for its own values",)
        return basis.series.shape[-1], float(basis.residuals.max()), notes if values else ()
    raise Declined(str(failure))


def _compiled(operator: Operator, values: dict[sympy.Symbol, Expr]) -> Callable:
    coefficients = [term.coefficient.xreplace(values) for term in operator.terms]
    return sympy.lambdify(operator.variables, coefficients, ["scipy", "numpy"], dummify=True, docstring_limit=0)


def _coefficient_table(operator: Operator, coefficients: Callable, points: np.ndarray) -> np.ndarray:
    size = len(operator.unknowns)
    table = np.zeros((len(points), size, size, operator.order + 1), complex if operator.is_complex else float)
    places = ((k, term.unknown, term.orders[0]) for k, row in enumerate(operator.rows) for term in row.terms)
    try:
        for place, value in zip(places, coefficients(points), strict=True):
            table[:, *place] = value if operator.is_complex else np.where(np.imag(value) == 0, np.real(value), np.nan)
    except (NameError, TypeError):
        raise Declined("a coefficient holds a function that SciPy cannot evaluate") from None
    return table
