"""Rows: linear functionals of the field, with their wanted values. Data, conditions and collocation are all rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from derive.operator import Orders

type Jets = Callable[[np.ndarray, Orders], np.ndarray]
"""Evaluates one derivative of some fields: points (n, coords) -> (n, fields, unknowns)."""


@dataclass(frozen=True)
class Probe:
    """The sum of coefficient * D^orders (unknown) at each point; a coefficient is a number or one for each point."""

    points: np.ndarray
    terms: Mapping[tuple[int, Orders], np.ndarray | complex]
    part: int = 0
    """The part of the domain whose neurons it sees."""

    def apply(self, jets: Jets) -> np.ndarray:
        derivatives = {orders: jets(self.points, orders) for orders in {orders for _, orders in self.terms}}
        parts = (np.reshape(c, (-1, 1)) * derivatives[orders][:, :, k] for (k, orders), c in self.terms.items())
        return sum(parts, next(parts))

    def take(self, index: np.ndarray | slice) -> Probe:
        terms = {key: c[index] if isinstance(c, np.ndarray) else c for key, c in self.terms.items()}
        return Probe(self.points[index], terms, self.part)


@dataclass(frozen=True)
class Rows:
    """Sum of probes = values. A condition that ties two places or two parts together has two probes."""

    label: str
    probes: tuple[Probe, ...]
    values: np.ndarray
    """(rows,), or (rows, cases) for many right-hand sides."""
    weights: np.ndarray | float = 1.0
    """Each row is multiplied by its weight before it enters a solver."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def points(self) -> np.ndarray:
        return self.probes[0].points

    def weighted(self, values: np.ndarray) -> np.ndarray:
        """Any array that has one entry or one line for each row, times the weights."""
        return (values.T * self.weights).T

    def apply(self, jets: Jets) -> np.ndarray:
        """The functionals of some fields, unweighted: (rows, fields)."""
        first, *others = (probe.apply(jets) for probe in self.probes)
        return sum(others, first)

    def scale(self, sizes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The size of each row's terms, for unknowns of these sizes that change over these lengths."""
        terms = self.probes[0].terms.items()
        return sum((abs(c) * sizes[k] / np.prod(lengths**orders) for (k, orders), c in terms), np.zeros(len(self)))

    def take(self, index: np.ndarray | slice) -> Rows:
        weights = self.weights[index] if isinstance(self.weights, np.ndarray) else self.weights
        probes = tuple(probe.take(index) for probe in self.probes)
        return replace(self, probes=probes, values=self.values[index], weights=weights)
