"""A kernel taken apart for evaluation: a closed form, plus averages over weights of left(x) * right(x')."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import sympy
from sympy import Expr, Matrix, S, Symbol

from derive.errors import Error
from derive.exponential_sums import without_exponentials

type LawName = Literal["normal", "uniform"]
"""Standard normal, or uniform between -1 and 1."""

type FactorPair = tuple[Expr, Expr]


@dataclass(frozen=True)
class Mixture:
    """E[left(x) right(x')^T] over independent `weights`. Both matrices have a row for each unknown."""

    weights: tuple[Symbol, ...]
    laws: tuple[LawName, ...]
    left: Matrix
    right: Matrix


def split_kernel(kernel: Matrix, first: Collection[Symbol], second: Collection[Symbol]) -> tuple[Matrix, list[Mixture]]:
    """The part without integrals, and a mixture for each set of limits."""
    closed = sympy.zeros(*kernel.shape)
    columns: dict[tuple, dict[tuple[int, Expr], Matrix]] = defaultdict(dict)
    for index, entry in enumerate(kernel):
        row, column = divmod(index, kernel.cols)
        for factor, integral in _integrals(entry):
            if integral is None:
                closed[row, column] += factor
                continue
            integrand, weights, laws = _standardised(integral, {*first, *second})
            for left, right in _separated(factor * integrand, first, second):
                columns[weights, laws].setdefault((row, left), sympy.zeros(kernel.cols, 1))[column] += right
    return closed, [_mixture(weights, laws, found, kernel.rows) for (weights, laws), found in columns.items()]


def _mixture(weights: tuple, laws: tuple, columns: dict[tuple[int, Expr], Matrix], rows: int) -> Mixture:
    lefts = (left * sympy.eye(rows).col(row) for row, left in columns)
    return Mixture(weights, laws, Matrix.hstack(*lefts), Matrix.hstack(*columns.values()))


def _integrals(entry: Expr) -> Iterator[tuple[Expr, sympy.Integral | None]]:
    """The entry as a sum of factor * integral."""
    for term in sympy.Add.make_args(entry):
        factor, holder = term.as_independent(sympy.Integral, as_Add=False)
        if not term.has(sympy.Integral):
            yield term, None
        elif isinstance(holder, sympy.Integral) and not holder.function.has(sympy.Integral):
            yield factor, holder
        elif holder.is_Add:
            yield from ((factor * inner, integral) for inner, integral in _integrals(holder))
        else:
            raise Error("a kernel may hold a sum of integrals, but no products or functions of them")


def _standardised(
    integral: sympy.Integral, points: set[Symbol]
) -> tuple[Expr, tuple[Symbol, ...], tuple[LawName, ...]]:
    """The integral as the average of an integrand over standard weights."""
    integrand = integral.function
    laws: list[LawName] = []
    for weight, *ends in integral.limits:
        if ends == [-S.Infinity, S.Infinity]:
            integrand = _without_bell(integrand, weight, points | set(integral.variables) - {weight})
            laws.append("normal")
        elif len(ends) == 2 and not any(end.is_infinite or end.has(*points, *integral.variables) for end in ends):
            low, high = ends
            integrand = (high - low) * integrand.xreplace({weight: (low + high) / 2 + (high - low) / 2 * weight})
            laws.append("uniform")
        else:
            raise Error(f"the integral over {weight} must run over a fixed interval, or over the whole line")
    return integrand, tuple(integral.variables), tuple(laws)


def _without_bell(integrand: Expr, weight: Symbol, others: set[Symbol]) -> Expr:
    """Find the Gaussian factor in `weight`, and change variables so that it is the standard normal density."""
    rest, exponents = without_exponentials(integrand)
    terms = [term for exponent in exponents for term in sympy.Add.make_args(exponent)]
    own, mixed = sympy.sift(terms, lambda t: _is_bell(t, weight) and not t.has(sympy.I, *others), binary=True)
    bell = sympy.Add(*own)
    precision = -bell.diff(weight, 2)
    if precision.is_nonpositive:
        raise Error(f"the integral over all {weight} needs a Gaussian density, such as exp(-{weight}^2/2), as a factor")
    mean, std = sympy.factor(bell.diff(weight).subs(weight, 0) / precision), 1 / sympy.sqrt(precision)
    height = sympy.exp(bell.subs(weight, mean)) * sympy.sqrt(2 * sympy.pi) * std
    return height * sympy.Mul(rest, *map(sympy.exp, mixed)).xreplace({weight: mean + std * weight})


def _is_bell(term: Expr, weight: Symbol) -> bool:
    return bool(term.has(weight) and term.is_polynomial(weight) and sympy.degree(term, weight) <= 2)


def _separated(expression: Expr, first: Collection[Symbol], second: Collection[Symbol]) -> list[FactorPair]:
    """The expression as a sum of left * right, where left holds none of `second` and right none of `first`."""
    if not expression.has_free(*first):
        return [(S.One, expression)]
    if not expression.has_free(*second):
        return [(expression, S.One)]
    if expression.is_Add:
        return [pair for part in expression.args for pair in _separated(part, first, second)]
    if expression.is_Mul:
        return reduce(_products, (_separated(part, first, second) for part in expression.args))
    if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
        return reduce(_products, [_separated(expression.base, first, second)] * int(expression.exp))
    return _by_addition_formula(expression, first, second)


def _products(some: Sequence[FactorPair], others: Sequence[FactorPair]) -> list[FactorPair]:
    return [(a * c, b * d) for a, b in some for c, d in others]


def _by_addition_formula(call: Expr, first: Collection[Symbol], second: Collection[Symbol]) -> list[FactorPair]:
    pairs = _separated(call.args[0], first, second) if call.is_Function and len(call.args) == 1 else []
    if isinstance(call, sympy.re):
        return [pair for a, b in pairs for pair in _parts(a, b)]
    b, a = sympy.Add(*(left * right for left, right in pairs)).as_independent(*first, as_Add=True)
    match call if pairs and not a.has_free(*second) else None:
        case sympy.exp():
            return [(sympy.exp(a), sympy.exp(b))]
        case sympy.cos():
            return [(sympy.cos(a), sympy.cos(b)), (sympy.sin(a), -sympy.sin(b))]
        case sympy.sin():
            return [(sympy.sin(a), sympy.cos(b)), (sympy.cos(a), sympy.sin(b))]
        case sympy.cosh():
            return [(sympy.cosh(a), sympy.cosh(b)), (sympy.sinh(a), sympy.sinh(b))]
    raise Error(f"an integrand must be a sum of products f(x) g(x'), as a network's is; {call} is not")


def _parts(a: Expr, b: Expr) -> list[FactorPair]:
    """The real part of a * b."""
    real, imaginary = ([part(factor, evaluate=False) for factor in (a, b)] for part in (sympy.re, sympy.im))
    return [(real[0], real[1]), (imaginary[0], -imaginary[1])]
