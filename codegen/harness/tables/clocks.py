"""Clock times as seconds since 00:00:00, counted on past midnight."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from codegen.harness.tables.sheets import BadCell

DAY = 86_400
CLOCK = re.compile(
    r"(?i)(?:(?P<days>\d{1,6}) days?,? )?(?P<minus>-)?(?P<first>\d{1,6}):(?P<second>\d\d)(?::(?P<third>\d\d))?"
    r"(?:[.,](?P<fraction>\d{1,18}))?\s*(?:(?P<half>[ap])\.?m\.?)?",
    re.ASCII,
)
_IN_MINUTES = re.compile(r"(?i)min\w*|m+(?:in)?:s+(?:ec)?(?:[.,]\w+)?")
_BATCH = 50_000
_ZEROS = str.maketrans("123456789", "0" * 9)


def alike(cells: Sequence[str], pattern: re.Pattern[str]) -> Iterator[tuple[np.ndarray, re.Match[str], np.ndarray]]:
    """Rows whose cells differ only in their digits, the match that they share, and those cells.

    A million times are written in a few ways, so their fields can be cut out all at once.
    """
    for start in range(0, len(cells), _BATCH):
        batch = np.array(cells[start : start + _BATCH], object)
        shapes = pd.Series("\0".join(batch).translate(_ZEROS).split("\0"), dtype=object)
        for shape, rows in shapes.groupby(shapes, sort=False).indices.items() if len(shapes) == len(batch) else ():
            if match := pattern.fullmatch(shape):
                yield start + rows, match, batch[rows].astype(f"U{len(shape)}")


def read_clocks(name: str, cells: Sequence[str], unit: str = "") -> np.ndarray:
    """12:30 is hours and minutes, as in ISO 8601, unless `unit` or a cell such as 12:30.5 shows otherwise."""
    pairs = [row for row, cell in enumerate(cells) if cell.count(":") == 1]
    in_minutes = bool(_IN_MINUTES.fullmatch(unit)) or any(re.search(r"\d[.,]\d", cells[row]) for row in pairs)
    seconds = clock_seconds(cells, in_minutes)
    for row in np.flatnonzero(np.isnan(seconds)).tolist():
        if cells[row]:
            raise BadCell(name, row, f"is {cells[row][:40]!r}, which is not a time such as 13:05:30; correct it")
    if pairs and not in_minutes and not unit.lower().startswith("h"):
        row = pairs[int(seconds[pairs].argmax())]
        if seconds[row] > DAY or len(pairs) < sum(map(bool, cells)) or unit.lower().startswith("s"):
            advice = f"write hh:mm:ss, or head the column `{name} [hh:mm]` or `{name} [mm:ss]`"
            raise BadCell(name, row, f"is {cells[row]}, which may be hours or minutes; {advice}")
    return seconds


def clock_seconds(cells: Sequence[str], in_minutes: bool = False) -> np.ndarray:
    """NaN where a cell is not a time."""
    found = np.full(len(cells), np.nan)
    for rows, match, block in alike(cells, CLOCK):
        digits = block.view(np.int32).reshape(len(rows), -1)
        days, hours, minutes, seconds, fraction = (
            _number(digits[:, slice(*match.span(field))]) for field in ("days", "first", "second", "third", "fraction")
        )
        is_valid = (minutes < 60) & (seconds < 60)
        if not match["third"] and (in_minutes or match["fraction"]):
            hours, minutes, seconds = 0 * hours, hours, minutes
        if match["half"]:
            is_valid &= hours <= 12
            hours = hours % 12 + 12 * (match["half"] in "pP")
        total = days * DAY + hours * 3600 + minutes * 60 + seconds + fraction / 10 ** len(match["fraction"] or "")
        found[rows[is_valid]] = -total[is_valid] if match["minus"] else total[is_valid]
    return found


def _number(characters: np.ndarray) -> np.ndarray:
    return (characters - ord("0")) @ 10 ** np.arange(characters.shape[1])[::-1]


def past_midnight(name: str, cells: Sequence[str], seconds: np.ndarray, is_alone: bool) -> np.ndarray:
    """With a day added to the times that follow midnight. `is_alone` says that there is no other coordinate.

    Rows that go back to an earlier time may start the next day, or the next sensor's record of the same day.
    """
    rows = np.flatnonzero(~np.isnan(seconds))
    typed = seconds[rows]
    if len(rows) < 2 or typed.min() < 0 or typed.max() > DAY or np.diff(typed).min() >= 0:
        return seconds
    if np.diff(typed).max() <= 0 and len(np.unique(typed)) > 2:  # The latest comes first.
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
