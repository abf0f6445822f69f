"""A linear differential operator with its right-hand side: what every later stage works on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, product
from math import comb, prod

import sympy
from sympy import Expr, Symbol

from derive.precision import own_precision
lazy from derive.syntax.printing import operator_text

type Orders = tuple[int, ...]
"""How often each coordinate is differentiated."""

type Field = tuple[Expr, ...]
"""One expression for each unknown."""


def symbol(name: str) -> Symbol:
    """The symbol of a coordinate or parameter. All of them are real."""
    return Symbol(name, real=True)


def primed(name: str) -> Symbol:
    """The symbol of a coordinate at a kernel's second point."""
    return symbol(name + "'")


def repeated[Axis](axes: Iterable[Axis], orders: Iterable[int]) -> list[Axis]:
    """Each axis as often as it is differentiated: x, x, t for the orders (2, 1)."""
    return [axis for axis, order in zip(axes, orders, strict=True) for _ in range(order)]


def stencil(orders: Orders) -> Iterator[tuple[Orders, int]]:
    """The shifts and the weights of a forward difference."""
    for shifts in product(*(range(n + 1) for n in orders)):
        yield shifts, (-1) ** (sum(orders) - sum(shifts)) * prod(map(comb, orders, shifts, strict=True))


@dataclass(frozen=True)
class Term:
    """coefficient * D^orders (unknown), where `unknown` indexes `Operator.unknowns`."""

    unknown: int
    orders: Orders
    coefficient: Expr


@dataclass(frozen=True)
class Equation:
    """Sum of terms = source. No two terms share a derivative, and none is zero."""

    terms: tuple[Term, ...]
    source: Expr = sympy.S.Zero

    @classmethod
    def of(cls, coefficients: Mapping[tuple[int, Orders], Expr], source: Expr = sympy.S.Zero) -> Equation:
        """From {(unknown, orders): coefficient}, with the highest derivatives first."""
        keys = sorted(coefficients, key=lambda key: (key[0], -sum(key[1]), [-n for n in key[1]]))
        return cls(tuple(Term(*key, coefficients[key]) for key in keys if coefficients[key] != 0), source)

    @property
    def parts(self) -> tuple[Expr, ...]:
        """The source and the coefficients."""
        return (self.source, *(term.coefficient for term in self.terms))

    def substitute(self, values: Mapping[Symbol, Expr]) -> Equation:
        coefficients = {(t.unknown, t.orders): t.coefficient.xreplace(values) for t in self.terms}
        return Equation.of(coefficients, self.source.xreplace(values))


