"""An Excel workbook: find the sheet and the row that hold the headers, and take the cells below as they are stored."""

import datetime as dt
import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
lazy import openpyxl
lazy from openpyxl.utils.datetime import to_excel

from codegen.files import read_bytes
from codegen.harness.tables import sheets
from codegen.harness.tables.cells import is_number
from codegen.harness.tables.headers import Wanted
from codegen.harness.tables.sheets import Sheet, check_size, is_units_row
from derive import Error

SUFFIXES = (".xlsx", ".xlsm")
_MOST_ROWS = 2**20
"""Excel's own limit."""


def read_workbook(path: Path, wanted: Wanted) -> Sheet:
    content = io.BytesIO(read_bytes(path, sheets.MOST_BYTES, sheets.TOO_LARGE))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > sheets.MOST_BYTES:
                raise Error(f"{path} unpacks to over the limit of {sheets.MOST_BYTES / 1e6:g} MB; {sheets.TOO_LARGE}")
        with closing(openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)) as book:
            page, top = _header_place(book.worksheets, wanted, path)
            return _sheet(page, top, f"sheet {page.title!r} of {path}" if len(book.worksheets) > 1 else str(path))
    except Error, MemoryError:
        raise
    except Exception as fault:  # openpyxl passes on whatever its parsers raise
        raise Error(
            f"{path} is damaged, has a password or is no workbook ({fault!s:.80}); save it again, as .xlsx or .csv"
        ) from None


def _rows(page: Any) -> Iterator[tuple[Any, ...]]:
    page.reset_dimensions()  # Some programs state a size that is too small.
    return islice(page.iter_rows(values_only=True), _MOST_ROWS)


def _words(row: Sequence[Any]) -> list[str]:
    words = ["" if cell is None else " ".join(str(cell).split()) for cell in row]
    return words[: max((k + 1 for k, word in enumerate(words) if word), default=0)]


def _header_place(pages: Sequence[Any], wanted: Wanted, path: Path) -> tuple[Any, int]:
    """The visible sheet, and the row in it, that give the most wanted names."""
    merits = []
    for page in [page for page in pages if page.sheet_state == "visible"] or pages:
        rows = [_words(row)[: sheets.MOST_COLUMNS] for row in islice(_rows(page), sheets.MOST_TITLE_LINES)]
        names = [[word for word in row if word and not is_number(word)] for row in rows]
        if any(rows):
            count, _, top = max((wanted.count(row), len(row), -k) for k, row in enumerate(names))
            merits.append((count, page, -top))
    if not merits:
        raise Error(f"{path} is empty; it needs a row of column names, then rows of numbers")
    most, page, top = max(merits, key=lambda merit: merit[0])
    rivals = [other.title for count, other, _ in merits if count == most and other is not page]
    if rivals and most >= len(wanted.required):
        raise Error(
            f"{path} has the columns on two sheets, {page.title!r} and {rivals[0]!r}; "
            "hide the sheets that are not wanted, or save one as CSV"
        )
    return page, top


def _sheet(page: Any, top: int, origin: str) -> Sheet:
    rows = islice(_rows(page), top, None)
    headers, second = _words(next(rows)), next(rows, ())
    units = _words(second) if is_units_row(_words(second)) else []
    notes = [f"row {top + 2} of {origin} holds no numbers, and was taken for units"] if units else []
    columns: list[list[Any]] = [[] for _ in headers]
    for count, row in enumerate(chain([() if units else second], rows), 1):
        check_size(count, len(headers), origin)
        for column, cell in zip(columns, chain(row, [None] * len(headers)), strict=False):
            column.append(cell if isinstance(cell, float | int) else _plain(cell))
    series = {k: pd.Series(column, dtype=None if column else float) for k, column in enumerate(columns)}
    return Sheet(origin, headers, series, lambda row: f"in row {top + 2 + row} of {origin}", units, notes)


def _plain(cell: Any) -> Any:
    """Times become the text of a clock. Excel shows one of 24 hours or more as a date in 1900."""
    if isinstance(cell, dt.datetime) and cell.year <= 1900:
        cell = dt.timedelta(days=to_excel(cell))
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return None if cell is None or (text := str(cell).strip()) in sheets.EMPTY else text
