"""What a token means given its neighbours: brackets, bars, calls, arguments and the ends of equations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, takewhile

from derive.syntax import limits
from derive.syntax.lexer import Token
from derive.syntax.names import POSITION
from derive.syntax.places import Mistake

_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_ENDS_OPERAND = {"NAME", "VECTOR", "CALLABLE", "NUMBER", "CLOSE", "PRIMES", "DOTS", "SUBSCRIPT"}
_BINARY = {"SIGN", "TIMES", "POWER", "EQUALS"}
_SHAPES = {"NAME": "n", "VECTOR": "n", "COMMA": ","}
_TAKES_ARGUMENTS = {"NAME", "VECTOR", "PRIMES", "DOTS", "SUBSCRIPT"}


def punctuated(tokens: Sequence[Token], text: str) -> list[Token]:
    if "\\\\" in text or "\\begin" in text:  # TeX has its own line break
        tokens = [token for token in tokens if token.kind != "NEWLINE"]
        tokens = list(_rows_continued(_unwrapped(tokens)))
    return list(_with_calls(_without_stops(list(_bracketed(tokens)))))


def _unwrapped(tokens: Sequence[Token]) -> Sequence[Token]:
    """Without the braces that Wikipedia puts around a whole system."""
    depths = list(accumulate((token.kind == "OPEN") - (token.kind == "CLOSE") for token in tokens))
    while tokens and tokens[0].text == "{" and (level := depths[0] - 1) in depths:
        closing = depths.index(level)
        if any(token.kind not in ("STOP", "COMMA", "END") for token in tokens[closing + 1 :]):
            break
        tokens, depths = tokens[1:closing], depths[1:closing]
    return tokens


def _rows_continued(tokens: Sequence[Token]) -> Iterator[Token]:
    """Without the row breaks inside an equation: after an operator, or before a row with a sign first and no `=`."""
    for k, token in enumerate(tokens):
        is_break = token.kind == "END" and token.end - token.start > 1 and 0 < k < len(tokens) - 1
        if not is_break or not (tokens[k - 1].kind in _BINARY or _goes_on(tokens, k)):
            yield token


def _goes_on(tokens: Sequence[Token], k: int) -> bool:
    """Whether the line after `k` starts with an operator and has no `=`, while the equation before it has one."""

    def has_equals(line: Iterable[Token]) -> bool:
        return any(token.kind == "EQUALS" for token in takewhile(lambda t: t.kind not in ("END", "NEWLINE"), line))

    if k + 1 == len(tokens) or tokens[k + 1].kind not in ("SIGN", "TIMES") or has_equals(tokens[k + 1 :]):
        return False
    if tokens[k].kind == "END":
        return any(token.kind == "EQUALS" for token in tokens[:k])
    return has_equals(reversed(tokens[:k]))


def _bracketed(tokens: Sequence[Token]) -> Iterator[Token]:
    """Match brackets and bars, and keep only those line breaks and outer commas that end an equation."""
    opened: list[Token] = []
    previous = Token("END", ";", 0, 0)
    for k, (token, following) in enumerate(zip(tokens, [*tokens[1:], previous], strict=False)):
        if token.kind == "BAR":
            closes = opened and opened[-1].text == "|" and previous.kind in _ENDS_OPERAND
            token = token._replace(kind="CLOSE" if closes else "OPEN")
        elif token.kind == "NEWLINE":
            if opened or previous.kind in _BINARY or (following.kind in _BINARY and following.text != "-"):
                continue
            if _goes_on(tokens, k):
                advice = "end the line before with the `-` to continue it, or with `;` to start a new one"
                raise Mistake(f"this `{{}}` may continue an equation or start one; {advice}", following)
            token = token._replace(kind="END")
        elif token.kind == "COMMA" and not opened:
            if previous.kind == following.kind == "NUMBER" and following.start == token.end:
                raise Mistake("write a decimal with a point, and no separators between its digits", token)
            token = token._replace(kind="END")
        _track(token, opened)
        yield (previous := token)
    if opened:
        raise Mistake(f"this `{{}}` is never closed; add `{_CLOSERS[opened[-1].text]}`", opened[-1])


def _track(token: Token, opened: list[Token]) -> None:
    if token.kind == "OPEN":
        opened.append(token)
        if len(opened) > limits.NESTING:
            raise Mistake(f"brackets are nested more than {limits.NESTING} deep; flatten the expression", token)
    elif token.kind == "CLOSE":
        if not opened:
            raise Mistake("this `{}` closes nothing; remove it, or add its opening bracket", token)
        if (closer := _CLOSERS[opened.pop().text]) != token.text:
            raise Mistake(f"expected `{closer}` before this `{{}}`; check the brackets", token)


def _without_stops(tokens: list[Token]) -> list[Token]:
    """Drop empty lines, and the punctuation of the sentence that an equation was copied from."""
    kept: list[Token] = []
    for token in reversed(tokens):
        at_end = not kept or kept[-1].kind == "END"
        is_stop = token.kind in ("STOP", "COMMA") and (at_end or kept[-1].text == "}")
        if not is_stop and not (at_end and token.kind == "END"):
            kept.append(token)
    if kept and kept[-1].kind == "END":
        kept.pop()
    return kept[::-1]


def _with_calls(tokens: list[Token]) -> Iterator[Token]:
    """Mark functions that a bracket follows, and fold a bracketed list of names, as in u(x, t), into one token."""
    k = 0
    while k < len(tokens):
        token, following = tokens[k], tokens[min(k + 1, len(tokens) - 1)]
        if token.kind == "FUNCTION" and following.kind == "OPEN" and following.text != "|":
            token = token._replace(kind="CALL")
        elif token.kind == "CALLABLE":
            token = token._replace(kind="CALL" if following.text == "(" and following.start == token.end else "NAME")
        elif token.text == "D" and following.text == "[" and _is_mathematica(tokens, k):
            raise Mistake("Mathematica's notation is not read; write D[u[x], {x, 2}] as diff(u, x, 2) or u_xx", token)
        elif k and _takes_arguments(tokens, k - 1) and (found := _arguments(tokens, k)):
            token, k = found
        yield token
        k += 1


def _is_mathematica(tokens: Sequence[Token], k: int) -> bool:
    """Whether the D[ at `k` holds several items."""
    depths = accumulate((token.kind == "OPEN") - (token.kind == "CLOSE") for token in tokens[k + 1 :])
    inside = zip(takewhile(bool, depths), tokens[k + 1 :], strict=False)
    return any(depth == 1 and token.kind == "COMMA" for depth, token in inside)


def _takes_arguments(tokens: Sequence[Token], k: int) -> bool:
    if tokens[k].kind == "SUBSCRIPT":
        return k > 0 and tokens[k - 1].kind in _TAKES_ARGUMENTS
    return tokens[k].kind in _TAKES_ARGUMENTS


def _arguments(tokens: Sequence[Token], first: int) -> tuple[Token, int] | None:
    """The token for the list of names that opens at `first`, and the index of its last bracket."""
    braced = first < len(tokens) and tokens[first].text == "{"  # SymPy prints u{\left(x \right)}
    opening = first + braced
    if opening >= len(tokens) or tokens[opening].text not in ("(", "["):
        return None
    closing = next(k for k in range(opening, len(tokens)) if tokens[k].kind == "CLOSE")
    inner = tokens[opening + 1 : closing]
    shape = "".join("s" if t.kind == "SUBSCRIPT" and t.text.isdigit() else _SHAPES.get(t.kind, "?") for t in inner)
    if not re.fullmatch(r"ns?(,ns?)*", shape) or (braced and tokens[closing + 1].text != "}"):
        return None
    names = "".join({"SUBSCRIPT": "_" + t.text, "VECTOR": POSITION}.get(t.kind, t.text) for t in inner)
    return Token("ARGUMENTS", names, tokens[first].start, tokens[closing + braced].end), closing + braced
