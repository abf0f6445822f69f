"""Separation of variables: products of the solutions of ODEs, whose separation constants are the inner weights."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import sympy
from sympy import Expr

from derive.complex_parts import is_plainly_real
from derive.factoring import factored
from derive.family import Family
from derive.rules.constant.modes import numbered
from derive.rules.constant.signs import nonzero
from derive.rules.ode import OdeSolutions, solve_ode
from derive.rules.proposal import Declined, Proposal, Request
from derive.rules.variable.axes import entire_form, with_whole_powers
from derive.rules.variable.constants import Separated, SeparationConstants
from derive.rules.variable.place import Place, variable_pde
from derive.rules.variable.polynomials import polynomial_solutions
from derive.rules.variable.shells import shell_sources
from derive.rules.variable.splitting import SeparatedOde, split
from derive.shapes import BoundaryWaves, ComplexWaves, GrowingWaves, Polynomials, Waves

_GROUPS = {
    Waves: "waves",
    BoundaryWaves: "boundary waves",
    GrowingWaves: "growing waves",
    ComplexWaves: "complex waves",
}


def separation_of_variables(request: Request) -> Proposal:
    with variable_pde(request) as place:
        separated = Separated(place, split(place))
        choices = list(separated.choices())
        families = [_modes(separated, choice) for choice in choices if choice.shape is Waves]
    with suppress(Declined), variable_pde(request):  # The rest are a help, and their lack is no reason to decline.
        families += [*_polynomials(place), *shell_sources(separated)]
        for choice in choices:
            with suppress(Declined):
                families += [] if choice.shape is Waves else [_modes(separated, choice)]
    return Proposal(numbered(families), notes=("found by separation of variables",))


def _modes(separated: Separated, choice: SeparationConstants) -> Family:
    place = separated.place
    factors = [_factor(separated, choice, ode) for ode in separated.odes]
    products = [sympy.Mul(*functions) for functions in product(*(factor.functions for factor in factors))]
    rates = [sympy.S.Zero] * len(place.variables)
    for axis, z in separated.rates.items():
        rates[axis] = choice.rate(z)
    is_real = all(f.part == "whole" for f in factors) and all(map(is_plainly_real, [*rates, *choice.meanings.values()]))
    parameters = set(place.operator.parameters)
    conditions = [c for factor in factors for c in factor.conditions if c.free_symbols <= parameters]
    divisors = [sympy.denom(sympy.together(c)) for ode in separated.odes for c in ode.coefficients]
    divisors = [factored(divisor).as_independent(*place.variables, as_Add=False)[0] for divisor in divisors]
    conditions += [c for c in nonzero(divisors) if c.free_symbols <= parameters]
    return Family(
        _GROUPS[choice.shape].replace("waves", "modes"),
        "separable",
        place.variables,
        tuple((with_whole_powers(profile.xreplace(choice.meanings)),) for profile in products),
        tuple(rates) if any(rates) else None,
        choice.weights,
        part="whole" if is_real or place.operator.is_complex else "both",
        group=_GROUPS[choice.shape],
        shape=choice.shape(is_separated=True),
        primary=choice.shape is Waves,
        conditions=tuple(dict.fromkeys(conditions)),
    )


def _factor(separated: Separated, choice: SeparationConstants, ode: SeparatedOde) -> OdeSolutions:
    """The solutions of one ODE that are regular on its interval."""
    place, x = separated.place, separated.place.variables[ode.axis]
    if sphere := separated.latitudes.get(ode.axis):
        return _single(sphere.harmonic(choice.values))
    coefficients = [sympy.expand(c.xreplace(choice.values)) for c in ode.coefficients]
    if ode.order == 1:
        return _first_order(place, coefficients[0], x)
    try:
        solutions = solve_ode(coefficients, x, place.box[ode.axis] if place.box else None)
    except Declined as reason:
        raise Declined(f"it separates, but for the factor in {x}, {reason}") from None
    if place.reaches_zero(x) and len(solutions.functions) < solutions.order:
        return replace(solutions, functions=tuple(entire_form(function, x) for function in solutions.functions))
    return solutions


def _first_order(place: Place, coefficient: Expr, x: sympy.Symbol) -> OdeSolutions:
    shapes = coefficient.as_coefficients_dict(x)
    primitives = {shape: place.integral(shape, x) for shape in shapes}
    if not place.is_smooth(primitives.values()):
        raise Declined(f"it separates, but the factor in {x} is singular in the domain")
    exponent = -sympy.Add(*(constant * primitives[shape] for shape, constant in shapes.items()))
    return _single(sympy.exp(exponent))


def _single(function: Expr) -> OdeSolutions:
    return OdeSolutions((function,), (function,), "both" if function.has(sympy.I) else "whole", (), "", 1)


def _polynomials(place: Place) -> list[Family]:
    """They are the limits of the modes as the weights go to 0, which a sum of modes reaches only by cancellation."""
    profiles = tuple((p,) for p in polynomial_solutions(place.operator, 4 if len(place.variables) < 4 else 2))
    family = Family(
        "polynomials", "finite", place.variables, profiles, group="polynomials", primary=False, shape=Polynomials()
    )
    return [family] if profiles else []
