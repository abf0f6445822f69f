"""Spreading pulses, released just before the start, that crowd towards its ends and the kinks between them."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from codegen.geometry.mesh import Focus
from codegen.harness.placement.frames import Frame, at_positions, monopoles
from codegen.harness.placement.lattices import lattice, resolving
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.trial import Placer
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from codegen.harness.space import Space
from derive.family import Family
from derive.numeric.values import evaluate


def pulses(
    problem: Problem, space: Space, families: Sequence[Family], waves: Sequence[Family], fixed: tuple[PlacedLayer, ...]
) -> Placer:
    """For one coordinate of space. The waves carry the smooth part."""
    if len(problem.spans) != 2 or not families or not (diffusivity := _diffusivity(problem, families[0])):
        return
    domain, causal = problem.domain, families[0].causal
    assert causal is not None
    frame = Frame(families[0], problem.operator.variables, domain)
    time, axis, direction = causal.axis, 1 - causal.axis, float(causal.direction)
    points = np.concatenate([domain.corners, problem.kinks.points])
    images = frame.charted(points)
    early = direction * images[:, time] <= (direction * images[:, time]).min() + 1e-9 * frame.extent[time]
    start, low, high = images[early][0, time], images[:, axis].min(), images[:, axis].max()
    early &= _is_regular(problem, points)
    if not early.any():
        return
    reach = math.sqrt(diffusivity * frame.extent[time])

    def released(level: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        step, nearest = Policy.pulse_step / (1 + level / 3), max(0.1 ** (level + 1.5), Policy.nearest_pulse) * reach
        for place in images[early, axis]:
            if place in (low, high):
                distances = np.exp(np.arange(math.log(nearest), math.log(Policy.farthest_pulse * reach), step))
                yield place + (1 if place == high else -1) * distances, Policy.sharp_pulse * distances**2
            else:
                distances = np.exp(np.arange(math.log(nearest), math.log(high - low), step / 1.5))
                yield from ((place + side * distances, Policy.broad_pulse * distances**2) for side in (-1, 1))

    for level in count():
        places, spreads = map(np.concatenate, zip(*released(level), strict=True))
        positions = np.empty((len(places), 2))
        positions[:, axis], positions[:, time] = places, start - direction * spreads / diffusivity
        layers = [PlacedLayer.of(family, at_positions(family, positions)) for family in monopoles(families)]
        layers += [
            lattice(problem, space, family, round(Policy.waves_beside_pulses * 1.3**level), 1) for family in waves
        ]
        nearest = max(spreads.min() / reach**2, 1e-15)
        foci = tuple(Focus(point, nearest, 5 + 2 * level) for point in points[early])
        yield resolving(problem, (*fixed, *layers), foci)


def _diffusivity(problem: Problem, family: Family) -> float | None:
    """The family's own, if that is real. A family that states none spreads by the balance of the equation's terms."""
    assert family.causal is not None
    time, stated = family.causal.axis, family.causal.diffusivity
    if stated is not None and stated.is_number:
        return float(stated) if stated.is_positive else None
    return problem.scales.lengths[1 - time] ** 2 / problem.scales.lengths[time]


def _is_regular(problem: Problem, points: np.ndarray) -> np.ndarray:
    """An axis of symmetry is no boundary, and its corners need no pulses."""
    operator = problem.operator
    values = np.array([evaluate(term.coefficient, operator.variables, points) for term in operator.terms])
    return np.isfinite(values).all(axis=0) & (values[0] != 0)
