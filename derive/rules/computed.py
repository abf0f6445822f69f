"""The last resort for ODEs and square systems of them: a basis that is computed on the interval, and not proved."""

from functools import partial
from operator import methodcaller

import numpy as np
import sympy
from sympy import Expr

from derive.family import Computed, Family
from derive.numeric.survey import survey
from derive.numeric.values import NotNumeric, evaluate
from derive.operator import Operator
from derive.proof.regions.loci import real_loci
from derive.proof.regions.zeros import Span, fixed_zeros, tolerance
from derive.rules.proposal import Completeness, Declined, OtherKind, Proposal, Request
from derive.rules.variable.place import Place
lazy from derive.standalone.collocation import LinearOde
lazy from derive.standalone.fundamental import UnresolvedOde, fundamental_solutions

_TRIAL_SCALES = (1, 1e-4, 1e4, -1)
"""Factors on the parameters' sample values, tried in turn until the equation can be solved."""


def computed_basis(request: Request) -> Proposal:
    operator, box = request.operator, request.box
    if len(operator.coords) > 1 or len(operator.rows) != len(operator.unknowns):
        raise OtherKind("it is not an ordinary equation, or a system of them with one for each unknown")
    if box is None or box[0][0] == box[0][1]:
        raise Declined(f"it needs an interval for {operator.coords[0]}; give a domain")
    orders = tuple(
        max((term.orders[0] for term in operator.terms if term.unknown == k), default=0)
        for k in range(len(operator.unknowns))
    )
    try:
        problem = Computed(orders, box[0], _singular_ends(operator, box[0], orders), _breaks(operator, box[0]))
        count, residual, notes = _measured(Place(operator, box), problem)
    except NotNumeric as reason:
        raise Declined(str(reason)) from None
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


def _singular_ends(operator: Operator, span: Span, orders: tuple[int, ...]) -> tuple[bool, bool]:
    """Declines a singular point inside. One that moves with a parameter is left for the solver to meet."""
    (x,), formulas = operator.variables, (1 / _leading_determinant(operator, orders), *operator.coefficients)
    poles = (o for o in real_loci(*formulas) if o.kind == "pole" or (o.power and (o.power + 1).is_nonpositive))
    points = fixed_zeros((pole.where for pole in poles), x, span)
    at_low, at_high = ([point for point in points if abs(point - end) <= tolerance(span)] for end in span)
    if inside := [point for point in points if point not in at_low + at_high]:
        raise Declined(f"it is singular at {x} = {inside[0]:g}, inside the interval; keep to one side of that point")
    return bool(at_low), bool(at_high)


def _breaks(operator: Operator, span: Span) -> tuple[float, ...]:
    low, high = span
    ends = survey(operator.coefficients, operator.variables, lambda unit: low + (high - low) * unit, 1).narrowest()
    return tuple((low + (high - low) * np.unique(ends[(ends[:, 0] > 0) & (ends[:, 1] < 1)])).tolist())


def _leading_determinant(operator: Operator, orders: tuple[int, ...]) -> Expr:
    """Of the coefficients of each unknown's highest derivative."""
    leading = sympy.zeros(len(orders))
    for k, row in enumerate(operator.rows):
        for term in row.terms:
            leading[k, term.unknown] += term.coefficient * int(term.orders[0] == orders[term.unknown])
    if not sum(orders) or (determinant := sympy.factor_terms(leading.det())) == 0:
        raise Declined("it cannot be solved for the highest derivative of each unknown; eliminate the constraint")
    return determinant


def _measured(place: Place, problem: Computed) -> tuple[int, float, tuple[str, ...]]:
    """The number of solutions, their residual, and a note. Parameters without a value are given one for the trial."""

    failure = None
    for scale in _TRIAL_SCALES if place.operator.parameters else (1,):
        values = {name: scale * value for name, value in place.parameter_sample.items()}
        table = partial(_coefficient_table, place.operator.with_coefficients(methodcaller("xreplace", values)))
        try:
            basis = fundamental_solutions(
                LinearOde(table, problem.orders, problem.span, problem.singular, problem.breaks)
            )
        except UnresolvedOde as reason:
            failure = failure or reason
            continue
        trial = ", ".join(f"{name} = {float(value):.3g}" for name, value in values.items())
        notes = (f"the residual is that for {trial}; a network computes the basis for its own values",)
        return basis.series.shape[-1], float(basis.residuals.max()), notes if values else ()
    raise Declined(str(failure))


def _coefficient_table(operator: Operator, points: np.ndarray) -> np.ndarray:
    size = len(operator.unknowns)
    table = np.zeros((len(points), size, size, operator.order + 1), complex if operator.is_complex else float)
    for k, row in enumerate(operator.rows):
        for term in row.terms:
            value = evaluate(term.coefficient, operator.variables, points[:, None])
            real = np.where(value.imag == 0, value.real, np.nan)
            table[:, k, term.unknown, term.orders[0]] = value if operator.is_complex else real
    return table
