"""Checks on output files, made before the long work that fills them."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from derive import Error

PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")
_START = 2**16
"""So many bytes tell what a file is."""
_PLOT = rb"(?s)(?:\x89PNG|<\?xml).{,2000}Matplotlib|%PDF-[\d.]+\n%\xac\xdc \xab\xba|\xff\xd8\xff\xe0..JFIF.{4}\0\x82"
"""Matplotlib's signatures. A JPEG has none but the plots' 130 dots per inch."""


@dataclass(frozen=True)
class Kind:
    """What a command writes. It replaces only an earlier file of the same kind."""

    name: str
    fits: Callable[[BinaryIO], bool]


def _starting(pattern: bytes) -> Callable[[BinaryIO], bool]:
    return lambda file: bool(re.match(pattern, file.read(_START)))


def _generated(title: bytes) -> Callable[[BinaryIO], bool]:
    """A Python file whose docstring has that title and our name. Comments, as of a licence, may come first."""
    start = rb'(?s)(?:\xef\xbb\xbf)?(?:#[^\n]*\n|\s)*r?"""'
    return _starting(start + title + rb'(?:(?!""").)*Written\s+by\s+nullbasis')


NETWORK = Kind("a network that nullbasis wrote", _generated(rb"A network for"))
HARNESS = Kind("a training script that nullbasis wrote", _generated(rb"Trains and checks"))
KERNEL = Kind("a kernel that nullbasis wrote", _generated(rb"(?!A network for|Trains and checks)"))
PLOT = Kind("a plot", _starting(_PLOT))


def check_destinations(
    *outputs: tuple[Path | None, Kind], inputs: Sequence[Path | None] = (), plot: Path | None = None
) -> None:
    """Each output can be written, and replaces no input, no other output and no file of another kind."""
    if plot and plot.suffix.lower() not in PICTURES:
        raise Error(f"cannot tell the format of the plot {plot}; end its name in one of {', '.join(PICTURES)}")
    taken = [(path, "is an input of this command") for path in inputs if path]
    for path, kind in (*outputs, (plot, PLOT)):
        if path is None:
            continue
        if clash := next((role for other, role in taken if _is_same(path, other)), None):
            raise Error(f"{path} {clash}, and would be overwritten; choose another name")
        _check_writable(path)
        _check_kind(path, kind)
        taken.append((path, "is named for two outputs"))


def _is_same(path: Path, other: Path) -> bool:
    return path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()


def _check_writable(path: Path) -> None:
    folder = path.resolve().parent
    if path.is_dir():
        raise Error(f"cannot write {path}, which is a folder; name a file")
    if path.exists() and not path.is_file():
        raise Error(f"cannot write {path}, which is not a regular file; name one")
    if not folder.is_dir():
        raise Error(f"cannot write {path}, since the folder {path.parent} does not exist; create it first")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.R_OK | os.W_OK)):
        raise Error(f"cannot write {path}: permission denied; choose another place")


def _check_kind(path: Path, kind: Kind) -> None:
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            fits = kind.fits(file)
        if not fits:
            raise Error(
                f"{path} exists, and is not {kind.name}, so it would be lost; "
                "choose another name, or delete the file first"
            )
