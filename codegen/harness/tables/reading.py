"""A file, DataFrame or mapping into checked columns of numbers."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from codegen.harness.tables.cells import BadCell, numbers
from codegen.harness.tables.delimited import read_sheet
from codegen.harness.tables.headers import Wanted, listed
from derive import Error


class Table(dict[str, np.ndarray]):
    """Columns by name: float or complex arrays of one length, with NaN for an empty cell."""

    def __init__(self, columns: Mapping[str, np.ndarray], headers: Sequence[str], notes: Sequence[str]) -> None:
        super().__init__(columns)
        self.headers = tuple(headers)
        """Every column of the source, as it was typed."""
        self.notes = tuple(notes)
        """What was skipped or left empty, for the user to see."""

    @property
    def listing(self) -> str:
        return listed(self.headers)


def read_table(data: Any, required: Sequence[str], optional: Callable[[str], str | None] = lambda _: None) -> Table:
    """Read the `required` columns, which are real and full, and each one that `optional` gives a name to.

    `data` is the path of a CSV file, a DataFrame, or {column: array}. `optional` gets headers without their units.
    """
    wanted = Wanted(required, optional)
    if isinstance(data, str | os.PathLike):
        return _from_file(Path(data), wanted)
    labelled = _labelled_columns(data)
    headers = [str(label).strip() for label, _ in labelled]
    columns = {name: _series(name, labelled[k][1]) for name, k in wanted.columns(headers, "the data").items()}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise Error(f"the columns differ in length: {lengths}; fill the gaps with NaN")
    try:
        return _table(numbers(columns), required, None, headers, [], "the data")
    except BadCell as cell:
        raise Error(f"{cell.name} at index {cell.row} of the data {cell}") from None


def _from_file(path: Path, wanted: Wanted) -> Table:
    sheet = read_sheet(path, wanted)
    places = wanted.columns(sheet.headers, str(path))
    is_blank = sheet.frame.drop(columns=list(places.values())).isna().all(axis=1).to_numpy()
    try:
        columns = numbers({name: sheet.frame[k] for name, k in places.items()}, sheet.separator == ";")
        return _table(columns, wanted.required, is_blank, sheet.headers, sheet.notes, str(path))
    except BadCell as cell:
        raise Error(f"{cell.name} in line {sheet.line_of(cell.row)} of {path} {cell}") from None


def _labelled_columns(data: Any) -> list[tuple[object, Any]]:
    if isinstance(data, pd.DataFrame):
        levels = [name for name in data.index.names if name is not None and name not in data.columns]
        return [*data.items(), *((name, data.index.get_level_values(name)) for name in levels)]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    if isinstance(data, Mapping):
        return list(data.items())
    raise Error(f"data is a CSV path, a DataFrame or {{column: array}}, not {type(data).__name__}; name its columns")


def _series(name: str, values: Any) -> pd.Series:
    if hasattr(values, "detach"):
        values = values.detach().cpu().numpy()
    if not isinstance(values, pd.Series | pd.Index | np.ndarray):
        values = np.array(values, dtype=object)
    if values.ndim == 0 or values.size != len(values):
        raise Error(f"the column {name} has shape {values.shape}; give one value for each row, as from .ravel()")
    series = pd.Series(values.ravel() if isinstance(values, np.ndarray) else values, copy=False).infer_objects()
    if series.dtype.kind in "mM":
        raise Error(f"the column {name} holds dates or durations; convert it to numbers, such as seconds")
    return series


def _table(
    columns: dict[str, np.ndarray],
    required: Sequence[str],
    rest_is_blank: np.ndarray | None,
    headers: Sequence[str],
    notes: Sequence[str],
    origin: str,
) -> Table:
    gaps = {name: np.isnan(values) for name, values in columns.items()}
    is_empty = np.logical_and.reduce([*gaps.values(), *([] if rest_is_blank is None else [rest_is_blank])])
    if is_empty.all():
        raise Error(f"{origin} has no rows of numbers below its column names")
    for name in required:
        if (lacking := gaps[name] & ~is_empty).any():
            raise BadCell(name, int(lacking.argmax()), "is empty, but every row needs its coordinates; fill it in")
        if np.iscomplexobj(columns[name]) and (imaginary := np.nan_to_num(columns[name].imag) != 0).any():
            raise BadCell(name, int(imaginary.argmax()), "is complex, but coordinates are real")
        columns[name] = columns[name].real
    counts = {name: int((gap & ~is_empty).sum()) for name, gap in gaps.items()}
    remarks = [f"{name} is empty in {n} of {(~is_empty).sum()} rows" for name, n in counts.items() if n]
    if is_empty.any():
        columns = {name: values[~is_empty] for name, values in columns.items()}
    return Table(columns, headers, [*notes, *remarks])
