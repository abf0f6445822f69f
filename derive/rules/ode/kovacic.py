"""Liouvillian solutions of second order that come as a conjugate pair (the second case of Kovacic's method).

If the product w of two solutions of y'' = r y is exponential, then E = r - (w'/w)'/2 - (w'/w)^2/4 is rational, and
the solutions are E^(-1/4) exp(+-integral of sqrt(E)): the WKB formula is exact.
"""

from collections.abc import Iterator

import sympy
from sympy import Expr, S

from derive.rules.ode.basis import Basis, nonzero
from derive.rules.ode.branches import Site, constant_root, looks_negative
from derive.rules.ode.equation import Ode
from derive.rules.ode.exponential import Exponential, exponential_solutions
from derive.rules.ode.quadrature import integral
from derive.rules.ode.rational import Fraction, centroid, compose, degree, factored, is_constant, leading, slope
from derive.rules.ode.symmetric import symmetric_power
from derive.rules.ode.wronskian import gauge


def by_conjugate_pair(ode: Ode) -> Iterator[Basis]:
    r, site = -ode.normal.coefficients[0], ode.site
    for product in exponential_solutions(ode.with_coefficients(symmetric_power(r, 2))):
        rate = product.logarithmic_derivative
        if square := r - slope(rate) / 2 - rate**2 / 4:
            scale = site.split(factored(square))[0]
            pair = waves(scale, _phase(square, site))
            basis = Basis(pair, "Kovacic's method", nonzero(scale, factored(leading(square))))
            yield basis.times(gauge(ode, S.One) * site.raised(factored(square), -S.One / 4))
            return


def waves(square: Expr, phase: Expr) -> tuple[Expr, Expr]:
    """Solutions of Y'' = square Y, at `phase`."""
    if looks_negative(square):
        angle = constant_root(-square) * phase
        return sympy.cos(angle), sympy.sin(angle)
    return growth(constant_root(square), phase), growth(-constant_root(square), phase)


def growth(rate: Expr, phase: Expr) -> Expr:
    """exp(rate * phase), with powers for the logarithms."""
    parts = [term.as_independent(sympy.log, as_Add=False) for term in sympy.Add.make_args(phase)]
    return sympy.Mul(
        *(f.args[0] ** (rate * c) if isinstance(f, sympy.log) else sympy.exp(rate * c * f) for c, f in parts)
    )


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
