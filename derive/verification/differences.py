"""Where a saved record departs from the one that is proved afresh."""

from collections.abc import Callable, Iterator
from typing import Any

type Path = tuple[str | int, ...]


def differences(saved: Any, found: Any, agree: Callable[[Path, str, str], bool], path: Path = ()) -> Iterator[Path]:
    """The places of all that was changed, added or removed. Two texts that differ may still `agree`."""
    if isinstance(saved, dict) and isinstance(found, dict):
        for key in found | saved:
            if key in saved and key in found:
                yield from differences(saved[key], found[key], agree, (*path, key))
            else:
                yield (*path, key)
    elif isinstance(saved, list) and isinstance(found, list) and len(saved) == len(found):
        for index, pair in enumerate(zip(saved, found, strict=True)):
            yield from differences(*pair, agree, (*path, index))
    elif isinstance(saved, str) and isinstance(found, str):
        if saved != found and not agree(path, saved, found):
            yield path
    elif saved != found or isinstance(saved, bool) != isinstance(found, bool):
        yield path


def path_text(path: Path) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")
