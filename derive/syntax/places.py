"""Refusals that point at a place in the user's text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from mpmath.libmp import NoConvergence

from derive.budget import OverBudget, budget
from derive.deadline import OutOfTime, time_limit
from derive.errors import Error
from derive.syntax import limits

_SHOWN_EACH_SIDE = 50


class TextPlace(Protocol):
    """Anything that has a start and an end in the user's text."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Mistake(Error):
    """A refusal with its place. `{}` in the message stands for the text at that place."""

    def __init__(self, message: str, place: TextPlace | None = None) -> None:
        super().__init__(message)
        self.place = place


@contextmanager
def pointing_into(text: str) -> Iterator[None]:
    """Turn a `Mistake` into an `Error` that shows its line of `text`, with carets under the place."""
    try:
        yield
    except Mistake as mistake:
        if mistake.place is None:
            raise Error(str(mistake).replace("{}", shortened(text))) from None
        start, end = mistake.place.start, mistake.place.end
        message = str(mistake).replace("{}", shortened(text[start:end]))
        raise Error(f"{message}\n{_underlined(text, start, end)}") from None


@contextmanager
def reading(text: str) -> Iterator[None]:
    """As `pointing_into`, within the limits on work."""
    with pointing_into(text):
        try:
            with time_limit(limits.SECONDS), budget(limits.STEPS):
                yield
        except OverBudget, OutOfTime, RecursionError, OverflowError, NoConvergence:
            raise Mistake("`{}` is too large to work out; lower its powers and orders, or simplify it") from None


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 2 * _SHOWN_EACH_SIDE else f"{text[:_SHOWN_EACH_SIDE]} ..."


def _underlined(text: str, start: int, end: int) -> str:
    before, after = text[:start].rpartition("\n")[2], text[start:].partition("\n")[0]
    if len(before) > _SHOWN_EACH_SIDE:
        before = "... " + before[-_SHOWN_EACH_SIDE:]
    width = max(1, min(end - start, len(after), _SHOWN_EACH_SIDE))
    if len(after) > _SHOWN_EACH_SIDE:
        after = after[:_SHOWN_EACH_SIDE] + " ..."
    line = "".join(character if character.isprintable() else " " for character in before + after)
    return f"    {line}\n    {' ' * len(before)}{'^' * width}"
