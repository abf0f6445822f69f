"""The families of a constant-coefficient equation, carried back through a chart."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import sympy
from sympy import Expr

from derive.complex_parts import conjugate
from derive.family import Chart, Family
from derive.operator import Equation, Operator, Orders
from derive.rules.constant.partial import constant_pde
from derive.rules.constant.signs import nonzero
from derive.rules.proposal import Completeness, Declined, Proposal, Request
from derive.rules.variable.place import Place
from derive.syntax.printing import expression_text


def through_chart(request: Request, place: Place, chart: Chart, coefficients: Mapping[Orders, Expr]) -> Proposal:
    """u = gauge * v(maps), where v obeys the equation with these constant coefficients."""
    formulas = (*chart.maps, chart.gauge)
    if (singular := place.first_singularity(formulas)) is not None:
        raise Declined(f"the new variables are singular where {expression_text(singular)} = 0, in the domain")
    inner = _inner_operator(request.operator, coefficients)
    proposal = constant_pde(Request(inner, None, request.ridge))
    families = tuple(_carried(family, place, chart) for family in proposal.families)
    maps = ", ".join(f"{x} = {expression_text(m)}" for x, m in zip(families[0].variables, chart.maps, strict=True))
    factor = "" if chart.gauge == 1 else f", with the factor {expression_text(chart.gauge)} taken out"
    note = f"the equation has constant coefficients in {maps}{factor}"
    claim = proposal.completeness
    return Proposal(families, claim and Completeness(claim.holds, f"in the new variables, {claim.evidence}"), (note,))


def _inner_operator(outer: Operator, coefficients: Mapping[Orders, Expr]) -> Operator:
    """It keeps the names of the coordinates, reserves those of the parameters, and is complex if the outer one is."""
    is_real = not any(c.has(sympy.I) for c in coefficients.values())
    unit = sympy.I if outer.is_complex and is_real else 1
    row = Equation.of({(0, orders): unit * c for orders, c in coefficients.items()})
    return replace(outer, rows=(row,), values={**outer.values, **{p.name: p for p in outer.parameters}})


def _carried(family: Family, place: Place, chart: Chart) -> Family:
    operator = place.operator
    variables = tuple(operator.fresh(f"{name}_new") for name in operator.coords)
    renamed = dict(zip(family.variables, variables, strict=True))
    formulas = (*chart.maps, chart.gauge)
    divisors = (
        p.base for f in formulas for p in f.atoms(sympy.Pow) if p.exp.is_negative and not p.has(*place.variables)
    )
    return replace(
        family,
        variables=variables,
        profiles=tuple(tuple(entry.xreplace(renamed) for entry in profile) for profile in family.profiles),
        chart=chart,
        spelling=None,
        closed_kernel=family.closed_kernel and partial(_carried_kernel, family, operator, chart),
    ).provided(nonzero(divisors))


def _carried_kernel(family: Family, operator: Operator, chart: Chart) -> Expr:
    assert family.closed_kernel is not None
    primes = dict(zip(operator.variables, operator.primed, strict=True))
    maps = dict(zip(operator.variables, chart.maps, strict=True))
    maps |= {primes[x]: image.xreplace(primes) for x, image in maps.items()}
    second = chart.gauge.xreplace(primes)
    is_complex = second.has(sympy.I)
    return chart.gauge * (conjugate(second) if is_complex else second) * family.closed_kernel().xreplace(maps)
