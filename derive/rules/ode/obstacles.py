"""Where a formula stops being smooth, or real, read from the formula itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S, Symbol

from derive.budget import remembered
from derive.functions import ENTIRE, hyperu
from derive.rules.ode.branches import Site
from derive.rules.ode.zeros import Span, zeros

_SMOOTH_ON_REALS = (*ENTIRE, sympy.tanh, sympy.sech, sympy.atan, sympy.asinh)
_FIRST_KIND = (sympy.besselj, sympy.besseli)
_LOGARITHMIC = (sympy.log, sympy.bessely, sympy.besselk, sympy.Ci, hyperu)
_POLES = {
    **dict.fromkeys((sympy.tan, sympy.sec), sympy.cos),
    **dict.fromkeys((sympy.cot, sympy.csc), sympy.sin),
    **dict.fromkeys((sympy.coth, sympy.csch, sympy.Ei), sympy.Id),
}
_UNDERSTOOD = (
    *_SMOOTH_ON_REALS,
    *_FIRST_KIND,
    *_LOGARITHMIC,
    *_POLES,
    sympy.hyper,
    sympy.asin,
    sympy.acos,
    sympy.atanh,
)


@dataclass(frozen=True)
class Obstacle:
    """The formula is not smooth where `base` vanishes."""

    base: Expr
    power: Expr = S.Zero
    """If this is positive, the formula stays finite there."""
    is_branch: bool = True
    """Whether the formula is complex where the base is negative."""


def is_understood(expression: Expr, x: Symbol) -> bool:
    nodes = expression.atoms(sympy.Function, sympy.Integral, sympy.RootSum)
    return all(isinstance(node, _UNDERSTOOD) for node in nodes if node.has(x))


def obstacles(expression: Expr) -> Iterator[Obstacle]:
    for node in sympy.ordered(expression.atoms(sympy.Pow, sympy.Function)):
        if node.is_Pow and not (node.exp.is_integer and node.exp.is_nonnegative):
            yield Obstacle(node.base, node.exp, not node.exp.is_integer)
        elif isinstance(node, _FIRST_KIND) and not node.order.is_integer:
            yield Obstacle(node.argument, node.order)
        elif isinstance(node, _LOGARITHMIC):
            yield Obstacle(node.args[-1])
        elif node.func in _POLES:
            yield Obstacle(_POLES[node.func](node.args[0]), is_branch=False)
        elif isinstance(node, sympy.hyper) and len(node.ap) > len(node.bq) and not _terminates(node):
            yield Obstacle(1 - node.argument)
        elif isinstance(node, (sympy.asin, sympy.acos, sympy.atanh)):
            yield Obstacle(1 - node.args[0] ** 2, S.Zero if isinstance(node, sympy.atanh) else S.Half)


def _terminates(series: sympy.hyper) -> bool:
    return any(a.is_integer and a.is_nonpositive for a in series.ap)


def is_real(expression: Expr, site: Site) -> bool:
    """Whether every step of its evaluation is real at the site, for all values of the parameters."""
    branches = (site.value(obstacle.base) for obstacle in obstacles(expression) if obstacle.is_branch)
    return (
        not expression.has(sympy.I)
        and all(leaf.is_real for leaf in expression.free_symbols | expression.atoms(sympy.CRootOf))
        and all(value.is_nonnegative for value in branches)
    )


@remembered
def vanishing_factors(base: Expr, x: Symbol) -> tuple[Expr, ...]:
    """Factors with the same zeros in x as `base`, each written with a canonical sign."""
    if not base.has(x):
        return ()
    names = {node: sympy.Dummy() for node in base.atoms(sympy.Function, sympy.Pow) if not _is_monomial(node)}
    meanings = {name: node for node, name in names.items()}
    numerator = sympy.factor(base.xreplace(names)).as_numer_denom()[0]
    parts = (part.as_base_exp()[0].xreplace(meanings).as_base_exp()[0] for part in sympy.Mul.make_args(numerator))
    return tuple(-part if part.could_extract_minus_sign() else part for part in parts if part.has(x))


def fixed_zeros(bases: Iterable[Expr], x: Symbol, span: Span) -> list[float]:
    """The points of the span at which some base vanishes, whatever the parameters are."""
    factors = {factor for base in bases for factor in vanishing_factors(base, x)}
    plain = {factor for factor in factors if factor.free_symbols == {x}}
    at_origin = span[0] <= 0 <= span[1] and any(factor.subs(x, 0) == 0 for factor in factors - plain)  # as sin(a x) is
    return [point for factor in plain for point in zeros(factor, x, span)] + [0.0] * at_origin


def _is_monomial(node: Expr) -> bool:
    return bool(node.is_Pow and node.exp.is_Integer)
