"""The form in which averages are taken: sums of polynomial * exp(exponent) * steps."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations

import sympy
from sympy import Expr, S, Symbol

from derive.exponential_sums import EULER

MOST_TERMS = 2000


class NoClosedForm(Exception):
    """The average is not of a kind that has a formula."""


@dataclass(frozen=True)
class IntegrandTerm:
    """factor * exp(exponent) * product of steps. The factor is a polynomial in the weights; a step is sign or erf."""

    factor: Expr = S.One
    exponent: Expr = S.Zero
    steps: tuple[Expr, ...] = ()

    def __mul__(self, other: IntegrandTerm) -> IntegrandTerm:
        steps = (*self.steps, *other.steps)
        squared = {step for step in steps if isinstance(step, sympy.sign) and steps.count(step) == 2}
        kept = sympy.ordered(step for step in steps if step not in squared)
        return IntegrandTerm(self.factor * other.factor, self.exponent + other.exponent, tuple(kept))


def terms_of(expression: Expr, weights: Collection[Symbol]) -> list[IntegrandTerm]:
    times = partial(_product, weights=weights)
    if not expression.has_free(*weights) or expression.is_polynomial(*weights):
        return [IntegrandTerm(expression)]
    if expression.is_Add:
        return _merged(term for part in expression.args for term in terms_of(part, weights))
    if expression.is_Mul:
        return reduce(times, (terms_of(part, weights) for part in expression.args))
    if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
        return reduce(times, [terms_of(expression.base, weights)] * int(expression.exp))
    if expression.is_Pow and expression.base.is_positive and not expression.base.has_free(*weights):
        return [IntegrandTerm(exponent=expression.exp * sympy.log(expression.base))]
    return _function_terms(expression, weights)


def _function_terms(call: Expr, weights: Collection[Symbol]) -> list[IntegrandTerm]:
    z, half = call.args[0], S.Half
    if call.func in EULER:
        return [IntegrandTerm(share, sign * z) for share, sign in EULER[call.func]]
    match call:
        case sympy.erf():
            return [IntegrandTerm(steps=(call,))]
        case sympy.erfc():
            return [IntegrandTerm(), IntegrandTerm(-S.One, steps=(sympy.erf(z),))]
        case sympy.sign():
            return [_sign(z, weights)]
        case sympy.Heaviside():
            return [IntegrandTerm(half), IntegrandTerm(half) * _sign(z, weights)]
        case sympy.Abs():
            return _product(terms_of(z, weights), [_sign(z, weights)], weights)
        case sympy.Max() | sympy.Min() if len(call.args) == 2:
            gap = z - call.args[1]
            lean = half if isinstance(call, sympy.Max) else -half
            kink = _product(terms_of(lean * gap, weights), [_sign(gap, weights)], weights)
            return terms_of(half * (z + call.args[1]), weights) + kink
    raise NoClosedForm


def _sign(argument: Expr, weights: Collection[Symbol]) -> IntegrandTerm:
    """Factors that hold no weight come out, so that equal steps are seen to be equal."""
    outside, inside = sympy.factor_terms(argument).as_independent(*weights, as_Add=False)
    slopes = [inside.diff(weight) for weight in weights]
    scale = next((slope for slope in slopes if slope.is_number and slope != 0), S.One)
    return IntegrandTerm(sympy.sign(outside * scale), steps=(sympy.sign(inside / scale, evaluate=False),))


def _product(
    first: list[IntegrandTerm], second: list[IntegrandTerm], weights: Collection[Symbol]
) -> list[IntegrandTerm]:
    if len(first) * len(second) > MOST_TERMS:
        raise NoClosedForm
    return _merged(term for a in first for b in second for term in _without_parallels(a * b, weights))


def _without_parallels(term: IntegrandTerm, weights: Collection[Symbol]) -> list[IntegrandTerm]:
    """sign(u) sign(u + c) = 1 - sign(c) (sign(u + c) - sign(u)), which leaves one step where there were two."""
    for first, second in combinations((step for step in term.steps if isinstance(step, sympy.sign)), 2):
        gap = sympy.expand(second.args[0] - first.args[0])
        if not gap.has_free(*weights):
            rest = replace(term, steps=tuple(step for step in term.steps if step not in (first, second)))
            return [
                rest,
                rest * IntegrandTerm(-sympy.sign(gap), steps=(second,)),
                rest * IntegrandTerm(sympy.sign(gap), steps=(first,)),
            ]
    return [term]


def _merged(terms: Iterable[IntegrandTerm]) -> list[IntegrandTerm]:
    alike = defaultdict(list)
    for term in terms:
        alike[sympy.expand(term.exponent), term.steps].append(term)
    return [replace(group[0], factor=sympy.Add(*(term.factor for term in group))) for group in alike.values()]


def coefficients(expression: Expr, variables: Collection[Symbol], most: int | None = None) -> dict[tuple, Expr]:
    """{powers: coefficient} of a polynomial of degree `most` or less. The coefficients are not multiplied out."""
    hidden: dict[Expr, Symbol] = {}

    def hide(part: Expr) -> Expr:
        if part.is_Atom:
            return part
        if not part.has_free(*variables):
            return hidden.setdefault(part, sympy.Dummy())
        return part.func(*map(hide, part.args))

    if not expression.is_polynomial(*variables):
        raise NoClosedForm
    polynomial = sympy.Poly(hide(expression), *variables)
    if most is not None and polynomial.total_degree() > most:
        raise NoClosedForm
    shown = {dummy: part for part, dummy in hidden.items()}
    return {powers: sympy.factor_terms(c).xreplace(shown) for powers, c in polynomial.terms()}


def affine(expression: Expr, variables: Collection[Symbol]) -> tuple[Expr, tuple[Expr, ...]]:
    """The constant and the slopes of constant + slopes . variables."""
    table, count = coefficients(expression, variables, most=1), len(variables)
    slopes = tuple(table.get(tuple(int(j == k) for j in range(count)), S.Zero) for k in range(count))
    return table.get((0,) * count, S.Zero), slopes
