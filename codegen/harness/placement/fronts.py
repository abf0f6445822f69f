"""Ridges that crowd onto the characteristics along which a kink, a jump or a pulse travels, reflections included."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import sympy

from codegen.geometry.mesh import Focus
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.layout import Placement
from codegen.harness.placement.trial import Placer
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from derive.family import Family
from derive.shapes import Ridges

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

    def layer(self, places: np.ndarray, widths: np.ndarray) -> PlacedLayer:
        return PlacedLayer.of(self.family, np.column_stack([1 / widths / abs(self.slope).sum(), -places / widths]))


def fronts(problem: Problem, families: Sequence[Family], fixed: tuple[PlacedLayer, ...]) -> Placer:
    """For a box in two coordinates."""
    domain = problem.domain
    if len(domain.coords) != 2 or domain.section or not problem.operator.has_constant_coefficients:
        return
    ridges = [some for family in families if (some := _ridges(problem, family))]
    if not ridges or not all(some.slope.all() for some in ridges):
        return
    half = domain.extent / 2
    centre = domain.low + half
    corners = domain.corners[domain.corners[:, -1] == domain.low[-1]]
    starts = (np.concatenate([corners, problem.kinks.points]) - centre) / half
    hits, lines = _traced(ridges, starts, np.concatenate([0 * corners, problem.kinks.reaches]) / half)
    for level in count() if len(hits) <= Policy.most_fronts else ():
        nearest, across = 0.1 ** (1.5 + level), round(Policy.ridges_on_a_pulse * 1.5**level)
        graded = (_graded(fronts, nearest, across, level) for fronts in lines)
        layers = [some.layer(*places) for some, places in zip(ridges, graded, strict=True)]
        foci = tuple(
            Focus(centre + half * point, abs(reach).max() / 2, 2 * across)
            if reach.any()
            else Focus(centre + half * point, nearest / 4, 6 + level)
            for point, reach in hits
        )
        yield Placement((*fixed, *layers), (20 + 10 * level) / half, foci)


def _ridges(problem: Problem, family: Family) -> _Ridges | None:
    if not isinstance(family.shape, Ridges) or family.shape.direction is None or len(family.weights) != 2:
        return None
    slope = [float(z.xreplace({family.weights[0].symbol: sympy.S.One})) for z in family.shape.direction]
    return _Ridges(family, np.array(slope) * problem.domain.extent / 2)


def _traced(
    ridges: Sequence[_Ridges], starts: np.ndarray, reaches: np.ndarray
) -> tuple[list[tuple[np.ndarray, np.ndarray]], list[dict[float, float]]]:
    """Where the fronts meet the sides of the square [-1, 1]², and each family's fronts by their normal . x.

    Each comes with the reach of the pulse that it carries, which is zero for a kink.
    """
    hits = list(zip(starts, reaches, strict=True))
    lines: list[dict[float, float]] = [{} for _ in ridges]
    for point, reach in hits:
        for some, places in zip(ridges, lines, strict=True):
            place = float(some.normal @ point)
            if len(hits) > Policy.most_fronts or abs(place) > 1 - _SAME or any(abs(place - p) < _SAME for p in places):
                continue
            places[place] = abs(some.normal @ reach)
            for side in (-1, 1):  # Only the sides along the last coordinate reflect; at its end a front just leaves.
                end = np.array([side, (place - some.normal[0] * side) / some.normal[1]])
                if abs(end[1]) <= 1 + _SAME and all(abs(end - hit).max() > _SAME for hit, _ in hits):
                    hits.append((end, np.array([0, places[place] / some.normal[1]])))
    return hits, lines


def _graded(fronts: Mapping[float, float], nearest: float, across: int, level: int) -> tuple[np.ndarray, np.ndarray]:
    """Places and widths: even ones for the smooth part, and ever narrower ones on both sides of each front.

    A pulse has `across` even ones on each side of its middle. Ridges that overlap more give more digits, and then need
    closer steps.
    """
    overlap, step = Policy.ridge_overlap * (1 + level / 4), Policy.ridge_step / (1 + level / 4)
    spacing = step / 6
    places = [np.arange(-1 - 3 * spacing, 1 + 3.5 * spacing, spacing)]
    spacings = [np.full(len(places[0]), spacing)]
    for front, reach in fronts.items():
        first = reach / across / step or nearest
        distances = np.exp(np.arange(math.log(first), math.log(0.5), step))
        core = np.linspace(0, reach, across, endpoint=False)[1:] if reach else np.empty(0)
        offsets = np.r_[core, distances + (reach and reach - first)]
        gaps = step * np.r_[np.full(len(core), first), distances]
        places.append(front + np.r_[-offsets, 0, offsets])
        spacings.append(np.r_[gaps, step * first, gaps])
    return np.concatenate(places), overlap * np.concatenate(spacings)
