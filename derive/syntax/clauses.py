"""The text of a condition, taken apart: `u_x = 0 at x = 1, for t > 0` is an equation, a place and a range."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from derive.errors import Error
from derive.operator import Operator
from derive.syntax import limits
from derive.syntax.escapes import check_escapes
from derive.syntax.names import spelled_out
from derive.syntax.pastes import without_comments

_PREPOSITIONS = ("at", "on", "for", "when", "where", "if", "along", "with")
_WORDS = rf"for (?:all|every|any)|{'|'.join(_PREPOSITIONS)}|and|or"
_SEPARATOR = re.compile(rf"(?i)(?<!\d),|,(?!\d)|;|(?<![^\s,;])(?:{_WORDS})(?=\s)")
_COMPARISON = re.compile("(<=|>=|<|>)")
_EQUALS = re.compile(r"(?<![<>!=])==?")
_PLAIN_FORMS = {
    rf"\\(?:text[a-z]*|mbox|mathrm)\s*\{{\s*({_WORDS}|in)\s*\}}": r" \1 ",
    r"(?<=.)\$|\\[()\[\]]|&|\\(?:left|right)(?=[\[\]()])|\\displaystyle|\.\s*$": "",
    r"\\[,;: ]": " ",
    r"\\q?quad(?![a-z])": " , ",
    r"\\leq?(?:slant)?(?![a-z])|[≤⩽≦]": "<=",
    r"\\geq?(?:slant)?(?![a-z])|[≥⩾≧]": ">=",
    r"\\forall|∀": " for all ",
    r"\\in(?![a-z])|∈": " in ",
    r"\|_?(\w+=[-\w.]+)(?=\s*[=+]|\s+-)": r"|_{\1}",
    r"\\pm(?![a-z])": "±",
    r"(?:\\partial|∂)\s*(?:\\Omega|Ω)": "boundary",
    r"^\s*(?:(?:at|on|for|when)\s)?([^:]+):(?!=)([^:]+)$": r"\2 at \1",
    r"\s\((?=[^()]*(?:[<>]|\sin\s*[\[\]]))([^()]*+)\)\s*$": r", \1",
}
_INFINITE = re.compile(r"([-+−]?)\s*(?:∞|\\infty|oo|inf|infinity)")
_MEMBER = re.compile(r"(?s)(.*?)(?:^|\s)in\s+(.+)|(.+)\sin([\[(].+)")
_INTERVAL = re.compile(r"(?s)([\[(\]])(.+)([\])\[])")
_WHOLE_DOMAIN = ("Omega", "thedomain", "domain", "R", "barOmega", "overlineOmega")


class Bound(NamedTuple):
    """`coordinate sign value`, from the range `text`."""

    text: str
    coordinate: str
    sign: str
    value: str


@dataclass
class Clause:
    """Equations, and what follows them."""

    equations: list[str]
    fixed: list[tuple[str, str]] = field(default_factory=list)
    """Coordinates with their values."""
    region: str = ""
    """The name of a place, such as `hole 2`."""
    bounds: list[Bound] = field(default_factory=list)

    @property
    def is_placed(self) -> bool:
        return bool(self.fixed or self.region)


def clauses(text: str, operator: Operator) -> list[Clause]:
    """An equation that follows a place or a range starts a new clause."""
    if len(text) > limits.LENGTH:
        raise Error(f"it has {len(text):,} characters, and the limit is {limits.LENGTH:,}; shorten it")
    check_escapes(text)
    text = without_comments(text)
    for pattern, plain in _PLAIN_FORMS.items():
        text = re.sub(pattern, plain, text)
    (_, first), *others = list(_phrases(text, operator)) or [("", "")]
    found, waiting, is_open = [Clause([first])], [], True
    for (word, phrase), (next_word, next_phrase) in pairwise([*others, ("", "")]):
        clause, sides = found[-1], split(_EQUALS, phrase)
        is_place = word in _PREPOSITIONS or _is_coordinate(sides[0], operator)
        if _is_coordinate(phrase, operator):
            waiting.append(phrase)  # the x of `x, y > 0`, or of `for all x`
        elif len(split(_COMPARISON, phrase)) > 1 or (len(sides) == 1 and _MEMBER.fullmatch(phrase)):
            _add_range(clause, phrase, waiting, word, operator)
            waiting = []
        elif len(sides) > 1 and is_place:
            clause.fixed += assignments(phrase)
        elif len(sides) > 1 or (is_open and not is_place):
            found += [] if is_open else [Clause([])]
            found[-1].equations.append(phrase)
            is_open = True
            continue
        elif clause.fixed and word not in _PREPOSITIONS:
            if next_word in _PREPOSITIONS and _EQUALS.search(next_phrase):  # u = 1 at x = 0 and 0 at x = 1
                raise Error(f"`{phrase}` may be a place or the value at the next one; write a condition for each place")
            clause.fixed += assignments(f"{clause.fixed[-1][0]} = {phrase}")
        else:
            clause.region += f", {phrase}" if clause.region else phrase
        is_open = False
        _check_one_place(clause, word)
    return found


def _check_one_place(clause: Clause, word: str) -> None:
    """Values of different coordinates make a point, which `x = 0 or t = 0` is not. Two points would become four."""
    names = [name for name, _ in groupby(spelled_out(name) for name, _ in clause.fixed)]
    if len(set(names)) > 1 and (word == "or" or len(names) > len(set(names)) + 1):
        raise Error("it is not clear which coordinates make one place; write a condition for each place")


def split(separator: re.Pattern[str], text: str) -> list[str]:
    """`text` cut where `separator` matches outside brackets. A separator with a group is kept."""
    parts, start = [], 0
    for match in separator.finditer(_outside_brackets(text)):
        parts += [text[start : match.start()].strip(), *match.groups()]
        start = match.end()
    return [*parts, text[start:].strip()]


def unchained(equation: str) -> list[str]:
    """`u = 0` and `v = 0` for `u = v = 0`."""
    *sides, last = split(_EQUALS, equation)
    return [f"{side} = {last}" for side in sides] or [equation]


def assignments(phrase: str) -> list[tuple[str, str]]:
    """From `x = 1`, `x = y = 0` or `x = ±1`."""
    *names, value = split(_EQUALS, phrase)
    values = [f"-({value[1:]})", value[1:]] if value.startswith("±") else [value]
    return [(name, value) for name in names for value in values]


def _outside_brackets(text: str) -> str:
    depths = accumulate((character in "([{") - (character in ")]}") for character in text)
    return "".join("?" if depth > 0 else character for character, depth in zip(text, depths, strict=True))


def _phrases(text: str, operator: Operator) -> Iterator[tuple[str, str]]:
    """The parts between commas and small words, each with the last word before it. `and at` counts as `or`."""
    names = {*operator.values, *map(str, operator.parameters), *operator.unknowns}
    marks = [match for match in _SEPARATOR.finditer(_outside_brackets(text)) if match[0] not in names]
    word = ""
    for before, after in zip([None, *marks], [*marks, None], strict=True):
        if before and before[0][0].isalpha():
            latest = before[0].lower().split()[0]
            word = "or" if word in ("and", "or") and latest in ("at", "on") else latest
        if phrase := text[before.end() if before else 0 : after.start() if after else None].strip():
            yield word, phrase
            word = ""


def _is_coordinate(text: str, operator: Operator) -> bool:
    return len(text.split()) == 1 and spelled_out(text) in operator.coords


def _add_range(clause: Clause, phrase: str, waiting: Sequence[str], word: str, operator: Operator) -> None:
    """`0 < x, y < 1` and `x, y in [0, 1]` bound both coordinates."""
    if not (member := len(split(_COMPARISON, phrase)) == 1 and _MEMBER.fullmatch(phrase)):
        bounds = _bounds(phrase, split(_COMPARISON, phrase), operator)
    elif (members := (member[2] or member[4]).strip()) == "boundary":
        clause.region += f", {members}" if clause.region else members
        return
    elif spelled_out(members.replace("ℝ", "R")) in _WHOLE_DOMAIN:
        return
    elif (ends := _INTERVAL.fullmatch(members)) and len(values := split(re.compile("[,;]"), ends[2])) == 2:
        signs = ["<=" if bracket == closed else "<" for bracket, closed in zip(ends.group(1, 3), "[]", strict=True)]
        chain = [values[0], signs[0], (member[1] or member[3] or "").strip(), signs[1], values[1]]
        bounds = _bounds(phrase, chain, operator)
    else:
        raise _unreadable(phrase)
    shared = [bound._replace(coordinate=spelled_out(name)) for name in waiting for bound in bounds]
    is_pair = not word and not waiting and len(bounds) == 1 and _is_coordinate(split(_COMPARISON, phrase)[0], operator)
    if is_pair and clause.bounds and _is_coordinate(split(_COMPARISON, (last := clause.bounds[-1]).text)[-1], operator):
        shared += [last._replace(coordinate=bounds[0].coordinate), bounds[0]._replace(coordinate=last.coordinate)]
    clause.bounds += [*shared, *bounds]


def _bounds(phrase: str, chain: Sequence[str], operator: Operator) -> list[Bound]:
    """From sides and signs in turn. An infinite end bounds nothing."""
    bounds = []
    for left, sign, right in zip(chain[::2], chain[1::2], chain[2::2], strict=False):
        if _is_coordinate(right.strip("|"), operator):
            left, sign, right = right, sign.translate(str.maketrans("<>", "><")), left
        if not _is_coordinate(name := left.strip("|"), operator) or (name != left and sign[0] == ">"):
            raise _unreadable(phrase)
        if (infinite := _INFINITE.fullmatch(right)) and (infinite[1] in "+") == (sign[0] == "<"):
            continue
        bounds.append(Bound(phrase, spelled_out(name), sign, right))
        if name != left:
            bounds.append(Bound(phrase, spelled_out(name), sign.replace("<", ">"), f"-({right})"))
    return bounds


def _unreadable(phrase: str) -> Error:
    return Error(
        f"`{phrase}` is not a range of a coordinate, such as 0 < x < 1; a condition is an equation that holds "
        "on all of its place, so leave this out if it restricts nothing"
    )
