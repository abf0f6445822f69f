"""Quotients of differentials: du/dx, d^2/dx^2, ∂²u/∂x∂y, and the same with brackets or \\frac."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from derive.syntax import limits
from derive.syntax.names import GREEK, pieces
from derive.syntax.nodes import JUXTAPOSED, Node, product_of, spanning
from derive.syntax.places import Mistake


def quotients(factors: Sequence[Node], declared: Collection[str]) -> list[Node]:
    """The factors of a product, with each quotient of differentials replaced by its derivative."""
    done: list[Node] = []
    pending = list(factors)
    while pending:
        if pending[0].joint == "/" and (sign := base(_opened(pending[0], declared)[0])).kind == "name":
            _respell(sign, done, pending, declared)
        if pending[0].joint == "/" and _is_differential(_opened(pending[0], declared)[0]):
            _take_quotient(done, pending, declared)
        else:
            done.append(pending.pop(0))
    return done


def base(node: Node) -> Node:
    return node.children[0] if node.kind == "power" else node


def order(count: Node) -> int:
    digits = count.bare.text
    if not digits.isdigit() or len(digits) > 3 or int(digits) > limits.ORDER:
        raise Mistake(f"the order of a derivative is a whole number up to {limits.ORDER}, not `{{}}`", count)
    return int(digits)


def repeated(variable: Node) -> list[Node]:
    """x^2 as x, x."""
    return [base(variable)] * (order(variable.children[1]) if variable.kind == "power" else 1)


def trailing_operand(variables: Sequence[Node]) -> list[Node]:
    """The (u) of d/dx(u), which looked like the arguments of x."""
    if not variables or not (last := variables[-1]).arguments:
        return []
    return [spanning("group", [last], [spanning("name", [last], text=name) for name in last.arguments], "(")]


def _respell(sign: Node, done: list[Node], pending: list[Node], declared: Collection[str]) -> None:
    """Turn the δ of δu/δt into ∂. As a factor it would cancel, and so would the D of Du/Dt, which is refused."""
    if sign.text not in ("delta", "D") or not (len(pending) > 1 or len(pending[0].bare.factors) > 1):
        return
    above = [part for factor in done[-2:] for part in _opened(factor, declared)]
    if not any(base(part).text == sign.text for part in above[-2:]):
        return
    below = [part for factor in pending[:2] for part in _opened(factor, declared)]
    if below[1].joint not in JUXTAPOSED or not _is_coordinate(base(below[1]), declared):
        return
    if sign.text == "D":
        advice = "write a derivative as du/dt, and a material derivative in full"
        raise Mistake(
            f"`{{}}` is not a quotient of differentials; {advice}", spanning("operator", [done[-1], pending[0]])
        )

    def as_partial(node: Node) -> Node:
        if node.kind == "name" and node.text == sign.text:
            return replace(node, kind="partial")
        is_operand = node.kind == "group" and len(node.bare.factors) == 1 and node.text == "("
        return node if is_operand else replace(node, children=tuple(map(as_partial, node.children)))

    done[-2:] = map(as_partial, done[-2:])
    count = 1 if pending[0].kind == "group" else 2 * len(repeated(next(p for p in above if base(p).text == sign.text)))
    for k in range(0, min(count, len(pending)), 2):
        if k and (pending[k].joint not in JUXTAPOSED or pending[k - 1].kind == "power"):
            break
        pending[k] = as_partial(pending[k])


def _check_run_in(done: Sequence[Node], below: Node) -> None:
    """In kd^2u/dx^2 and RCdV/dt, the d has run into the factor before it."""
    if not re.fullmatch("d[xyztr]", base(below).text):
        return
    for name in map(base, done[-2:]):
        is_raised = name is not done[-1] and name is not done[-2:][0]
        if parts := re.fullmatch(r"(\w+)(d)" if is_raised else r"(\w+)(d[A-Za-z])", name.text):
            raise Mistake(f"`{{}}` is read as one name; write `{parts[1]} {parts[2]}` for a derivative", name)


def _take_quotient(done: list[Node], pending: list[Node], declared: Collection[str]) -> None:
    """Move the denominator out of `pending`, and put the derivative in the place of its numerator in `done`."""
    numerator = _numerator(done, declared)
    if numerator is None:
        _check_run_in(done, pending[0])
        done.append(pending.pop(0))
        return
    kept, head, operand = numerator
    variables, used = _denominator(pending, len(repeated(head)), declared)
    place = [head, *done[-1:], *pending[:used]]
    if not variables and base(head).kind != "partial":  # d/d(1 + x) is a plain quotient
        done.append(pending.pop(0))
        return
    if len(variables) != len(repeated(head)):
        message = "the orders above and below the line in `{}` differ; write a derivative as d^2u/dx^2 or d^2u/dxdy"
        raise Mistake(message, spanning("operator", place))
    found = spanning("operator", place, variables)
    if operand and operand[0].kind == "number":
        raise Mistake("`{}` has lost its `^`; write a derivative as ∂^2u/∂x^2", found)
    if operand:
        found = spanning("apply", place, [found, product_of(operand)])
    done[:] = [*kept, found.joined(head.joint)]
    pending[:used] = trailing_operand(variables)


def _numerator(done: Sequence[Node], declared: Collection[str]) -> tuple[list[Node], Node, list[Node]] | None:
    """The factors before the last differential sign, that sign with its order, and its operand."""
    opened = _opened(done[-1], declared)
    is_enclosed = done[-1].kind == "group" and any(_is_differential(factor) for factor in opened)
    first = len(done) - 1 if is_enclosed else 0
    if not is_enclosed or len(done) > 1 and _is_differential(done[-2]):
        first, opened = 0, [part for factor in done for part in _split(factor, declared)]
    for k in reversed(range(len(opened))):
        is_operand = k > 0 and opened[k].start == opened[k - 1].start  # the second d of dd/dt
        if _is_differential(opened[k]) and opened[k].joint != "/" and not is_operand:
            return [*done[:first], *opened[:k]], opened[k], opened[k + 1 :]
        if opened[k].joint not in JUXTAPOSED:
            break
    return None


def _denominator(pending: Sequence[Node], wanted: int, declared: Collection[str]) -> tuple[list[Node], int]:
    """The coordinates below the line, and how many factors they take up."""
    parts: list[Node] = []
    for used, factor in enumerate(pending, 1):
        parts += _opened(factor, declared)
        signs, names = parts[::2], parts[1::2]
        if not all(_is_differential(sign) for sign in signs):
            break
        if not all(_is_coordinate(base(name), declared) for name in names):
            break
        variables = [v for sign, name in zip(signs, names, strict=False) for v in repeated(name) * len(repeated(sign))]
        following = pending[used] if used < len(pending) and pending[used].joint in JUXTAPOSED else None
        goes_on = following and _is_differential(_split(following, declared)[0]) and len(variables) < wanted
        if len(signs) == len(names) and not goes_on:
            return variables, used
    return [], 1


def _opened(factor: Node, declared: Collection[str]) -> list[Node]:
    """The parts of a factor, out of their brackets."""
    first, *others = (part for inner in factor.bare.factors for part in _split(inner, declared))
    return [first.joined(factor.joint), *others]


def _split(factor: Node, declared: Collection[str]) -> list[Node]:
    """`du` as d, u; `dxdy^2` as d, x, d, y^2; and `d2y`, whose superscript was lost, is refused."""
    name = base(factor.children[0] if factor.kind == "primes" else factor)
    if name.kind != "name" or not re.match("d[A-Za-z0-9]", name.text) or name.text in declared:
        return [factor]
    if re.match(r"d\d[A-Za-z]", name.text):
        raise Mistake("`{}` has lost its `^`; write a derivative as d^2u/dx^2", name)
    if name.text.partition("_")[0] in GREEK or name.text[1].isdigit():
        return [factor]
    words = list(name.text) if re.fullmatch("(d[a-z])+", name.text) else ["d", name.text[1:]]
    *leading, last = (Node("name", name.start, name.end, word) for word in words)
    last = replace(last, arguments=name.arguments)
    if factor is not name:
        last = replace(factor, children=(last, *factor.children[1:]), joint="")
    return [leading[0].joined(factor.joint), *leading[1:], last]


def _is_differential(factor: Node) -> bool:
    sign = base(factor)
    return sign.kind == "partial" or (sign.kind == "name" and sign.text == "d")


def _is_coordinate(name: Node, declared: Collection[str]) -> bool:
    is_letter = len(pieces(name.text.partition("_")[0])) == 1
    return name.kind == "name" and (is_letter or name.text in declared or name.text == "time")
