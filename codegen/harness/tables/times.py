"""A coordinate that holds times, as seconds; and counting other times from the same origin."""

import datetime as dt
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from codegen.harness.tables.clocks import CLOCK, DAY, clock_seconds, past_midnight, read_clocks
from codegen.harness.tables.sheets import BadCell, texts
from codegen.harness.tables.timestamps import DATE, STAMP, read_timestamps

type Origins = Mapping[str, str]
"""What each coordinate counts from: a timestamp, or if its clock times pass midnight, their span: 23:00:00/25:30:00."""
_DAYS = re.compile(r"(?i)(?:date|day|doy|datum)\b")


@dataclass(frozen=True)
class Times:
    seconds: np.ndarray
    note: str
    origin: str = ""


def are_times(values: object) -> bool:
    """Whether an array, or a list, starts with a date or a duration."""
    while isinstance(values, list | tuple) and values:
        values = values[0]
    return isinstance(values, dt.date | dt.timedelta) or getattr(getattr(values, "dtype", None), "kind", "f") in "mM"


def holds_times(column: pd.Series) -> bool:
    first = _first(column)
    return column.dtype.kind in "mM" or bool(CLOCK.fullmatch(first) or STAMP.fullmatch(first))


def read_times(
    name: str, column: pd.Series, unit: str, others: Mapping[str, pd.Series], is_alone: bool, origins: Origins | None
) -> Times:
    """`others` may hold the dates of clock times. `origins` are a fitted model's, if the times are its points."""
    if column.dtype.kind == "m":
        return Times(column.dt.total_seconds().to_numpy(), f"{name} holds durations, which were read as seconds")
    cells, fitted = texts(column), (origins or {}).get(name, "")
    is_dated = bool(STAMP.fullmatch(fitted))
    if CLOCK.fullmatch(_first(column)):
        dates = next((_dates(other) for other in others.values() if DATE.fullmatch(_date(_first(other)))), [])
        if not dates:
            _check_one_day(name, cells, others)
        if not dates or (len(set(dates) - {""}) == 1 and not is_dated):
            return _from_clocks(name, cells, unit, is_alone, fitted)
        cells = [cell and f"{date} {cell}" for date, cell in zip(dates, cells, strict=True)]
    if origins is None:
        seconds, origin = read_timestamps(name, cells)
        return Times(seconds, f"{name} holds timestamps, read as seconds since the first row, {origin}", origin)
    if not is_dated:
        raise _refusal(name, cells, "the model was not fitted to timestamps; give the times as its data did")
    try:
        seconds = read_timestamps(name, [fitted, *cells])[0][1:]
    except BadCell as cell:
        raise BadCell(name, max(cell.row - 1, 0), str(cell)) from None
    return Times(seconds, f"{name} holds timestamps, read as seconds since the model's origin, {fitted}", fitted)


def _from_clocks(name: str, cells: list[str], unit: str, is_alone: bool, fitted: str) -> Times:
    typed = read_clocks(name, cells, unit)
    if STAMP.fullmatch(fitted):
        raise _refusal(name, cells, f"the model counts seconds since {fitted}; add the date to each time")
    if fitted:
        start, end = clock_seconds(fitted.split("/"))
        if end - start >= DAY:
            raise _refusal(
                name, cells, "the model's data span more than a day; give seconds since their first 00:00:00"
            )
        seconds = typed + DAY * (typed < (start + end - DAY) / 2)
    else:
        seconds = past_midnight(name, cells, typed, is_alone)
    row = int(np.nanargmax(seconds))
    note = f"{name} holds clock times, read as seconds since 00:00:00"
    example = f"{cells[row]} is {seconds[row]:.12g}"
    if np.array_equal(seconds, typed, equal_nan=True):
        return Times(seconds, f"{note}: {example}")
    span = "/".join(
        f"{s // 3600:02.0f}:{s // 60 % 60:02.0f}:{s % 60:02.0f}" for s in np.nanpercentile(seconds // 1, [0, 100])
    )
    return Times(seconds, f"{note} and on past midnight: {example}", span)


def _check_one_day(name: str, cells: list[str], others: Mapping[str, pd.Series]) -> None:
    for header, column in others.items():
        if _DAYS.match(header) and column.nunique() > 1:
            advice = "put each date, as in 2024-03-01, in that column or before its time"
            raise _refusal(name, cells, f"its day is in the column {header!r}, which holds no full dates; {advice}")


def _refusal(name: str, cells: list[str], reason: str) -> BadCell:
    row = next(row for row, cell in enumerate(cells) if cell)
    return BadCell(name, row, f"is {cells[row]}, but {reason}")


def _first(column: pd.Series) -> str:
    """The first cell that is not empty, unless the column holds numbers."""
    if column.dtype.kind in "iufcb":
        return ""
    return next((text for cell in column.dropna() if (text := str(cell).strip())), "")


def _date(cell: str) -> str:
    """A workbook and pandas keep a date as its midnight."""
    return cell.removesuffix(" 00:00:00")


def _dates(column: pd.Series) -> list[str]:
    """A date that is written once holds for the rows below it."""
    return list(map(_date, texts(column.ffill())))
