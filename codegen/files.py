"""Writing files so that an interruption loses nothing."""

import os
import shutil
from pathlib import Path
from uuid import uuid4

from derive.errors import Error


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
