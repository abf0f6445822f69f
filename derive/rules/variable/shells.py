"""Fundamental solutions of radial diffusion: heat set free on a shell, before the domain in time."""

from dataclasses import replace

import sympy

from derive.family import Causal, Family
from derive.functions import damped_limit
from derive.priors import Position, Weight
from derive.rules.constant.signs import positive, usual_sign
from derive.rules.variable.constants import Separated
from derive.shapes import Sources


def shell_sources(separated: Separated) -> list[Family]:
    """For u_t = D (u_rr + (d - 1) u_r / r) + g u. They are smooth on the axis, and resolve fronts that modes cannot."""
    place, operator = separated.place, separated.place.operator
    if len(place.variables) != 2 or len(separated.rates) != 1 or separated.odes[0].order != 2 or operator.is_complex:
        return []
    (ode,), ((time, z),) = separated.odes, separated.rates.items()
    r, t = place.variables[ode.axis], place.variables[time]
    slope, dimension = place.without(ode.coefficients[0].diff(z)), place.without(1 + r * ode.coefficients[1])
    level = place.without(ode.coefficients[0].subs(z, 0))
    if slope is None or level is None or dimension is None or slope == 0 or slope.has(z) or not dimension.is_positive:
        return []
    radius, start = (Weight(operator.fresh(f"s_{operator.coords[k]}"), Position(k)) for k in (ode.axis, time))
    direction, spread = usual_sign(-slope), -4 * (t - start.symbol) / slope
    pulse = damped_limit(dimension / 2, (r * radius.symbol / spread) ** 2, (r**2 + radius.symbol**2) / spread)
    pulse /= (direction * (t - start.symbol)) ** (dimension / 2)
    shells = Family(
        "sources",
        "source",
        place.variables,
        ((pulse,),),
        tuple(-level / slope if k == time else sympy.S.Zero for k in range(2)) if level != 0 else None,
        (radius, start) if ode.axis < time else (start, radius),
        group="sources",
        primary=False,
        causal=Causal(time, sympy.Integer(direction)),
        conditions=positive([-direction / slope]),
    )
    slopes = ((pulse.diff(radius.symbol),),)
    return [shells, replace(shells, name="dipoles", group="dipoles", profiles=slopes, shape=Sources(order=1))]
