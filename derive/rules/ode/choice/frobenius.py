"""How many solutions are regular at a singular point, counted by Frobenius's method without finding them.

Regular means a power series in the distance. At an end of the interval it may be times any positive power.
"""

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from derive.rules.proposal import Declined

_H = sympy.Dummy("h", positive=True)
_E = sympy.Dummy("e")
_WIDEST_GAP = 16
"""Between exponents. Past it, each is taken to have a series of its own, which can only count too many."""


def regular_count(coefficients: Sequence[Expr], x: Symbol, point: Expr, side: int) -> int:
    """`side` is the direction in which the interval lies, or 0 if it lies on both sides."""
    n, step = len(coefficients) - 1, (side or 1) * _H
    scaled = [(c / coefficients[-1]).xreplace({x: point + step}) * step ** (n - k) for k, c in enumerate(coefficients)]
    indicial = _image(scaled, 1).subs(_H, 0)
    if not indicial.is_polynomial(_E) or indicial.has(sympy.nan, sympy.zoo, sympy.oo):
        raise Declined(f"the interval holds the irregular singular point {x} = {point}")
    exponents = sympy.roots(indicial, _E)
    if sum(exponents.values()) < n:
        raise Declined(f"the exponents at {x} = {point} have no closed form")
    admitted = sorted(e for e in exponents if e.is_nonnegative and (side or e.is_integer))
    ladders = {tuple(e for e in admitted if sympy.expand(e - other).is_integer) for other in admitted}
    return sum(_series_count(scaled, ladder) for ladder in ladders)


def _image(scaled: Sequence[Expr], terms: int) -> Expr:
    """The first terms of the operator applied to h^e, divided by h^e."""
    series = (sympy.series(c, _H, 0, terms).removeO() for c in scaled)
    return sympy.expand(sum(c * sympy.expand_func(sympy.ff(_E, k)) for k, c in enumerate(series)))


def _series_count(scaled: Sequence[Expr], exponents: Sequence[Expr]) -> int:
    """Of the exponents, which are integers apart, how many need no logarithm."""
    size = int(sympy.expand(exponents[-1] - exponents[0])) + 1
    if size == 1 or size > _WIDEST_GAP:
        return len(exponents)
    image = _image(scaled, size)
    if not image.is_polynomial(_H):
        return len(exponents)

    def entry(row: int, column: int) -> Expr:
        return sympy.expand(image.coeff(_H, row - column).xreplace({_E: exponents[0] + column}))

    return size - sympy.Matrix(size, size, entry).rank()
