"""Arithmetic on linear expressions, operators and vectors of them. It refuses whatever would not be linear."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr

from derive.operator import symbol
from derive.syntax import functions, jumps, limits
from derive.syntax.places import Mistake, TextPlace

type Key = tuple[str, tuple[str, ...]]
"""An unknown, and the coordinates along which it is differentiated, sorted."""

OPERAND = "?"
"""Stands for the unknown in an operator that has not met its operand."""


@dataclass(frozen=True)
class Linear:
    """The sum of coefficient * derivative over `terms`, plus `rest`."""

    terms: Mapping[Key, Expr]
    rest: Expr = sympy.S.Zero

    @classmethod
    def derivative(cls, unknown: str, along: Iterable[str] = ()) -> Linear:
        return cls({_key(unknown, along): sympy.S.One})

    @property
    def is_operator(self) -> bool:
        return any(unknown == OPERAND for unknown, _ in self.terms)


type Scalar = Expr | Linear
type Value = Scalar | tuple["Value", ...]


class Nonlinear(Mistake):
    def __init__(self, reason: str, place: TextPlace | None = None) -> None:
        advice = "Only linear equations are supported; linearise it first"
        super().__init__(f"`{{}}` is not linear: {reason}. {advice}", place)


class Misshapen(Mistake):
    """Vectors and scalars do not fit together. Another choice of which names are vectors may mend it."""


def leaves(value: Value) -> Iterator[Scalar]:
    if isinstance(value, tuple):
        for component in value:
            yield from leaves(component)
    else:
        yield value


def is_operator(value: Value) -> bool:
    return any(isinstance(leaf, Linear) and leaf.is_operator for leaf in leaves(value))


def has_unknown(value: Value) -> bool:
    return any(isinstance(leaf, Linear) and not leaf.is_operator for leaf in leaves(value))


def total(values: Sequence[Value]) -> Value:
    if vectors := [value for value in values if isinstance(value, tuple)]:
        if any(len(value) != len(vectors[0]) if isinstance(value, tuple) else value != 0 for value in values):
            raise Misshapen("`{}` mixes vectors with scalars or other sizes; mark a vector as in vec(f)")
        return tuple(map(total, zip(*vectors, strict=True)))
    forms = [value for value in values if isinstance(value, Linear)]
    rest = sympy.Add(*(value.rest if isinstance(value, Linear) else value for value in values))
    if not forms:
        return rest
    parts = [item for form in forms for item in form.terms.items()]
    if not any(form.is_operator for form in forms):
        return Linear(_collected(parts), rest)
    if not all(form.is_operator for form in forms):
        raise Mistake("an operator in `{}` has nothing to act on; write its operand after it, as in d/dx(u)")
    return Linear(_collected([*parts, ((OPERAND, ()), rest)] if rest != 0 else parts))


def times(left: Value, right: Value) -> Value:
    """The product, where an operator on the left acts on, or is composed with, what is on its right."""
    if isinstance(left, tuple):
        if isinstance(right, tuple) and not is_operator(left):
            raise Misshapen("`{}` multiplies two vectors; write dot(a, b) or cross(a, b)")
        return tuple(times(component, right) for component in left)
    if isinstance(right, tuple):
        return tuple(times(left, component) for component in right)
    if not isinstance(left, Linear):
        return _scaled(right, left)
    if left.is_operator:
        return act(left, right if isinstance(right, Linear) else Linear({(OPERAND, ()): right}))
    if isinstance(right, Linear):
        raise Nonlinear("it multiplies unknowns together")
    return _scaled(left, right)


def act(operator: Value, operand: Value) -> Value:
    """As `times`, but an operand without unknowns is differentiated too."""
    if isinstance(operator, tuple):
        return tuple(act(component, operand) for component in operator)
    if isinstance(operand, tuple):
        return tuple(act(operator, component) for component in operand)
    if not (isinstance(operator, Linear) and operator.is_operator):
        return times(operator, operand)
    return total([_scaled(_differentiated(operand, along), c) for (_, along), c in operator.terms.items()])


def dot(left: Value, right: Value) -> Value:
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        return total([act(a, b) for a, b in zip(left, right, strict=True)])
    if isinstance(left, tuple) and (isinstance(right, tuple) or is_operator(left)):
        raise Misshapen(f"`{{}}` needs a vector of {len(left)} components")
    return times(left, right)


def cross(left: Value, right: Value) -> Value:
    """In the plane, a scalar stands for a vector along the third axis."""
    if not isinstance(left, tuple) or not (isinstance(right, tuple) or is_operator(left)):
        return times(left, right)
    if len(left) == 2 and not isinstance(right, tuple):
        return act(left[1], right), negated(act(left[0], right))
    if not isinstance(right, tuple) or len(left) != len(right) or len(left) not in (2, 3):
        raise Misshapen("`{}` needs vectors in two or three coordinates")
    pairs = [(1, 2), (2, 0), (0, 1)] if len(left) == 3 else [(0, 1)]
    components = tuple(total([act(left[j], right[k]), negated(act(left[k], right[j]))]) for j, k in pairs)
    return components if len(left) == 3 else components[0]


def negated(value: Value) -> Value:
    return times(sympy.S.NegativeOne, value)


def reciprocal(value: Value) -> Expr:
    if is_operator(value):
        raise Mistake("`{}` divides by an operator; write a derivative as du/dt, and a material derivative in full")
    if plain(value, "it divides by an unknown") == 0:
        raise Mistake("`{}` divides by zero")
    return functions.power(value, sympy.S.NegativeOne)


def power(base: Value, exponent: Value) -> Value:
    count = plain(exponent, "an unknown is in the exponent")
    if count == 1:
        return base
    if not is_operator(base):
        return functions.power(plain(base, "it is a power of an unknown"), count)
    if not (count.is_Integer and 0 <= count <= limits.ORDER) or (isinstance(base, tuple) and count % 2):
        raise Mistake(f"the power of an operator in `{{}}` must be a whole number up to {limits.ORDER}, even for ∇")
    if isinstance(base, tuple):
        base, count = dot(base, base), count // 2
    result: Value = Linear.derivative(OPERAND)
    for _ in range(count):
        result = times(base, result)
    return result


def plain(value: Value, reason: str) -> Expr:
    """`value` where only an ordinary expression will do; `reason` says why an unknown there is not linear."""
    if has_unknown(value):
        raise Nonlinear(reason)
    if isinstance(value, Linear):
        raise Mistake("`{}` is a function of an operator; only polynomials in derivatives are supported")
    if isinstance(value, tuple):
        raise Misshapen("`{}` needs a scalar where it has a vector")
    return value


def _scaled(value: Value, factor: Expr) -> Value:
    if factor is sympy.S.One:
        return value
    if isinstance(value, Linear):
        rest = value.rest if value.rest is sympy.S.Zero else factor * value.rest
        return Linear({key: factor * c for key, c in value.terms.items()}, rest)
    return factor * value


def _differentiated(value: Scalar, along: Sequence[str]) -> Scalar:
    for name in along:
        if isinstance(value, Linear):
            parts = [(_key(unknown, (*axes, name)), c) for (unknown, axes), c in value.terms.items()]
            parts += [(key, _slope(c, name)) for key, c in value.terms.items() if c.has_free(symbol(name))]
            value = Linear(_collected(parts), _slope(value.rest, name))
        else:
            value = _slope(value, name)
    return value


def _slope(expression: Expr, name: str) -> Expr:
    return jumps.derivative(expression, symbol(name))


def _key(unknown: str, along: Iterable[str]) -> Key:
    if len(along := tuple(sorted(along))) > limits.ORDER:
        raise Mistake(f"`{{}}` is of order {len(along)}, and the limit is {limits.ORDER}")
    return unknown, along


def _collected(parts: Iterable[tuple[Key, Expr]]) -> dict[Key, Expr]:
    grouped: dict[Key, list[Expr]] = {}
    for key, coefficient in parts:
        grouped.setdefault(key, []).append(coefficient)
    if len(grouped) > limits.TERMS:
        raise Mistake(f"`{{}}` has more than {limits.TERMS} different derivatives, which is the limit")
    return {key: sympy.Add(*coefficients) for key, coefficients in grouped.items()}
