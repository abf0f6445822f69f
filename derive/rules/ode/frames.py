"""Rational changes of variable that put an equation's special points at 0 and infinity, and undo a symmetry."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import gcd, prod

from derive.rules.ode.equation import Ode, rewritten
from derive.rules.ode.local import is_regular
from derive.rules.ode.rational import Fraction, Polynomial, centroid, compose, degree, power


@dataclass(frozen=True)
class Frame:
    """An equation in a new variable, which is given as a function of the first one. The gauge is not tracked."""

    ode: Ode
    variable: Fraction

    @property
    def normal(self) -> "Frame":
        return replace(self, ode=self.ode.normal)

    def changed(self, old: Fraction, new: Fraction) -> "Frame":
        return Frame(self.ode.changed(old), compose(new, self.variable))

    @cached_property
    def scaled(self) -> list[Fraction]:
        """The coefficients of T^k D^k."""
        return [c * power(self.ode.t, self.ode.order - k) for k, c in enumerate(self.ode.coefficients)]

    @cached_property
    def symmetry(self) -> int:
        """The largest k for which the equation is rational in T^k; 0 for Euler's equation."""
        return gcd(*(monomial[0] for c in self.scaled for part in (c.numer, c.denom) for monomial in part))

    @property
    def descended(self) -> "Frame":
        """In the variable T^symmetry."""
        k, ode = self.symmetry, self.ode
        if k < 2:
            return self

        def deflated(polynomial: Polynomial) -> Polynomial:
            return polynomial.new({(first // k, *rest): c for (first, *rest), c in polynomial.items()})

        coefficients = rewritten(ode.coefficients, speed=k * ode.t ** (k - 1))
        lower = [c.new(deflated(c.numer), deflated(c.denom)) for c in coefficients]
        return Frame(replace(ode, coefficients=tuple(lower)), self.variable**k)


@lru_cache(maxsize=16)
def normal_frames(ode: Ode) -> tuple[Frame, ...]:
    return tuple(centred(Frame(ode.normal, ode.t), normalise=True))


def centred(frame: Frame, normalise: bool) -> Iterator[Frame]:
    """The Mobius maps that send one candidate for a fixed point to infinity, and another to 0."""
    t = frame.ode.t
    for pole in _poles(frame.ode):
        moved = frame if pole is None else frame.changed(centroid(pole) + 1 / t, 1 / (t - centroid(pole)))
        moved = moved.normal if normalise else moved
        for centre in _centres(moved.ode):
            yield moved.changed(t + centre, t - centre)


def _poles(ode: Ode) -> list[Polynomial | None]:
    """The standard equations have at most one irregular point, and have it at infinity."""
    places = [None, *ode.places]
    irregular = [place for place in places if not is_regular(ode, place)]
    candidates = irregular or places if len(irregular) < 2 else []
    return [place for place in candidates if place is None or place.degree() == 1]


def _centres(ode: Ode) -> list[Fraction]:
    """A rotation fixes the mean of the singular points, or failing those the mean of a coefficient's zeros."""
    if not ode.places:
        return [next((centroid(c.numer) for c in ode.coefficients if c and degree(c) > 0), ode.field.zero)]
    others = [centroid(place) for place in ode.places if place.degree() == 1] if ode.order > 2 else []
    return list(dict.fromkeys([centroid(prod(ode.places)), *others]))
