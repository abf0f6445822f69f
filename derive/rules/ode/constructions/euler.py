"""Equations whose coefficients become constant in a Mobius variable, or in its logarithm (Euler's equations)."""

from collections.abc import Iterator
from math import prod

import sympy
from sympy import Expr

from derive.rules.ode.algebra.characteristic import characteristic_roots
from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.frames import frames
from derive.rules.ode.algebra.local import on_powers, singular_count
from derive.rules.ode.algebra.rational import (
    Fraction,
    Polynomial,
    T,
    factored,
    factors,
    from_terms,
    is_constant,
    leading,
    slope,
)
from derive.rules.ode.algebra.wronskian import gauge
from derive.rules.ode.basis import OdeBasis, nonzero
from derive.rules.ode.waves import growth, waves


def by_characteristic_roots(ode: Ode) -> Iterator[OdeBasis]:
    for frame in frames(ode) if singular_count(ode.normal) < 3 else ():
        variable, coefficients = factored(frame.variable), frame.ode.coefficients
        if all(map(is_constant, coefficients)):
            polynomial = from_terms(coefficients)
            basis = _exponentials(polynomial, variable, "constant coefficients after a change of variable")
        elif frame.symmetry == 0:
            polynomial = on_powers(frame.scaled)
            basis = _exponentials(polynomial, ode.site.logarithm(variable), "Euler's equation")
        else:
            continue
        conditions = nonzero(factored(leading(slope(frame.variable))))
        yield basis.times(gauge(ode, sympy.S.One, variable)).provided(conditions)
        return


def _exponentials(polynomial: Fraction, phase: Expr, method: str) -> OdeBasis:
    parts = factors(polynomial.numer)
    solutions = [phase**j * y for part, count in parts.items() for j in range(count) for y in _modes(part, phase)]
    squarefree: Polynomial = prod(parts)
    distinct = sympy.discriminant(squarefree.as_expr(), T), factored(leading(polynomial.field(squarefree)))
    return OdeBasis(tuple(solutions), method, nonzero(*distinct))


def _modes(part: Polynomial, phase: Expr) -> list[Expr]:
    if part.degree() != 2:
        return [growth(root, phase) for root in characteristic_roots(part)]
    c, b, a = (part.ring.to_field()(part.coeff_wrt(0, k)) for k in range(3))
    return [growth(factored(-b / a / 2), phase) * y for y in waves(factored(b**2 / a**2 / 4 - c / a), phase)]
