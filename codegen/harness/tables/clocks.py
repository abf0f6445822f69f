"""Clock times as seconds since 00:00:00, counted on past midnight."""

import math
import re
from collections.abc import Sequence

import numpy as np

from codegen.harness.tables.sheets import BadCell

DAY = 86_400
CLOCK = re.compile(
    r"(?i)(?:(\d{1,6}) days?,? )?(-)?(\d{1,6})(?::([0-5]\d)(?::([0-5]\d))?([.,]\d+)?)\s*(?:([ap])\.?m\.?)?"
)
_IN_MINUTES = re.compile(r"(?i)m+(?:in)?:s+(?:ec)?(?:[.,]\w+)?")


def read_clocks(name: str, cells: Sequence[str], unit: str = "") -> np.ndarray:
    """12:30 is hours and minutes, as in ISO 8601, unless `unit` is mm:ss or a cell such as 12:30.5 shows otherwise."""
    pairs = [(row, cell) for row, cell in enumerate(cells) if cell.count(":") == 1]
    in_minutes = bool(_IN_MINUTES.fullmatch(unit)) or any(re.search(r"\d[.,]\d", cell) for _, cell in pairs)
    seconds = np.fromiter((clock_seconds(cell, in_minutes) for cell in cells), float, len(cells))
    for row in np.flatnonzero(np.isnan(seconds)).tolist():
        if cells[row]:
            raise BadCell(name, row, f"is {cells[row][:40]!r}, which is not a time such as 13:05:30; correct it")
    if not in_minutes and not unit.lower().startswith("h"):
        are_mixed = 0 < len(pairs) < sum(map(bool, cells))
        for row, cell in pairs:
            if are_mixed or seconds[row] > DAY:
                advice = f"write hh:mm:ss, or head the column `{name} [hh:mm]` or `{name} [mm:ss]`"
                raise BadCell(name, row, f"is {cell}, which may be hours or minutes; {advice}")
    return seconds


def clock_seconds(cell: str, in_minutes: bool = False) -> float:
    """NaN if the cell is not a time."""
    if not (found := CLOCK.fullmatch(cell)):
        return math.nan
    days, minus, hours, minutes, seconds, fraction, half = found.groups()
    if seconds is None and (in_minutes or fraction):
        hours, minutes, seconds = "0", hours, minutes
    if half and not 1 <= int(hours) <= 12:
        return math.nan
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    whole = (int(days or 0) * 24 + hour) * 3600 + int(minutes) * 60 + int(seconds or 0)
    return (-1 if minus else 1) * (float(f"{whole}.{fraction[1:]}") if fraction else whole)


def past_midnight(name: str, cells: Sequence[str], seconds: np.ndarray, is_alone: bool) -> np.ndarray:
    """With a day added to the times that follow midnight. `is_alone` says that there is no other coordinate.

    Rows that go back to an earlier time may start the next day, or the next sensor's record of the same day.
    """
    rows = np.flatnonzero(~np.isnan(seconds))
    typed = seconds[rows]
    if len(rows) < 2 or typed.min() < 0 or typed.max() > DAY or np.diff(typed).min() >= 0:
        return seconds
    days = np.round((np.unwrap(typed, period=DAY) - typed) / DAY)
    counted = typed + DAY * (days - days.min())
    steps, jumps = np.diff(counted), np.flatnonzero(np.diff(days))
    if not len(jumps):
        return seconds
    is_ordered = steps.min() >= 0 or steps.max() <= 0
    usual = np.median(abs(steps[steps != 0])) if steps.any() else 0
    runs_on = abs(steps[jumps]).min() <= 2 * usual
    if np.ptp(counted) < DAY / 2 or (is_ordered and (np.ptp(counted) < DAY or (is_alone and runs_on))):
        seconds = seconds.copy()
        seconds[rows] = counted
    elif (is_ordered and is_alone) or (runs_on and np.mean(steps >= 0) > 0.75):
        row = int(rows[jumps[0] + 1])
        advice = "add the date to each time, or sort the rows of a single day by time"
        raise BadCell(name, row, f"is {cells[row]}, which may be on the same day or the next; {advice}")
    return seconds
