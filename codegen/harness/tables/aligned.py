"""Tables whose columns are set apart by spaces. A blank cell or a space in a label shifts those that follow it."""

import re
from collections.abc import Sequence
from itertools import batched

import numpy as np

from codegen.harness.tables.headers import BRACKETS

_WORD = re.compile(r'"[^"]*"|\S+')
_HEADING = re.compile(rf'"[^"]*"|(?:{BRACKETS.pattern}|[^\s\[(])(?:{BRACKETS.pattern}|\s+/\s+|\S)*')
"""A word with its unit, as in `x [m]` or `x / m`."""
_BATCH = 10_000
_WIDEST = 2_000

type Span = tuple[int, int]


def headings(line: str) -> list[str]:
    return [heading.strip('" ') for heading in _HEADING.findall(line)]


def uneven_row(rows: Sequence[str], width: int) -> int | None:
    """The first row that is not blank, and does not have `width` words."""
    counts = (len(_WORD.findall(row) if '"' in row else row.split()) for row in rows)
    return next((k for k, count in enumerate(counts) if count not in (0, width)), None)


def spans(header: str, rows: Sequence[str]) -> list[Span]:
    """Where the columns lie, if gaps run down through the header and all the rows; otherwise nothing.

    A gap of one space is within a header or a label if there is no header, or no cell, on one side of it.
    """
    width = max(len(header), *map(len, rows))
    if width > _WIDEST:
        return []
    named, filled = _inked([header], width), _inked(rows, width)
    edges = np.flatnonzero(np.diff(named | filled, prepend=False, append=False)).reshape(-1, 2).tolist()
    found: list[Span] = []
    for start, end in edges:
        if found and start == found[-1][1] + 1:
            sides = slice(*found[-1]), slice(start, end)
            if not all(marks[side].any() for marks in (named, filled) for side in sides):
                start = found.pop()[0]
        found.append((start, end))
    are_apart = not any(
        len(headings(header[slice(*span)])) > 1 and "  " in header[slice(*span)].strip() for span in found
    )
    are_named = all(named[slice(*span)].any() for span in found[1:])
    return found if are_apart and are_named else []


def cut(line: str, columns: Sequence[Span]) -> list[str]:
    return [line[start:end].strip('" ') for start, end in columns]


def _inked(lines: Sequence[str], width: int) -> np.ndarray:
    """Whether any line has a character at each position."""
    found = np.zeros(width, bool)
    for batch in batched(lines, _BATCH, strict=False):
        found |= (np.array(batch, f"U{width}").view(np.uint32).reshape(-1, width) > ord(" ")).any(0)
    return found
