"""Bases from first-order factors: exponential solutions, reduction of order, and first integrals."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import sympy
from sympy import Expr, S
from sympy.logic.boolalg import Boolean
from sympy.polys.matrices import DomainMatrix

from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.exponential import Exponential, exponential_solutions
from derive.rules.ode.algebra.quadrature import integral
from derive.rules.ode.algebra.rational import Fraction, factored, leading, slope
from derive.rules.ode.algebra.rational_integral import rational_integral
from derive.rules.ode.basis import OdeBasis, nonzero

type Solver = Callable[[Ode], Iterator[OdeBasis]]


def by_reduction(ode: Ode) -> Iterator[OdeBasis]:
    """The exponential solutions, and the rest by varying their constants."""
    known = exponential_solutions(ode)
    if not known:
        return
    solutions = tuple(_written(y.factor, y.rate, ode) for y in known)
    yield OdeBasis(solutions, "exponential solutions", _independent(known))
    if len(known) == ode.order:
        return
    sources = _sources(ode, known)
    if len(known) + len(sources) == ode.order:
        rest = tuple(_varied(known, source, ode) for source in sources)
        conditions = (*_independent(known), *_independent(sources))
        yield OdeBasis(solutions + rest, "exponential solutions and reduction of order", conditions)


def by_first_integral(ode: Ode, solve: Solver) -> Iterator[OdeBasis]:
    """Where L = (D + rate) R: the solutions of R, and an exponential solution of L that R does not annihilate."""
    known = exponential_solutions(ode)
    for multiplier in exponential_solutions(_adjoint(ode)) if known else ():
        right = _right_factor(ode, multiplier.logarithmic_derivative)
        for y in known:
            if image := right.applied(y.factor, y.rate):
                for basis in solve(right):
                    solutions = (_written(y.factor, y.rate, ode), *basis.solutions)
                    conditions = (*basis.conditions, *nonzero(factored(leading(image))))
                    yield OdeBasis(solutions, f"factoring, then {basis.method}", conditions)
                return


def _written(factor: Fraction, rate: Fraction, ode: Ode, function: Expr = S.One) -> Expr:
    return ode.site.collected(factored(factor) * rational_integral(rate).exponential(ode.site) * function)


def _jets(solutions: Sequence[Exponential]) -> DomainMatrix:
    """The Wronskian matrix, with each column divided by its exponential."""
    rows = [list(solutions)]
    while len(rows) < len(solutions):
        rows.append([y.derivative() for y in rows[-1]])
    domain = solutions[0].factor.field.to_domain()
    return DomainMatrix([[y.factor for y in row] for row in rows], (len(rows),) * 2, domain)


def _independent(solutions: Sequence[Exponential]) -> tuple[Boolean, ...]:
    return nonzero(factored(leading(_jets(solutions).det())))


def _sources(ode: Ode, known: Sequence[Exponential]) -> list[Exponential]:
    """The exponential values that R y can take, where R is the monic operator whose solutions are the known ones."""
    pending, divisors = list(known), []
    while pending:
        first, *others = pending
        ode = ode.with_coefficients(ode.gauged(first.logarithmic_derivative).coefficients[1:])
        pending = [(y / first).derivative() for y in others]
        divisors.append(first)
    last = [Exponential(ode.field.one, -ode.coefficients[0])] if ode.order == 1 else exponential_solutions(ode)
    return [reduce(Exponential.__mul__, divisors, y) for y in last]


def _varied(known: Sequence[Exponential], source: Exponential, ode: Ode) -> Expr:
    """A solution of R y = source."""
    weights = [row[-1] for row in _jets(known).inv().to_list()]
    by_function: dict[Expr, Fraction] = {}
    for y, weight in zip(known, weights, strict=True):
        for coefficient, function in integral(Exponential(weight * source.factor, source.rate - y.rate), ode.site):
            by_function[function] = by_function.get(function, 0) + y.factor * coefficient
    return sympy.Add(*(_written(c, source.rate, ode, function) for function, c in by_function.items() if c))


def _adjoint(ode: Ode) -> Ode:
    """Sum of (-D)^k c_k, by Horner's scheme."""
    zero, total = ode.field.zero, [ode.field.one]
    for c in reversed(ode.coefficients[:-1]):
        total = [-slope(a) - b for a, b in zip([*total, zero], [-c, *total], strict=True)]
    return ode.with_coefficients(total)


def _right_factor(ode: Ode, rate: Fraction) -> Ode:
    coefficients = [ode.field.one]
    for c in reversed(ode.coefficients[1:-1]):
        coefficients.insert(0, c - slope(coefficients[0]) - rate * coefficients[0])
    return ode.with_coefficients(coefficients)