@dataclass(frozen=True)
class Operator:
    """O u = f: linear equations in `unknowns`, which are functions of `coords`."""

    coords: tuple[str, ...]
    unknowns: tuple[str, ...]
    rows: tuple[Equation, ...]
    values: Mapping[str, Expr] = field(default_factory=dict, compare=False)
    """The parameters that were given values. They are already substituted in `rows`."""

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(map(symbol, self.coords))

    @cached_property
    def primed(self) -> tuple[Symbol, ...]:
        """The coordinates of a kernel's second point."""
        return tuple(map(primed, self.coords))

    @cached_property
    def equations(self) -> tuple[Expr, ...]:
        """Left minus right of each equation, with the unknowns as applied functions."""
        functions = [sympy.Function(name)(*self.variables) for name in self.unknowns]
        return tuple(left - row.source for left, row in zip(self.apply(functions), self.rows, strict=True))

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for row in self.rows for term in row.terms)

    @property
    def coefficients(self) -> tuple[Expr, ...]:
        return tuple(term.coefficient for term in self.terms)

    @property
    def sources(self) -> tuple[Expr, ...]:
        return tuple(row.source for row in self.rows)

    @property
    def parts(self) -> tuple[Expr, ...]:
        """The sources and the coefficients."""
        return self.sources + self.coefficients

    @property
    def order(self) -> int:
        return max(sum(term.orders) for term in self.terms)

    @cached_property
    def parameters(self) -> tuple[Symbol, ...]:
        """The parameters that have no value, by name."""
        used = _symbols_in(self.parts)
        return tuple(sorted(used - set(self.variables), key=str))

    @cached_property
    def invariant(self) -> tuple[bool, ...]:
        """For each coordinate, whether a shift along it leaves the operator as it is."""
        used = _symbols_in(self.coefficients)
        return tuple(variable not in used for variable in self.variables)

    @property
    def has_constant_coefficients(self) -> bool:
        return all(self.invariant)

    @property
    def is_scalar(self) -> bool:
        return len(self.rows) == len(self.unknowns) == 1

    @property
    def is_homogeneous(self) -> bool:
        return all(source == 0 for source in self.sources)

    @cached_property
    def is_complex(self) -> bool:
        return any(part.has(sympy.I) for part in self.parts)

    def apply(
        self, solution: Sequence[Expr], variables: Sequence[Symbol] | None = None, rates: Sequence[Expr] | None = None
    ) -> tuple[Expr, ...]:
        """O applied to `solution`, one entry for each equation, without the sources.

        `variables` stand in for the coordinates. With `rates` z the result is e^(-z.x) O (solution e^(z.x)).
        """
        variables = tuple(variables or self.variables)
        renaming = dict(zip(self.variables, variables, strict=True))
        known = {(k, (0,) * len(variables)): part for k, part in enumerate(solution)}

        def derivative(unknown: int, orders: Orders) -> Expr:
            if (unknown, orders) not in known:
                axis = max(k for k, n in enumerate(orders) if n)
                lower = derivative(unknown, (*orders[:axis], orders[axis] - 1, *orders[axis + 1 :]))
                slope = lower.diff(variables[axis]) if lower.has_free(variables[axis]) else sympy.S.Zero
                known[unknown, orders] = slope + rates[axis] * lower if rates else slope
            return known[unknown, orders]

        return tuple(
            sympy.Add(*(t.coefficient.xreplace(renaming) * derivative(t.unknown, t.orders) for t in row.terms))
            for row in self.rows
        )

    def symbol_matrix(self, rates: Sequence[Expr]) -> sympy.Matrix:
        """The symbol, equations by unknowns: each derivative along coordinate k becomes `rates[k]`."""
        matrix = sympy.zeros(len(self.rows), len(self.unknowns))
        for k, row in enumerate(self.rows):
            for term in row.terms:
                matrix[k, term.unknown] += term.coefficient * sympy.prod(map(pow, rates, term.orders, strict=True))
        return matrix

    def with_values(self, values: Mapping[str, Expr]) -> Operator:
        substitutions = {symbol(name): sympy.sympify(value, strict=True) for name, value in values.items()}
        rows = tuple(row.substitute(substitutions) for row in self.rows)
        return replace(self, rows=rows, values={**self.values, **values})

    def with_coefficients(self, change: Callable[[Expr], Expr]) -> Operator:
        """With `change` applied to each coefficient."""
        terms = (tuple(replace(t, coefficient=change(t.coefficient)) for t in row.terms) for row in self.rows)
        return replace(self, rows=tuple(map(Equation, terms, self.sources, strict=True)))

    def without_sources(self) -> Operator:
        return replace(self, rows=tuple(Equation(row.terms) for row in self.rows))

    def fresh(self, stem: str, **assumptions: bool) -> Symbol:
        """A symbol named like `stem` that is none of the user's names; real unless `assumptions` say otherwise."""
        taken = {*self.coords, *self.unknowns, *self.values, *map(str, self.parameters)}
        names = chain([stem], (f"{stem}{k}" for k in count()))
        return Symbol(next(name for name in names if name not in taken), **(assumptions or {"real": True}))

    @own_precision()
    def __str__(self) -> str:
        return operator_text(self)


def _symbols_in(expressions: Iterable[Expr]) -> set[Symbol]:
    return set().union(*(expression.free_symbols for expression in expressions))
