"""Cells into numbers: decimal commas, complex values and the ways of writing that a value is missing."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np
import pandas as pd

EMPTY = ("", "nan", "NaN", "NAN", "-nan", "NA", "N/A", "n/a", "na", "#N/A", "<NA>", "null", "NULL", "None")

_DECIMAL = {
    # A mark is surely the decimal one unless it may be grouping thousands, as in 1,234.
    mark: re.compile(rf"(?m)\{mark}(?:\d{{0,2}}|\d{{4,}})(?!\d)|(?:\d{{4}}|(?<!\d)0|^[-+]?)\{mark}|\{mark}\d+[eE]")
    for mark in ".,"
}
_DOUBTFUL = {mark: re.compile(rf"(?m)^[-+]?[1-9]\d{{0,2}}\{mark}\d{{3}}$") for mark in ".,"}
_GROUPED = re.compile(
    r"(?m)^[-+]?[1-9]\d{0,2}(?:([ '])\d{3}|([.,])\d{3}(?=[.,]))(?:(?:\1|\2)\d{3})*(?:(?!\2)[.,]\d*)?$"
)


class BadCell(Exception):
    def __init__(self, name: str, row: int, complaint: str) -> None:
        super().__init__(complaint)
        self.name, self.row = name, row


def numbers(columns: Mapping[str, pd.Series], comma_is_likely: bool = False) -> dict[str, np.ndarray]:
    """Float or complex arrays, with NaN for empty cells."""
    texts = {name: _text(column) for name, column in columns.items() if column.dtype.kind not in "iufc"}
    _check_marks(texts, comma_is_likely)
    found = {name: _parsed(name, texts[name]) if name in texts else _array(column) for name, column in columns.items()}
    for name, values in found.items():
        if np.isinf(values).any():
            raise BadCell(name, int(np.isinf(values).argmax()), "is infinite; remove the row or leave the cell empty")
    return found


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
    cells = column.astype(object).where(column.notna(), "").tolist()
    text = "\n".join([str(cell).strip().replace("\n", "\\n") for cell in cells])
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")


def _check_marks(texts: Mapping[str, str], comma_is_likely: bool) -> None:
    """Refuse 1,234 or 1.234 unless the rest of the table shows that its mark is the decimal one."""
    shown = set().union(*map(decimal_marks, texts.values()))
    trusted = shown or {"," if comma_is_likely and any("," in text for text in texts.values()) else "."}
    for mark in {".", ","} - (trusted if len(trusted) == 1 else set()):
        for name, text in texts.items():
            if cell := mark in text and _DOUBTFUL[mark].search(text):
                readings = f"{cell[0].replace(mark, '')} or {cell[0].replace(mark, '.')}"
                advice = "save the table with one decimal mark and no thousands separators"
                raise BadCell(
                    name, text.count("\n", 0, cell.start()), f"is {cell[0]}, which may mean {readings}; {advice}"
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
