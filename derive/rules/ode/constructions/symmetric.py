"""Equations whose solutions are the products of solutions of y'' = r y."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import S

from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.rational import Fraction, slope
from derive.rules.ode.algebra.wronskian import gauge
from derive.rules.ode.basis import OdeBasis
from derive.rules.ode.constructions.reduction import Solver


def symmetric_power(r: Fraction, m: int) -> list[Fraction]:
    """The monic operator that annihilates y^m: L[k+1] = D L[k] - k (m - k + 1) r L[k-1]."""
    zero = r.field.zero
    before, current = [r.field.one], [zero, r.field.one]
    for k in range(1, m + 1):
        aligned = zip([*current, zero], [zero, *current], [*before, zero, zero], strict=True)
        before, current = current, [slope(a) + b - k * (m - k + 1) * r * c for a, b, c in aligned]
    return current


def by_symmetric_power(ode: Ode, solve: Solver) -> Iterator[OdeBasis]:
    n, normal = ode.order, ode.normal.coefficients
    r = -6 * normal[-3] / (n**3 - n)
    if tuple(symmetric_power(r, n - 1)) != normal:
        return
    for basis in solve(ode.with_coefficients([-r, ode.field.zero, ode.field.one])):
        if len(basis.solutions) < 2:
            continue
        first, second = basis.solutions
        products = tuple(first ** (n - 1 - k) * second**k for k in range(n))
        yield replace(basis, solutions=products, method=f"products of {basis.method}").times(gauge(ode, S.One))
