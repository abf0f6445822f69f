"""Problem files: TOML text into a table whose keys are all known."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from codegen.files import read_text
from derive.errors import Error

KEYS = ("equation", "domain", "conditions", "params", "coords", "unknowns", "data", "learn", "tolerance")
MAX_BYTES = 1_000_000
_LATEX_HELP = "put text that has backslashes in 'single quotes'"
# TOML would silently read the start of \nu, \theta or \frac as a control character.
_SWALLOWED_LATEX = re.compile(r"\\\\|(\\(?:nabla|nu(?![\w'])|nu(?=_\{?\d)|e[a-z]+|[bfrt][a-z]{2,}|bf|rm))")
_STRING_OR_COMMENT = re.compile(
    r"#.*|'{3}[\s\S]*?'{3}|'[^'\n]*'" + r'|"{3}(?:\\[\s\S]|[^\\])*?"{3}|"(?:\\.|[^"\\\n])*+"'
)
_PASTED = re.compile(rf"(?m){_STRING_OR_COMMENT.pattern}|(?P<pasted>[^\S\n\t ]|^```.*)")
"""No-break spaces and Markdown fences come with text from a web page."""


def read_problem_file(path: Path) -> dict[str, Any]:
    """A data file is looked for beside the problem file."""
    text = read_text(path, MAX_BYTES, "keep measurements in a table of their own, under `data`")
    _check_escapes(text, path)
    text = _PASTED.sub(lambda piece: " " if piece["pasted"] else piece[0], text)
    try:
        table = known_keys(tomllib.loads(text))
    except RecursionError:
        raise Error(f"{path} nests its lists or tables too deeply; a problem needs five levels at most") from None
    except tomllib.TOMLDecodeError as error:
        advice = _LATEX_HELP if "\\" in text else 'put text and formulas in straight quotes, such as x = [0, "2*pi"]'
        raise Error(f"{path} is not valid TOML: {error}; {advice}") from None
    if isinstance(table.get("data"), str):
        table["data"] = path.parent / Path(table["data"]).expanduser()
    return table


def _check_escapes(text: str, path: Path) -> None:
    for string in (match for match in _STRING_OR_COMMENT.finditer(text) if match[0][0] == '"'):
        if escape := next((match for match in _SWALLOWED_LATEX.finditer(text, *string.span()) if match[1]), None):
            line = text.count("\n", 0, escape.end()) + 1
            raise Error(f"{path}, line {line}: TOML reads {escape[1]} as an escape; {_LATEX_HELP}")


def known_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table with its keys in lower case."""
    spelt = {str(key).lower(): value for key, value in table.items()}
    if len(spelt) < len(table):
        raise Error(f"the problem gives one key twice, among {', '.join(map(str, table))}; keep one")
    for key in spelt.keys() - set(KEYS):
        close = difflib.get_close_matches(key, KEYS, 1)
        advice = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(KEYS)}"
        raise Error(f"the problem has an unknown key `{key}`; {advice}")
    for name in ("domain", "params"):
        if not isinstance(inner := spelt.get(name, {}), Mapping):
            raise Error(
                f"`{name}` must be a table, such as {name} = {{ {'x = [0, 1]' if name == 'domain' else 'a = 1'} }}"
            )
        if strays := [key for key in inner if key in KEYS]:
            raise Error(f"`{strays[0]}` has slipped into [{name}]; move it above the first line in square brackets")
    return spelt
