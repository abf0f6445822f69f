"""Rows that sum up the others, such as a total or a mean. They are no measurements."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from codegen.harness.tables.sheets import BadCell, Sheet, texts

_SURE = (
    r"(?:grand |sub-?)?totals?|sums?|means?|averages?|avg|median|overall|summary|st(?:d|andard)?[. _]*dev(?:iation)?|"
    r"variance|summe|gesamt\w*|mittelwert|durchschnitt|somme|moyenne|suma|soma|somma|totale|totaal|promedio|m[eé]dia|"
    r"gemiddelde|итого|всего|среднее|合计|总计|合計|平均|Σ"
)
_LIKELY = r"min(?:imum)?|max(?:imum)?|count|std|sd|sem|range|rms|all"
"""These may as well be a remark on a measurement, or the name of who took it."""
_IS_SURE = re.compile(rf"(?i)\W*(?:{_SURE})\W*")
_HAS_SURE = re.compile(rf"(?i)\b(?:{_SURE})\b")
_IS_LABEL = re.compile(rf"(?i)\b(?:{_SURE})\b|^\W*(?:{_LIKELY})\W*$|^[-=─]{{3}}[-=─\s]*$")
_NO_DIGITS = str.maketrans("", "", "0123456789")
_LONGEST_LABEL = 40
_AGREEMENT = 1e-3
"""A total is often printed with fewer digits than its terms."""
_FEWEST_TERMS = 4
_JITTER = 0.1


def labelled_summaries(sheet: Sheet, coordinates: Sequence[int]) -> dict[int, str]:
    """The rows whose label shows them to be summaries, with that label. Where it only suggests so, refuse."""
    labels = dict(sorted(pair for column in sheet.columns.values() for pair in _labels(column)))
    if not labels:
        return {}
    is_plain = np.logical_or.reduce([column.notna().to_numpy() for column in sheet.columns.values()])
    is_plain[list(labels)] = False
    plain, counts = np.flatnonzero(is_plain), Counter(labels.values())
    are_rare = len(labels) < len(plain)  # A table may well consist of means.
    points = [texts(sheet.columns[k].iloc[list(labels)]) for k in coordinates]
    in_step = np.logical_or.reduce([_in_step(sheet.columns[k]) for k in coordinates])
    found = {}
    for (row, label), *point in zip(labels.items(), *points, strict=True):
        has_point = all(re.match(r"[-+−.,]*\d", cell) or re.search(r"\d{4}|\d:\d", cell) for cell in point)
        is_at_the_end = len(plain) > 0 and row > plain[-1] and counts[label] == 1
        if in_step[row] and not (is_at_the_end and (_IS_SURE.fullmatch(label) or "count" in label.lower())):
            continue
        stands_alone = label not in (labels.get(row - 1), labels.get(row + 1))
        if not has_point or is_at_the_end or (are_rare and stands_alone and _IS_SURE.fullmatch(label)):
            found[row] = label
        elif are_rare and _HAS_SURE.search(label):
            advice = "remove the row if it sums up others, and otherwise change its label"
            raise BadCell("the label", row, f"is {label!r}, so the row may be no measurement; {advice}")
    return found


def _in_step(column: pd.Series) -> np.ndarray:
    """Which rows are among four at even steps of a coordinate. The label of such a row is a remark."""
    values = pd.to_numeric(column, errors="coerce").to_numpy(complex, na_value=np.nan).real
    steps = np.diff(np.where(np.isfinite(values), values, np.nan), prepend=np.nan)
    is_even = abs(np.diff(steps, prepend=np.nan)) < _JITTER * abs(steps)
    ends_four = is_even & np.roll(is_even, 1)
    return np.logical_or.reduce([np.roll(ends_four, -k) for k in range(4)])


def check_last_row(columns: Mapping[str, np.ndarray], rows: np.ndarray) -> None:
    """Refuse a last row that is the sum or the mean of those above it in every column, whatever its label."""
    if len(rows) <= _FEWEST_TERMS:
        return
    varying = {name: values for name, values in columns.items() if np.isfinite(values[-1]) and _varies(values[:-1])}
    for word, summary, scale in (("sum", np.nansum, np.nansum), ("mean", np.nanmean, np.nanstd)):
        agree = (abs(v[-1] - summary(v[:-1])) <= _AGREEMENT * abs(scale(v[:-1])) for v in varying.values())
        if len(varying) > 1 and all(agree) and all(values[-1] for values in varying.values()):
            name, values = next(iter(varying.items()))
            advice = "remove the row, or if it is a measurement, move it up"
            raise BadCell(name, int(rows[-1]), f"is {values[-1]:g}, and the row is the {word} of those above; {advice}")


def _varies(values: np.ndarray) -> bool:
    present = values[~np.isnan(values)]
    return bool((present != present[:1]).any())


def _labels(column: pd.Series) -> Iterator[tuple[int, str]]:
    if column.dtype.kind != "O":
        return
    cells = column.tolist()
    without_digits = "\n".join([cell for cell in cells if isinstance(cell, str)]).translate(_NO_DIGITS)
    if not any(map(_IS_LABEL.search, set(without_digits.split("\n")))):  # This is quick for a million timestamps.
        return
    words = {cell for cell in cells if isinstance(cell, str) and cell.strip("0123456789.")}
    if labels := {word for word in words if len(word.strip()) <= _LONGEST_LABEL and _IS_LABEL.search(word)}:
        yield from ((row, cell.strip()) for row, cell in enumerate(cells) if isinstance(cell, str) and cell in labels)
