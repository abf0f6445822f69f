"""Values of the parameters that would make a residual vanish."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from derive.family import Root
from derive.proof.algebra.elements import Unsupported
from derive.proof.algebra.ring import Ring
from derive.proof.regions.points import Pair
from derive.proof.regions.region import factors

_MOST_EQUATIONS = 6
"""The simplest coefficients propose the values. The caller proves or rejects each proposal."""


def choices(residual: Expr, modulo: Sequence[Root], pair: Pair, unknowns: Sequence[Symbol]) -> list[dict[Symbol, Expr]]:
    """Solutions of: the coefficient of each function of the coordinates is zero."""
    equations = sorted(_coefficients(residual, modulo, pair), key=lambda e: (sympy.count_ops(e), str(e)))
    present = [s for s in unknowns if any(equation.has(s) for equation in equations)]
    if not equations or not all(equation.has(*present) for equation in equations):
        return []
    try:
        solutions = sympy.solve(equations[:_MOST_EQUATIONS], present, dict=True, simplify=False, check=False)
    except NotImplementedError:
        return []
    return [solution for solution in solutions if not any(value.has(sympy.I) for value in solution.values())]


def _coefficients(residual: Expr, modulo: Sequence[Root], pair: Pair) -> set[Expr]:
    ring = Ring(modulo)
    try:
        remainders = list(ring.remainders(ring.read(residual)))
    except Unsupported:
        return set()

    def is_function(index: int) -> bool:
        return index == 0 or pair.varies(ring.generators[index].expression)

    parts = {ring.expression(c) for remainder in remainders for c in remainder.collected(is_function).values()}
    return {sympy.Mul(*(f for f, n in factors(part) if n > 0 and not f.is_number)) for part in parts}
