"""The value of a syntax tree in a scope. SymPy expressions are built here, piece by piece; no text is run."""

from collections.abc import Callable, Sequence

import sympy
from sympy import Expr

from derive.operator import primed
from derive.syntax import functions, linear, products
from derive.syntax.linear import OPERAND, Linear, Value
from derive.syntax.names import POSITION, pieces, spelling
from derive.syntax.nodes import Node
from derive.syntax.places import Mistake
from derive.syntax.scope import Scope


def evaluate(node: Node, scope: Scope) -> Value:
    try:
        return _RULES.get(node.kind, _stray)(node, scope)
    except Mistake as mistake:
        mistake.place = mistake.place or node
        raise


def _stray(node: Node, _: Scope) -> Value:
    if node.kind == "function":
        raise Mistake(f"{node.text} is a function and needs an argument, as in {node.text}(x)")
    if node.kind == "partial":
        raise Mistake("this ∂ is not part of a derivative; write ∂u/∂x, ∂²u/∂x² or ∂_x u")
    raise Mistake("did not expect `{}` here; a comparison belongs in Piecewise, and an equation stands alone")


def _name(node: Node, scope: Scope) -> Value:
    value = scope.meaning(node.text)
    if not node.arguments:
        return value
    if linear.is_operator(value) and len(node.arguments) == 1:
        return linear.act(value, scope.meaning(node.arguments[0]))
    if not linear.has_unknown(value):
        product = f", or `{node.text}*{node.arguments[0]}` for a product" if len(node.arguments) == 1 else ""
        raise Mistake(f"`{{}}` is not a known function; write out its formula{product}, or list it in unknowns")
    if not set(node.arguments) <= {*scope.coords, POSITION}:
        raise Mistake(f"the arguments of `{{}}` are not the coordinates, which are {', '.join(scope.coords)}")
    return value


def _group(node: Node, scope: Scope) -> Value:
    if not node.children:
        raise Mistake("the brackets are empty; put something between them or remove them")
    items = tuple(evaluate(child, scope) for child in node.children)
    return items[0] if len(items) == 1 else items


def _sum(node: Node, scope: Scope) -> Value:
    terms = [(child.joint, evaluate(child, scope)) for child in node.children]
    return linear.total([linear.negated(term) if sign == "-" else term for sign, term in terms])


def difference(node: Node, scope: Scope) -> Value:
    """Left minus right of an equation, or the value of an expression."""
    if node.kind != "equation":
        return evaluate(node, scope)
    left, right = node.children
    return evaluate(Node("sum", node.start, node.end, children=(left.joined(""), right.joined("-"))), scope)


def _product(node: Node, scope: Scope) -> Value:
    return products.multiplied(node.children, lambda factor: evaluate(factor, scope), scope)


def _power(node: Node, scope: Scope) -> Value:
    base, exponent = (evaluate(child, scope) for child in node.children)
    if node.text and linear.has_unknown(base):
        return _primed(base, len(node.text), scope)
    return linear.power(base, exponent)


def _primes(node: Node, scope: Scope) -> Value:
    (operand,) = node.children
    if scope.unknowns:
        return _primed(_operand(operand, scope), len(node.text), scope)
    if operand.kind != "name" or operand.arguments or node.text != "'":
        raise Mistake("cannot read `{}`; here one prime marks a coordinate of the second point, as in x'")
    if len(letters := pieces(operand.text)) > 1 and not scope.declares(operand.text):
        raise Mistake(f"`{{}}` is read as one name; write `{' '.join(letters)}'` for a product")
    return primed(operand.text)


def _operand(node: Node, scope: Scope) -> Value:
    value = evaluate(node, scope)
    if node.kind == "number":
        raise Mistake("the number `{}` is differentiated; remove its prime or dot, or write 0", node)
    if node.bare.kind == "name" and isinstance(value, Expr) and node.bare.text not in scope.coords:
        advice = "list it in unknowns, or put a space or `*` between the factors of a product"
        raise Mistake(f"`{{}}` is differentiated, but it is a constant; {advice}", node)
    return value


