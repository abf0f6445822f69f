"""Products: how far a function or an operator reaches, and which products people read in two ways."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.operator import symbol
from derive.syntax import linear
from derive.syntax.derivatives import is_primitive
from derive.syntax.functions import FUNCTIONS
from derive.syntax.leibniz import base
from derive.syntax.linear import Linear, Value
from derive.syntax.names import CARTESIAN, GREEK
from derive.syntax.nodes import JUXTAPOSED, Node, product_of, spanning
from derive.syntax.places import Mistake
from derive.syntax.scope import Scope

type Evaluate = Callable[[Node], Value]
_USUALLY_FUNCTIONS = {"f", "F", "H", "delta", "Gamma", "Theta", "J", "Y", "Ai", "Bi"}


class Factor(NamedTuple):
    node: Node
    value: Value

    @property
    def is_plain(self) -> bool:
        return not any(isinstance(leaf, Linear) for leaf in linear.leaves(self.value))

    @property
    def is_tight(self) -> bool:
        """Whether it follows the factor before it without so much as a space."""
        return self.node.joint == ""


def multiplied(nodes: Sequence[Node], evaluate: Evaluate, scope: Scope) -> Value:
    """An operator acts on the factors to its right, up to the unknown."""
    factors = [Factor(node, evaluate(node)) for node in _with_arguments(_divisors_apart(nodes), evaluate)]
    for left, right in zip(factors, factors[1:], strict=False):
        if right.node.joint in JUXTAPOSED and (doubt := _doubt(left, right, right is factors[-1], scope)):
            raise Mistake(doubt, spanning("product", [left.node, right.node]))
    reach = next((k + 1 for k, factor in enumerate(factors) if linear.has_unknown(factor.value)), len(factors))
    if reach == len(factors) or not any(linear.is_operator(factor.value) for factor in factors[:reach]):
        return _from_the_right(factors)
    acted = Factor(nodes[0], _from_the_right(factors[:reach]))
    narrow = _from_the_right([acted, *factors[reach:]])
    if factors[reach - 1].node.kind != "group" and narrow != _from_the_right(factors):
        raise Mistake("it is not clear how far the operator in `{}` reaches; put its operand in brackets")
    return narrow


def _from_the_right(factors: Sequence[Factor]) -> Value:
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


def _with_arguments(nodes: Sequence[Node], evaluate: Evaluate) -> list[Node]:
    """Give each function without brackets its argument: sin 2x cos y u is sin(2x) cos(y) u."""
    done: list[Node] = []
    for node in reversed(nodes):
        if base(node).kind == "function" and done and done[0].joint in JUXTAPOSED:
            count = _argument_length(done, evaluate)
            call = spanning("call", [node, *done[:count]], [product_of(done[:count])], base(node).text)
            node, done = _raised(call, node).joined(node.joint), done[count:]
        done.insert(0, node)
    return done


def _argument_length(following: Sequence[Node], evaluate: Evaluate) -> int:
    def is_simple(node: Node) -> bool:
        return base(node).kind in ("name", "number") and Factor(node, evaluate(node)).is_plain

    if not is_simple(following[0]):
        return 1
    ends = (k for k, node in enumerate(following) if node.joint not in JUXTAPOSED or not is_simple(node))
    count = next(ends, len(following))
    if count < len(following) and following[count].joint == "/":
        raise Mistake("it is not clear where the function's argument ends in `{}`; put it in brackets")
    return count


def _raised(call: Node, function: Node) -> Node:
    if function.kind != "power":
        return call
    if not function.children[1].bare.text.isdigit():
        raise Mistake("`{}` may be an inverse or a power; write asin(x) or 1/sin(x)", function)
    return replace(function, children=(call, function.children[1]), end=call.end)


def _doubt(left: Factor, right: Factor, is_last: bool, scope: Scope) -> str | None:
    """Why two factors that stand side by side may not be meant as a product."""
    doubt = _doubtful_number(left, right, scope)
    if doubt or not right.is_plain:
        return doubt
    return _doubtful_extent(left, right) or _doubtful_bracket(left, right, is_last, scope)


def _doubtful_number(left: Factor, right: Factor, scope: Scope) -> str | None:
    if left.node.kind == "number" and right.node.kind == "number":
        return "`{}` has two numbers in a row; join them, or put an operator between them"
    if left.node.text == "x" and right.node.kind == "power" and right.node.children[0].text == "10":
        return "the x in `{}` may be a multiplication sign; write 5e-3, or x*10^3 for a product with x"
    if right.is_tight and left.node.kind == "number" and right.node.text == "j" and not scope.declares("j"):
        return "`{}` may be imaginary; the imaginary unit is i, and a product with j needs `*`"
    return None


def _doubtful_extent(left: Factor, right: Factor) -> str | None:
    if right.is_tight and left.node.joint == "/" and left.is_plain:
        return "it is not clear whether all of `{}` is below the line; write a/(2 m) or (a/2) m"
    if right.is_tight and _is_bare_exponential(left.node):
        return "it is not clear where the exponent in `{}` ends; write e^(2 x) or e^2 * x"
    return None


def _doubtful_bracket(left: Factor, right: Factor, is_last: bool, scope: Scope) -> str | None:
    if right.node.kind != "group" or right.node.text not in "([":
        return None
    if is_last and not right.is_tight and right.node.bare.kind == "number":
        return "`{}` ends in what may be the equation's number; remove it, or write the product with `*`"
    if is_primitive(left.node) and not is_last and _varies(right.value, scope):
        return "it is not clear how far the operator in `{}` reaches; put all of its operand in one bracket"
    return _doubtful_call(left, right, scope) if right.is_tight else None


def _doubtful_call(left: Factor, right: Factor, scope: Scope) -> str | None:
    name = left.node.children[0] if left.node.kind == "primes" else left.node
    if name.kind != "name" or name.arguments or linear.is_operator(left.value):
        return None
    inner, is_list = right.node.bare, isinstance(right.value, tuple)
    if linear.has_unknown(left.value):
        is_shift = inner.kind == "sum" and inner.children[0].text in scope.coords
        if is_shift or inner.kind != "sum":
            return (
                "`{}` takes the unknown at another point, which an equation cannot; "
                "conditions are written apart, as in `u = 0 at x = 1`, and a product with `*`"
            )
        return None
    stem = name.text.partition("_")[0].rstrip("0123456789")
    is_word = len(stem) > 2 and stem not in GREEK or stem.lower() in FUNCTIONS.keys() - GREEK - {"re", "ei"}
    is_suspect = is_word or ((stem in _USUALLY_FUNCTIONS or inner.kind != "sum") and _varies(right.value, scope))
    if is_list or (is_suspect and not scope.declares(name.text)):
        return (
            f"{name.text} in `{{}}` is not a known function; functions have SymPy's names, as in sin(x), "
            "Heaviside(x) or besselj(0, x), and a product needs `*`"
        )
    return None


def _is_bare_exponential(node: Node) -> bool:
    if node.kind != "power" or node.children[0].text != "e":
        return False
    exponent = node.children[1]
    last = exponent.children[0] if exponent.kind == "sum" else exponent
    return last.kind in ("number", "name") and last.end - last.start <= len(last.text)


def _varies(value: Value, scope: Scope) -> bool:
    variables = [symbol(name) for name in scope.coords or CARTESIAN]
    return any(not isinstance(leaf, Linear) and leaf.has_free(*variables) for leaf in linear.leaves(value))
