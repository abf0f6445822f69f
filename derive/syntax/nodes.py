"""The syntax tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.syntax import limits
from derive.syntax.places import Mistake, TextPlace

JUXTAPOSED = ("", " ")


@dataclass(frozen=True, slots=True)
class Node:
    """One of these kinds.

    number, name         `text`; `arguments` are those of u(x, t)
    function, call       `text` names it; a function has no brackets, and finds its argument in its product
    group                the items between the brackets `text`
    sum, product         each child's `joint` is the sign before it: "" or " " for factors that stand side by side
    power, equation      two children; a comparison too, with its sign in `text`
    primes               `text`, on one child
    operator             a derivative along its children, which are names, or along the subscript `text`
    nabla, laplacian
    partial              a ∂ that is not yet part of a derivative
    apply                an operator and its operand; the operand's `joint` is "·" for div and "×" for curl
    """

    kind: str
    start: int
    end: int
    text: str = ""
    children: tuple[Node, ...] = ()
    joint: str = ""
    arguments: tuple[str, ...] = ()
    is_bold: bool = False
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", 1 + max((child.depth for child in self.children), default=0))
        if self.depth > 3 * limits.NESTING:  # a bracket holds a sum of products
            raise Mistake(f"the expression is nested more than {limits.NESTING} deep; flatten it", self)

    def joined(self, joint: str) -> Node:
        return self if joint == self.joint else replace(self, joint=joint)

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    @property
    def bare(self) -> Node:
        """Without the brackets around it."""
        is_wrapped = self.kind == "group" and len(self.children) == 1
        return self.children[0].bare if is_wrapped else self

    @property
    def factors(self) -> tuple[Node, ...]:
        return self.children if self.kind == "product" else (self.joined(""),)


def spanning(kind: str, parts: Sequence[TextPlace], children: Sequence[Node] = (), text: str = "") -> Node:
    """A node whose place covers `parts`."""
    return Node(kind, min(part.start for part in parts), max(part.end for part in parts), text, tuple(children))


def product_of(factors: Sequence[Node]) -> Node:
    first, *others = factors
    return spanning("product", factors, [first.joined(""), *others]) if others else first.joined("")
