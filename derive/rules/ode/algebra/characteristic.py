"""The roots of characteristic and indicial polynomials, in radicals."""

import sympy
from sympy import Expr

from derive.rules.ode.algebra.rational import Polynomial, T, centroid, compose, factored, factors, leading
from derive.rules.ode.algebra.rational_integral import NoAntiderivative
from derive.rules.ode.branches import constant_root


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
    centred = sympy.Poly(compose(f, f.field.gens[0] + mean).numer.as_expr(), T)
    is_rational = centred.domain.is_ZZ
    # Where a root can be named by its polynomial, that serves better than Cardano's formula.
    offsets = sympy.roots(centred, multiple=True, cubics=not is_rational, quartics=False)
    if len(offsets) == part.degree():
        return [factored(mean) + offset for offset in offsets]
    if not part.as_expr().as_poly(T).domain.is_ZZ:
        raise NoAntiderivative
    return sympy.Poly(part.as_expr(), T).all_roots()
