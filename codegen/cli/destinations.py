"""Checks on output files, made before the long work that fills them."""

import os
from collections.abc import Sequence
from pathlib import Path

from derive import Error

PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def check_destinations(
    outputs: Sequence[Path | None] = (), inputs: Sequence[Path | None] = (), plot: Path | None = None
) -> None:
    """Each output can be written, and replaces neither an input nor another output."""
    if plot and plot.suffix.lower() not in PICTURES:
        raise Error(f"cannot tell the format of the plot {plot}; end its name in one of {', '.join(PICTURES)}")
    taken = [(path, "is an input of this command") for path in inputs if path]
    for path in filter(None, [*outputs, plot]):
        if clash := next((role for other, role in taken if _is_same(path, other)), None):
            raise Error(f"{path} {clash}, and would be overwritten; choose another name")
        _check_writable(path)
        taken.append((path, "is named for two outputs"))


def _is_same(path: Path, other: Path) -> bool:
    return path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()


def _check_writable(path: Path) -> None:
    folder = path.resolve().parent
    if path.is_dir():
        raise Error(f"cannot write {path}, which is a folder; name a file")
    if not folder.is_dir():
        raise Error(f"cannot write {path}, since the folder {path.parent} does not exist; create it first")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise Error(f"cannot write {path}: permission denied; choose another place")
