"""Products: how far a function or an operator reaches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

import sympy

from derive.syntax import linear
from derive.syntax.ambiguities import WrittenFactor, check_neighbours, varies
from derive.syntax.leibniz import base
from derive.syntax.linear import Value
from derive.syntax.nodes import JUXTAPOSED, Node, product_of, spanning
from derive.syntax.places import Mistake
from derive.syntax.scope import Scope

type EvaluateNode = Callable[[Node], Value]


def multiplied(nodes: Sequence[Node], evaluate: EvaluateNode, scope: Scope) -> Value:
    """An operator acts on the factors to its right, up to the unknown."""
    factors = [WrittenFactor(node, evaluate(node)) for node in _with_arguments(_divisors_apart(nodes), evaluate, scope)]
    check_neighbours(factors, scope)
    reach = next((k + 1 for k, factor in enumerate(factors) if linear.has_unknown(factor.value)), len(factors))
    if reach == len(factors) or not any(linear.is_operator(factor.value) for factor in factors[:reach]):
        return _from_the_right(factors)
    acted = WrittenFactor(nodes[0], _from_the_right(factors[:reach]))
    narrow = _from_the_right([acted, *factors[reach:]])
    if factors[reach - 1].node.kind != "group" and narrow != _from_the_right(factors):
        raise Mistake("it is not clear how far the operator in `{}` reaches; put its operand in brackets")
    return narrow


def _from_the_right(factors: Sequence[WrittenFactor]) -> Value:
    values = [linear.reciprocal(value) if node.joint == "/" else value for node, value in factors]
    result = values[-1]
    for value, following in zip(values[-2::-1], factors[:0:-1], strict=True):
        result = {"·": linear.dot, "×": linear.cross}.get(following.node.joint, linear.times)(value, result)
    return result


def _divisors_apart(nodes: Sequence[Node]) -> list[Node]:
    """a/(2*(x + 1)) as a/2/(x + 1). SymPy prints the first, and would multiply its 2 into the bracket."""
    *leading, last = nodes
    if last.joint == "/" and [part.joint for part in last.bare.factors] == ["", "*"]:
        number, other = last.bare.factors
        if number.kind == "number" and other.kind == "group":
            return [*leading, number.joined("/"), other.joined("/")]
    return list(nodes)


def _with_arguments(nodes: Sequence[Node], evaluate: EvaluateNode, scope: Scope) -> list[Node]:
    """Give each function without brackets its argument: sin 2x cos y u is sin(2x) cos(y) u."""
    done: list[Node] = []
    for node in reversed(nodes):
        if base(node).kind == "function" and done and done[0].joint in JUXTAPOSED:
            count = _argument_length(done, evaluate, scope)
            call = spanning("call", [node, *done[:count]], [product_of(done[:count])], base(node).text)
            node, done = _raised(call, node).joined(node.joint), done[count:]
        done.insert(0, node)
    return done


def _argument_length(following: Sequence[Node], evaluate: EvaluateNode, scope: Scope) -> int:
    """The names and numbers up to the first coordinate, and those that touch it. An exponential ends them."""

    def is_simple(node: Node) -> bool:
        return base(node).kind in ("name", "number") and WrittenFactor(node, evaluate(node)).is_plain

    def goes_on(node: Node) -> bool:
        return node.joint in JUXTAPOSED and is_simple(node) and evaluate(base(node)) is not sympy.E

    count = 1 + (len(list(takewhile(goes_on, following[1:]))) if is_simple(following[0]) else 0)
    moving = [varies(evaluate(node), scope) for node in following[:count]]
    is_unclear = any(any(moving[:k]) and following[k].joint for k in range(count))
    if count < len(following) and base(after := following[count]).kind != "function":
        rest = WrittenFactor(after, evaluate(after))
        is_cut = after.joint == "/" and is_simple(following[0])
        is_short = not any(moving) or (rest.is_tight and after.kind == "group" and after.text == "(")
        is_factor = after.kind == "call" and after.text != "root" or base(after).text == "e"
        is_unclear |= is_cut or (is_short and rest.is_plain and varies(rest.value, scope) and not is_factor)
    if is_unclear:
        raise Mistake("it is not clear where the function's argument ends in `{}`; put it in brackets")
    return count


def _raised(call: Node, function: Node) -> Node:
    if function.kind != "power":
        return call
    if not function.children[1].bare.text.isdigit():
        raise Mistake("`{}` may be an inverse or a power; write asin(x) or 1/sin(x)", function)
    return replace(function, children=(call, function.children[1]), end=call.end)
