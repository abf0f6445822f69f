"""Ordinary equations: the finite basis x^m e^(z x), from the roots z of the symbol."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from derive.complex_parts import conjugate
from derive.family import Family, Root
from derive.operator import Field, Operator
from derive.roots import all_roots
from derive.rules.constant.factors import Factor, factors_of
from derive.rules.constant.signs import known_sign, nonzero, square_root
from derive.rules.proposal import Completeness, OtherKind, Proposal, Request
from derive.shapes import MergingModes

# Re((1 - i) e^(z x)) is e^(z x) for a real z, and gives two independent solutions for a conjugate pair.
_ANY_ROOT = 1 - sympy.I


def constant_ode(request: Request) -> Proposal:
    operator = request.operator
    if not (operator.is_scalar and operator.has_constant_coefficients and len(operator.coords) == 1):
        raise OtherKind("it is not one ordinary equation with constant coefficients")
    factors = factors_of(operator)
    conditions = independence(factors)
    families = [replace(family, conditions=conditions) for factor in factors for family in modes(operator, factor)]
    families += [_merging(operator, f) for f in factors if f.degree == 2 and _may_merge(operator, f)]
    evidence = f"{operator.order} independent solutions, from distinct roots and their multiplicities"
    return Proposal(numbered(families), Completeness(True, evidence))


def independence(factors: Sequence[Factor]) -> tuple[Boolean, ...]:
    """The conditions under which no root is lost, and no two roots merge."""
    polynomials = [factor.polynomial for factor in factors]
    if not any(polynomial.free_symbols_in_domain for polynomial in polynomials):
        return ()
    within = [part for p in polynomials for part in (p.LC(), p.discriminant())]
    return nonzero([*within, *(p.resultant(q) for p, q in combinations(polynomials, 2))])


def numbered(families: Sequence[Family]) -> tuple[Family, ...]:
    """The same families, with a number after each name that several share."""
    names = [family.name for family in families]
    return tuple(
        replace(family, name=f"{name} {names[: k + 1].count(name)}") if names.count(name) > 1 else family
        for k, (name, family) in enumerate(zip(names, families, strict=True))
    )


def modes(operator: Operator, factor: Factor) -> list[Family]:
    """The solutions that belong to one factor, real if the equation is."""
    (x,) = operator.variables
    powers = tuple((x**m,) for m in range(factor.multiplicity))
    family = Family("modes", "finite", (x,), powers, group="modes")
    coefficients = factor.polynomial.all_coeffs()
    if factor.degree == 1:
        return [replace(family, rates=(-coefficients[1] / coefficients[0],))]
    if factor.degree == 2:
        a, b, c = coefficients
        centre, spread = -b / (2 * a), (b**2 - 4 * a * c) / (4 * a**2)
        sign = known_sign(spread)
        if operator.is_complex or sign == 1:
            return [replace(family, rates=(centre + side * square_root(spread),)) for side in (1, -1)]
        if sign == -1:
            frequency = square_root(-spread)
            kernel = partial(_oscillation_kernel, operator, centre, frequency, factor.multiplicity)
            return [replace(family, rates=(centre + sympy.I * frequency,), part="both", closed_kernel=kernel)]
    return [_by_root(operator, factor, family)]


def _may_merge(operator: Operator, factor: Factor) -> bool:
    """Whether real parameters can move the two roots together, as damping does."""
    a, b, c = factor.polynomial.all_coeffs()
    return not operator.is_complex and b != 0 and known_sign(b**2 - 4 * a * c) is None


def _merging(operator: Operator, factor: Factor) -> Family:
    (x,) = operator.variables
    growth, waves = _damped_waves(factor, x)
    profiles = tuple((x**m * wave,) for wave in waves for m in range(factor.multiplicity))
    name = "merging modes"
    return Family(name, "finite", (x,), profiles, (growth,), group=name, primary=False, shape=MergingModes())


def _damped_waves(factor: Factor, x: Expr) -> tuple[Expr, list[Expr]]:
    """The growth rate of a quadratic factor, and two waves that are real whether its roots are or not."""
    a, b, c = factor.polynomial.all_coeffs()
    frequency = sympy.sqrt(sympy.factor(c / a - b**2 / (4 * a**2)))
    return -b / (2 * a), [sympy.cos(frequency * x), sympy.sin(frequency * x) / frequency]


def _oscillation_kernel(operator: Operator, growth: Expr, frequency: Expr, multiplicity: int) -> Expr:
    (x,), (y,) = operator.variables, operator.primed
    return sum((x * y) ** m for m in range(multiplicity)) * sympy.exp(growth * (x + y)) * sympy.cos(frequency * (x - y))


def _by_root(operator: Operator, factor: Factor, family: Family) -> Family:
    """Roots without radicals, or whose reality depends on the parameters, stay roots of their polynomial."""
    z = operator.fresh("z", complex=True)
    root = Root(z, factor.polynomial.as_expr(z))
    spelling = partial(_spell, operator, factor, family.profiles)
    family = replace(family, rates=(z,), root=root, spelling=spelling)
    if operator.is_complex:
        return family
    profiles = tuple((_ANY_ROOT * power,) for (power,) in family.profiles)
    return replace(family, profiles=profiles, part="real", closed_kernel=partial(_root_kernel, operator, factor))


def _root_kernel(operator: Operator, factor: Factor) -> Expr:
    (x,), (y,) = operator.variables, operator.primed
    powers = sum((x * y) ** m for m in range(factor.multiplicity))
    return powers * sympy.Add(*(sympy.exp(z * x + conjugate(z) * y) for z in all_roots(factor.polynomial)))


def _spell(operator: Operator, factor: Factor, powers: Sequence[Field]) -> tuple[Field, ...]:
    (x,) = operator.variables
    if factor.degree == 2:
        growth, waves = _damped_waves(factor, x)
        waves = [sympy.exp(growth * x) * wave for wave in waves]
    elif operator.is_complex:
        waves = [sympy.exp(z * x) for z in all_roots(factor.polynomial)]
    else:
        waves = [wave for z in all_roots(factor.polynomial) for wave in _real_waves(z, x)]
    return tuple((power * wave,) for wave in waves for (power,) in powers)


def _real_waves(root: Expr, x: Expr) -> list[Expr]:
    """A conjugate pair gives its cosine and sine once. Where the pairs are not known, each root gives their sum."""
    growth, frequency = sympy.re(root), sympy.im(root)
    if not root.is_number:
        return [sympy.exp(growth * x) * (sympy.cos(frequency * x) + sympy.sin(frequency * x))]
    estimate = root.eval_approx(15) if isinstance(root, sympy.CRootOf) else root.evalf(chop=True)
    if sympy.im(estimate) == 0:
        return [sympy.exp(root * x)]
    return [sympy.exp(growth * x) * f(frequency * x) for f in (sympy.cos, sympy.sin)] if sympy.im(estimate) > 0 else []
