"""Results go to standard output; remarks, errors and progress go to standard error."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

type Advance = Callable[[str, float], None]
"""Takes what is being done, and the share of the work that is finished."""


def say(text: str) -> None:
    print(text, flush=True)


def remark(text: str) -> None:
    print(text, file=sys.stderr)


def say_json(record: Mapping[str, Any]) -> None:
    say(json.dumps(_plain(record), indent=2))


def complain(message: str, as_json: bool) -> None:
    remark(f"error: {message}")
    if as_json:
        say_json({"error": message})


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells as a plain table."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


@contextmanager
def progress(label: str) -> Iterator[Advance]:
    """A bar that shows on a terminal only, pulses until it is first advanced, and leaves no trace."""

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda doing, share: bar.update(task, description=doing, total=1, completed=share)


def _plain(value: Any) -> Any:
    """As JSON's own types. It has no NaN or infinity, which become null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, complex):
        return _plain({"re": value.real, "im": value.imag})
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
