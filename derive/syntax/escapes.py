"""LaTeX that lost a backslash to its quotes: Python and TOML read "\\theta" as a tab followed by "heta"."""

import re

from derive.errors import Error

_LETTERS = {"\a": "a", "\b": "b", "\x1b": "e", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_SWALLOWED = re.compile(
    r"[\a\x08\x1b\f\v][a-z]+|\r(?:ho|ight|m|vert)(?![a-z])|\t(?:heta|au|anh?|imes|frac|ilde|ext[a-z]*)(?![a-z])"
    r"|\n(?:abla|onumber)"
)


def check_escapes(text: str) -> None:
    """A line may well start with u. It is what remains of \\nu only if the text has no other u."""
    if text.isprintable():
        return
    is_only_u = len(re.findall(r"(?<![A-Za-ce-z])u(?![A-Za-z])", text)) == 1
    if match := _SWALLOWED.search(text) or (
        is_only_u and re.search(r"(?:^|(?<=[ =+\-*/({]))\nu(?![A-Za-z_']| *=)", text)
    ):
        command = f"\\{_LETTERS[match[0][0]]}{match[0][1:]}"
        raise Error(
            f"the backslash of `{command}` was read as an escape; "
            "put LaTeX in a raw string in Python, as in r'\\nu', and in 'single quotes' in TOML"
        )
