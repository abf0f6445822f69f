"""What the shape of a syntax tree says about its names, before anything is evaluated."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations

from derive.syntax.nodes import Node

type Owner = Callable[[Node], str | None]
"""The candidate unknown that a name belongs to, if any: u for u_xx."""


def names_in(nodes: Sequence[Node]) -> list[Node]:
    """The names that stand for values, in the order of the text; those that an operator lists are left out."""
    found: list[Node] = []
    for node in nodes:
        if node.kind == "name":
            found.append(node)
        elif node.kind != "operator":
            found += names_in(node.children)
    return found


def operands(root: Node, is_operator: Callable[[Node], bool]) -> Iterator[tuple[Node, ...]]:
    """The factors that each derivative acts on."""
    for node in root.walk():
        if node.kind in ("apply", "primes") and not is_operator(node.children[-1]):
            yield from _components(node.children[-1:])
        elif node.kind == "product":
            last = max((k for k, factor in enumerate(node.children) if is_operator(factor)), default=None)
            if last is not None and (rest := tuple(f for f in node.children[last + 1 :] if f.joint != "/")):
                yield from _components(rest)


def _components(factors: tuple[Node, ...]) -> list[tuple[Node, ...]]:
    """Each entry of [u, v] is an operand of its own."""
    last = factors[-1].bare
    return [(entry,) for entry in last.children] if last.kind == "group" else [factors]


def awaits_operand(node: Node, operators: Collection[str], is_free: Callable[[Node], bool]) -> bool:
    """Whether `node` is an operator: it holds a derivative, with no free name to the right of it."""
    if node.kind == "name":
        return node.text in operators and not node.arguments
    if node.kind == "product":
        for factor in reversed(node.children):
            if awaits_operand(factor, operators, is_free):
                return True
            if factor.joint != "/" and any(map(is_free, names_in([factor]))):
                return False
    parts = {"sum": node.children, "group": node.children, "power": node.children[:1], "apply": node.children[1:]}
    parts["equation"] = node.children
    return node.kind in ("operator", "nabla", "laplacian") or any(
        awaits_operand(part, operators, is_free) for part in parts.get(node.kind, ())
    )


def standing_alone(node: Node, owner: Owner) -> set[str]:
    """The candidates that have a term in which no other candidate is a factor."""
    if node.kind == "name":
        return {name} if (name := owner(node)) else set()
    if node.kind in ("call", "power", "operator"):
        return set()
    holders = [child for child in node.children if _owners(child, owner)]
    if node.kind == "product" and (len(holders) > 1 or any(holder.joint == "/" for holder in holders)):
        return set()
    return set().union(*(standing_alone(holder, owner) for holder in holders))


def clashes(root: Node, owner: Owner) -> set[frozenset[str]]:
    """The pairs of candidates, and single ones, that would make the equation nonlinear if they were unknowns."""
    found: set[frozenset[str]] = set()
    for node in root.walk():
        if node.kind == "product":
            for left, right in combinations(filter(None, (_owners(factor, owner) for factor in node.children)), 2):
                found |= {frozenset((a, b)) for a in left for b in right}
        is_function = node.kind == "call" and node.text not in ("gamma", "beta")
        if is_function or node.kind == "power" or node.joint == "/":
            found |= {frozenset([name]) for name in _owners(node, owner)}
    return found


def _owners(node: Node, owner: Owner) -> set[str]:
    return {name for name in map(owner, names_in([node])) if name}
