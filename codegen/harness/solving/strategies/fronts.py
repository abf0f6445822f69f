"""Ridges that crowd onto the characteristics along which a kink or a jump travels, reflections included."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import sympy

from codegen.harness.problems.mesh import Focus
from codegen.harness.solving.layers import Layer
from codegen.harness.solving.layout import Layout, Strategy
from codegen.harness.solving.task import Task
from derive.family import Family

MOST_FRONTS = 40
_SAME = 1e-9


@dataclass(frozen=True)
class _Ridges:
    """A family h(w slope . x + b), with x counted from the centre of the domain in half extents."""

    family: Family
    slope: np.ndarray

    @property
    def normal(self) -> np.ndarray:
        """Scaled so that normal . x runs from -1 to 1."""
        return self.slope / abs(self.slope).sum()

    def layer(self, places: np.ndarray, widths: np.ndarray) -> Layer:
        return Layer.of(self.family, np.column_stack([1 / widths / abs(self.slope).sum(), -places / widths]))


def fronts(task: Task, families: Sequence[Family], fixed: tuple[Layer, ...]) -> Strategy:
    """For a box in two coordinates."""
    domain = task.problem.domain
    if len(domain.coords) != 2 or domain.section or not task.problem.operator.has_constant_coefficients:
        return
    ridges = [_ridges(task, family) for family in families if len(family.weights) == 2]
    if not ridges or not all(some.slope.all() for some in ridges):
        return
    half = domain.extent / 2
    centre = domain.low + half
    starts = [domain.corners[domain.corners[:, -1] == domain.low[-1]], task.kinks]
    hits, lines = _traced(ridges, (np.concatenate(starts) - centre) / half)
    for level in count() if len(hits) <= MOST_FRONTS else ():
        nearest = 0.1 ** (1.5 + level)
        layers = [some.layer(*_graded(places, nearest, level)) for some, places in zip(ridges, lines, strict=True)]
        foci = tuple(Focus(centre + half * point, nearest / 4, 6 + level) for point in hits)
        yield Layout((*fixed, *layers), (20 + 10 * level) / half, foci)


def _ridges(task: Task, family: Family) -> _Ridges:
    frequency, bias = (weight.symbol for weight in family.weights)
    (argument,) = {f.args[0] for entry in family.profiles[0] for f in entry.atoms(sympy.Function) if f.has(bias)}
    slope = [float(argument.diff(x).xreplace({frequency: sympy.S.One})) for x in family.variables]
    return _Ridges(family, np.array(slope) * task.problem.domain.extent / 2)


def _traced(ridges: Sequence[_Ridges], starts: np.ndarray) -> tuple[np.ndarray, list[list[float]]]:
    """Where the fronts meet the sides of the square [-1, 1]², and each family's fronts by their normal . x."""
    hits = list(starts)
    lines: list[list[float]] = [[] for _ in ridges]
    for point in hits:
        for some, places in zip(ridges, lines, strict=True):
            place = float(some.normal @ point)
            if len(hits) > MOST_FRONTS or abs(place) > 1 - _SAME or any(abs(place - p) < _SAME for p in places):
                continue
            places.append(place)
            for side in (-1, 1):  # Only the sides along the last coordinate reflect; at its end a front just leaves.
                end = np.array([side, (place - some.normal[0] * side) / some.normal[1]])
                if abs(end[1]) <= 1 + _SAME and all(abs(end - hit).max() > _SAME for hit in hits):
                    hits.append(end)
    return np.array(hits), lines


def _graded(fronts: Sequence[float], nearest: float, level: int) -> tuple[np.ndarray, np.ndarray]:
    """Places and widths: even ones for the smooth part, and ever narrower ones on both sides of each front.

    Ridges that overlap more give more digits, and then need closer steps.
    """
    overlap, step = 1.2 + 0.3 * level, 0.6 / (1 + 0.25 * level)
    spacing = step / 6
    even = np.arange(-1 - 3 * spacing, 1 + 3.5 * spacing, spacing)
    distances = np.exp(np.arange(math.log(nearest), math.log(0.5), step))
    offsets, sizes = np.r_[-distances, 0, distances], overlap * step * np.r_[distances, nearest, distances]
    places = np.r_[even, np.add.outer(np.array(fronts), offsets).ravel()]
    return places, np.r_[np.full(len(even), overlap * spacing), np.tile(sizes, len(fronts))]
