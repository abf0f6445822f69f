"""Values at many digits. They find witnesses against a claim, and never prove one."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import mpmath
import sympy
from sympy import Expr, Rational, Symbol

from derive.proof.regions.loci import KNOWN

type ExactPoint = Mapping[Symbol, Rational]
Number = Any
"""An mpmath real or complex number."""

_FAILURES = (ArithmeticError, ValueError, TypeError, NotImplementedError, mpmath.libmp.NoConvergence)
_ARITHMETIC: dict[type, Callable[..., Number]] = {
    sympy.Add: lambda *terms: mpmath.fsum(terms),
    sympy.Mul: lambda *factors: mpmath.fprod(factors),
    sympy.Pow: pow,
    sympy.Abs: abs,
    sympy.conjugate: mpmath.conj,
}
_AGREEMENT = 1e-10
_PRIME = 1009
"""The denominator of sample values, so that they satisfy no simple relation."""


class NoValue(Exception):
    """The expression is singular at the point, or has no numerical value."""


class Evaluator:
    """Some expressions. `longest` counts the digits of their longest number, which `digits` resolve."""

    def __init__(self, expressions: Iterable[Expr]) -> None:
        self._parts = parts = sympy.Tuple(*expressions)
        bits = max((max(abs(n.p), n.q).bit_length() for n in parts.atoms(Rational)), default=0)
        self.longest = min(bits, 3000) // 3
        self.digits = 60 + 3 * self.longest

    def __call__(self, point: ExactPoint, digits: int) -> list[Number]:
        try:
            with mpmath.workdps(digits):
                known = {s: mpmath.mpf(value.p) / value.q for s, value in point.items()}
                values = [_value(part, known) for part in self._parts]
        except _FAILURES as failure:
            raise NoValue from failure
        if not all(map(mpmath.isfinite, values)):
            raise NoValue
        return values

    def settled(self, point: ExactPoint, digits: int = 0) -> list[Number]:
        """The values on which two precisions agree, and zero in place of rounding noise."""
        digits = max(digits, self.digits)
        pairs = zip(self(point, digits), self(point, 2 * digits), strict=True)
        return [fine if abs(coarse - fine) <= _AGREEMENT * abs(fine) else mpmath.mp.zero for coarse, fine in pairs]


def _value(node: Expr, known: dict[Expr, Number]) -> Number:
    """By walking the tree, which for a few evaluations is faster than `lambdify`."""
    if node not in known:
        if node.is_Rational:
            known[node] = mpmath.mpf(node.p) / node.q
        elif isinstance(node, sympy.Tuple):
            known[node] = [_value(part, known) for part in node]
        elif function := _in_mpmath(node):
            known[node] = function(*(_value(part, known) for part in node.args))
        elif isinstance(node, sympy.CRootOf):
            known[node] = _root_value(node, mpmath.mp.dps)
        elif node.has(sympy.Integral, sympy.Sum):
            raise NoValue
        else:
            values = {s: sympy.sympify(known[s]) for s in node.free_symbols}
            known[node] = node.xreplace(values)._to_mpmath(mpmath.mp.prec, allow_ints=False)
    return known[node]


@lru_cache(maxsize=256)
def _root_value(root: sympy.CRootOf, digits: int) -> Number:
    return root.eval_approx(digits, return_mpmath=True)


def _in_mpmath(node: Expr) -> Callable[..., Number] | None:
    if node.func in (*KNOWN, sympy.sign):
        return getattr(mpmath, node.func.__name__, None)
    return _ARITHMETIC.get(node.func)


def first_nonzero(expression: Expr, points: Iterable[ExactPoint]) -> tuple[ExactPoint, Number] | None:
    evaluator = Evaluator([expression])
    for point in points:
        with suppress(NoValue):
            if value := evaluator.settled(point)[0]:
                return point, value
    return None


def sign_at(expression: Expr, point: ExactPoint) -> int:
    """1 or -1, and 0 for a value that is zero, complex or undefined."""
    exact = expression.xreplace(point)
    if exact.is_Rational:
        return int(sympy.sign(exact))
    try:
        (value,) = Evaluator([expression]).settled(point)
    except NoValue:
        return 0
    return int(mpmath.sign(value.real)) if abs(value.imag) < 1e-40 * abs(value) else 0


def generic(generator: random.Random, symbols: Sequence[Symbol], low: float, high: float) -> dict[Symbol, Rational]:
    return {s: Rational(generator.randint(round(low * _PRIME), round(high * _PRIME)), _PRIME) for s in symbols}


def as_sympy(value: Number) -> Expr:
    """To six digits, and without the part that rounding leaves of a real or imaginary value."""
    real, imaginary = (part if abs(part) > 1e-20 * abs(value) else 0 for part in (value.real, value.imag))
    return sympy.Float(real, 6) + sympy.I * sympy.Float(imaginary, 6)
