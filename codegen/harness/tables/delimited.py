"""A delimited text file: find its header line and separator, then let pandas split the rows."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from codegen.harness.tables import cells
from codegen.harness.tables.headers import UNIT, Wanted
from derive import Error

MOST_TITLE_LINES = 200
_SEPARATORS = (";", ",", "\t", " ")
_COMMENT = re.compile(r"\n(?:#(?![A-Z][A-Z/0]*[!?A])|%|```).*")  # but not a spreadsheet's #N/A or #DIV/0!


@dataclass(frozen=True)
class Sheet:
    """A file's cells. Row k of `frame` is the k-th row below the header, empty or not."""

    headers: list[str]
    frame: pd.DataFrame
    separator: str
    header_line: int
    body: str
    notes: list[str]

    def line_of(self, row: int) -> int:
        """A quoted cell may span lines."""
        reader = csv.reader(io.StringIO(self.body), delimiter=self.separator, skipinitialspace=True)
        return self.header_line + 1 + max((reader.line_num for _ in islice(reader, row)), default=0)


def read_sheet(path: Path, wanted: Wanted) -> Sheet:
    *lines, rest = (_read_text(path) + "\n").split("\n", MOST_TITLE_LINES)
    top, separator = _header_place(lines, wanted)
    headers = _fields(lines[top], separator)
    wanted.columns(headers, str(path))
    _check_titles(lines[:top], separator, len(headers), path)
    below, notes = lines[top + 1 :], []
    if below and _is_units_row(_fields(below[0], separator)):
        notes.append(f"line {top + 2} of {path} holds no numbers, and was taken for units")
        below[0] = ""
    body, comments = _COMMENT.subn("\n", "\n".join(["", *below, rest]))
    if comments:
        notes.append(f"{comments} comment line{'s' * (comments > 1)} of {path} skipped")
    sheet = Sheet(headers, _frame(body, separator, len(headers), top + 1, path), separator, top + 1, body[1:], notes)
    if (spare := sheet.frame[len(headers)].notna()).any():
        raise _too_many_cells(path, sheet.line_of(int(spare.argmax())))
    return sheet


def _read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text:
        raise Error(f"{path} is not UTF-8 text; save it as CSV (UTF-8)")
    if not text or text.isspace():
        raise Error(f"{path} is empty; it needs a line of column names, then rows of numbers")
    return text


def _fields(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()].lstrip("#% ").rstrip(" ")
    if separator == " ":
        line = " ".join(UNIT.sub("", line).split())
    else:  # a separator in brackets, as in u(x,t), belongs to its header
        line = UNIT.sub(lambda unit: unit[0].replace(separator, " "), line)
    return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _header_place(lines: Sequence[str], wanted: Wanted) -> tuple[int, str]:
    """The line and separator that give the most wanted names, and then the shape of the rows below."""

    def merit(place: tuple[int, str]) -> tuple[int, bool, bool, bool, int]:
        k, separator = place
        fields = _fields(lines[k], separator)
        is_whole = len(fields) > 1 or not any(other in lines[k] for other in _SEPARATORS)
        has_words = any(field and not cells.is_number(field) for field in fields)
        is_used = separator in lines[k] and any(separator in line for line in lines[k + 1 : k + 3])
        return len(wanted.candidates(fields)), has_words, is_whole, is_used and separator != " ", len(fields) > 1

    worded = [k for k, line in enumerate(lines) if re.search(r"[^\W\deE]|(?<![\d.])[eE]", line)]
    last_title = next((k for k in worded if _is_data(lines[k]) and k != worded[0]), len(lines))
    places = [(k, separator) for k in reversed(worded or [0]) if k < last_title for separator in _SEPARATORS]
    return max(places, key=merit)


def _is_data(line: str) -> bool:
    return bool(re.match(r"\s*\"?[-+]?[\d.,]+\"?[,;\t]\s*\"?[-+.\d]", line))


def _check_titles(titles: Sequence[str], separator: str, width: int, path: Path) -> None:
    for number, line in enumerate(titles, 1):
        fields = _fields(line, separator)
        if len(fields) == width and all(map(cells.is_number, fields)) and not line.startswith(("#", "%")):
            raise Error(f"line {number} of {path} holds numbers above the column names; move the names to the top")


def _is_units_row(fields: Sequence[str]) -> bool:
    filled = [field for field in fields if field not in cells.EMPTY]
    return bool(filled) and not any(re.match(r"\(?[-+−.]*\d(?!/[^\W\d])", field) for field in filled)


def _frame(body: str, separator: str, width: int, header_line: int, path: Path) -> pd.DataFrame:
    """A first row of our own fixes the width, with one cell to spare for a separator at the end of each line."""
    if separator != "," and "." not in body and cells.decimal_marks(body) == {","}:
        body = body.replace(",", ".")  # so that pandas converts the numbers, which is several times faster
    has_commas = "," in body and (separator != "," or '"' in body)
    try:
        frame = pd.read_csv(
            io.BytesIO((separator.join(["nan"] * (width + 1)) + body).encode()),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=object if has_commas else None,
            na_values=cells.EMPTY,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if place := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(path, header_line + int(place[1]) - 1) from None
        raise Error(f"{path} has a quotation mark that is never closed; close or remove it") from None
    return frame.iloc[1:]


def _too_many_cells(path: Path, line: int) -> Error:
    return Error(
        f"line {line} of {path} has more cells than the header has names; "
        "if it has decimal commas, separate the columns with semicolons"
    )
