"""Text without unknowns: kernels, activations, matrices and numbers."""

import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import sympy
from sympy import Expr

from derive.errors import Error
from derive.syntax import functions, limits, objects
from derive.syntax.evaluation import evaluate
from derive.syntax.linear import Linear, Value, leaves
from derive.syntax.names import CUSTOMARY, by_name
from derive.syntax.places import Mistake, pointing_into, reading, shortened
from derive.syntax.scope import Scope
from derive.syntax.tree import statements

type Params = Mapping[str, Any] | None
_UNDEFINED = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)
_LARGEST = 10**limits.DIGITS


def read_expression(source: object, *, names: Iterable[str] = (), params: Params = None) -> Expr:
    """`names` are declared, so that `e` or `i` may be one. A name with a prime, x', is a symbol of its own."""
    value = _read(source, names, read_values(params))
    if isinstance(value, tuple):
        raise Error(f"expected one expression, not the list `{shortened(str(source))}`")
    return value


def read_matrix(source: object, *, names: Iterable[str] = (), params: Params = None) -> sympy.Matrix:
    """From `[[a, b], [c, d]]`, the column `[a, b]`, or one expression."""
    value = _read(source, names, read_values(params))
    rows = [row if isinstance(row, tuple) else (row,) for row in (value if isinstance(value, tuple) else (value,))]
    if len(set(map(len, rows))) != 1 or any(isinstance(entry, tuple) for row in rows for entry in row):
        raise Error(f"`{shortened(str(source))}` is not a matrix; write rows of one length, as in [[a, b], [c, d]]")
    return sympy.Matrix(rows)


def read_number(value: object, *, params: Params = None) -> Expr:
    """An exact number. A float counts as the decimal that it prints as."""
    return _number(read_expression(value, params=params), value)


def read_values(params: Params) -> dict[str, Expr]:
    """The exact value of each parameter. The text of one may name others."""
    if params is None:
        return {}
    if not isinstance(params, Mapping):
        raise Error(f"params is a table of values by name, such as {{'k': 2}}, not {shortened(repr(params))}")
    sources = by_name(params, "params")
    values: dict[str, Expr] = {}
    while pending := [name for name in sources if name not in values]:
        found = {name: _value_of(name, sources[name], set(pending) - {name}, values) for name in pending}
        if not (ready := {name: value for name, value in found.items() if not value.free_symbols}):
            _number(found[pending[0]], f"{pending[0]} = {sources[pending[0]]}")
        values |= ready
    return values


def _value_of(name: str, source: object, others: Iterable[str], values: Mapping[str, Expr]) -> Expr:
    try:
        value = _read(source, others, values)
    except Error as error:
        raise Error(f"in the value of {name}: {error}") from None
    if isinstance(value, tuple):
        raise Error(f"the value of {name} is a list; give one number, or the components as {name}x, {name}y")
    return value


def _number(value: Expr, source: object) -> Expr:
    if value.free_symbols:
        missing = ", ".join(sorted(map(str, value.free_symbols)))
        raise Error(f"`{shortened(str(source))}` is not a number, since {missing} has no value")
    return value


def check_defined(value: Value) -> None:
    for leaf in leaves(value):
        parts = [leaf.rest, *leaf.terms.values()] if isinstance(leaf, Linear) else [leaf]
        if any(not part.is_Rational and part.has(*_UNDEFINED) for part in parts):
            raise Mistake("`{}` is infinite or undefined; check it for a division by zero or a log(0)")
        if any(max(abs(n.p), n.q) > _LARGEST for part in parts for n in part.atoms(sympy.Rational)):
            raise Mistake(f"a number in `{{}}` is too large; it may have at most {limits.DIGITS} digits")


def _read(source: object, names: Iterable[str], values: Mapping[str, Expr]) -> Any:
    names = frozenset(str(name).removesuffix("'") for name in names)
    if isinstance(source, sympy.MatrixBase):
        source = source.tolist()
    if isinstance(source, list | tuple):
        return tuple(_read(item, names, values) for item in source)
    if isinstance(source, str):
        with reading(source):
            return _from_text(source, Scope(values=values, names=names))
    with pointing_into(str(source) if not isinstance(source, int) else "the number"):
        value = objects.normalised(source, values) if isinstance(source, Expr) else _from_number(source)
        check_defined(value)
        return value


def _from_text(text: str, scope: Scope) -> Value:
    first, *others = statements(text, {*scope.names, *scope.values})
    if others or first.kind == "equation":
        raise Mistake("expected one expression, without `=` or `;`", others[0] if others else first)
    if any(node.kind == "operator" for node in first.walk()):
        along = {c.text for node in first.walk() if node.kind == "operator" for c in node.children}
        scope = Scope(tuple(along or CUSTOMARY), values=scope.values, names=scope.names)
    value = evaluate(first, scope)
    if any(isinstance(leaf, Linear) for leaf in leaves(value)):
        raise Mistake("expected an expression, but `{}` is an operator", first)
    check_defined(value)
    if any(isinstance(leaf, Expr) and leaf.has(sympy.DiracDelta) for leaf in leaves(value)):
        raise Mistake("`{}` holds a Dirac delta, which has no values; only an equation may have one")
    return value


def _from_number(number: object) -> Expr:
    if isinstance(number, bool) or not isinstance(number, numbers.Complex | Decimal):
        raise Error(f"expected a number or text, not {shortened(repr(number))}")
    if isinstance(number, numbers.Rational):
        return sympy.Rational(int(number.numerator), int(number.denominator))
    if not isinstance(number, numbers.Real | Decimal):
        return _from_number(number.real) + sympy.I * _from_number(number.imag)
    return functions.exact(str(number)) if Decimal(str(number)).is_finite() else sympy.nan
