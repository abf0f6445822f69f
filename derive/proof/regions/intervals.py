"""Interval arithmetic: bounds, rounded outwards, on every value that an expression takes where it is defined."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from mpmath import libmp
from mpmath.libmp import libmpi
from sympy import Expr

from derive.proof.regions.loci import cuts_of

type End = Fraction | float
"""A float is an infinite end."""
type Ends = tuple[End, End]

_BITS = 320
"""Passed to every operation, so that mpmath's shared precision plays no part."""
_HUGE = libmp.from_int(10**6)
"""Past this an argument counts as infinite, since exact exponentials and sines of it take too long."""


@dataclass(frozen=True, slots=True)
class Interval:
    """The real numbers between two of mpmath's raw floats."""

    low: Any
    high: Any

    @classmethod
    def of(cls, low: End | int, high: End | int) -> Interval:
        return cls(_rounded(low, libmp.round_floor), _rounded(high, libmp.round_ceiling))

    @property
    def span(self) -> tuple[float, float]:
        """To the nearest floats, for display and for choosing where to look."""
        return libmp.to_float(self.low, rnd=libmp.round_nearest), libmp.to_float(self.high, rnd=libmp.round_nearest)

    @property
    def sign(self) -> int:
        """Of every member, or 0 if one is zero."""
        return (libmp.mpf_sign(self.low) > 0) - (libmp.mpf_sign(self.high) < 0)

    @property
    def is_nonnegative(self) -> bool:
        return bool(libmp.mpf_sign(self.low) >= 0)

    def __neg__(self) -> Interval:
        return Interval(libmp.mpf_neg(self.high), libmp.mpf_neg(self.low))

    def __add__(self, other: Interval) -> Interval:
        return self.through(libmpi.mpi_add, (other.low, other.high))

    def __mul__(self, other: Interval) -> Interval:
        return ZERO if ZERO in (self, other) else self.through(libmpi.mpi_mul, (other.low, other.high))

    def __and__(self, other: Interval) -> Interval:
        """What lies in both; if nothing does, either is a bound."""
        low = self.low if libmp.mpf_ge(self.low, other.low) else other.low
        high = self.high if libmp.mpf_le(self.high, other.high) else other.high
        return Interval(low, high) if libmp.mpf_le(low, high) else self

    def __pow__(self, power: int) -> Interval:
        if power >= 0:
            return self.through(libmpi.mpi_pow_int, power)
        whole = self**-power
        if whole.sign:
            return ONE.through(libmpi.mpi_div, (whole.low, whole.high))
        return NONNEGATIVE if whole.is_nonnegative else -NONNEGATIVE if (-whole).is_nonnegative else REALS

    def through(self, function: Callable, *others: Any) -> Interval:
        low, high = function((self.low, self.high), *others, _BITS)
        return REALS if libmp.fnan in (low, high) else Interval(low, high)

    @property
    def tamed(self) -> Interval:
        """Widened, so that each end is moderate or infinite."""
        least = libmp.mpf_neg(_HUGE)
        low = libmp.fninf if libmp.mpf_lt(self.low, least) else _HUGE if libmp.mpf_gt(self.low, _HUGE) else self.low
        high = libmp.finf if libmp.mpf_gt(self.high, _HUGE) else least if libmp.mpf_lt(self.high, least) else self.high
        return Interval(low, high)


ZERO, ONE = Interval(libmp.fzero, libmp.fzero), Interval(libmp.fone, libmp.fone)
REALS, NONNEGATIVE = Interval(libmp.fninf, libmp.finf), Interval(libmp.fzero, libmp.finf)
_HALF, _UNIT = Interval(libmp.fhalf, libmp.fhalf), Interval(libmp.fnone, libmp.fone)
_PI = Interval(*libmpi.mpi_pi(_BITS))


