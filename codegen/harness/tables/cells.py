"""Cells into numbers: decimal commas, complex values and the ways of writing that a value is missing."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from codegen.harness.tables.sheets import EMPTY, BadCell, texts

_DECIMAL = {
    # A mark is surely the decimal one unless it may be grouping thousands, as in 1,234.
    mark: re.compile(rf"(?m)\{mark}(?:\d{{0,2}}|\d{{4,}})(?!\d)|(?:\d{{4}}|(?<!\d)0|^[-+]?)\{mark}|\{mark}\d+[eE]")
    for mark in ".,"
}
_DOUBTFUL = {mark: re.compile(rf"(?m)^[-+]?[1-9]\d{{0,2}}\{mark}\d{{3}}$") for mark in ".,"}
_GROUPED = re.compile(
    r"(?m)^[-+]?[1-9]\d{0,2}(?:([ '])\d{3}|([.,])\d{3}(?=[.,]))(?:(?:\1|\2)\d{3})*(?:(?!\2)[.,]\d*)?$"
)
_WHOLE = re.compile(r"(?m)^[-+]?[1-9]\d{0,2}$")
_HUNDREDS = re.compile(r"(?m)^[-+]?[1-9]\d\d$")


def numbers(columns: Mapping[str, pd.Series], separator: str = "") -> dict[str, np.ndarray]:
    """Float or complex arrays, with NaN for empty cells. The file's `separator` hints at its decimal mark."""
    typed = {name: _text(column) for name, column in columns.items() if column.dtype.kind not in "iufc"}
    _check_marks(typed, separator)
    found = {name: _parsed(name, typed[name]) if name in typed else _array(column) for name, column in columns.items()}
    for name, values in found.items():
        if np.isinf(values).any():
            raise BadCell(name, int(np.isinf(values).argmax()), "is infinite; remove the row or leave the cell empty")
    return found


def may_hide_thousands(columns: Sequence[pd.Series]) -> bool:
    """Whether the columns that pandas has converted are needed as text, to tell whether 1.200 means 1200."""
    floats = [abs(column.dropna().to_numpy()) for column in columns if column.dtype.kind == "f"]
    suspects = [v for v in floats if ((v == 0) | ((v >= 1) & (v < 1000))).all() and (v.round(3) == v).all()]
    has_hundreds = any(((v >= 100) & (v % 1 == 0)).any() for v in suspects)
    if not floats or has_hundreds or len(suspects) == len(floats):
        return bool(floats)
    typed = ("\n".join(texts(column)) for column in columns if column.dtype.kind == "O")
    return any(_DOUBTFUL["."].search(text) for text in typed)


def is_number(cell: str) -> bool:
    return _number(cell.strip().replace(",", ".")) is not None


def decimal_marks(text: str) -> set[str]:
    """The marks that some number in `text` shows to be the decimal one: 0,5 and 1.234.567 both show the comma."""
    present = [mark for mark in ".," if mark in text]
    by_use = {mark for mark in present if _DECIMAL[mark].search(text)}
    return by_use | {".,".replace(mark, "") for mark in present if re.search(rf"\{mark}\d{{3}}\{mark}\d{{3}}", text)}


def _array(column: pd.Series) -> np.ndarray:
    return column.to_numpy(complex if column.dtype.kind == "c" else float, na_value=np.nan)


def _text(column: pd.Series) -> str:
    """One cell on each line, so that patterns and replacements run over the column at once."""
    text = "\n".join([cell.replace("\n", "\\n") for cell in texts(column)])
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")


def _check_marks(typed: Mapping[str, str], separator: str) -> None:
    """Refuse 1,234 or 1.234 unless the table shows that its mark is the decimal one."""
    own = {name: decimal_marks(text) for name, text in typed.items()}
    shown = set().union(*own.values())
    for name, text in typed.items():
        for mark in ".,":
            cell = mark in text and _DOUBTFUL[mark].search(text)
            if cell and not _is_decimal(mark, text, own[name], shown, separator):
                readings = f"{cell[0].replace(mark, '')} or {cell[0].replace(mark, '.')}"
                advice = "save the table with no thousands separators, or with a fourth decimal"
                raise BadCell(
                    name, text.count("\n", 0, cell.start()), f"is {cell[0]}, which may mean {readings}; {advice}"
                )


def _is_decimal(mark: str, column: str, own: set[str], shown: set[str], separator: str) -> bool:
    """For a column with a number such as 1.200. It shows `own` to be decimal marks, and the whole table `shown`."""
    if own or shown - {mark}:
        return shown == {mark}
    is_padded = re.search(rf"(?m)\{mark}\d\d0$", column)  # Who writes 900 with no decimals does not pad 1.2.
    if shown:
        return not (is_padded and _passes_a_thousand(_HUNDREDS, mark, column))
    if re.search(r"\d{4}", column):  # Thousands are not grouped here.
        return mark == "." or separator == ";"
    if separator == ";":
        return mark == "," and not _WHOLE.search(column)
    if separator in (",", ""):
        return mark == "." and not _passes_a_thousand(_HUNDREDS, mark, column)
    return mark == "." and not (_WHOLE.search(column) if is_padded else _passes_a_thousand(_WHOLE, mark, column))


def _passes_a_thousand(wholes: re.Pattern[str], mark: str, column: str) -> bool:
    """Whether a whole number is closer to its neighbour if that has thousands: 900 to 1.200, but not 100 to 99.125."""
    kinds = wholes, _DOUBTFUL[mark]
    cells = [cell.lstrip("+-") for cell in column.split("\n") if any(kind.match(cell) for kind in kinds)]
    pairs = (sorted(pair, key=lambda cell: mark in cell) for pair in pairwise(cells))
    return any(
        mark not in whole and mark in other and int(whole) ** 2 > int(other.replace(mark, "")) ** 2 / 1000
        for whole, other in pairs
    )


def _parsed(name: str, text: str) -> np.ndarray:
    if "_" not in text:  # Python would read 1_0 as 10
        try:
            return np.array([cell or "nan" for cell in text.replace(",", ".").split("\n")], float)
        except ValueError:
            pass
    cells = text.split("\n")
    values = [np.nan if cell in EMPTY else _number(_ungrouped(cell).replace(",", ".")) for cell in cells]
    if None in values:
        row = values.index(None)
        raise BadCell(name, row, f"is {cells[row][:40]!r}, which is not a number; correct it, or leave it empty")
    return np.array(values)


def _ungrouped(cell: str) -> str:
    grouped = _GROUPED.match(cell)
    return cell.replace(grouped[1] or grouped[2], "") if grouped else cell


def _number(cell: str) -> float | complex | None:
    if "_" in cell or not re.search(r"\d", cell):
        return None
    try:
        if re.search(r"[ijI]\)?$", cell):
            return complex(re.sub(r"\s*([-+])\s*", r"\1", re.sub(r"\s*\*?\s*[iI]", "j", cell)))
        return float(re.sub(r"(?<=\d)[dD](?=[-+]\d)", "e", cell))  # Fortran writes 1.5D+03
    except ValueError:
        return None
