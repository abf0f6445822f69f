"""What a text file, a workbook and a DataFrame have in common: headers, with cells below them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from derive import Error

MOST_BYTES = 500_000_000
MOST_CELLS = 100_000_000
MOST_COLUMNS = 5_000
MOST_TITLE_LINES = 200
TOO_LARGE = "keep only the rows and columns that are needed, or pass arrays from Python"

EMPTY = ("", "nan", "NaN", "NAN", "-nan", "NA", "N/A", "n/a", "na", "#N/A", "<NA>", "null", "NULL", "None", "NaT")


@dataclass(frozen=True)
class Sheet:
    origin: str
    headers: Sequence[str]
    columns: Mapping[int, pd.Series]
    """By the position of their header. Row k is the k-th row below it, empty or not."""
    place: Callable[[int], str]
    """Where the user finds a row: "in line 7 of data.csv"."""
    units: Sequence[str] = ()
    """A row of units below the header."""
    notes: Sequence[str] = field(default_factory=tuple)
    separator: str = ""
    as_typed: Callable[[Sequence[int]], Mapping[int, pd.Series]] | None = None
    """Some columns of a text file again, with their numbers left as text."""


class BadCell(Exception):
    def __init__(self, name: str, row: int, complaint: str) -> None:
        super().__init__(complaint)
        self.name, self.row = name, row


def check_size(rows: int, columns: int, origin: str) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise Error(f"{origin} is over the limit of {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells; {TOO_LARGE}")


def is_units_row(cells: Sequence[str]) -> bool:
    """Whether a row holds words only. A unit may be `1/s`, and a date may start with the name of its month."""
    filled = [cell for cell in cells if cell not in EMPTY]
    return bool(filled) and not any(re.search(r"^\(?[-+−.]*\d(?!/[^\W\d])|\d:\d|\d{4}", cell) for cell in filled)


def texts(column: pd.Series) -> list[str]:
    """Each cell as text, with "" for an empty one."""
    return [str(cell).strip() for cell in column.astype(object).where(column.notna(), "").tolist()]
