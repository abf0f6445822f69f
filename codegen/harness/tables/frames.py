"""Tables in memory: a DataFrame, a structured array or {column: array}."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from codegen.harness.tables.headers import Wanted, read_headers
from codegen.harness.tables.sheets import Sheet
from derive import Error


def read_frame(data: Any, wanted: Wanted) -> Sheet:
    """Entries that are not wanted need not be columns. Those that are may hold a row's label or its date."""
    labelled = _labelled_columns(data)
    headers = [str(label).strip() for label, _ in labelled]
    places = wanted.columns(read_headers(headers), "the data")
    columns = {k: _series(name, labelled[k][1]) for name, k in places.items()}
    if len(lengths := {len(column) for column in columns.values()}) > 1:
        listing = ", ".join(f"{name} has {len(columns[k])}" for name, k in places.items())
        raise Error(f"the columns differ in length: {listing}; fill the gaps with NaN")
    for k, (_, values) in enumerate(labelled):
        with suppress(ValueError, TypeError):
            if k not in columns and len(values) in lengths:
                columns[k] = _series(headers[k], values)
    return Sheet("the data", headers, columns, lambda row: f"at index {row} of the data")


def _labelled_columns(data: Any) -> list[tuple[object, Any]]:
    if isinstance(data, pd.DataFrame):
        levels = [
            ("" if name is None or name in data.columns else name, data.index.get_level_values(k))
            for k, name in enumerate(data.index.names)
        ]
        return [*data.items(), *levels]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    if isinstance(data, Mapping):
        return list(data.items())
    raise Error(f"data is a file's path, a DataFrame or {{column: array}}, not {type(data).__name__}; name its columns")


def _series(name: str, values: Any) -> pd.Series:
    if hasattr(values, "detach"):
        values = values.detach().cpu().numpy()
    if not isinstance(values, pd.Series | pd.Index | np.ndarray):
        values = np.array(values, dtype=object)
    if values.ndim == 0 or values.size != len(values):
        raise Error(f"the column {name} has shape {values.shape}; give one value for each row, as from .ravel()")
    series = pd.Series(values.ravel() if isinstance(values, np.ndarray) else values, copy=False)
    return series.infer_objects().reset_index(drop=True)
