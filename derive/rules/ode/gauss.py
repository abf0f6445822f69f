"""Second-order equations with three regular singular points, at once or after their symmetries are divided out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import sympy
from sympy import Expr, S

from derive.rules.ode.branches import Site, constant_root
from derive.rules.ode.characteristic import characteristic_roots
from derive.rules.ode.equation import Ode
from derive.rules.ode.frames import Frame, centred
from derive.rules.ode.hypergeometric import Hypergeometric
from derive.rules.ode.local import indicial_coefficients, is_regular
from derive.rules.ode.rational import T, degree, factored, leading


@dataclass(frozen=True)
class _Point:
    position: Expr | None
    """None is infinity."""
    gap: Expr
    """The difference of the two exponents."""


def gauss_matches(ode: Ode) -> list[Hypergeometric]:
    """One for each way to send the points to 0, 1 and infinity, the most convenient first."""
    normal = ode.normal
    if not all(is_regular(normal, place) for place in (None, *normal.places)):
        return []
    matches = [
        _match(*order, factored(frame.variable))
        for frame in _three_point_frames(Frame(normal, ode.t))
        for order in permutations(_points(frame.ode))
    ]
    return sorted(dict.fromkeys(matches), key=lambda match: _inconvenience(match, ode.site))


def _three_point_frames(frame: Frame) -> Iterator[Frame]:
    count = _count(frame.ode)
    if count == 3:
        yield frame
    for candidate in centred(frame, normalise=True) if count >= 3 else ():
        if candidate.symmetry > 1:
            lower = candidate.descended.normal
            if count > 3:
                yield from _three_point_frames(lower)
            elif _count(lower.ode) == 3:
                yield lower


def _count(normal: Ode) -> int:
    return sum(place.degree() for place in normal.places) + _is_singular_at_infinity(normal)


def _is_singular_at_infinity(normal: Ode) -> bool:
    return bool(normal.coefficients[0]) and degree(normal.coefficients[0]) > -4


def _points(normal: Ode) -> Iterator[_Point]:
    for place in normal.places:
        square = factored(1 - 4 * indicial_coefficients(normal, place)[0])
        for position in characteristic_roots(place) if place.degree() < 3 else ():
            yield _Point(position, constant_root(sympy.expand(square.xreplace({T: position}))))
    if _is_singular_at_infinity(normal):
        q = normal.coefficients[0]
        yield _Point(None, constant_root(factored(1 - 4 * leading(q))) if degree(q) == -2 else S.One)


def _match(zero: _Point, one: _Point, pole: _Point, variable: Expr) -> Hypergeometric:
    def distance(a: Expr | None, b: Expr | None) -> Expr:
        return S.One if a is None or b is None else a - b

    ratio = distance(variable, zero.position) / distance(variable, pole.position)
    z = sympy.factor(ratio * distance(one.position, pole.position) / distance(one.position, zero.position))
    middle = (1 + zero.gap + one.gap) / 2
    return Hypergeometric((middle + pole.gap / 2, middle - pole.gap / 2), (S.Zero, -zero.gap), z)


def _inconvenience(match: Hypergeometric, site: Site) -> tuple[bool | float, ...]:
    """Prefer a real argument off the cut, exponents that cannot collide, and a small and plain argument."""
    value, gap = site.value(match.z), match.exponents[1]
    size = abs(complex(value)) if value.is_number and value.is_finite else 1.0
    on_cut = bool((value - 1).is_nonnegative)
    is_plain = bool(match.z.is_polynomial(T))
    return on_cut, match.z.has(sympy.I), gap.is_integer is not False, not is_plain, size, sympy.count_ops(match.z)
