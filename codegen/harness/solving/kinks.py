"""The points at which a condition's data has a kink or a jump."""

from collections.abc import Iterator

import numpy as np
import sympy
from scipy.optimize import brentq
from sympy import Expr

from codegen.harness.problems import Condition, Piece, Problem, evaluate

_SCAN = np.linspace(0, 1, 2049)
MOST_KINKS = 64


def kinks_of(problem: Problem) -> np.ndarray:
    """(n, coords), on the pieces of one dimension and away from their ends."""
    found = [
        point
        for condition in problem.conditions
        for switch in _switches(condition)
        for piece in condition.pieces
        if piece.line
        for point in _crossings(switch, condition, piece)
    ]
    points = np.array(found).reshape(-1, len(problem.domain.coords))
    shares = (points - problem.domain.low) / problem.domain.extent
    _, distinct = np.unique(shares.round(10), return_index=True, axis=0)
    return points[distinct[:MOST_KINKS]]


def _switches(condition: Condition) -> Iterator[Expr]:
    """Expressions that change sign where the condition changes its formula."""
    for expression in condition.equation.parts:
        for part in sympy.preorder_traversal(expression):
            if not isinstance(part, sympy.Basic) or not part.free_symbols <= set(condition.variables):
                continue
            if isinstance(part, sympy.Abs | sympy.sign | sympy.Heaviside | sympy.atan2):
                yield part.args[0]
            elif isinstance(part, sympy.floor | sympy.ceiling):
                yield sympy.sin(sympy.pi * part.args[0])
            elif isinstance(part, sympy.Max | sympy.Min | sympy.Rel):
                yield from (a - b for k, a in enumerate(part.args) for b in part.args[:k])


def _crossings(switch: Expr, condition: Condition, piece: Piece) -> np.ndarray:
    def along(places: np.ndarray) -> np.ndarray:
        return evaluate(switch, condition.variables, piece.at(np.atleast_1d(places)).points).real

    values = along(_SCAN)
    (signed,) = np.nonzero(abs(values) > 0)
    (changes,) = np.nonzero(np.diff(np.sign(values[signed])))
    brackets = zip(_SCAN[signed[changes]], _SCAN[signed[changes + 1]], strict=True)
    places = np.array([brentq(lambda s: along(s)[0], *bracket, xtol=1e-16) for bracket in brackets])
    return piece.at(places[abs(places - 0.5) < 0.5 - 1e-9]).points
