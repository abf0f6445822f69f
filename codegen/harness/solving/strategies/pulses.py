"""Spreading pulses, released just before the start, that crowd towards its ends and the kinks between them."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from codegen.harness.problems import evaluate
from codegen.harness.problems.mesh import Focus
from codegen.harness.solving.layers import Layer
from codegen.harness.solving.layout import Strategy
from codegen.harness.solving.strategies.frames import Frame, at_positions
from codegen.harness.solving.strategies.lattices import lattice, resolving
from codegen.harness.solving.task import Task
from derive.family import Family

_SHARP, _BROAD = 1 / 150, 1 / 14
"""A pulse's age times the diffusivity, over its distance squared. A sharp one is invisible at the start."""
_NEAREST = 1e-6


def pulses(task: Task, families: Sequence[Family], waves: Sequence[Family], fixed: tuple[Layer, ...]) -> Strategy:
    """For one coordinate of space. The waves carry the smooth part."""
    if len(task.spans) != 2 or not families or not (diffusivity := _diffusivity(task, families[0])):
        return
    domain, causal = task.problem.domain, families[0].causal
    assert causal is not None
    frame = Frame(families[0], task.problem.operator.variables, domain)
    time, space, direction = causal.axis, 1 - causal.axis, float(causal.direction)
    points = np.concatenate([domain.corners, task.kinks.points])
    images = frame.charted(points)
    early = direction * images[:, time] <= (direction * images[:, time]).min() + 1e-9 * frame.extent[time]
    start, low, high = images[early][0, time], images[:, space].min(), images[:, space].max()
    early &= _is_regular(task, points)
    if not early.any():
        return
    reach = math.sqrt(diffusivity * frame.extent[time])
    monopoles = [family for family in families if family.group == families[0].group]

    def released(level: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        step, nearest = 2.4 / (level + 3), max(0.1 ** (level + 1.5), _NEAREST) * reach
        for place in images[early, space]:
            if place in (low, high):
                distances = np.exp(np.arange(math.log(nearest), math.log(12 * reach), step))
                yield place + (1 if place == high else -1) * distances, _SHARP * distances**2
            else:
                distances = np.exp(np.arange(math.log(nearest), math.log(high - low), step / 1.5))
                yield from ((place + side * distances, _BROAD * distances**2) for side in (-1, 1))

    for level in count():
        places, spreads = map(np.concatenate, zip(*released(level), strict=True))
        positions = np.empty((len(places), 2))
        positions[:, space], positions[:, time] = places, start - direction * spreads / diffusivity
        layers = [Layer.of(family, at_positions(family, positions)) for family in monopoles]
        layers += [lattice(task, family, round(20 * 1.3**level), 1) for family in waves]
        nearest = max(spreads.min() / reach**2, 1e-15)
        foci = tuple(Focus(point, nearest, 5 + 2 * level) for point in points[early])
        yield resolving(task, (*fixed, *layers), foci)


def _diffusivity(task: Task, family: Family) -> float | None:
    """The family's own, if that is real. A family that states none spreads by the balance of the equation's terms."""
    assert family.causal is not None
    time, stated = family.causal.axis, family.causal.diffusivity
    if stated is not None and stated.is_number:
        return float(stated) if stated.is_positive else None
    return task.scales.lengths[1 - time] ** 2 / task.scales.lengths[time]


def _is_regular(task: Task, points: np.ndarray) -> np.ndarray:
    """An axis of symmetry is no boundary, and its corners need no pulses."""
    operator = task.problem.operator
    values = np.array([evaluate(term.coefficient, operator.variables, points) for term in operator.terms])
    return np.isfinite(values).all(axis=0) & (values[0] != 0)
