"""A delimited text file: find its header line and separator, then let pandas split the rows."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from codegen.files import read_text
from codegen.harness.tables import aligned, cells
from codegen.harness.tables.headers import BRACKETS, Wanted, read_headers
from codegen.harness.tables.sheets import (
    EMPTY,
    MOST_BYTES,
    MOST_COLUMNS,
    MOST_TITLE_LINES,
    TOO_LARGE,
    Sheet,
    check_size,
    is_units_row,
)
from derive import Error

_SEPARATORS = (";", ",", "\t", "|", " ")
_COMMENT = re.compile(r"\n(?:#(?![A-Z][A-Z/0]*[!?A])|%|```).*")  # but not a spreadsheet's #N/A or #DIV/0!
_RULE = re.compile(r"[-=+|:─\s]*[-=─]{3}[-=+|:─\s]*")


@dataclass(frozen=True)
class _Text:
    """A table's text from its header on. In `body`, a line feed comes before each row."""

    path: Path
    header: str
    header_line: int
    separator: str
    headers: list[str]
    units: list[str]
    body: str

    @cached_property
    def frame(self) -> pd.DataFrame:
        """With one column to spare, for a separator at the end of each line."""
        body, separator = self.body, self.separator
        if separator != "," and "." not in body and ", " not in body and cells.decimal_marks(body) == {","}:
            body = body.replace(",", ".")  # so that pandas converts the numbers, which is several times faster
        has_commas = "," in body and (separator != "," or '"' in body)
        frame = self._parsed(body, dtype=object if has_commas else None)
        if (spare := frame[len(self.headers)].notna()).any():
            raise self.uneven(self.line_of(int(spare.argmax())))
        return frame

    def as_typed(self, columns: Sequence[int]) -> dict[int, pd.Series]:
        return dict(self._parsed(self.body, dtype=object, usecols=columns).items())

    def line_of(self, row: int) -> int:
        """A quoted cell may span lines."""
        if '"' not in self.body:
            return self.header_line + 1 + row
        reader = csv.reader(io.StringIO(self.body[1:]), delimiter=self.separator, skipinitialspace=True)
        try:
            return self.header_line + 1 + max((reader.line_num for _ in islice(reader, row)), default=0)
        except csv.Error:
            return self.header_line + 1 + row

    def uneven(self, line: int) -> Error:
        shown = self.body.split("\n", line - self.header_line + 1)[line - self.header_line].strip()[:60]
        if self.separator == " ":
            return Error(
                f"line {line} of {self.path}, {shown!r}, does not have one word for each of the {len(self.headers)} "
                "headers, and the columns are not aligned; write NaN in a blank cell, or separate cells with commas"
            )
        return Error(
            f"line {line} of {self.path} has more cells than the header has names: {shown!r}; "
            "if it has decimal commas, separate the columns with semicolons"
        )

    def _parsed(self, body: str, **options: Any) -> pd.DataFrame:
        """A first row of our own fixes the width."""
        first = self.separator.join(["0"] * len(self.headers) + ["nan"])
        try:
            frame = pd.read_csv(
                io.BytesIO((first + body).encode()),
                sep=r"\s+" if self.separator == " " else self.separator,
                header=None,
                na_values=EMPTY,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                **options,
            )
        except pd.errors.ParserError as error:
            if place := re.search(r"fields in line (\d+)", str(error)):
                raise self.uneven(self.header_line + int(place[1]) - 1) from None
            raise Error(f"{self.path} has a quotation mark that is never closed; close or remove it") from None
        return frame.iloc[1:]


def read_delimited(path: Path, wanted: Wanted) -> Sheet:
    text, notes = _from_header_on(path, wanted)
    check_size(text.body.count("\n"), len(text.headers), str(path))
    if _is_padded_with_tabs(text):
        text = replace(text, separator=" ", headers=_fields(text.header, " "), units=list(filter(None, text.units)))
    if text.separator == " ":
        text = _in_columns(text, wanted)
    wanted.columns(read_headers(text.headers, text.units), str(path))
    columns = {k: text.frame[k] for k in range(len(text.headers))}

    def place(row: int) -> str:
        return f"in line {text.line_of(row)} of {path}"

    return Sheet(str(path), text.headers, columns, place, text.units, notes, text.separator, text.as_typed)


