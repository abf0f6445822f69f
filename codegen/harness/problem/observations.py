"""Measurements of the unknowns and of their derivatives, as rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codegen.geometry import Domain
from codegen.harness.linear import root_mean_square
from codegen.harness.rows import Probe, Rows
from codegen.harness.tables import NOISE_SUFFIX, Origins, read_table
from derive import Error, Operator
from derive.operator import Orders
from derive.syntax.names import by_name

FARTHEST = 1e150
_SHUFFLING = int.from_bytes(b"shuffle")
"""A random stream of its own. Synthetic data often come from the plain seed, whose numbers would sort them."""
_SLACK = 1e-4
"""Coordinates in a table are rounded, so points on the boundary may seem just outside."""
_NAMING = "Name the measured column after its unknown, with at most a unit in brackets"


@dataclass(frozen=True)
class Column:
    """What one column measures."""

    name: str
    unknown: int
    orders: Orders


@dataclass(frozen=True)
class Samples:
    """Measured values of the unknowns, (n, unknowns) with NaN where there is none."""

    points: np.ndarray
    values: np.ndarray
    origins: Origins = frozendict()
    """Where a coordinate that was given as times counts its seconds from."""


@dataclass(frozen=True)
class Observations:
    """`values` is (n, columns), with NaN for an empty cell. A row's weight is 1 / (scale * stated noise)."""

    points: np.ndarray
    columns: tuple[Column, ...]
    values: np.ndarray
    scales: np.ndarray
    stated: np.ndarray | None = None
    """The noise's deviation for each cell, if the user gave it."""
    notes: tuple[str, ...] = ()
    origins: Origins = frozendict()

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def present(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @cached_property
    def size(self) -> int:
        """The number of rows: cells that are not empty."""
        return int(self.present.sum())

    @cached_property
    def rows(self) -> list[Rows]:
        return [self._rows_of(k) for k in range(len(self.columns))]

    @cached_property
    def level(self) -> float:
        """The root mean square of the weighted values."""
        return root_mean_square(np.concatenate([rows.weighted(rows.values) for rows in self.rows]))

    def take(self, index: np.ndarray | slice) -> Observations:
        stated = None if self.stated is None else self.stated[index]
        return replace(self, points=self.points[index], values=self.values[index], stated=stated)

    def first(self, rows: int) -> Observations:
        """As many of the first points as give so many rows."""
        return self.take(slice(np.searchsorted(np.cumsum(self.present[:rows].sum(1)), rows) + 1))

    def batches(self, points: int) -> Iterator[Observations]:
        return (self.take(slice(start, start + points)) for start in range(0, len(self), points))

    def by_column(self, stacked: np.ndarray) -> list[np.ndarray]:
        """Undo the stacking of the columns' rows."""
        return np.split(stacked, np.cumsum(self.present.sum(0))[:-1])

    def shuffled(self, seed: int) -> Observations:
        """In a random order, in which a column with few cells has them early."""
        keys = np.random.default_rng([seed, _SHUFFLING]).random(len(self))
        if not self.present.all():
            counts = self.present.sum(0)
            keys *= np.sqrt(np.where(self.present, counts, counts.max()).min(1) / counts.max())
        return self.take(np.argsort(keys))

    def samples(self, unknowns: int) -> Samples:
        plain = {column.unknown: k for k, column in enumerate(self.columns) if not any(column.orders)}
        nothing = np.full(len(self), np.nan)
        values = np.column_stack([self.values[:, plain[u]] if u in plain else nothing for u in range(unknowns)])
        return Samples(self.points, values, self.origins)

    def _rows_of(self, k: int) -> Rows:
        column, present = self.columns[k], self.present[:, k]
        index = slice(None) if present.all() else present
        points = self.points if present.all() else self.points[present]
        weights = 1 / self.scales[k] / (1.0 if self.stated is None else self.stated[index, k])
        return Rows(
            column.name, (Probe(points, {(column.unknown, column.orders): 1.0}),), self.values[index, k], weights
        )


def read_observations(operator: Operator, data: Any, noise: float | Mapping[str, float] | None = None) -> Observations:
    """Columns are found by name: `u`, derivatives such as `u_xt`, and the noise of either as `u_std`."""
    table = read_table(data, operator.coords, lambda header: _canonical(operator, header))
    columns = [c for name in table if (c := _column(operator, name)) and not np.isnan(table[name]).all()]
    if not columns:
        wanted = " or ".join(operator.unknowns)
        raise Error(f"the data have no column of values for {wanted}; their columns are: {table.listing}. {_NAMING}")
    points = np.column_stack([table[name] for name in operator.coords])
    values = np.column_stack([table[column.name] for column in columns])
    values = values.astype(complex) if operator.is_complex else values
    if np.nanmax(abs(values)) > FARTHEST or abs(points).max() > FARTHEST:
        raise Error(f"the data hold numbers beyond {FARTHEST:g}; rescale them")
    if 0 < np.nanmax(abs(values)) < 1 / FARTHEST:
        raise Error(f"the data's values all lie below {1 / FARTHEST:g}; rescale them")
    stated = _stated_noise(columns, table, noise, ~np.isnan(values))
    sizes = np.nanstd(values, axis=0) + 1e-3 * abs(np.nanmean(values, axis=0))
    scales = np.where(sizes > 0, sizes, sizes.max() or 1.0) if stated is None else np.ones(len(columns))
    observations = Observations(points, tuple(columns), values, scales, stated, table.notes, table.origins)
    measured = np.flatnonzero(observations.present.any(1))
    return observations if len(measured) == len(points) else observations.take(measured)


def observations_in(domain: Domain, operator: Operator, data: Any) -> Observations:
    observations = read_observations(operator, data)
    if len(outside := observations.points[~domain.contains(observations.points, _SLACK)]):
        raise Error(
            f"{len(outside)} rows of the data lie outside the domain, the first at {domain.describe(outside[0])}; "
            "widen the domain or remove them"
        )
    return observations


def _canonical(operator: Operator, header: str) -> str | None:
    stem = header.removesuffix(NOISE_SUFFIX)
    column = _column(operator, stem)
    return column.name + header[len(stem) :] if column else None


def _column(operator: Operator, header: str) -> Column | None:
    if header in operator.unknowns:
        return Column(header, operator.unknowns.index(header), (0,) * len(operator.coords))
    name, _, subscript = header.rpartition("_")
    if name not in operator.unknowns or not subscript:
        return None
    counts = dict.fromkeys(operator.coords, 0)
    for coord in sorted(operator.coords, key=len, reverse=True):
        counts[coord], subscript = subscript.count(coord), subscript.replace(coord, " ")
    if subscript.strip():
        return None
    spelt = "".join(coord * count for coord, count in counts.items())
    return Column(f"{name}_{spelt}", operator.unknowns.index(name), tuple(counts.values()))


def _stated_noise(
    columns: list[Column],
    table: Mapping[str, np.ndarray],
    noise: float | Mapping[str, float] | None,
    present: np.ndarray,
) -> np.ndarray | None:
    names = [column.name for column in columns]
    given: dict[str, Any] = (
        by_name(noise, "noise") if isinstance(noise, Mapping) else {} if noise is None else dict.fromkeys(names, noise)
    )
    given = {name: table[name + NOISE_SUFFIX] for name in names if name + NOISE_SUFFIX in table} | given
    if not given:
        return None
    if odd := sorted(set(names) ^ set(given)):
        raise Error(f"give the noise level for all of {', '.join(names)}, or for none; {odd[0]} does not match")
    try:
        stated = np.column_stack([np.broadcast_to(np.asarray(given[name], float), len(present)) for name in names])
    except TypeError, ValueError:
        raise Error("a noise level is one positive number, or one for each row") from None
    if len(bad := np.argwhere(present & ~((stated > 0) & np.isfinite(stated)))):
        raise Error(f"the noise level of {names[bad[0, 1]]} must be positive, but is not in data row {bad[0, 0] + 1}")
    return stated
