"""Particular solutions of an ordinary equation whose source switches between formulas: steps, pulses and ramps."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from derive.budget import spend
from derive.exponential_sums import NotExponential
from derive.operator import Field, Operator
from derive.proof.families import prove
from derive.proof.spelling import spelled
from derive.proof.zero import is_zero
from derive.rules.constant.modes import constant_ode
from derive.rules.proposal import Request
from derive.sizes import nodes

_SWITCHES = (sympy.Heaviside, sympy.Piecewise, sympy.Abs, sympy.sign, sympy.Max, sympy.Min)
_PIVOT_STEPS = 500
"""For each node of a formula, what SymPy spends on asking whether it is zero, when it eliminates."""


def is_switched(operator: Operator) -> bool:
    """Whether `switched_solution` is for it. Its coefficients must be numbers, or the modes depend on their signs."""
    if not operator.is_scalar or len(operator.coords) > 1 or not all(c.is_number for c in operator.coefficients):
        return False
    return any(switch.has(*operator.variables) for switch in operator.sources[0].atoms(*_SWITCHES))


def switched_solution(operator: Operator, proved: Callable[[Operator], Field]) -> Field:
    """The response to the first formula, plus one to each change that starts from rest where the change does."""
    (x,), (row,) = operator.variables, operator.rows
    points, formulas = _pieces(row.source, x)
    changes = [formulas[0], *(after - before for before, after in pairwise(formulas))]
    total, *responses = (proved(replace(operator, rows=(replace(row, source=f),)))[0] for f in changes)
    basis = _basis(operator.without_sources())
    for point, response in zip(points, responses, strict=True):
        modes = [mode.subs(x, x - point) for mode in basis]
        # Held at its start, and not masked: a fast decay overflows backwards, which would make gradients NaN.
        total += _from_rest(response, modes, x, point).subs(x, sympy.Max(x, point))
    return (total,)


def _basis(operator: Operator) -> list[Expr]:
    """The proved solutions of the equation without its source."""
    families = [family for family in constant_ode(Request(operator)).families if family.primary]
    if not all(prove(operator, family).holds for family in families):
        raise NotExponential
    basis = [mode for family in families for (mode,) in spelled(operator, family).fields]
    if any(mode.has(sympy.re) for mode in basis):
        raise NotExponential  # Amplitudes in the parts of roots that have no formula take SymPy minutes.
    return basis


def _pieces(source: Expr, x: Symbol) -> tuple[list[Expr], list[Expr]]:
    """The points at which the source switches, and its formulas before, between and after them."""
    source = source.rewrite(sympy.Piecewise)
    tests = [test for test in source.atoms(Relational) if test.has(x)]
    lines = [(test.lhs - test.rhs).as_poly(x) for test in tests]
    if not lines or not all(line and line.degree() == 1 and line.free_symbols == {x} for line in lines):
        raise NotExponential
    points = sorted({-line.TC() / line.LC() for line in lines})
    samples = [(low + high) / 2 for low, high in pairwise([points[0] - 1, *points, points[-1] + 1])]
    return points, [source.xreplace({test: test.subs(x, sample) for test in tests}) for sample in samples]


def _from_rest(response: Expr, modes: list[Expr], x: Symbol, point: Expr) -> Expr:
    """`response` less the modes that have its derivatives at `point`, so that switching it on leaves no delta."""

    def jet(function: Expr) -> list[Expr]:
        return [function.diff(x, order).subs(x, point) for order in range(len(modes))]

    spend(_PIVOT_STEPS * len(modes) ** 2 * sum(map(nodes, modes)))
    amplitudes = sympy.Matrix([jet(mode) for mode in modes]).T.LUsolve(sympy.Matrix(jet(response)))
    result = response - amplitudes.dot(modes)
    if not all(map(is_zero, jet(result))):
        raise NotExponential
    return result
