"""Liouvillian solutions of second order that come as a conjugate pair (the second case of Kovacic's method).

If the product w of two solutions of y'' = r y is exponential, then E = r - (w'/w)'/2 - (w'/w)^2/4 is rational, and
the solutions are E^(-1/4) exp(+-integral of sqrt(E)): the WKB formula is exact.
"""

from collections.abc import Iterator

import sympy
from sympy import Expr, S

from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.exponential import Exponential, exponential_solutions
from derive.rules.ode.algebra.quadrature import integral
from derive.rules.ode.algebra.rational import Fraction, centroid, compose, degree, factored, is_constant, leading, slope
from derive.rules.ode.algebra.wronskian import gauge
from derive.rules.ode.basis import OdeBasis, nonzero
from derive.rules.ode.branches import Site
from derive.rules.ode.constructions.symmetric import symmetric_power
from derive.rules.ode.waves import waves


def by_conjugate_pair(ode: Ode) -> Iterator[OdeBasis]:
    r, site = -ode.normal.coefficients[0], ode.site
    for product in exponential_solutions(ode.with_coefficients(symmetric_power(r, 2))):
        rate = product.logarithmic_derivative
        if square := r - slope(rate) / 2 - rate**2 / 4:
            scale = site.split(factored(square))[0]
            pair = waves(scale, _phase(square, site))
            basis = OdeBasis(pair, "Kovacic's method", nonzero(scale, factored(leading(square))))
            yield basis.times(gauge(ode, S.One) * site.raised(factored(square), -S.One / 4))
            return


def _phase(square: Fraction, site: Site) -> Expr:
    """The integral of the root of `square` without its constant factor."""
    root = site.raised(factored(square), S.Half)
    if (arcsine := _arcsine(square, site)) is not None:
        return arcsine
    parts = integral(Exponential(square.field.one, slope(square) / square / 2), site)
    return sympy.Add(*(site.collected(root * factored(coefficient) * function) for coefficient, function in parts))


def _arcsine(square: Fraction, site: Site) -> Expr | None:
    """The familiar form of the phase, where `square` is the reciprocal of a downward parabola."""
    parabola = 1 / square
    if degree(parabola) != 2 or not is_constant(parabola.field(parabola.denom)):
        return None
    scale, top = site.split(factored(square))[0], centroid(parabola.numer)
    curvature, height = -scale * factored(leading(parabola)), scale * factored(compose(parabola, top))
    if not (curvature.is_positive and height.is_positive):
        return None
    return sympy.asin((site.variable - top.as_expr()) * sympy.sqrt(curvature / height)) / sympy.sqrt(curvature)