@dataclass(frozen=True, slots=True)
class Enclosure:
    """A rectangle of complex numbers."""

    real: Interval
    imaginary: Interval = ZERO

    @property
    def is_real(self) -> bool:
        return self.imaginary == ZERO

    @property
    def is_nonzero(self) -> bool:
        return bool(self.real.sign or self.imaginary.sign)

    @property
    def is_nonnegative(self) -> bool:
        return self.is_real and self.real.is_nonnegative

    @property
    def sign(self) -> int:
        return self.real.sign if self.is_real else 0

    @property
    def norm(self) -> Interval:
        """The squared modulus."""
        return self.real**2 + self.imaginary**2

    def __add__(self, other: Enclosure) -> Enclosure:
        return Enclosure(self.real + other.real, self.imaginary + other.imaginary)

    def __mul__(self, other: Enclosure) -> Enclosure:
        a, b, c, d = self.real, self.imaginary, other.real, other.imaginary
        return Enclosure(a * c + -(b * d), a * d + b * c)

    def __pow__(self, power: int) -> Enclosure:
        if self.is_real:
            return Enclosure(self.real**power)
        if power < 0:
            return (Enclosure(self.real, -self.imaginary) * Enclosure(self.norm**-1)) ** -power
        if power < 2:
            return self if power else Enclosure(ONE)
        square = Enclosure(self.real**2 + -(self.imaginary**2), (self.real + self.real) * self.imaginary)
        return square ** (power // 2) * self ** (power % 2)


ANYTHING = Enclosure(REALS, REALS)
_I = Enclosure(ZERO, ONE)


class Encloser:
    """Encloses expressions whose symbols lie in `spans`, or else wherever their assumptions let them.

    The expressions in `nonnegative` are known to be so.
    """

    def __init__(self, spans: Mapping[Any, Ends], nonnegative: frozenset[Expr] = frozenset()) -> None:
        self._spans, self._nonnegative = spans, nonnegative
        self._known: dict[Expr, Enclosure] = {}

    def __call__(self, node: Expr) -> Enclosure:
        if node not in self._known:
            found = self._enclosed(node)
            self._known[node] = Enclosure(found.real & NONNEGATIVE) if node in self._nonnegative else found
        return self._known[node]

    def _enclosed(self, node: Expr) -> Enclosure:
        if node in self._spans:
            return Enclosure(Interval.of(*self._spans[node]))
        if node.is_Atom:
            return _atom(node)
        if node.is_Add or node.is_Mul:
            return reduce(Enclosure.__add__ if node.is_Add else Enclosure.__mul__, map(self, node.args))
        if node.is_Pow:
            return self._power(self(node.base), node.exp)
        if node.func in _COMPLEX:
            return _COMPLEX[node.func](self(node.args[0]))
        if node.func in _REAL and self(node.args[0]).is_real:
            return Enclosure(_REAL[node.func](self(node.args[0]).real))
        parts = [*node.ap, *node.bq, node.argument] if isinstance(node, sympy.hyper) else node.args
        if (cuts := cuts_of(node)) is not None and all(self(p).is_real for p in parts):
            return Enclosure(REALS) if all(self(cut).is_nonnegative for cut in cuts) else ANYTHING
        return Enclosure(REALS) if isinstance(node, sympy.CRootOf) and node.is_real else ANYTHING

    def _power(self, base: Enclosure, exponent: Expr) -> Enclosure:
        if exponent.is_Integer:
            return base ** int(exponent)
        if exponent.is_Rational and exponent.q == 2:
            return _root(base) ** exponent.p
        if exponent.is_integer and base.is_real and not base.is_nonnegative:
            return Enclosure(REALS)
        return _exp(_log(base) * self(exponent))


def _rounded(end: End | int, rounding: str) -> Any:
    if isinstance(end, float):
        return libmp.from_float(end)
    return libmp.from_rational(end.numerator, end.denominator, _BITS, rounding)


def _atom(node: Expr) -> Enclosure:
    if node.is_Rational or node.is_Float:
        exact = sympy.Rational(node)
        return Enclosure(Interval.of(*[Fraction(exact.p, exact.q)] * 2))
    if node.is_Symbol and node.is_real:
        return Enclosure(NONNEGATIVE if node.is_nonnegative else -NONNEGATIVE if node.is_nonpositive else REALS)
    if node is sympy.E:
        return _exp(Enclosure(ONE))
    return {sympy.I: _I, sympy.pi: Enclosure(_PI)}.get(node, Enclosure(REALS) if node.is_real else ANYTHING)


def _wave(angle: Interval, function: Callable) -> Interval:
    return angle.through(function) if angle.tamed == angle else _UNIT


def _exp(z: Enclosure) -> Enclosure:
    size = Enclosure(z.real.tamed.through(libmpi.mpi_exp))
    if z.is_real:
        return size
    return size * Enclosure(_wave(z.imaginary, libmpi.mpi_cos), _wave(z.imaginary, libmpi.mpi_sin))


def _log(z: Enclosure) -> Enclosure:
    if z.is_real:
        angle = ZERO if z.real.is_nonnegative else _PI if z.real.sign else _PI * (_UNIT & NONNEGATIVE)
        return Enclosure(z.real.through(libmpi.mpi_abs).through(libmpi.mpi_log), angle)
    if z.real.sign > 0:
        angle = (z.imaginary * z.real**-1).through(libmpi.mpi_atan)
    elif side := z.imaginary.sign:
        angle = _PI * _HALF * Interval.of(side, side) + -(z.real * z.imaginary**-1).through(libmpi.mpi_atan)
    else:
        angle = _PI * _UNIT
    return Enclosure(z.norm.through(libmpi.mpi_log) * _HALF, angle)


def _root(z: Enclosure) -> Enclosure:
    if z.is_real:
        parts = (ZERO if part.sign < 0 else part & NONNEGATIVE for part in (z.real, -z.real))
        return Enclosure(*(part.through(libmpi.mpi_sqrt) for part in parts))
    root = _exp(_log(z) * Enclosure(_HALF))
    return Enclosure(root.real & NONNEGATIVE, root.imaginary)


def _hyperbolic(z: Enclosure, sign: int) -> Enclosure:
    """cosh for a sign of 1, and sinh for -1."""
    back = _exp(z * Enclosure(-ONE))
    value = (_exp(z) + (back if sign > 0 else back * Enclosure(-ONE))) * Enclosure(_HALF)
    return Enclosure(value.real & (ONE + NONNEGATIVE)) if sign > 0 and z.is_real else value


def _tanh(x: Interval) -> Interval:
    return (ONE + -((ONE + ONE) * (_exp(Enclosure(x + x)).real + ONE) ** -1)) & _UNIT


def _floor(x: Interval) -> Interval:
    return Interval(libmp.mpf_floor(x.low), libmp.mpf_floor(x.high))


_COMPLEX: dict[type, Callable[[Enclosure], Enclosure]] = {
    sympy.exp: _exp,
    sympy.log: _log,
    sympy.cosh: lambda z: _hyperbolic(z, 1),
    sympy.sinh: lambda z: _hyperbolic(z, -1),
    sympy.cos: lambda z: Enclosure(_wave(z.real, libmpi.mpi_cos)) if z.is_real else _hyperbolic(z * _I, 1),
    sympy.sin: lambda z: Enclosure(_wave(z.real, libmpi.mpi_sin)) if z.is_real else _hyperbolic(z * _I, -1) * _I**3,
    sympy.Abs: lambda z: Enclosure(z.real.through(libmpi.mpi_abs)) if z.is_real else _root(Enclosure(z.norm)),
    sympy.conjugate: lambda z: Enclosure(z.real, -z.imaginary),
    sympy.re: lambda z: Enclosure(z.real),
    sympy.im: lambda z: Enclosure(z.imaginary),
}
_REAL: dict[type, Callable[[Interval], Interval]] = {
    sympy.tan: lambda x: _wave(x, libmpi.mpi_sin) * _wave(x, libmpi.mpi_cos) ** -1,
    sympy.tanh: _tanh,
    sympy.atan: lambda x: x.through(libmpi.mpi_atan),
    sympy.sign: lambda x: Interval.of(x.sign, x.sign) if x.sign else _UNIT,
    sympy.floor: _floor,
    sympy.erf: lambda _: _UNIT,
    sympy.erfc: lambda _: _UNIT + ONE,
}
