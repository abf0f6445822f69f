"""Rational changes of variable that put an equation's special points at 0 and infinity, and undo a symmetry."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import gcd, prod

from derive.budget import remembered
from derive.rules.ode.algebra.equation import Ode, rewritten
from derive.rules.ode.algebra.local import falling, indicial_polynomial, irregular_places, singular_count
from derive.rules.ode.algebra.rational import Fraction, Polynomial, centroid, compose, degree, power


@dataclass(frozen=True)
class TransformedOde:
    """An equation in a new variable, which is given as a function of the first one. The gauge is not tracked."""

    ode: Ode
    variable: Fraction

    @property
    def normal(self) -> TransformedOde:
        return replace(self, ode=self.ode.normal)

    def changed(self, old: Fraction, new: Fraction) -> TransformedOde:
        return TransformedOde(self.ode.changed(old), compose(new, self.variable))

    @cached_property
    def scaled(self) -> list[Fraction]:
        """The coefficients of T^k D^k."""
        return [c * power(self.ode.t, self.ode.order - k) for k, c in enumerate(self.ode.coefficients)]

    @cached_property
    def symmetry(self) -> int:
        """The largest k for which the equation is rational in T^k; 0 for Euler's equation."""
        return gcd(*(monomial[0] for c in self.scaled for part in (c.numer, c.denom) for monomial in part))

    @cached_property
    def descended(self) -> TransformedOde:
        """In the variable T^symmetry."""
        k, ode = self.symmetry, self.ode

        def deflated(polynomial: Polynomial) -> Polynomial:
            return polynomial.new({(first // k, *rest): c for (first, *rest), c in polynomial.items()})

        coefficients = rewritten(ode.coefficients, speed=k * ode.t ** (k - 1))
        lower = [c.new(deflated(c.numer), deflated(c.denom)) for c in coefficients]
        return TransformedOde(replace(ode, coefficients=tuple(lower)), self.variable**k)


def frames(ode: Ode, normalise: bool = True) -> Iterator[TransformedOde]:
    """The centred frames of the equation, and of each quotient by its symmetries."""
    for quotient in quotients(ode, normalise):
        yield from _centred(quotient, normalise)


def quotients(ode: Ode, normalise: bool = True) -> Iterator[TransformedOde]:
    """The equation itself, then what is left of it as its rotations are divided out."""

    def descend(frame: TransformedOde) -> Iterator[TransformedOde]:
        yield frame
        # Some equations with three regular points have an endless chain of quotients.
        is_last = not irregular_places(frame.ode) and singular_count(frame.ode.normal) <= 3
        for lower in (centred.descended for centred in _centred(frame, normalise) if centred.symmetry > 1):
            lower = lower.normal if normalise else lower
            yield from [lower] if is_last else descend(lower)

    return descend(TransformedOde(ode.normal if normalise else ode, ode.t))


@remembered
def _centred(frame: TransformedOde, normalise: bool) -> tuple[TransformedOde, ...]:
    """The Mobius maps that send one candidate for a fixed point to infinity, and another to 0."""
    t, found = frame.ode.t, []
    for pole in _poles(frame.ode):
        moved = frame if pole is None else frame.changed(centroid(pole) + 1 / t, 1 / (t - centroid(pole)))
        moved = moved.normal if normalise else moved
        found += [moved.changed(t + centre, t - centre) for centre in _centres(moved.ode)]
    return tuple(found)


def _poles(ode: Ode) -> list[Polynomial | None]:
    """The standard equations have at most one irregular point, and have it at infinity."""
    irregular = irregular_places(ode)
    candidates = [] if len(irregular) > 1 else irregular or _fixed_points(ode.normal)
    return [place for place in candidates if place is None or place.degree() == 1]


def _fixed_points(normal: Ode) -> list[Polynomial | None]:
    """A rotation fixes two points, and takes each other singular point to one with the same exponents."""
    places = [None, *normal.places]
    kinds = {place: indicial_polynomial(normal, place) for place in places}
    ordinary, counts = falling(normal.t, normal.order), Counter(kinds.values())
    lonely = [p for p in places if counts[kinds[p]] == 1 and (p.degree() == 1 if p else kinds[p] != ordinary)]
    if not lonely or (normal.order > 2 and singular_count(normal) == 3):
        return places
    return lonely[:1] if len(lonely) <= 2 else []


def _centres(ode: Ode) -> list[Fraction]:
    """A rotation fixes the mean of the singular points, or failing those the mean of a coefficient's zeros."""
    if not ode.places:
        return [next((centroid(c.numer) for c in ode.coefficients if c and degree(c) > 0), ode.field.zero)]
    others = [centroid(place) for place in ode.places if place.degree() == 1] if ode.order > 2 else []
    return list(dict.fromkeys([centroid(prod(ode.places)), *others]))
