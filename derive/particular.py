"""Particular solutions for sources that are sums of polynomials times exponentials, resonant ones included."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import sympy
from sympy import Expr, Symbol
from sympy.polys.matrices import DomainMatrix

from derive.budget import OverBudget, budget
from derive.deadline import time_limit
from derive.exponential_sums import NotExponential, exponential_sum, real_form
from derive.family import Family
from derive.operator import Equation, Field, Operator, Orders
from derive.precision import own_precision
from derive.proof.zero import is_zero
from derive.switched import is_switched, switched_solution

STEPS = 2_000_000
"""Past this much work a numerical expansion of the source serves better than a formula."""
MAX_COEFFICIENTS = 400


@own_precision()
def particular_solution(operator: Operator, centre: Sequence[Expr] | None = None) -> Field | None:
    """A proved solution of O u = f, or None if there is none of the form sum of p(x) exp(z.x) within the limits.

    Its polynomials are written in powers of x - `centre`, which keeps them small on a domain far from the origin.
    """
    if operator.is_homogeneous:
        return (sympy.S.Zero,) * len(operator.unknowns)
    shift = dict(zip(operator.variables, centre, strict=True)) if centre else {}
    forward = {x: x + c for x, c in shift.items()}
    shifted = replace(operator, rows=tuple(row.substitute(forward) for row in operator.rows))
    try:
        with time_limit(refusal="seeking a particular solution took more than {}; simplify the source"), budget(STEPS):
            solution = switched_solution(shifted, _proved) if is_switched(shifted) else _proved(shifted)
    except NotExponential, OverBudget:
        return None
    return tuple(part.xreplace({x: x - c for x, c in shift.items()}) for part in solution)


def particular_family(operator: Operator, solution: Field) -> Family:
    """A fixed field as a family of one neuron."""
    return Family("particular solution", "particular", operator.variables, (solution,), primary=False)


def _proved(operator: Operator) -> Field:
    solution = _solve(operator)
    if not all(is_zero(left - f) for left, f in zip(operator.apply(solution), operator.sources, strict=True)):
        raise NotExponential
    return solution


def _solve(operator: Operator) -> Field:
    if not operator.has_constant_coefficients:
        operator = replace(operator, rows=tuple(map(_without_denominators, operator.rows)))
    sums = [exponential_sum(source, operator.variables) for source in operator.sources]
    exponents = sorted({exponent for terms in sums for exponent in terms}, key=sympy.default_sort_key)
    solution, mirrored = [sympy.S.Zero] * len(operator.unknowns), set()
    for exponent in exponents:
        if exponent in mirrored:
            continue
        rates = [exponent.diff(x) for x in operator.variables]
        multipliers = _multipliers(operator, rates, [terms.get(exponent, sympy.S.Zero) for terms in sums])
        # A real equation answers the conjugate of a source with the conjugate solution.
        paired = not operator.is_complex and exponent.has(sympy.I)
        mirrored |= {exponent.xreplace({sympy.I: -sympy.I})} if paired else set()
        for k, q in enumerate(multipliers):
            solution[k] += 2 * real_form(q, exponent) if paired else q * sympy.exp(exponent)
    return tuple(solution)


def _without_denominators(row: Equation) -> Equation:
    common = sympy.lcm([sympy.denom(sympy.together(term.coefficient)) for term in row.terms])
    coefficients = {(term.unknown, term.orders): sympy.cancel(term.coefficient * common) for term in row.terms}
    return Equation.of(coefficients, sympy.cancel(row.source * common) if common != 1 else row.source)


def _multipliers(operator: Operator, rates: Sequence[Expr], wanted: Sequence[Expr]) -> Field:
    """Polynomials q with O (q exp(z.x)) = wanted exp(z.x)."""
    if operator.is_scalar and operator.has_constant_coefficients:
        return (_by_integration(operator, rates, wanted[0]),)
    if not all(term.coefficient.is_polynomial(*operator.variables) for term in operator.terms):
        raise NotExponential
    degree = max(sympy.Poly(p, *operator.variables).total_degree() for p in wanted)
    for extra in range(operator.order * len(operator.unknowns) + 1):
        if solution := _by_matching(operator, rates, wanted, degree + extra):
            return solution
    raise NotExponential


def _by_integration(operator: Operator, rates: Sequence[Expr], wanted: Expr) -> Expr:
    """Invert the lowest term of P(D + z) and repeat on what is left, which falls in degree or in lexical order."""
    variables = operator.variables
    steps = [sympy.Dummy() for _ in variables]
    shifted = sympy.Poly(operator.symbol_matrix([z + s for z, s in zip(rates, steps, strict=True)])[0], *steps)
    terms = {orders: c for orders, c in shifted.terms() if not is_zero(c)}
    lowest = max(terms, key=lambda orders: (-sum(orders), orders))
    pivot = terms.pop(lowest)
    left, solution = dict(sympy.Poly(wanted, *variables).terms()), sympy.S.Zero
    while left:
        powers = max(left, key=lambda powers: (sum(powers), [-n for n in powers]))
        raised = tuple(n + k for n, k in zip(powers, lowest, strict=True))
        amplitude = sympy.cancel(left.pop(powers) / (pivot * _falling(raised, lowest)))
        solution += amplitude * _monomial(variables, raised)
        for orders, coefficient in terms.items():
            if factor := _falling(raised, orders):
                lowered = tuple(n - k for n, k in zip(raised, orders, strict=True))
                left[lowered] = left.get(lowered, 0) - amplitude * coefficient * factor
    return solution


def _by_matching(operator: Operator, rates: Sequence[Expr], wanted: Sequence[Expr], degree: int) -> Field | None:
    """Undetermined coefficients, among the polynomials up to `degree`."""
    variables, size = operator.variables, len(operator.unknowns)
    if size * sympy.binomial(degree + len(variables), degree) > MAX_COEFFICIENTS:
        raise NotExponential
    powers = sorted((p for p in product(range(degree + 1), repeat=len(variables)) if sum(p) <= degree), key=sum)
    trials = [_monomial(variables, p) * sympy.eye(size)[:, k] for p in powers for k in range(size)]
    images = [*(operator.apply(list(trial), rates=rates) for trial in trials), wanted]
    entries: dict[tuple[int, Orders], dict[int, Expr]] = {}
    for column, image in enumerate(images):
        for row, part in enumerate(image):
            for monomial, coefficient in sympy.Poly(part, *variables).as_dict().items():
                entries.setdefault((row, monomial), {})[column] = coefficient
    matrix = DomainMatrix.from_dict_sympy(len(entries), len(images), dict(enumerate(entries.values())))
    reduced, pivots = matrix.to_field().rref()
    if len(trials) in pivots:
        return None
    amplitudes = reduced[:, len(trials)].to_Matrix()
    return tuple(sum((amplitudes[k] * trials[column] for k, column in enumerate(pivots)), sympy.zeros(size, 1)))


def _monomial(variables: Sequence[Symbol], powers: Orders) -> Expr:
    return sympy.prod(map(pow, variables, powers, strict=True))


def _falling(powers: Orders, orders: Orders) -> Expr:
    """The factor that D^orders puts on x^powers."""
    return sympy.prod(map(sympy.ff, powers, orders, strict=True))
