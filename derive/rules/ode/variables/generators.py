"""The powers, exponentials, logarithms and trigonometric functions in the coefficients, named by few symbols."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import lcm

import sympy
from sympy import Dummy, Expr, S, Symbol

from derive.rules.ode.algebra.rational import T
from derive.rules.proposal import Declined

_SMALL = 16
"""Bounds the terms of a ratio of frequencies, and the denominator of an exponent, that are made a degree."""


@dataclass(frozen=True)
class FieldGenerator:
    """`symbol` stands for `meaning`. Its derivative is `outer` times that of `argument`."""

    symbol: Symbol
    meaning: Expr
    outer: Expr
    argument: Expr | None = None
    products: Mapping[Expr, Expr] = field(default_factory=dict)
    """With T for the symbol: the sums that are products, and whose powers are better written so."""
    inverses: Mapping[Expr, Expr] = field(default_factory=dict)
    """With T for the symbol: functions that undo it, up to a sign and a constant."""
    square: Expr | None = None
    """For a generator that is algebraic over another one, and so is no candidate for a variable."""


@dataclass(frozen=True)
class Naming:
    """Some functions of x, written in generators."""

    generators: tuple[FieldGenerator, ...]
    rewriting: Mapping[Expr, Expr]


def commensurable(functions: Iterable[Expr], x: Symbol) -> Iterator[tuple[Expr, dict[Expr, tuple[int, Expr]]]]:
    """Classes of functions, each with a unit u and, for every member, (m, c) such that its argument is m u + c."""
    pending = list(sympy.ordered(functions))
    while pending:
        ratios = {f: sympy.cancel(f.args[0].diff(x) / pending[0].args[0].diff(x)) for f in pending}
        unit, multiples = _unit({f: (f.args[0], ratio) for f, ratio in ratios.items() if _is_small(ratio)})
        yield unit, multiples
        pending = [f for f in pending if f not in multiples]


def _is_small(ratio: Expr) -> bool:
    return bool(ratio.is_Rational and max(abs(ratio.p), ratio.q) <= _SMALL)


def _unit(members: Mapping[Expr, tuple[Expr, Expr]]) -> tuple[Expr, dict[Expr, tuple[int, Expr]]]:
    """From the value of each member and its ratio to any common measure."""
    value, least = min(members.values(), key=lambda member: abs(member[1]))
    parts = lcm(*((ratio / least).q for _, ratio in members.values()))
    counts = {f: int(ratio / least * parts) for f, (_, ratio) in members.items()}
    return value / parts, {f: (m, sympy.expand(members[f][0] - m * value / parts)) for f, m in counts.items()}


def exponentials(functions: Sequence[Expr], x: Symbol) -> Iterator[Naming]:
    """For exp(g), c^g and the hyperbolic functions."""
    spelled = {f: f.rewrite(sympy.exp, deep=False) if f.is_Function else _as_exponential(f) for f in functions}
    arguments = {part for spelling in spelled.values() for part in spelling.atoms(sympy.exp) if part.has(x)}
    for unit, multiples in commensurable(arguments, x):
        k, meaning = Dummy("exp"), sympy.exp(unit)
        names = {f: k**m * sympy.exp(offset) for f, (m, offset) in multiples.items()}
        rewriting = {f: spelling.xreplace(names) for f, spelling in spelled.items() if spelling.has(*names)}
        yield Naming((FieldGenerator(k, meaning, k, unit, {T: meaning}),), rewriting)


def _as_exponential(power: Expr) -> Expr:
    return sympy.exp(power.exp * sympy.log(power.base), evaluate=False)


def logarithms(functions: Sequence[Expr]) -> Iterator[Naming]:
    for f in functions:
        k = Dummy("log")
        yield Naming((FieldGenerator(k, f, 1 / f.args[0], f.args[0]),), {f: k})


def with_shared_bases(expressions: Sequence[Expr], x: Symbol) -> list[Expr]:
    """With powers of bases that are positive multiples of each other written in the first of them."""
    first: dict[Expr, tuple[Expr, Expr]] = {}
    rewriting = {}
    for f in sympy.ordered({f for expression in expressions for f in expression.atoms(sympy.Pow)}):
        if f.base.has(x) and not f.exp.is_Integer and not f.exp.has(x):
            content, shape = f.base.as_content_primitive()
            unit, base = first.setdefault(shape, (content, f.base))
            rewriting[f] = (content / unit) ** f.exp * base**f.exp
    return [expression.xreplace(rewriting) for expression in expressions]


def powers(functions: Sequence[Expr], x: Symbol, offset: int) -> Iterator[Naming]:
    """For powers with exponents that are no integers. `offset` raises the exponent of each generator but a root."""
    by_base = defaultdict(list)
    for f in functions:
        by_base[f.base].append(f)
    for base, members in by_base.items():
        if radicals := [f for f in members if f.exp.is_Rational and f.exp.q <= _SMALL]:
            yield _radical(base, radicals, x)
        pending = [f for f in members if f not in radicals]
        while pending:
            naming = _symbolic_power(base, pending, offset)
            yield naming
            pending = [f for f in pending if f not in naming.rewriting]


def _radical(base: Expr, members: Sequence[Expr], x: Symbol) -> Naming:
    """A root of a linear function replaces x altogether."""
    n, k = lcm(*(f.exp.q for f in members)), Dummy("root")
    meaning, rate = base ** (S.One / n), base.diff(x)
    if rate.has(x):
        rewriting = {f: k ** (f.exp % 1 * n) * base ** (f.exp // 1) for f in members}
        square = base if n == 2 else None
        return Naming((FieldGenerator(k, meaning, k / base / n, base, {T: meaning}, square=square),), rewriting)
    rewriting = {f: k ** (f.exp * n) for f in members} | {x: (k**n - base.subs(x, 0)) / rate}
    return Naming((FieldGenerator(k, meaning, rate * k ** (1 - n) / n, None, {T: meaning}),), rewriting)


def _symbolic_power(base: Expr, members: Sequence[Expr], offset: int) -> Naming:
    varying = {f: f.exp % 1 if f.exp.is_Rational else sympy.expand(f.exp).as_coeff_Add()[1] for f in members}
    ratios = {f: sympy.cancel(part / varying[members[0]]) for f, part in varying.items()}
    unit, multiples = _unit({f: (f.exp, ratio) for f, ratio in ratios.items() if _is_small(ratio)})
    if not all(rest.is_Integer for _, rest in multiples.values()):
        raise Declined(f"the powers of {base} are not rational in any one of them")
    k, meaning = Dummy("power"), base ** (unit + offset)
    rewriting = {f: k**m * base ** (rest - m * offset) for f, (m, rest) in multiples.items()}
    return Naming((FieldGenerator(k, meaning, (unit + offset) * k / base, base, {T: meaning}),), rewriting)
