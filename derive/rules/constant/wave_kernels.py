"""E[e^(z·x + conj(z)·x')] in closed form, for the priors that the exponential families have."""

from collections.abc import Callable
from functools import partial

import sympy
from sympy import Expr, I, Matrix

from derive.complex_parts import conjugate, is_plainly_real, split
from derive.family import Family
from derive.operator import Operator
from derive.priors import Normal, length
from derive.rules.constant.normal_form import Elliptic
from derive.rules.constant.signs import usual_sign


def gaussian(operator: Operator, family: Family) -> Callable[[], Expr] | None:
    """The Gaussian integral, if the rates are at most quadratic in normal weights."""
    symbols = [weight.symbol for weight in family.weights]
    rates = family.rates or ()
    if all(z.is_polynomial(*symbols) and sympy.Poly(z, *symbols).total_degree() <= 2 for z in rates):
        return partial(_gaussian, operator, family)
    return None


def spherical(operator: Operator, form: Elliptic, wavenumber: Expr) -> Expr:
    """The mean over unit vectors n of e^(v·n): cos, J0 or sinc for an imaginary v, and their hyperbolic twins."""
    here, there = form.normal(operator.variables), form.normal(operator.primed)
    rate = wavenumber / I
    if _is_usually_real(rate):
        mean = _radial(form.dimension, rate * _norm(here - there), oscillating=True)
    elif _is_usually_real(wavenumber):
        mean = _radial(form.dimension, wavenumber * _norm(here + there), oscillating=False)
    else:
        v = wavenumber * here + conjugate(wavenumber) * there
        mean = sympy.hyper([], [sympy.Rational(form.dimension, 2)], v.dot(v) / 4)
    return mean * _outer_factors(operator, form)


def harmonic(operator: Operator, form: Elliptic, turn: int | None) -> Expr:
    """e^(X·X') times the spherical mean, one dimension down, of the area that X and X' span."""
    here, there = (form.normal(point) / form.length for point in (operator.variables, operator.primed))
    areas = Matrix([here[j] * there[k] - here[k] * there[j] for k in range(form.dimension) for j in range(k)])
    if form.dimension > 2:
        mean = _radial(form.dimension - 1, _norm(areas), oscillating=True)
    else:
        mean = sympy.cos(sympy.expand(areas[0])) if turn is None else sympy.exp(-I * turn * sympy.expand(areas[0]))
    return sympy.exp(sympy.expand(here.dot(there))) * mean * _outer_factors(operator, form)


def _gaussian(operator: Operator, family: Family) -> Expr:
    symbols = [weight.symbol for weight in family.weights]
    pairs = zip(family.rates or (), operator.variables, operator.primed, strict=True)
    exponent = sympy.Add(*(z * x + _conjugate_as_usual(z) * y for z, x, y in pairs))
    origin = dict.fromkeys(symbols, 0)
    slopes = Matrix([exponent.diff(w) for w in symbols])
    prior = sympy.diag(*(w.prior.std**-2 for w in family.weights if isinstance(w.prior, Normal)))
    precision = (prior - slopes.jacobian(symbols)).applyfunc(sympy.factor_terms)
    slope = slopes.xreplace(origin).applyfunc(sympy.factor_terms)
    if precision.is_diagonal():
        terms = [b**2 / (2 * p) for b, p in zip(slope, precision.diagonal(), strict=True)]
        volume = sympy.Mul(*(sympy.sqrt(p / q) for p, q in zip(precision.diagonal(), prior.diagonal(), strict=True)))
    else:
        determinant = precision.det(method="berkowitz")
        # Factoring over the Gaussian rationals may never end.
        determinant = sympy.factor_terms(sympy.expand(determinant)) if precision.has(I) else sympy.factor(determinant)
        terms = [slope.dot(precision.adjugate(method="berkowitz") * slope) / (2 * determinant)]
        volume = sympy.sqrt(determinant / prior.det())
        if len(symbols) > 2 and precision.has(I):  # The determinant may wind past the cut, and no pivot does.
            minors = [sympy.expand(precision[:k, :k].det(method="berkowitz")) for k in range(len(symbols) + 1)]
            pivots = zip(minors[1:], minors, prior.diagonal(), strict=False)
            volume = sympy.Mul(*(sympy.sqrt(a / (b * q)) for a, b, q in pivots))
    constant = sympy.factor_terms(exponent.xreplace(origin))
    mean = sympy.exp(sympy.Add(*map(_without_i_squared, terms)) + constant) / volume
    return (mean + mean.xreplace({I: -I})) / 2 if family.part == "both" else mean


def _without_i_squared(term: Expr) -> Expr:
    """(i a + i b)² as -(a + b)²."""
    squares = {power: split(power.base) for power in term.atoms(sympy.Pow) if power.exp == 2}
    return term.xreplace({power: -(parts[1] ** 2) for power, parts in squares.items() if parts and parts[0] == 0})


def _outer_factors(operator: Operator, form: Elliptic) -> Expr:
    """The gauge, and a Gaussian along each coordinate that the factor ignores."""
    x, y = operator.variables, operator.primed
    gauge = sum(z * x[k] + conjugate(z) * y[k] for k, z in zip(form.axes, form.gauge, strict=True))
    idle = sum((x[k] - y[k]) ** 2 / (2 * length(k) ** 2) for k in range(len(x)) if k not in form.axes)
    return sympy.exp(sympy.factor_terms(gauge) - idle)


def _radial(dimension: int, radius: Expr, oscillating: bool) -> Expr:
    if dimension == 3:
        return (sympy.sin if oscillating else sympy.sinh)(radius) / radius
    order = sympy.Rational(dimension, 2) - 1
    bessel = sympy.besselj if oscillating else sympy.besseli
    return sympy.gamma(order + 1) * (2 / radius) ** order * bessel(order, radius)


def _norm(vector: Matrix) -> Expr:
    return sympy.sqrt(sum(sympy.factor_terms(entry) ** 2 for entry in vector))


def _is_usually_real(expression: Expr) -> bool:
    return _conjugate_as_usual(expression) == expression


def _conjugate_as_usual(expression: Expr) -> Expr:
    """The conjugate, where what stands under a root has its usual sign."""
    roots = [p for p in expression.atoms(sympy.Pow) if not p.exp.is_integer and is_plainly_real(p.base)]
    names = {root: sympy.Dummy(positive=True) for root in roots if usual_sign(root.base) > 0}
    return conjugate(expression.xreplace(names)).xreplace({name: root for root, name in names.items()})
