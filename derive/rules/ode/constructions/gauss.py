"""Second-order equations with three regular singular points, at once or after their symmetries are divided out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import sympy
from sympy import Expr, S

from derive.rules.ode.algebra.characteristic import characteristic_roots
from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.frames import quotients
from derive.rules.ode.algebra.local import (
    indicial_coefficients,
    irregular_places,
    is_singular_at_infinity,
    singular_count,
)
from derive.rules.ode.algebra.rational import T, degree, factored, leading
from derive.rules.ode.branches import Site, constant_root
from derive.rules.ode.constructions.hypergeometric import Hypergeometric


@dataclass(frozen=True)
class _Point:
    position: Expr | None
    """None is infinity."""
    gap: Expr
    """The difference of the two exponents."""


def gauss_matches(ode: Ode) -> list[Hypergeometric]:
    """One for each way to send the points to 0, 1 and infinity, the most convenient first."""
    normal = ode.normal
    if irregular_places(normal):
        return []
    matches = [
        _match(zero, one, pole, factored(frame.variable))
        for frame in quotients(ode)
        if singular_count(frame.ode) == 3 and all(place.degree() < 3 for place in frame.ode.places)
        for zero, one, pole in permutations(_points(frame.ode))
    ]
    return sorted(dict.fromkeys(matches), key=lambda match: _inconvenience(match, ode.site))


def _points(normal: Ode) -> Iterator[_Point]:
    for place in normal.places:
        square = factored(1 - 4 * indicial_coefficients(normal, place)[0])
        positions = characteristic_roots(place)
        if square.has(T) and len(positions) == 2:
            yield from map(_Point, positions, _conjugate_roots(square, *positions), strict=True)
        else:
            yield from (_Point(position, constant_root(square.xreplace({T: position}))) for position in positions)
    if is_singular_at_infinity(normal):
        q = normal.coefficients[0]
        yield _Point(None, constant_root(factored(1 - 4 * leading(q))) if degree(q) == -2 else S.One)


def _conjugate_roots(line: Expr, first: Expr, second: Expr) -> list[Expr]:
    """Square roots of a linear function at two conjugate points, without a root under a root where that can be."""
    middle, odd = sympy.factor(line.xreplace({T: (first + second) / 2})), line.diff(T) * (first - second) / 2
    norm = constant_root(middle**2 - odd**2)
    if not all(power.exp.is_Integer for power in norm.atoms(sympy.Pow)) or norm.has(sympy.I):
        return [constant_root(middle + odd), constant_root(middle - odd)]
    even = constant_root((middle + norm) / 2)
    return [even + sympy.factor(odd / even / 2), even - sympy.factor(odd / even / 2)]


def _match(zero: _Point, one: _Point, pole: _Point, variable: Expr) -> Hypergeometric:
    def distance(a: Expr | None, b: Expr | None) -> Expr:
        return S.One if a is None or b is None else a - b

    ratio = distance(variable, zero.position) / distance(variable, pole.position)
    z = sympy.factor(ratio * distance(one.position, pole.position) / distance(one.position, zero.position))
    middle = (1 + zero.gap + one.gap) / 2
    return Hypergeometric((middle + pole.gap / 2, middle - pole.gap / 2), (S.Zero, -zero.gap), z)


def _inconvenience(match: Hypergeometric, site: Site) -> tuple[bool | float, ...]:
    """Prefer a real argument, exponents that cannot collide, and a small and plain argument."""
    value, gap = site.value(match.z), match.exponents[1]
    size = abs(complex(value)) if value.is_number and value.is_finite else 1.0
    is_plain = bool(match.z.is_polynomial(T))
    return match.z.has(sympy.I), gap.is_integer is not False, not is_plain, size, sympy.count_ops(match.z)
