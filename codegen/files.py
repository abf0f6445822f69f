"""Reading text files as people save them, and writing files so that an interruption loses nothing."""

import io
import os
import shutil
from pathlib import Path
from uuid import uuid4

lazy import chardet

from derive.errors import Error

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""Among all code pages, a file with one ° or ½ in it could be almost any."""


def read_bytes(path: Path, limit: int, advice: str) -> bytes:
    """At most `limit` bytes, from a pipe too. `advice` says what to do about a larger file."""
    try:
        with path.open("rb") as file:
            is_small = os.fstat(file.fileno()).st_size <= limit
            content = file.read(limit + 1) if is_small else b""
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from None
    if not is_small or len(content) > limit:
        raise Error(f"{path} is over the limit of {limit / 1e6:g} MB; {advice}")
    return content


def read_text(path: Path, limit: int, advice: str) -> str:
    """The text of a file in Unicode or Windows-1252, with each line ending in a line feed."""
    content = read_bytes(path, limit, advice)
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=limit)["encoding"]
    if encoding is None:
        raise Error(f"{path} is not a text file; check its name, or save it as text (a table as CSV or .xlsx)")
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace").read()


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> Path:
    """Replace the file at `path` in one step, or leave it as it was."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    if target.exists() and not target.is_file():
        raise Error(f"cannot write {path}: it is not a regular file")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
    return Path(path)
