"""Exponential families e^(z(w)·x): parametrisations of the hypersurface on which a factor of the symbol vanishes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import sympy
from sympy import Expr, I, Matrix

from derive.complex_parts import conjugate, is_plainly_real
from derive.family import Family, Part, Root
from derive.operator import Operator
from derive.priors import Normal, Uniform, Weight, length
from derive.rules.constant import wave_kernels
from derive.rules.constant.factors import Factor
from derive.rules.constant.normal_form import Elliptic, elliptic
from derive.rules.constant.signs import nonzero, square_root, usual_sign
from derive.shapes import BoundaryWaves, ComplexWaves, Waves

ZERO, ONE = sympy.S.Zero, sympy.S.One


def sheets(operator: Operator, factor: Factor) -> list[Family]:
    """The primary families first. Each has the single profile (1,), and a closed kernel for that profile if any."""
    form = elliptic(factor)
    evolution = None if form else _evolution_axis(operator, factor)
    if form:
        families = _isotropic(operator, form)
    else:
        assert evolution is not None
        families = solved_for(operator, factor, evolution)
        spiralling = solved_for(operator, factor, evolution, growing=True)
        families += [_secondary(family, "complex waves", "complex waves", ComplexWaves()) for family in spiralling]
    for axis in factor.axes:
        if axis != evolution and factor.degree > 1:
            name = f"boundary waves along {operator.coords[axis]}"
            families += [
                _secondary(f, name, "boundary waves", BoundaryWaves()) for f in solved_for(operator, factor, axis)
            ]
    return families


def solved_for(operator: Operator, factor: Factor, axis: int, growing: bool = False) -> list[Family]:
    """Free frequencies along the other coordinates, real unless `growing`, and the rate along `axis` solved for."""
    others = [k for k in range(len(operator.coords)) if k != axis]
    weights = free_frequencies(operator, "w", others)
    rates = {k: I * weight.symbol for k, weight in zip(others, weights, strict=True)}
    if growing:
        growths = free_frequencies(operator, "g", others)
        rates = {k: rates[k] + growth.symbol for k, growth in zip(others, growths, strict=True)}
        weights += growths
    coefficients = _coefficients_along(factor, axis, rates)
    conditions = nonzero([sympy.gcd_list(_coefficients_along(factor, axis, None)[0].coeffs())])
    solutions = _explicit_roots(coefficients, [weight.symbol for weight in weights])
    if solutions is None:
        z = operator.fresh("z", complex=True)
        root = Root(z, sympy.Add(*(c * z**k for k, c in enumerate(reversed(coefficients)))))
        return [replace(_waves(operator, {**rates, axis: z}, weights), root=root, conditions=conditions)]
    mirrored = {w.symbol: -w.symbol for w in weights[: len(others)]}
    if not operator.is_complex and len(solutions) == 2 and conjugate(solutions[0].xreplace(mirrored)) == solutions[1]:
        del solutions[1]
    families = [replace(_waves(operator, {**rates, axis: z}, weights), conditions=conditions) for z in solutions]
    return [replace(f, closed_kernel=wave_kernels.gaussian(operator, f)) for f in families]


def free_frequencies(operator: Operator, stem: str, axes: Sequence[int]) -> tuple[Weight, ...]:
    """A normal weight for each axis, on the scale of its inverse length."""
    return tuple(Weight(operator.fresh(f"{stem}_{operator.coords[k]}"), Normal(ZERO, 1 / length(k))) for k in axes)


def free_waves(operator: Operator, name: str) -> Family:
    """exp(i w·x), with a free frequency along every coordinate."""
    return _waves(operator, {}, (), name)


def _evolution_axis(operator: Operator, factor: Factor) -> int:
    """Time if the factor has it; otherwise the lowest degree, and among those a sign that stands alone."""
    if "t" in operator.coords and operator.coords.index("t") in factor.axes:
        return operator.coords.index("t")
    leading = {axis: _coefficients_along(factor, axis, None)[0] for axis in factor.axes}
    signs = {axis: usual_sign(p.LC()) if is_plainly_real(p.LC()) else 0 for axis, p in leading.items()}
    degrees = factor.polynomial.degree_list()
    return min(
        factor.axes, key=lambda k: (not leading[k].is_ground, degrees[k], list(signs.values()).count(signs[k]), -k)
    )


def _coefficients_along(factor: Factor, axis: int, rates: Mapping[int, Expr] | None) -> list:
    """The coefficients of the powers of one rate, highest first: at the other `rates`, or as polynomials in them."""
    degree = factor.polynomial.degree_list()[axis]
    groups: list[dict[tuple[int, ...], Expr]] = [{} for _ in range(degree + 1)]
    for powers, coefficient in factor.polynomial.terms():
        groups[degree - powers[axis]][*powers[:axis], 0, *powers[axis + 1 :]] = coefficient
    if rates is None:
        return [sympy.Poly.from_dict(groups[0], *factor.polynomial.gens)]
    return [
        sympy.Add(*(c * sympy.Mul(*(z ** powers[k] for k, z in rates.items())) for powers, c in group.items()))
        for group in groups
    ]


def _explicit_roots(coefficients: Sequence[Expr], frequencies: Sequence[Expr]) -> list[Expr] | None:
    """Formulas, where they exist and lose no digits to cancellation."""
    if len(coefficients) == 2:
        return [-coefficients[1] / coefficients[0]]
    if len(coefficients) == 3 and coefficients[1] == 0:
        root = square_root(-coefficients[2] / coefficients[0])
        return [root, -root]
    if len(coefficients) == 3:
        a, b, c = coefficients
        root = square_root(b**2 - 4 * a * c)
        if root.is_polynomial(*frequencies):
            return [sympy.expand((-b + side * root) / (2 * a)) for side in (1, -1)]
    return None


def _waves(operator: Operator, rates: Mapping[int, Expr], weights: Sequence[Weight], name: str = "waves") -> Family:
    """The coordinates that `rates` leaves out get free frequencies."""
    idle = [k for k in range(len(operator.coords)) if k not in rates]
    extra = free_frequencies(operator, "w", idle)
    complete = {**rates, **{k: I * weight.symbol for k, weight in zip(idle, extra, strict=True)}}
    ordered = tuple(complete[k] for k in range(len(operator.coords)))
    part: Part = "whole" if operator.is_complex or all(map(is_plainly_real, ordered)) else "both"
    return Family(name, "exponential", operator.variables, ((ONE,),), ordered, (*weights, *extra), part)


def _secondary(family: Family, name: str, group: str, shape: Waves) -> Family:
    return replace(family, name=name, group=group, primary=False, shape=shape)


def _isotropic(operator: Operator, form: Elliptic) -> list[Family]:
    """Rates ζ with ζ·ζ = -constant in the normal coordinates, with no direction preferred."""
    spirals = [
        _complex_directions(operator, form, turn)
        for turn in ((1, -1) if operator.is_complex and form.dimension == 2 else (1,))
    ]
    if form.constant == 0:
        kernels = [partial(wave_kernels.harmonic, operator, form, k if len(spirals) == 2 else None) for k in (1, -1)]
        return [replace(family, closed_kernel=kernel) for family, kernel in zip(spirals, kernels, strict=False)]
    wavenumber = square_root(-form.constant)
    if form.dimension == 2:
        angle = operator.fresh("a")
        weights, direction = [Weight(angle, Uniform(ZERO, 2 * sympy.pi))], [sympy.cos(angle), sympy.sin(angle)]
    else:
        weights = _normals(operator, form, "n", ONE)
        radius = sympy.sqrt(sum(weight.symbol**2 for weight in weights))
        direction = [weight.symbol / radius for weight in weights]
    plane = _waves(operator, form.rates([wavenumber * part for part in direction]), weights, "plane waves")
    kernel = partial(wave_kernels.spherical, operator, form, wavenumber)
    plane = replace(plane, closed_kernel=kernel).provided((*form.conditions, *nonzero([form.constant])))
    return [plane, *(_secondary(family, "complex waves", "complex waves", ComplexWaves()) for family in spirals)]


def _complex_directions(operator: Operator, form: Elliptic, turn: int) -> Family:
    """ζ = w + i v with v at right angles to w, and just long enough. They grow along w and oscillate along v."""
    weights = _normals(operator, form, "w", 1 / (sympy.sqrt(2) * form.length))
    w = Matrix([weight.symbol for weight in weights])
    if form.dimension == 2:
        across, norm = turn * Matrix([-w[1], w[0]]), ONE
    else:
        normals = _normals(operator, form, "n", ONE)
        n, weights = Matrix([weight.symbol for weight in normals]), weights + normals
        across = n * w.dot(w) - w * w.dot(n)
        norm = sum((w[j] * n[k] - w[k] * n[j]) ** 2 for j in range(form.dimension) for k in range(j))
    if is_plainly_real(form.constant) and usual_sign(form.constant) < 0:
        rates = I * w + across * sympy.sqrt((1 - form.constant / w.dot(w)) / norm)
    else:
        rates = w + I * across * sympy.sqrt((1 + form.constant / w.dot(w)) / norm)
    return replace(_waves(operator, form.rates(list(rates)), weights), conditions=form.conditions)


def _normals(operator: Operator, form: Elliptic, stem: str, std: Expr) -> list[Weight]:
    return [Weight(operator.fresh(f"{stem}{k + 1}"), Normal(ZERO, std)) for k in range(form.dimension)]
