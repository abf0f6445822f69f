"""Partial differential equations: every construction, on every factor of the symbol."""

from dataclasses import replace
from functools import partial

from sympy import Expr

from derive.family import Family
from derive.operator import Operator
from derive.rules.constant.factors import Factor, factors_of
from derive.rules.constant.modes import numbered
from derive.rules.constant.polynomials import polynomials
from derive.rules.constant.ridges import prefer_ridges, read_ridge, ridge
from derive.rules.constant.sheets import sheets
from derive.rules.constant.signs import sign_notes
from derive.rules.constant.sources import sources
from derive.rules.proposal import Completeness, OtherKind, Proposal, Request

_DENSE = Completeness(
    True,
    "every factor of the symbol has its exponentials, with multipliers up to its multiplicity; their span is dense "
    "in the solutions on any convex domain (Malgrange's approximation theorem)",
)


def constant_pde(request: Request) -> Proposal:
    operator = request.operator
    if not (operator.is_scalar and operator.has_constant_coefficients and len(operator.coords) > 1):
        raise OtherKind("it is not one partial differential equation with constant coefficients")
    shape = read_ridge(request.ridge)
    families = [family for factor in factors_of(operator) for family in _of_factor(operator, factor, shape)]
    families += polynomials(operator)
    if shape is None:
        return Proposal(numbered(families), _DENSE, sign_notes(operator))
    return Proposal(numbered(prefer_ridges(request, families)))


def _of_factor(operator: Operator, factor: Factor, shape: Expr | None) -> list[Family]:
    waves = [_with_multipliers(operator, factor, sheet) for sheet in sheets(operator, factor)]
    along = [sheet for sheet in waves if sheet.primary and factor.polynomial.is_homogeneous]
    ridges = [family for sheet in along if (family := ridge(operator, sheet, shape))]
    return [*waves, *sources(operator, factor), *ridges]


def _with_multipliers(operator: Operator, factor: Factor, sheet: Family) -> Family:
    """A factor of multiplicity m also admits the first m - 1 powers of any coordinate that it differentiates."""
    if factor.multiplicity == 1:
        return sheet
    axis = min(reversed(factor.axes), key=factor.polynomial.degree_list().__getitem__)
    x, y = operator.variables[axis], operator.primed[axis]
    powers = range(factor.multiplicity)
    kernel = sheet.closed_kernel and partial(_times, sum((x * y) ** m for m in powers), sheet)
    return replace(sheet, profiles=tuple((x**m,) for m in powers), closed_kernel=kernel)


def _times(factor: Expr, sheet: Family) -> Expr:
    assert sheet.closed_kernel is not None
    return factor * sheet.closed_kernel()
