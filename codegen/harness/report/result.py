"""A trained model, with its report."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from codegen.destinations import NETWORK, check_destinations
from codegen.files import write_atomically
from codegen.harness.problem.observations import Samples
from codegen.harness.search.trace import TraceLine
from codegen.harness.tables import Origins, are_times, read_table
from derive import Error, Operator


class FallsShort(RuntimeWarning):
    """The estimated error is above the tolerance."""


@dataclass(frozen=True)
class Report:
    exact: bool
    """Whether every neuron is proved to obey the equation."""
    error: float
    """The estimated relative L2 error of the field."""
    residual: float
    """|O u - f| relative to the size of its terms, measured by autograd."""
    explains_data: bool
    families: Mapping[str, int]
    """The number of neurons of each family in the model."""
    noise: Mapping[str, float] = field(default_factory=dict)
    """The noise level of each column of the data."""
    notes: tuple[str, ...] = ()
    falls_short: bool = False
    """Whether the model misses its equation or conditions by too much, whatever the data. The first note says why."""
    trace: tuple[TraceLine, ...] = field(default=(), repr=False)
    """What the search tried, in order."""


@dataclass(frozen=True, repr=False)
class Fit:
    operator: Operator
    source: str
    """The standalone file whose `Network()` is `model`."""
    model: Any
    report: Report
    params: Mapping[str, float] = field(default_factory=dict)
    params_std: Mapping[str, float] = field(default_factory=dict)
    data: Samples | None = None

    def predict(self, points: Any) -> np.ndarray:
        """The field, (n, unknowns), at points given as (n, coords) or as a table with named columns."""
        with torch.no_grad():
            return self.model(self._inputs(points)).cpu().numpy()

    def std(self, points: Any) -> np.ndarray:
        """The field's standard deviation, without the noise: (n, unknowns)."""
        return self.model.std(self._inputs(points)).cpu().numpy()

    def sample(self, points: Any, count: int = 1, seed: int = 0) -> np.ndarray:
        """Fields drawn from the posterior, (count, n, unknowns). Each obeys the equation; a seed fixes them all."""
        with torch.no_grad():
            modes = np.concatenate(
                [
                    self.model.modes(rows).cpu().numpy() @ self._draws(count, seed)
                    for rows in self._inputs(points).split(1024)
                ]
            )
        return self.predict(points) + np.moveaxis(modes, -1, 0)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write `source`. It replaces an earlier network, and no other file."""
        check_destinations((Path(path), NETWORK))
        return write_atomically(path, self.source)

    @property
    def _origins(self) -> Origins:
        return self.data.origins if self.data else {}

    def _draws(self, count: int, seed: int) -> np.ndarray:
        _, modes, parts = self.model.uncertainty.shape
        normal = np.random.default_rng(seed).normal(size=(count, modes, parts))
        return (normal @ [1, 1j] / np.sqrt(2) if parts == 2 else normal[..., 0]).T

    def _inputs(self, points: Any) -> torch.Tensor:
        array = np.require(as_points(points, self.operator.coords, self._origins), requirements=["C", "W"])
        return torch.from_numpy(array).to(next(self.model.buffers()))

    def __repr__(self) -> str:
        return f"<Fit of {self.operator}: error about {self.report.error:.1g}, residual {self.report.residual:.1g}>"


def as_points(points: Any, coords: Sequence[str], origins: Origins = frozendict()) -> np.ndarray:
    """(n, coords) in float64, from an array in that order or from a table with named columns."""
    if isinstance(points, Mapping | str | os.PathLike) or hasattr(points, "columns"):
        table = read_table(points, coords, origins=origins)
        return np.column_stack([table[name] for name in coords])
    if are_times(points):  # NumPy would count them in their own unit, from 1970.
        return as_points({coords[-1]: np.ravel(points)}, coords, origins)
    try:
        array = np.asarray(points.detach().cpu() if isinstance(points, torch.Tensor) else points, dtype=float)
    except TypeError, ValueError:
        raise Error(f"points must be real numbers, in columns {', '.join(coords)}") from None
    if array.ndim < 2 and (len(coords) == 1 or array.size in (0, len(coords))):
        array = array.reshape(-1, len(coords))
    if array.ndim != 2 or array.shape[1] != len(coords):
        raise Error(f"points must have shape (n, {len(coords)}), with columns {', '.join(coords)}, not {array.shape}")
    return array
