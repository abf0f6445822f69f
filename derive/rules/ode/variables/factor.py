"""The integrating factor exp(integral of f), for f of any kind."""

from collections import defaultdict
from contextlib import suppress

import sympy
from sympy import Expr

from derive.functions import is_supported
from derive.rules.antiderivatives import antiderivative
from derive.rules.ode.algebra.rational_integral import NoAntiderivative, rational_integral
from derive.rules.ode.branches import Site
from derive.rules.ode.variables.substitution import rational_forms
from derive.rules.ode.variables.tower import towers
from derive.rules.ode.waves import growth
from derive.rules.proposal import Declined


def integrating_factor(f: Expr, site: Site) -> Expr:
    """Term by term, since each term may be rational in a variable of its own."""
    if (whole := _by_substitution(f, site)) is not None:
        return whole
    as_written = {term: _by_substitution(term, site) for term in sympy.Add.make_args(sympy.expand_mul(f, deep=False))}
    rest = sympy.Add(*(term for term, factor in as_written.items() if factor is None))
    regrouped = (_by_substitution(term, site) or _by_sympy(term, site) for term in _terms(rest, site))
    return sympy.Mul(*filter(None, as_written.values()), *regrouped)


def _by_substitution(f: Expr, site: Site) -> Expr | None:
    with suppress(Declined):
        for form in rational_forms([-f, sympy.S.One], site):
            with suppress(NoAntiderivative):
                factor = rational_integral(-form.ode.coefficients[0]).exponential(form.ode.site)
                return form.substitution.tidied(form.substitution.written(factor))
    return None


def _terms(f: Expr, site: Site) -> list[Expr]:
    """The numerator's terms, grouped by the functions other than x that they hold."""
    try:
        tower = next(towers([f], site.variable))
    except Declined:
        return list(sympy.Add.make_args(f))
    (element,) = tower.elements
    groups: dict[tuple[int, ...], dict[tuple[int, ...], int]] = defaultdict(dict)
    for monomial, coefficient in element.numer.items():
        groups[monomial[1 : len(tower.generators)]][monomial] = coefficient
    return [tower.meaning(element.new(element.numer.new(group), element.denom)) for group in groups.values()]


def _by_sympy(f: Expr, site: Site) -> Expr:
    if is_supported(integral := antiderivative(f, site.variable), site.variable):
        return growth(sympy.S.One, sympy.expand_mul(integral))
    raise Declined(f"the integral of {f} has no closed form that is known here")
