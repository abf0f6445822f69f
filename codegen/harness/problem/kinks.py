"""The points at which a condition's data has a kink, a jump or a narrow pulse."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from sympy import Expr

from codegen.geometry import Domain, Piece
from codegen.harness.problem.conditions import Condition
from codegen.harness.problem.features import condition_survey
from derive.numeric.survey import Survey, switches
from derive.numeric.values import evaluate

MOST_KINKS = 64
_SCAN = 65
_FLAT = 1e-6
"""A part of a formula may change quickly where the whole changes by less than this share of its size."""

type Profile = Callable[[np.ndarray], np.ndarray]
"""A formula along a piece, by the piece's parameter."""


@dataclass(frozen=True)
class Kinks:
    points: np.ndarray
    """(n, coords), on the pieces of one dimension and away from their ends."""
    reaches: np.ndarray
    """(n, coords): from the middle of a pulse to its end. Zero for a true kink or jump."""


def kinks_of(conditions: Sequence[Condition], domain: Domain) -> Kinks:
    none = np.empty((0, len(domain.coords)))
    found = [
        [piece.at(column).points for column in spans[abs(spans[:, 0] - 0.5) < 0.5 - 1e-9].T]
        for condition in conditions
        for piece in condition.pieces
        if piece.line
        for spans in _spans(condition, piece)
    ]
    points, ends = map(np.concatenate, zip([none, none], *found, strict=True))
    shares = (points - domain.low) / domain.extent
    distinct = np.unique(shares.round(10), return_index=True, axis=0)[1][:MOST_KINKS]
    return Kinks(points[distinct], (ends - points)[distinct])


def _spans(condition: Condition, piece: Piece) -> Iterator[np.ndarray]:
    """The piece's parameter at the middle and at the end of some kinks: (n, 2)."""

    def profile(formula: Expr) -> Profile:
        return lambda places: evaluate(formula, condition.arguments, condition.arguments_at(piece.at(places)))

    survey = condition_survey(condition, piece)
    scan = np.unique([0, 1, *survey.samples()[0][:, 0], *survey.low[:, 0]])
    for formula in condition.equation.parts:
        yield from (np.tile(_crossings(profile(switch), scan), (2, 1)).T for switch in switches(formula))
        yield np.reshape(list(_pulses(profile(formula), survey, scan)), (-1, 2))


def _crossings(switch: Profile, scan: np.ndarray) -> np.ndarray:
    values = switch(scan).real
    (signed,) = np.nonzero(abs(values) > 0)
    (changes,) = np.nonzero(np.diff(np.sign(values[signed])))
    brackets = zip(scan[signed[changes]], scan[signed[changes + 1]], strict=True)
    return np.array([brentq(lambda s: switch(np.array([s]))[0].real, *bracket, xtol=1e-16) for bracket in brackets])


def _pulses(formula: Profile, survey: Survey, scan: np.ndarray) -> Iterator[tuple[float, float]]:
    """Each smooth narrow feature. Its middle is the mean place of the formula's change there."""
    rough = survey.low[~survey.is_smooth, 0]
    for low, high in survey.narrowest():
        if 0 < low < high < 1 and not ((low <= rough) & (rough < high)).any():
            places = np.linspace(max(2 * low - high, 0), min(2 * high - low, 1), _SCAN)
            changes = abs(np.diff(formula(places)))
            if np.inf > changes.sum() > _FLAT * np.nanmax(abs(formula(scan[1:-1]))):
                middle = float(np.average(places[1:] + places[:-1], weights=changes) / 2)
                yield middle, middle + max(high - middle, middle - low)