def _primed(value: Value, count: int, scope: Scope) -> Value:
    if scope.primed is None:
        raise Mistake("it is not clear which coordinate the prime in `{}` means; write a subscript, as in u_x")
    return linear.act(Linear.derivative(OPERAND, [scope.primed] * count), value)


def _operator(node: Node, scope: Scope) -> Value:
    along = spelling(node.text, scope.coords) if node.text else [child.text for child in node.children]
    if scope.normal and "n" not in scope.coords and [*(along or node.text)] == ["n"]:
        return Linear({(OPERAND, (axis,)): component for axis, component in scope.normal.items()})
    if along is None or not set(along) <= set(scope.coords):
        listed = ", ".join(scope.coords) or "not given"
        raise Mistake(f"`{{}}` differentiates along something that is not a coordinate; they are {listed}")
    return Linear.derivative(OPERAND, along)


def _nabla(_: Node, scope: Scope) -> Value:
    if not scope.space:
        raise Mistake("`{}` does not say how many dimensions there are; give the coordinates, as in --coords x,y")
    return tuple(Linear.derivative(OPERAND, [axis]) for axis in scope.space)


def _laplacian(node: Node, scope: Scope) -> Value:
    return linear.dot(_nabla(node, scope), _nabla(node, scope))


def _apply(node: Node, scope: Scope) -> Value:
    operator, operand = evaluate(node.children[0], scope), _operand(node.children[1], scope)
    return {"·": linear.dot, "×": linear.cross}.get(node.children[1].joint, linear.act)(operator, operand)


def _call(node: Node, scope: Scope) -> Value:
    if node.text == "Piecewise":
        return sympy.Piecewise(*(_piece(piece, scope) for piece in node.children))
    if node.text == "hyper" and len(node.children) == 3:
        upper, lower, argument = node.children
        lists = [_plain(items.children if items.kind == "group" else [items], scope) for items in (upper, lower)]
        return sympy.hyper(*lists, *_plain([argument], scope))
    arguments = [evaluate(child, scope) for child in node.children]
    if node.text in functions.ALSO_NAMES and len(arguments) == 1:
        is_product = node.text == "beta" or (node.text == "gamma" and isinstance(arguments[0], Linear | tuple))
        if is_product:
            return linear.times(scope.meaning(node.text), arguments[0])
    if node.text not in functions.FUNCTIONS:
        raise Mistake(f"`{{}}` has the wrong arguments for {node.text}")
    return functions.call(node.text, [linear.plain(a, f"an unknown is inside {node.text}") for a in arguments])


def _piece(piece: Node, scope: Scope) -> tuple[Expr, object]:
    if piece.kind != "group" or len(piece.children) != 2:
        raise Mistake("expected a value and its condition, as in Piecewise((x, x < 1), (1, True))", piece)
    value, condition = piece.children
    if condition.text == "True":
        return _plain([value], scope)[0], True
    sides = _plain(condition.children, scope) if condition.kind == "comparison" else []
    if not sides or any(side.has(sympy.I, sympy.nan, sympy.zoo) for side in sides):
        raise Mistake("expected a comparison of real values such as x < 1, or True", condition)
    return _plain([value], scope)[0], sympy.Rel(*sides, condition.text)


def _plain(nodes: Sequence[Node], scope: Scope) -> list[Expr]:
    return [linear.plain(evaluate(node, scope), "an unknown is inside a function") for node in nodes]


_RULES: dict[str, Callable[[Node, Scope], Value]] = {
    "number": lambda node, _: functions.exact(node.text),
    "name": _name,
    "group": _group,
    "sum": _sum,
    "product": _product,
    "power": _power,
    "primes": _primes,
    "operator": _operator,
    "nabla": _nabla,
    "laplacian": _laplacian,
    "apply": _apply,
    "call": _call,
}
