"""Where an expression can fail to be smooth: poles, branch cuts and kinks."""

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from typing import Literal

import sympy
from sympy import Expr

from derive.functions import ENTIRE, hyperu
from derive.proof.algebra.identities import rewritten

KINKS = (sympy.Abs, sympy.sign)

_ENTIRE = (*ENTIRE, sympy.Shi, sympy.fresnels, sympy.fresnelc)
_POLES = {
    **dict.fromkeys((sympy.tan, sympy.sec), sympy.cos),
    **dict.fromkeys((sympy.cot, sympy.csc), sympy.sin),
    **dict.fromkeys((sympy.tanh, sympy.sech), sympy.cosh),
    **dict.fromkeys((sympy.coth, sympy.csch), sympy.sinh),
}
"""The denominator of each."""
_SMOOTH_ON_REALS = (sympy.tanh, sympy.sech, sympy.atan, sympy.asinh)
_WITH_LOCI = (*KINKS, *_POLES, sympy.DiracDelta, sympy.conjugate)
_POLYNOMIALS = (sympy.gegenbauer, sympy.legendre, sympy.chebyshevu, sympy.assoc_laguerre)
"""Where their degree is a whole number."""
_CUT_IN_LAST_ARGUMENT = (
    *(sympy.log, sympy.besselj, sympy.bessely, sympy.besseli, sympy.besselk, sympy.Ei, sympy.Ci, sympy.Chi),
    *(sympy.gamma, sympy.uppergamma, sympy.expint, hyperu),
)
_CUTS: dict[type, Callable[..., tuple[Expr, ...]]] = {
    sympy.hyper: lambda upper, lower, z: () if len(upper) <= len(lower) else (1 - z,),
    sympy.elliptic_k: lambda m: (1 - m,),
    sympy.legendre: lambda _, z: (1 + z,),
    sympy.assoc_legendre: lambda _, __, z: (1 + z, 1 - z),
    sympy.hermite: lambda *_: (),
    **dict.fromkeys((sympy.asin, sympy.acos, sympy.atanh), lambda z: (1 + z, 1 - z)),
    **dict.fromkeys((sympy.atan, sympy.asinh), lambda z: (1 + z**2,)),
    sympy.acosh: lambda z: (z - 1,),
    sympy.atan2: lambda y, x: (x + sympy.I * y, x - sympy.I * y),
}
KNOWN = (*_ENTIRE, *_CUT_IN_LAST_ARGUMENT, *_CUTS)
"""The functions whose branch cuts are known."""


@dataclass(frozen=True)
class Locus:
    """The expression is smooth unless `where` is zero, or for a cut, zero or negative."""

    kind: Literal["pole", "cut", "kink"]
    where: Expr
    power: Expr | None = field(default=None, compare=False)
    """Near a zero, it departs from a finite value as `where` to this power: 0 at a jump. None if it may be infinite."""


def cuts_of(node: Expr) -> tuple[Expr, ...] | None:
    """What must stay off the closed negative axis for this node to be analytic, and real on real arguments.

    None for a function of which that is not known.
    """
    if node.is_Atom or node.is_Add or node.is_Mul or isinstance(node, _ENTIRE):
        return ()
    if node.is_Pow:
        return () if node.exp.is_integer else (node.base,)
    if isinstance(node, sympy.besselj | sympy.besseli) and node.order.is_integer:
        return ()
    if isinstance(node, _POLYNOMIALS) and node.args[0].is_integer:
        return ()
    if isinstance(node, sympy.hyper) and any(a.is_integer and a.is_nonpositive for a in node.ap):
        return ()  # The series ends.
    if isinstance(node, _CUT_IN_LAST_ARGUMENT):
        return (node.args[-1],)
    if isinstance(node, sympy.hyper) and len(node.ap) > len(node.bq) + 1:
        return None
    return _CUTS[type(node)](*node.args) if type(node) in _CUTS else None


def loci(expression: Expr) -> list[Locus]:
    """Of an expression in `basic_form`, innermost first."""
    found = (locus for node in _nodes(expression) for locus in _own_loci(node))
    return list(dict.fromkeys(locus for locus in found if not locus.where.is_number))


def real_loci(*formulas: Expr) -> Iterator[Locus]:
    """The poles and cuts that real arguments can meet, those of constants included."""
    for node in sympy.ordered(sympy.Tuple(*formulas).atoms(sympy.Pow, sympy.Function)):
        if not isinstance(node, _SMOOTH_ON_REALS):
            yield from (locus for locus in _own_loci(node) if locus.kind != "kink")


