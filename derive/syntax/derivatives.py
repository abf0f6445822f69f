"""Bring every way of writing a derivative to one form: an operator, applied to an operand."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from derive.syntax import leibniz, limits
from derive.syntax.lexer import ALIASES, VECTOR_CALCULUS
from derive.syntax.nodes import JUXTAPOSED, Node, product_of, spanning
from derive.syntax.places import Mistake, TextPlace


def derivative(operand: Node, variables: Sequence[Node], place: Sequence[TextPlace]) -> Node:
    operator = spanning("operator", place, variables)
    return spanning("apply", [operand, *place], [operator, operand.joined("")])


def recognised(node: Node, declared: Collection[str]) -> Node:
    """`node` with quotients of differentials, `diff` and the words of vector calculus turned into operators."""
    if not node.children and node.kind != "call":
        return node
    children = leibniz.quotients(node.children, declared) if node.kind == "product" else node.children
    node = replace(node, children=tuple(recognised(child, declared) for child in children))
    rewrite = {"product": _product, "call": _call, "subscripted": _subscripted, "power": _power}.get(node.kind)
    return rewrite(node).joined(node.joint) if rewrite else node


def is_primitive(node: Node) -> bool:
    """Whether `node` is one derivative, ∇ or Δ, or a power of one, that waits for its operand."""
    if node.kind == "power" or (node.kind == "group" and node.text in "/{" and len(node.children) == 1):
        return is_primitive(node.children[0])
    return node.kind in ("operator", "nabla", "laplacian")


def _product(node: Node) -> Node:
    """Let `div u` take its operand; an operator before a last bracket acts on that."""
    factors: list[Node] = []
    for factor in reversed(_with_short_partials(node.children)):
        following = factors[0] if factors and factors[0].joint in JUXTAPOSED else None
        if following and factor.kind == "function" and factor.text in VECTOR_CALCULUS:
            factors[0] = _call(spanning("call", [factor, following], [following], factor.text)).joined(factor.joint)
        elif following and len(factors) == 1 and is_primitive(factor) and following.kind == "group":
            factors[0] = spanning("apply", [factor, following], [factor.joined(""), following]).joined(factor.joint)
        else:
            factors.insert(0, factor)
    return product_of(factors)


def _with_short_partials(factors: Sequence[Node]) -> list[Node]:
    """∂x as the operator ∂_x."""
    done: list[Node] = []
    for factor in factors:
        if done and done[-1].kind == "partial" and factor.joint in JUXTAPOSED and leibniz.base(factor).kind == "name":
            variables = leibniz.repeated(factor)
            done[-1] = spanning("operator", [done[-1], factor], variables).joined(done[-1].joint)
            done += leibniz.trailing_operand(variables)
        else:
            done.append(factor)
    return done


def _call(node: Node) -> Node:
    name, arguments = ALIASES.get(node.text, node.text), node.children
    if name in ("diff", "Derivative"):
        if len(arguments) < 2:
            raise Mistake(f"`{{}}` does not say along what; write {name}(u, x) or {name}(u, x, 2)", node)
        return derivative(arguments[0], _variables(arguments[1:]), [node])
    if name in VECTOR_CALCULUS:
        if len(arguments) != 1:
            raise Mistake(f"{name} takes one argument; give the coordinates in coords", node)
        operator = spanning("laplacian" if name.startswith("lap") else "nabla", [node])
        return spanning("apply", [node], [operator, arguments[0].joined(VECTOR_CALCULUS[name])])
    if name in ("dot", "cross") and len(arguments) == 2:
        return spanning("product", [node], [arguments[0], arguments[1].joined("·" if name == "dot" else "×")])
    if name == "Eq" and len(arguments) == 2:
        return spanning("equation", [node], arguments)
    if name == "vec" and len(arguments) == 1 and arguments[0].kind == "name":
        return replace(arguments[0], is_bold=True)
    return arguments[0] if name == "Matrix" and len(arguments) == 1 else node


def _variables(arguments: Sequence[Node]) -> list[Node]:
    """From `x, x`, `x, 2` or `(x, 2)`."""
    variables: list[Node] = []
    for item in (item for argument in arguments for item in (argument.children or [argument])):
        if item.kind == "name" and all(argument.kind in ("name", "number", "group") for argument in arguments):
            variables.append(item)
        elif item.kind == "number" and variables:
            variables += [variables.pop()] * leibniz.order(item)
        else:
            raise Mistake("expected a coordinate or an order in place of `{}`, as in diff(u, x, 2)", item)
    return variables


def _subscripted(node: Node) -> Node:
    """(k u_x)_x is a derivative. A number with a subscript belongs to a power, which has taken it by now."""
    (stem,) = node.children
    if stem.kind not in ("group", "apply", "call"):
        raise Mistake("cannot read the subscript in `{}`; only a name, a bracket or ∂ takes one", node)
    if stem.kind == "group" and (inner := stem.bare).kind == "apply" and inner.children[0].children:
        advice = "leave the subscript out in the first case, and write one derivative in the second"
        raise Mistake(f"the subscript of `{{}}` may be what is held constant, or a further derivative; {advice}", node)
    return spanning("apply", [node], [spanning("operator", [node], text=node.text), stem])


def _power(node: Node) -> Node:
    """y^(4) may be a derivative; in ∂²_xy the 2 only counts the subscripts."""
    base, exponent = node.children
    if base.kind == "operator" and len(base.text) > 1 and exponent.bare.text == str(len(base.text)):
        return base if set(base.text) <= set("xyzt") or len(set(base.text)) == 1 else node
    if base.kind == "name" and _is_parenthesised_order(exponent):
        return replace(node, text="'" * int(exponent.bare.text))
    return node


def _is_parenthesised_order(exponent: Node) -> bool:
    count = exponent.bare.text
    return exponent.text == "(" and count.isdigit() and len(count) < 3 and 0 < int(count) <= limits.ORDER
