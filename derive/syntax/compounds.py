"""Names of several letters with a Greek one among them, such as Δp, ωn and the operator Dτ.

A Greek letter is a name by itself, so that ωt is a product. It takes a declaration to join it to its neighbours.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from derive.syntax.lexer import Token
from derive.syntax.names import CUSTOMARY, GREEK, spelling
from derive.syntax.places import Mistake

_MOST_PARTS = 8


def joined(tokens: Sequence[Token], text: str, declared: Collection[str], coords: Collection[str]) -> Iterator[Token]:
    """`coords` are the declared coordinates, if there are any."""
    k = 0
    while k < len(tokens):
        run = _run(tokens, k)
        names = list(accumulate("Delta" if token.kind == "LAPLACIAN" else token.text for token in run))
        for count in range(len(run), 1, -1):
            name, rest = names[count - 1], tokens[k + count : k + count + 2]
            subscripted = f"{name}_{rest[0].text}" if rest and rest[0].kind == "SUBSCRIPT" else name
            is_greek = any(token.text in GREEK or token.kind == "LAPLACIAN" for token in run[:count])
            is_operator = name[0] == "D" and "\\" not in text and _is_operator(name, rest, tokens, coords)
            if is_greek and (name in declared or subscripted in declared or (is_operator and "D" not in declared)):
                yield Token("NAME", name, run[0].start, run[count - 1].end)
                k += count
                break
        else:
            if tokens[k].kind == "LAPLACIAN" and "Delta" in declared and all(t.text != "Delta" for t in tokens):
                advice = "write Delta for the name, and laplace(u) for the operator"
                raise Mistake(f"`{{}}` may be the Laplacian or the name that you gave; {advice}", tokens[k])
            yield tokens[k]
            k += 1


def _run(tokens: Sequence[Token], first: int) -> list[Token]:
    """The names from `first` on that touch. TeX needs a space after \\Delta and \\delta."""
    run: list[Token] = []
    for token in tokens[first : first + _MOST_PARTS]:
        is_command = run and run[-1].text in ("Δ", "delta") and run[-1].end - run[-1].start == len(r"\delta")
        if token.kind not in ("NAME", "LAPLACIAN") or (run and token.start > run[-1].end + bool(is_command)):
            break
        run.append(token)
    return run


def _is_operator(name: str, rest: Sequence[Token], tokens: Sequence[Token], coords: Collection[str]) -> bool:
    """Without declared coordinates, Dθ is one if θ is an argument, as in f(θ, t), or in Dθ(u), but not in Dθ(x)."""
    if rest and rest[0].kind in ("SUBSCRIPT", "PRIMES", "DOTS"):
        return False
    if coords:
        return bool(spelling(name[1:], coords))
    if len(rest) < 2 or rest[0].text != "(" or rest[1].kind != "NAME" or rest[1].text in CUSTOMARY:
        return False
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    arguments = {token.text for before, token, after in triples if before.text in "(," and after.text in ",)"}
    return bool(spelling(name[1:], {*CUSTOMARY, *arguments}))
