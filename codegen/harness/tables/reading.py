"""A file, DataFrame or mapping into checked columns of numbers."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from codegen.harness.tables import workbooks
from codegen.harness.tables.cells import may_hide_thousands, numbers
from codegen.harness.tables.delimited import read_delimited
from codegen.harness.tables.frames import read_frame
from codegen.harness.tables.headers import NOISE_SUFFIX, Header, Wanted, listed, read_headers
from codegen.harness.tables.sheets import BadCell, Sheet
from codegen.harness.tables.summaries import check_last_row, labelled_summaries
from codegen.harness.tables.times import Origins, holds_times, read_times
from derive import Error

_MOST_NAMED = 5
_CELSIUS = re.compile(r"(?:°|deg) ?C|℃")
"""A deviation is the same in kelvins."""


class Table(dict[str, np.ndarray]):
    """Columns by name: float or complex arrays of one length, with NaN for an empty cell."""

    def __init__(
        self, columns: Mapping[str, np.ndarray], headers: Sequence[str], notes: Sequence[str], origins: Origins
    ) -> None:
        super().__init__(columns)
        self.headers = tuple(headers)
        """Every column of the source, as it was typed."""
        self.notes = tuple(notes)
        """What was skipped, converted or left empty, and the units, for the user to see."""
        self.origins = origins

    @property
    def listing(self) -> str:
        return listed(self.headers)


def read_table(
    data: Any,
    required: Sequence[str],
    optional: Callable[[str], str | None] = lambda _: None,
    origins: Origins | None = None,
) -> Table:
    """Read the `required` columns, which are real and full, and each one that `optional` gives a name to.

    `data` is the path of a text file or workbook, a DataFrame, or {column: array}. `optional` gets headers without
    their units. Timestamps count from the first row; for the points of a model, from its `origins`.
    """
    if isinstance(data, Table) and data.keys() >= set(required):
        return data
    wanted = Wanted(required, optional)
    if isinstance(data, str | os.PathLike):
        is_workbook = Path(data).suffix.lower() in workbooks.SUFFIXES
        sheet = (workbooks.read_workbook if is_workbook else read_delimited)(Path(data), wanted)
    else:
        sheet = read_frame(data, wanted)
    try:
        return _table(sheet, wanted, origins, is_file=isinstance(data, str | os.PathLike))
    except BadCell as cell:
        raise Error(f"{cell.name} {sheet.place(cell.row)} {cell}") from None


def _table(sheet: Sheet, wanted: Wanted, origins: Origins | None, is_file: bool) -> Table:
    headers = read_headers(sheet.headers, sheet.units)
    places, required = wanted.columns(headers, sheet.origin), wanted.required
    summaries = labelled_summaries(sheet, [places[name] for name in required])
    cells = {name: _without(column, summaries) for name, column in _cells(sheet, places).items()}
    others = {k: _without(column, summaries) for k, column in sheet.columns.items() if k not in places.values()}
    named = {headers[k].typed: column for k, column in others.items()}
    times = {
        name: read_times(name, cells[name], headers[places[name]].unit, named, len(required) == 1, origins)
        for name in required
        if holds_times(cells[name])
    }
    if "t" in required and "t" not in times and headers[places["t"]].bare.lower().startswith("date"):
        advice = "write dates such as 2024-03-01, or if its numbers are the time, rename it to t"
        raise Error(f"the column {headers[places['t']].typed!r} of {sheet.origin} holds no dates; {advice}")
    columns = numbers(cells | {name: pd.Series(found.seconds) for name, found in times.items()}, sheet.separator)
    rows = _filled_rows(columns, required, list(others.values()) if is_file else [], sheet.origin)
    columns = {name: (v.real if name in required else v) for name, v in columns.items()}
    if len(rows) < len(columns[required[0]]):
        columns = {name: values[rows] for name, values in columns.items()}
    if is_file and len(columns) > len(required):
        check_last_row(columns, rows)
    gaps = {name: int(np.isnan(values).sum()) for name, values in columns.items()}
    notes = [
        *sheet.notes,
        *_summary_notes(sheet, summaries),
        *(found.note for found in times.values()),
        *_header_notes({name: headers[k] for name, k in places.items() if name not in times}, required, sheet.origin),
        *(
            f"the column {header.typed!r} is not {name} itself, and was not read"
            for header in headers
            if header.is_qualified and (name := wanted.name_of(header.stem)) and name not in places
        ),
        *(f"{name} is empty in {count} of {len(rows)} rows" for name, count in gaps.items() if count),
    ]
    return Table(columns, sheet.headers, notes, {name: found.origin for name, found in times.items() if found.origin})


def _cells(sheet: Sheet, places: Mapping[str, int]) -> dict[str, pd.Series]:
    """The wanted columns; as text where the way that a number was typed may matter."""
    columns = sheet.columns
    if sheet.as_typed and may_hide_thousands([columns[k] for k in places.values()]):
        columns = sheet.as_typed(list(places.values()))
    return {name: columns[k] for name, k in places.items()}


def _without(column: pd.Series, rows: Mapping[int, str]) -> pd.Series:
    """With those rows left empty, so that the others keep their numbers."""
    return column.mask(np.isin(np.arange(len(column)), list(rows))).infer_objects() if rows else column


def _filled_rows(
    columns: Mapping[str, np.ndarray], required: Sequence[str], others: Sequence[pd.Series], origin: str
) -> np.ndarray:
    """The rows that are not empty, each of which must have real coordinates."""
    gaps = {name: np.isnan(values) for name, values in columns.items()}
    is_empty = np.logical_and.reduce(list(gaps.values()))
    if is_empty.all():
        raise Error(f"{origin} has no rows of numbers below its column names")
    for column in others if is_empty.any() else ():  # Words alone are a remark, but a number may be in the wrong cell.
        starts = column[is_empty].astype(str).str.match(r"\s*[-+.]*\d", na=False)
        is_empty[np.flatnonzero(is_empty)[starts.to_numpy(bool)]] = False
    for name in required:
        if (lacking := gaps[name] & ~is_empty).any():
            raise BadCell(name, int(lacking.argmax()), "is empty, but every row needs its coordinates; fill it in")
        if np.iscomplexobj(columns[name]) and (imaginary := np.nan_to_num(columns[name].imag) != 0).any():
            raise BadCell(name, int(imaginary.argmax()), "is complex, but coordinates are real")
    return np.flatnonzero(~is_empty)


def _summary_notes(sheet: Sheet, summaries: Mapping[int, str]) -> Iterator[str]:
    for row, label in list(summaries.items())[:_MOST_NAMED]:
        yield f"the row {label!r} {sheet.place(row)} is no measurement, and was skipped"
    if len(summaries) > _MOST_NAMED:
        yield f"{len(summaries) - _MOST_NAMED} more such rows were skipped"


def _header_notes(headers: Mapping[str, Header], required: Sequence[str], origin: str) -> Iterator[str]:
    for name, header in headers.items():
        if header.bare != name and header.bare.lower() in (name.lower(), "timestamp"):
            yield f"the column {header.typed!r} was read as {name}"
    # In u(x,t), the brackets hold the coordinates.
    units = {name: h.unit for name, h in headers.items() if set(re.findall(r"[^\s,]+", h.unit)) - {*required, "-"}}
    for name, unit in units.items():
        own = units.get(measured := name.removesuffix(NOISE_SUFFIX), unit)
        if _CELSIUS.sub("K", own) != _CELSIUS.sub("K", unit):
            raise Error(f"{origin} has {measured} in {own}, but its deviation in {unit}; give both in one unit")
    if units:
        listing = ", ".join(f"{name} in {unit[:40]}" for name, unit in units.items())
        yield f"the headers give {listing}; nothing is converted, so the coefficients must be in these units"