def singularities(formulas: Iterable[Expr], variables: Set[sympy.Symbol]) -> tuple[list[Locus], list[Expr]]:
    """The loci that move with the variables, innermost first, and the functions of which nothing is known.

    The formulas need not be in `basic_form`, which is slow to make of a long one.
    """
    found: dict[tuple[Locus, Expr | None], Locus] = {}
    unanalysed: list[Expr] = []
    seen: set[Expr] = set()

    def varies(part: Expr) -> bool:
        return not variables.isdisjoint(part.free_symbols)

    def visit(node: Expr) -> None:
        if node.is_Atom or node in seen or not varies(node):
            return
        seen.add(node)
        is_basic = not node.is_Function or isinstance(node, (*KNOWN, *KINKS, *_POLES))
        if not is_basic and (basic := basic_form(node)) != node:
            visit(basic)
            return
        for part in node.args:
            visit(part)
        # Of a special function, only the singularities in its last argument are known.
        has_moving_index = node.is_Function and node.func != sympy.atan2 and any(map(varies, node.args[:-1]))
        if isinstance(node, _WITH_LOCI) or (cuts_of(node) is not None and not has_moving_index):
            own = (*_own_loci(node), *_loci_on_cut(node))
            found.update({(locus, locus.power): locus for locus in own if varies(locus.where)})
        elif isinstance(node, Expr):
            unanalysed.append(node)

    for formula in formulas:
        visit(formula)
    return list(found.values()), unanalysed


def unknown_functions(expression: Expr, variables: set[sympy.Symbol]) -> list[Expr]:
    """Parts that depend on `variables` and whose smoothness is not known."""
    unanalysed = (node for node in _nodes(expression) if cuts_of(node) is None)
    return [n for n in unanalysed if not isinstance(n, (*KINKS, sympy.conjugate)) and n.free_symbols & variables]


def basic_form(expression: Expr) -> Expr:
    """The same function, with every kink as `Abs` or `sign`, and every pole and cut in the open."""
    return expression.replace(lambda e: isinstance(e, Expr) and not e.is_Atom, _basic_node, simultaneous=False)


def _basic_node(node: Expr) -> Expr:
    match node:
        case sympy.Heaviside():
            return (1 + sympy.sign(node.args[0])) / 2
        case sympy.Max() | sympy.Min():
            first, rest = node.args[0], _basic_node(node.func(*node.args[1:]))
            return (first + rest + (1 if isinstance(node, sympy.Max) else -1) * sympy.Abs(first - rest)) / 2
        case sympy.Piecewise():
            return _with_steps(node)
    if not node.is_Function or isinstance(node, KNOWN) or (simpler := rewritten(node)) == node:
        return node
    return basic_form(simpler)


def _with_steps(piecewise: sympy.Piecewise) -> Expr:
    (value, condition), *others = piecewise.args
    if not others or not isinstance(condition, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge):
        return piecewise
    step = (1 + sympy.sign(condition.gts - condition.lts)) / 2
    return step * value + (1 - step) * _basic_node(sympy.Piecewise(*others))


def _nodes(expression: Expr) -> Iterator[Expr]:
    return (n for n in sympy.postorder_traversal(expression) if isinstance(n, Expr) and not n.is_number)


def _own_loci(node: Expr) -> Iterator[Locus]:
    if isinstance(node, KINKS):
        yield Locus("kink", node.args[0], sympy.Integer(isinstance(node, sympy.Abs)))
    elif isinstance(node, sympy.DiracDelta):
        yield Locus("kink", node.args[0], sympy.S.Zero)
    elif node.func in _POLES:
        yield Locus("pole", _POLES[node.func](node.args[0], evaluate=False))
    elif node.is_Pow and node.exp.is_integer and not node.exp.is_nonnegative:
        yield Locus("pole", node.base)
    yield from (Locus("cut", where, _branch_power(node)) for where in cuts_of(node) or ())


def _loci_on_cut(node: Expr) -> Iterator[Locus]:
    """Most functions are smooth along their cut. z + |z| vanishes on all of it, and so at each pole of gamma."""
    if isinstance(node, sympy.gamma):
        yield Locus("pole", node.args[0] + sympy.Abs(node.args[0], evaluate=False))
    elif isinstance(node, sympy.acosh):
        yield Locus("cut", node.args[0] + 1, sympy.S.Half)


def _branch_power(node: Expr) -> Expr | None:
    if node.is_Pow:
        return node.exp
    if isinstance(node, sympy.besselj | sympy.besseli):
        return node.order
    return sympy.S.Half if isinstance(node, sympy.asin | sympy.acos | sympy.acosh) else None
