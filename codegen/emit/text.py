"""Laying out source text."""

import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 120
_INDENT = "    "
_INNER_WIDTH = WIDTH - 5 * len(_INDENT)


def indent(lines: Iterable[str]) -> list[str]:
    return [_INDENT + line if line else line for text in lines for line in text.split("\n")]


def statement(head: str, expression: str) -> list[str]:
    """`head` and the expression, in parentheses over several lines if it is long."""
    if len(head) + len(expression) <= _INNER_WIDTH:
        return [head + expression]
    return [f"{head}(", *indent(_wrap(expression)), ")"]


def listing(head: str, items: Sequence[str], brackets: str = "[]") -> list[str]:
    """`head` and the items in brackets, one to a line if they are long."""
    joined = ", ".join(items) + ("," if brackets == "()" and len(items) == 1 else "")
    if len(head) + len(joined) <= _INNER_WIDTH:
        return [f"{head}{brackets[0]}{joined}{brackets[1]}"]
    return [head + brackets[0], *indent(line for item in items for line in _wrap(item + ",")), brackets[1]]


def constructor(arguments: Sequence[str]) -> list[str]:
    """The head of `__init__`, for the arguments after `self`."""
    *lines, last = listing("def __init__", ["self", *arguments], "()") if arguments else ["def __init__(self)"]
    return [*lines, last + " -> None:"]


def docstring(*paragraphs: str) -> list[str]:
    """Users' text stays text: nothing in it can end the string."""
    safe = ("".join(c if c.isprintable() else " " for c in p).replace("\\", "/").replace('"', "'") for p in paragraphs)
    lines = "\n\n".join(textwrap.fill(paragraph, _INNER_WIDTH) for paragraph in safe if paragraph).split("\n")
    return [f'"""{lines[0]}"""'] if len(lines) == 1 else [f'"""{lines[0]}', *lines[1:], '"""']


def string(text: str) -> str:
    """A string literal."""
    return '"' + text.encode("unicode_escape").decode().replace('"', '\\"') + '"'


def _wrap(expression: str) -> list[str]:
    if '"' in expression:
        return [expression]
    return textwrap.wrap(expression, _INNER_WIDTH, break_long_words=False, break_on_hyphens=False)
