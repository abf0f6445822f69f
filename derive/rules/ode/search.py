"""Every closed-form basis that the constructions give for an equation, in its own variable."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import sympy
from sympy import Expr, S

from derive.proof.regions.loci import real_loci
from derive.rules.ode.basis import OdeBasis, nonzero
from derive.rules.ode.branches import Site
from derive.rules.ode.constructions import rational_bases
from derive.rules.ode.variables.factor import integrating_factor
from derive.rules.ode.variables.substitution import RationalForm, rational_forms
from derive.rules.proposal import Declined


def bases(coefficients: Sequence[Expr], site: Site, fewest: int) -> Iterator[OdeBasis]:
    """Those with at least `fewest` solutions, the most elementary first. Declines, rather than end without one."""
    if len(coefficients) == 2:
        solution = integrating_factor(-coefficients[0] / coefficients[1], site)
        yield OdeBasis((site.raised(solution, S.One),), "one integration").provided(_defined([solution], site))
        return
    is_rational = False
    for form in rational_forms(coefficients, site):
        is_rational, is_solved = True, False
        for basis in _pulled_back(form, coefficients, fewest):
            is_solved = True
            yield basis
        if not is_solved:
            # Another variable would give a rational pull-back of the same equation, and only delay the refusal.
            raise Declined("no basis was found among the Liouvillian functions or the hypergeometric pull-backs")
    if not is_rational:
        raise Declined("no change of variable or gauge that was tried makes the coefficients rational")


def _pulled_back(form: RationalForm, coefficients: Sequence[Expr], fewest: int) -> Iterator[OdeBasis]:
    change, site = form.substitution, form.substitution.site
    gauge = cache(partial(_gauge, form, coefficients))
    for basis in rational_bases(form.ode):
        if len(basis.solutions) < fewest:
            continue
        written = basis.mapped(form.ode.site.collected).mapped(change.written).times(gauge())
        written = written.provided([*_defined(written.solutions, site), *nonzero(site.split(change.speed)[0])])
        if written.is_possible and all(_is_sound(y, site) for y in written.solutions):
            yield written.mapped(change.tidied)


def _is_sound(solution: Expr, site: Site) -> bool:
    """SymPy rewrites J(n, 1 - x) as a complex multiple of J(n, x - 1), so there the series is the better formula."""
    arguments = [f.argument for f in solution.atoms(sympy.besselj, sympy.besseli) if not f.order.is_integer]
    is_rewritten = any(site.value(z).is_negative or sympy.signsimp(z).could_extract_minus_sign() for z in arguments)
    return not is_rewritten and not solution.has(S.NaN, S.ComplexInfinity)


def _gauge(form: RationalForm, coefficients: Sequence[Expr]) -> Expr:
    if not form.is_gauged:
        return S.One
    n, site = len(coefficients) - 1, form.substitution.site
    factor = integrating_factor(-coefficients[-2] / coefficients[-1] / n, site)
    return factor * site.raised(form.substitution.speed, sympy.Rational(1 - n, 2))


def _defined(solutions: Sequence[Expr], site: Site) -> tuple[sympy.Basic, ...]:
    """That no constant divisor vanishes."""
    divisors = [o.where for o in real_loci(*solutions) if o.kind == "pole" or (o.power and o.power.is_negative)]
    return nonzero(*(base for base in divisors if not base.has(site.variable)))
