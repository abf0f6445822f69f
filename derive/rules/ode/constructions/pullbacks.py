"""Recognising an equation as the pull-back of a hypergeometric one by a rational function."""

from collections.abc import Iterator
from itertools import chain

import sympy
from sympy import S

from derive.rules.ode.algebra.characteristic import characteristic_roots
from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.frames import frames
from derive.rules.ode.algebra.local import irregular_places, on_powers
from derive.rules.ode.algebra.rational import cleared, degree, factored, is_constant, leading, terms
from derive.rules.ode.basis import OdeBasis
from derive.rules.ode.branches import constant_root
from derive.rules.ode.constructions.bessel import familiar_bases
from derive.rules.ode.constructions.gauss import gauss_matches
from derive.rules.ode.constructions.hypergeometric import Hypergeometric, series_bases


def by_bessel_functions(ode: Ode) -> Iterator[OdeBasis]:
    for equation in _two_term_matches(ode):
        if not equation.upper:
            yield from equation.lifted(familiar_bases(equation, ode.site), ode)


def by_hypergeometric_series(ode: Ode) -> Iterator[OdeBasis]:
    matches = _two_term_matches(ode)
    if ode.order == 2:
        matches = chain((match for match in matches if not match.upper), _kummer_matches(ode), gauss_matches(ode))
    for equation in matches:
        yield from equation.lifted(series_bases(equation, ode.site), ode)


def _two_term_matches(ode: Ode) -> Iterator[Hypergeometric]:
    """Where the operator is P(T D) - T Q(T D), in some frame."""
    if ode.order == 2 and not irregular_places(ode.normal):
        return
    ungauged = frames(ode, normalise=False) if ode.order > 2 else ()
    for frame in chain(frames(ode), ungauged):
        coefficients = cleared(frame.scaled)
        if max(c.degree() for c in coefficients) != 1:
            continue
        p, q = (on_powers([ode.field(c.coeff_wrt(0, j)) for c in coefficients]) for j in (0, 1))
        if p and degree(p) == ode.order and (ode.order > 2 or degree(q) == 0):
            exponents = characteristic_roots(p.numer)
            if ode.order == 2 and (exponents[0] - exponents[1]).could_extract_minus_sign():
                exponents.reverse()
            upper = tuple(-root for root in characteristic_roots(q.numer))
            yield Hypergeometric(upper, tuple(exponents), factored(-leading(q) / leading(p) * frame.variable))


def _kummer_matches(ode: Ode) -> Iterator[Hypergeometric]:
    """Where the normal form is Whittaker's, T^2 y'' = (a T^2 + b T + c) y, in some frame."""
    for frame in frames(ode) if irregular_places(ode.normal) else ():
        quadratic = -frame.scaled[0]
        if not quadratic or degree(quadratic) != 2 or not is_constant(scale := ode.field(quadratic.denom)):
            continue
        c, b, a = (terms(quadratic.numer).get(k, ode.field.zero) / scale for k in range(3))
        gap, variable = constant_root(factored(1 + 4 * c)), factored(frame.variable)
        rate = constant_root(factored(4 * a)) * ode.site.sign(variable)
        for signed in (rate, -rate):
            upper = (sympy.factor_terms(factored(b) / signed),)
            yield Hypergeometric(upper, (S.Half + gap / 2, S.Half - gap / 2), signed * variable)
