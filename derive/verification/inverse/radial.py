"""Functions of a distance, rewritten so that no root or quotient is left to be singular on the diagonal."""

import sympy
from sympy import Expr

from derive.functions import in_limit_form
from derive.proof.regions.loci import loci
from derive.proof.regions.points import Pair

_MATERN_DEGREES = range(1, 5)


class Radial(sympy.Function):
    """Radial(b, q) = 0F1(; b; q), which is entire. The zero test knows no recurrence for it, so terms stay apart."""


class HalfIntegerMatern(sympy.Function):
    """Of (p, r): e^(-r) times the polynomial of degree p that leaves it 2p continuous derivatives at r = 0."""


def with_radials(kernel: Expr, pair: Pair) -> Expr:
    """Bessel functions, and sinusoids of a distance or over one, become entire functions of the squared argument."""
    poles = [p.base for p in kernel.atoms(sympy.Pow) if p.exp.is_negative and pair.vanishes_on_diagonal(p.base)]

    def is_radial(node: Expr) -> bool:
        if not (node.is_Function and pair.couples(node)):
            return False
        if isinstance(node, sympy.sin | sympy.cos | sympy.sinh | sympy.cosh):
            return _has_root(node.args[0], pair) or any(not pair.varies(sympy.cancel(node.args[0] / p)) for p in poles)
        is_0f1 = isinstance(node, sympy.hyper) and (len(node.ap), len(node.bq)) == (0, 1)
        return is_0f1 or isinstance(node, sympy.besselj | sympy.besseli)

    return kernel.replace(is_radial, _as_radial).replace(lambda node: node.is_Mul, lambda node: _as_matern(node, pair))


def is_radially_smooth(kernel: Expr, pair: Pair) -> bool:
    """Whether every root and quotient that is singular on the diagonal goes into an entire function."""
    rewritten = with_radials(kernel, pair)
    return not rewritten.has(HalfIntegerMatern) and not any(
        pair.vanishes_on_diagonal(locus.where) for locus in loci(rewritten)
    )


def written_out(expression: Expr) -> Expr:
    """With each `Radial` as the hypergeometric function that it is."""
    return expression.replace(Radial, lambda b, q: sympy.hyper([], [b], q) if q != 0 else sympy.S.One)


def _has_root(expression: Expr, pair: Pair) -> bool:
    return any(pair.couples(p) for p in expression.atoms(sympy.Pow, sympy.Abs) if not (p.is_Pow and p.exp.is_integer))


def _as_radial(node: Expr) -> Expr:
    return Radial(node.bq[0], node.argument) if isinstance(node, sympy.hyper) else in_limit_form(node, Radial)


def _as_matern(product: Expr, pair: Pair) -> Expr:
    decays = [f for f in product.args if isinstance(f, sympy.exp) and _has_root(f, pair)]
    sums = [f for f in product.args if f.is_Add and _has_root(f, pair)]
    if len(decays) == len(sums) == 1:
        r = -decays[0].args[0]
        for p in _MATERN_DEGREES:
            ratio = sympy.cancel(sympy.expand(sums[0]) / sympy.expand(_matern_polynomial(p, r)))
            if not pair.varies(ratio):
                return product / (decays[0] * sums[0]) * ratio * HalfIntegerMatern(p, r)
    return product


def _matern_polynomial(p: int, r: Expr) -> Expr:
    return sum(sympy.binomial(p, k) * (2 * r) ** k / sympy.ff(2 * p, k) for k in range(p + 1))
