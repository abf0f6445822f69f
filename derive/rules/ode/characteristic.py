"""The roots of characteristic and indicial polynomials, in radicals."""

import sympy
from sympy import Expr

from derive.rules.ode.branches import constant_root
from derive.rules.ode.rational import Polynomial, T, centroid, compose, factored, factors, leading
from derive.rules.ode.rational_integral import NoClosedForm


def characteristic_roots(polynomial: Polynomial) -> list[Expr]:
    """Each as often as it occurs."""
    return [root for part, count in factors(polynomial).items() for root in _irreducible_roots(part) * count]


def _irreducible_roots(part: Polynomial) -> list[Expr]:
    f, mean = part.ring.to_field()(part), centroid(part)
    if part.degree() == 1:
        return [factored(mean)]
    if part.degree() == 2:
        spread = constant_root(factored(-compose(f, mean) / leading(f)))
        return [factored(mean) + spread, factored(mean) - spread]
    # Cardano's and Ferrari's formulas are of no use to a reader, and have branches that the parameters switch.
    centred = compose(f, f.field.gens[0] + mean).numer.as_expr()
    offsets = sympy.roots(centred, T, multiple=True, cubics=False, quartics=False)
    if len(offsets) < part.degree():
        raise NoClosedForm
    return [factored(mean) + offset for offset in offsets]
