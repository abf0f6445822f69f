"""A typical size for each unknown, so that neurons are balanced whether pressures are in pascals or gigapascals."""

import numpy as np

from codegen.harness.placement.design import Design
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.space import Space
from derive import Derivation
from derive.operator import Field

_POINTS = 32


def in_natural_units(space: Space, derivation: Derivation, observations: Observations) -> Space:
    """A measured unknown counts in the size of its data, and another in what smooth neurons make of it beside those."""
    units = _measured_units(observations, len(space.operator.unknowns))
    if np.isinf(units).any() and not space.operator.parameters:  # Unknown coefficients leave no neurons to ask.
        basis = Design(derivation.primary, width=48, bandwidth=Policy.bandwidths[0]).basis(space, 0)
        sizes = np.nan_to_num(abs(basis.jets(observations.points[:_POINTS]))).max(0)
        seen = np.linalg.norm(sizes / units, axis=1)
        for k in np.flatnonzero(np.isinf(units)):
            if (linked := (seen > 0) & (sizes[:, k] > 0)).any():
                units[k] = np.median(sizes[linked, k] / seen[linked])
    return space.in_units(np.where(np.isinf(units), units.min(), units))


def is_unseen(profile: Field, observations: Observations) -> bool:
    """Whether it lies wholly in unknowns that were not measured, as a vortex does for a microphone."""
    return all(profile[column.unknown] == 0 for column in observations.columns)


def _measured_units(observations: Observations, unknowns: int) -> np.ndarray:
    """From each unknown's column of the lowest order; infinite where it has none."""
    units, extents = np.full(unknowns, np.inf), np.ptp(observations.points, axis=0)
    pairs = zip(observations.columns, observations.rows, strict=True)
    for column, rows in sorted(pairs, key=lambda pair: -sum(pair[0].orders)):
        units[column.unknown] = np.prod(np.where(extents > 0, extents, 1) ** column.orders) / np.mean(rows.weights)
    return units
