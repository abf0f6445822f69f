"""Dates with times, as seconds since the first of them. The order of day and month is never guessed."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from codegen.harness.tables.clocks import DAY, alike, clock_seconds
from codegen.harness.tables.sheets import BadCell

DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:\d{4}|\d\d)"
    r"|\d\d?\.?[- /][A-Za-z]{3,9}\.?[- /](?:\d{4}|\d\d)|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
)
STAMP = re.compile(
    rf"(?P<date>{DATE.pattern})"
    r"(?:(?:T|,? +)(?P<clock>\d\d?:[\d:.,]+(?:\s?[AaPp]\.?[Mm]\.?)?) ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_ORDERS = {"day": ("%d %m %Y", "%d %m %y"), "month": ("%m %d %Y", "%m %d %y"), "year": ("%y %m %d",)}
"""By what comes first."""
_ADVICE = "write the dates as year-month-day, such as 2024-03-01 13:05:30"


def read_timestamps(name: str, cells: Sequence[str]) -> tuple[np.ndarray, str]:
    """The seconds since the first cell that is not empty, and that cell: in ISO 8601 if its date is certain."""
    rows = np.flatnonzero(list(map(bool, cells)))
    dates, clocks, zones = (part[rows] for part in _parts(cells))
    if not (is_valid := clocks <= DAY).all():
        row = int(rows[is_valid.argmin()])
        raise BadCell(name, row, f"is {cells[row][:40]!r}, which is not a date and time; {_ADVICE}")
    codes, dates = pd.factorize(dates)
    if (differs := np.isnan(zones) != np.isnan(zones[0])).any():
        row = int(rows[differs.argmax()])
        raise BadCell(
            name, row, f"is {cells[row]}, but {cells[int(rows[0])]} came first; give both a time zone, or neither"
        )
    readings = _readings(name, list(dates), rows[np.unique(codes, return_index=True)[1]].tolist())
    seconds, times = np.full(len(cells), np.nan), clocks - np.nan_to_num(zones)
    seconds[rows] = ((readings[0] - readings[0][0])[codes] * DAY + (times - times[0])).round(9)
    origin = cells[int(rows[0])]
    if len({days[0] for days in readings}) == 1:
        rest = origin.removeprefix(dates[0]).lstrip("T, ")
        origin = f"{dt.date.fromordinal(readings[0][0])} {rest}".strip()
    return seconds, origin


def _parts(cells: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's date as typed, and its clock time and its zone's offset in seconds; NaN where there is none."""
    dates, clocks, zones = np.empty(len(cells), object), np.full(len(cells), np.nan), np.full(len(cells), np.nan)
    for rows, match, block in alike(cells, STAMP):
        date, clock, zone = (np.strings.slice(block, *match.span(part)) for part in ("date", "clock", "zone"))
        codes, distinct = pd.factorize(date.astype(object))
        dates[rows] = distinct[codes]
        clocks[rows] = clock_seconds(clock.tolist()) if match["clock"] else 0
        if match["zone"]:
            distinct, codes = np.unique(zone, return_inverse=True)
            zones[rows] = np.array([_offset(text) for text in distinct.tolist()])[codes]
    return dates, clocks, zones


def _offset(zone: str) -> float:
    if zone.isalpha():
        return 0
    digits = zone[1:].replace(":", "")
    return (-1 if zone[0] == "-" else 1) * (int(digits[:2]) * 3600 + int(digits[2:] or 0) * 60)


def _readings(name: str, dates: Sequence[str], rows: Sequence[int]) -> list[np.ndarray]:
    """The dates' ordinals in each order that suits them all. Refuse if the orders give different intervals."""
    tried = {first: np.array([_ordinal(date, first) for date in dates]) for first in _ORDERS}
    valid = {first: days for first, days in tried.items() if days.all()}
    if not valid:
        k = max(int(days.argmin()) for days in tried.values())
        raise BadCell(name, rows[k], f"is {dates[k]}, which is no date in the order of those above; {_ADVICE}")
    others = [np.ptp(days) for first, days in valid.items() if first != "year"]
    if others and "year" in valid and np.ptp(valid["year"]) >= min(others):
        del valid["year"]  # 24/03/01 is rare, and a rival only if it makes the record shorter.
    (first, days), *rivals = valid.items()
    for other, rival in rivals:
        if (differs := days - days[0] != rival - rival[0]).any():
            k = int(differs.argmax())
            raise BadCell(name, rows[k], f"is {dates[k]}, which may start with the {first} or the {other}; {_ADVICE}")
    return list(valid.values())


def _ordinal(date: str, first: str) -> int:
    """0 if it is no date in that order. Where dates are written with points, the month never comes first."""
    forms = _ORDERS["day" if first == "month" and "." in date else first]
    for form in (*_PLAIN, *forms):
        with suppress(ValueError):
            return dt.datetime.strptime(" ".join(re.findall(r"\w+", date)), form).toordinal()
    return 0