def _from_header_on(path: Path, wanted: Wanted) -> tuple[_Text, list[str]]:
    """Lines that are skipped are left blank, so that the others keep their numbers."""
    lines = read_text(path, MOST_BYTES, TOO_LARGE).rstrip("\n\x1a ").split("\n", MOST_TITLE_LINES)
    if not any(line and not line.isspace() for line in lines):
        raise Error(f"{path} is empty; it needs a line of column names, then rows of numbers")
    first = lines[:MOST_TITLE_LINES]
    check_size(1, max(map(first[-1].count, ";,\t|")), str(path))  # The search for a header is slow in such lines.
    top, separator = _header_place(first, wanted)
    headers = _fields(lines[top], separator)
    _check_titles(lines[:top], separator, len(headers), path)
    below, units, notes = lines[top + 1 :], [], []
    if below and _RULE.fullmatch(below[0][:MOST_COLUMNS]):
        below[0] = ""
    elif below and is_units_row(second := _fields(below[0], separator)):
        notes.append(f"line {top + 2} of {path} holds no numbers, and was taken for units")
        is_in_step = len(second) == len(headers) or separator != " "
        units, below[0] = second if is_in_step and not _COMMENT.match("\n" + below[0]) else [], ""
    body, comments = _COMMENT.subn("\n", "\n".join(["", *below]))
    if comments:
        notes.append(f"{comments} comment line{'s' * (comments > 1)} of {path} skipped")
    return _Text(path, lines[top], top + 1, separator, headers, units, body), notes


def _is_padded_with_tabs(text: _Text) -> bool:
    """Whether there are as many tabs between two cells as it takes to line them up."""
    if text.separator != "\t" or "\t\t" not in text.header.strip():
        return False
    return len({line.count("\t") for line in (text.header, *text.body.split("\n")) if line.strip()}) > 1


def _in_columns(text: _Text, wanted: Wanted) -> _Text:
    """Words are cells if they are all numbers, one for each header. Otherwise their positions decide, if they can."""
    rows = text.body.expandtabs().split("\n")[1:]
    uneven = aligned.uneven_row(rows, len(text.headers))
    if uneven is None and (not rows or all(column.dtype.kind in "iuf" for _, column in text.frame.items())):
        return text
    header = re.sub(r"^[#% ]+", lambda marks: " " * len(marks[0]), text.header.expandtabs())
    spans = aligned.spans(header, rows)
    headers = aligned.cut(header, spans)
    found, by_words = (wanted.candidates(read_headers(names)) for names in (headers, text.headers))
    if spans and found.keys() >= by_words.keys():
        body = "".join(["\n" + "\t".join(aligned.cut(row, spans)).replace('"', "'") for row in rows])
        units = text.units if len(headers) == len(text.headers) else []
        return replace(text, separator="\t", headers=headers, units=units, body=body)
    if uneven is not None:
        wanted.columns(read_headers(text.headers), str(text.path))
        raise text.uneven(text.header_line + 1 + uneven)
    return text


def _fields(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()].lstrip("#% ").rstrip(" ")
    if separator == " ":
        return aligned.headings(line)
    # A separator in brackets, as in u(x,t), belongs to its header.
    line = BRACKETS.sub(lambda found: found[0].replace(separator, " "), line)
    return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _header_place(lines: Sequence[str], wanted: Wanted) -> tuple[int, str]:
    """The line and separator that give the most wanted names, and then the shape of the rows below."""

    def merit(place: tuple[int, str]) -> tuple[int, bool, bool, bool, int]:
        k, separator = place
        fields = _fields(lines[k], separator)[:MOST_COLUMNS]
        is_whole = len(fields) > 1 or not any(other in lines[k] for other in _SEPARATORS)
        has_words = any(field and not cells.is_number(field) for field in fields)
        is_used = separator in lines[k] and any(separator in line for line in lines[k + 1 : k + 3])
        return wanted.count(fields), has_words, is_whole, is_used and separator != " ", len(fields) > 1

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
