"""How large an expression is, and how large it would be multiplied out, without doing so."""

from math import comb, prod
from typing import NamedTuple

from sympy import Basic

_VAST = 10**18
"""Counts stop here, so that a tower of powers takes no time to count."""


class _Polynomial(NamedTuple):
    """Bounds on an expression as a polynomial in whatever is not a sum, a product or a whole power."""

    terms: int
    degree: int
    generators: frozenset[Basic]


def nodes(expression: Basic) -> int:
    """In its tree, where a shared part counts each time."""
    known: dict[int, int] = {}

    def count(part: Basic) -> int:
        if id(part) not in known:
            known[id(part)] = 1 + sum(map(count, part._args))
        return known[id(part)]

    return count(expression)


def expanded_terms(expression: Basic) -> int:
    """A bound on the terms that `expand` writes, in the result and on the way to it."""
    known: dict[int, _Polynomial] = {}

    def bound(part: Basic) -> _Polynomial:
        if id(part) not in known:
            known[id(part)] = _combined(part, [bound(argument) for argument in part._args])
        return known[id(part)]

    bound(expression)
    return 1 + sum(polynomial.terms for polynomial in known.values() if polynomial.terms > 1)


def _combined(part: Basic, arguments: list[_Polynomial]) -> _Polynomial:
    if part.is_Number:
        return _Polynomial(1, 0, frozenset())
    generators = frozenset().union(*(argument.generators for argument in arguments))
    if part.is_Add:
        terms, degree = sum(a.terms for a in arguments), max(a.degree for a in arguments)
    elif part.is_Mul:
        terms, degree = prod(a.terms for a in arguments), sum(a.degree for a in arguments)
    elif part.is_Pow and part.exp.is_Rational and (n := min(abs(part.exp.p) // part.exp.q, _VAST)):
        terms, degree = _monomials(arguments[0].terms - 1, n), arguments[0].degree * n
    else:
        return _Polynomial(1, 1, frozenset([part]))
    return _Polynomial(min(terms, _monomials(len(generators), degree)), min(degree, _VAST), generators)


def _monomials(variables: int, degree: int) -> int:
    """Of that degree or less."""
    return _VAST if min(variables, degree) > 64 else min(comb(variables + degree, degree), _VAST)
