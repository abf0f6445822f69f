"""Names that are probably slips, such as `xy'` for `x y'`. Read as one name, they would change the equation."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from derive.operator import Equation
from derive.syntax.evidence import names_in
from derive.syntax.leibniz import base
from derive.syntax.linear import Nonlinear
from derive.syntax.names import CARTESIAN, CUSTOMARY, GREEK, pieces, spelling
from derive.syntax.nodes import Node
from derive.syntax.places import Mistake
from derive.syntax.scope import Scope

_RUN_IN_FUNCTION = re.compile(r"((?:sin|cos|tan)h?|exp|sqrt|log|ln)(\w{1,3})")
_COUNTED = re.compile(r"([2-9])([xyzt])")
"""The subscript of u_{3x}, which some papers write for u_xxx."""


def check_parameters(trees: Sequence[Node], rows: Sequence[Equation], scope: Scope) -> None:
    """A name that hides an unknown would be linear only in the source, so elsewhere it is a true parameter."""
    in_source = {name.name for row in rows for name in row.source.free_symbols}
    used = in_source | {name.name for row in rows for term in row.terms for name in term.coefficient.free_symbols}
    for name in names_in(trees):
        if name.text not in used or scope.declares(name.text):
            continue
        stem, _, subscript = name.text.rpartition("_")
        if stem in scope.scalar_unknowns and (along := spelling(subscript, CARTESIAN)):
            first = next(axis for axis in along if axis not in scope.coords)
            if first not in scope.scalar_unknowns:
                raise Mistake(f"{first} in `{{}}` is not a coordinate; they are {', '.join(scope.coords)}", name)
        if stem in scope.scalar_unknowns and (counted := _COUNTED.fullmatch(subscript)):
            raise _slip(name, f"{stem}_{counted[2] * int(counted[1])}", scope.unknowns, "give it a value")
        hidden = _hidden_unknown(name.text, scope) if name.text in in_source else None
        if meant := hidden or _lost_marks(name.text, scope):
            raise _slip(name, meant, scope.unknowns, "give it a value")


def check_unknowns(trees: Sequence[Node], scope: Scope) -> None:
    """Inferred unknowns that look like products. Systems often have names such as x and vx, so they are let be."""
    for node in (node for tree in trees for node in tree.walk()):
        if node.kind == "product" and "D" in scope.unknowns and base(node.children[0]).text.startswith("D_"):
            raise Mistake("`{}` takes D for the unknown; write the operator as Dx, or list D in unknowns", node)
        if node.kind == "name" and node.text.partition("_")[0] in scope.unknowns and len(trees) == 1:
            *first, last = pieces(stem := node.text.partition("_")[0]) or [stem]
            is_alike = any(other != stem and other.endswith(last) for other in scope.unknowns)
            if first and (is_alike or first == [last] or (len(first) == 1 and first[0] in scope.coords)):
                raise _slip(node, _apart(node.text), [last], "list it in unknowns")
    for node in names_in(trees):
        stem, *subscripts = node.text.split("_")
        is_double = len(subscripts) > 1 and all(subscript in scope.coords for subscript in subscripts)
        if is_double and {stem, f"{stem}_{subscripts[0]}"} <= set(scope.unknowns):
            raise Mistake(f"`{{}}` has a double subscript; write `{stem}_{''.join(subscripts)}`", node)


def check_quantities(trees: Sequence[Node], found: set[str]) -> None:
    """Δp is often a difference, and q̇ a heat source. Each is doubted where it is a lone equation's only p or q."""
    if len(trees) > 1 or len(found) < 2:
        return
    stems = [name.text.partition("_")[0] for name in names_in(trees)]
    lone = {name for name in found - {"u", "v", "w"} if stems.count(name.partition("_")[0]) == 1}
    for node in (node for tree in trees for node in tree.walk()):
        for left, right in pairwise(node.children if node.kind == "product" else ()):
            if left.kind == "laplacian" and right.text in lone:
                advice = f"give Δ{right.text} a value, or list {right.text} in unknowns"
                raise Mistake(f"Δ{right.text} may be a difference or a Laplacian; {advice}", right)
        is_marked = node.kind == "primes" or _is_dotted(node)
        if is_marked and (name := node.children[-1].text) in lone and name.partition("_")[0] in ("q", "Q", "m"):
            advice = f"name it without the mark, or list {name} in unknowns"
            raise Mistake(f"`{{}}` may be a given rate or the derivative of a further unknown; {advice}", node)


def check_second_unknown(name: Node, found: set[str]) -> None:
    """In u_t = d/dx(A sin(x)), A is as likely an amplitude. The v of d/dr(r v) + w_z is a velocity."""
    stem, _, subscript = name.text.partition("_")
    if stem not in ("u", "v", "w") and not spelling(subscript, CUSTOMARY) and not name.arguments:
        listed = ",".join(sorted(found))
        advice = f"give --unknowns {listed} for a parameter, or --unknowns {listed},{name.text}"
        raise Mistake(f"`{{}}` may be a parameter or a further unknown; {advice}", name)


def _is_dotted(node: Node) -> bool:
    """Whether it is a derivative whose t stands nowhere but in its dots."""
    operator = node.children[0] if node.kind == "apply" else node
    return operator.kind == "operator" and {(t.start, t.end) for t in operator.children} == {
        (operator.start, operator.end)
    }


def check_orders(trees: Sequence[Node], scope: Scope) -> None:
    """y^(2) alone is as often a square as a second derivative."""
    raised = [n for tree in trees for n in tree.walk() if n.kind == "power" and n.text]
    raised = [node for node in raised if node.children[0].text in scope.unknowns]
    if raised and all(node.text == "''" and node.end - node.children[0].end == len("^(2)") for node in raised):
        raise Mistake("`{}` may be a second derivative, or a square, which is not linear; write y''", raised[0])
    _check_primes(trees, scope)


def _check_primes(trees: Sequence[Node], scope: Scope) -> None:
    """y'_x is one derivative in some books, and the u' of ∂u'/∂t = ∂²u'/∂x² is a perturbation."""
    nodes = [node for tree in trees for node in tree.walk()]
    primed = [node for node in nodes if node.kind == "primes" and node.children[0].kind == "name"]
    advice = "write the derivative in one notation, or name the primed field without a prime"
    for node in primed:
        stem, _, subscript = node.children[0].text.rpartition("_")
        if stem in scope.unknowns and spelling(subscript, scope.coords):
            raise Mistake(f"the prime in `{{}}` may not be a further derivative; {advice}", node)
    operands = [node.children[1].bare.start for node in nodes if node.kind == "apply"]
    for unknown in scope.unknowns if len(scope.coords) > 1 else ():
        marked = [node for node in primed if node.text == "'" and node.children[0].text == unknown]
        count = sum(name.text.partition("_")[0] == unknown for name in names_in(trees))
        if len(marked) == count and (inner := [node for node in marked if node.start in operands]):
            raise Mistake(f"the prime in `{{}}` may not be a further derivative; {advice}", inner[0])


def check_coordinates(trees: Sequence[Node], scope: Scope, unknowns: Collection[str] | None) -> None:
    """Inferred coordinates that are something else: an index, a lost power, or the unknown of MATLAB's Dy."""
    for name in scope.coords:
        if name in ("i", "j", "x_i", "x_j"):
            raise Mistake(f"{name} may be an index of a sum; write the terms out, or list it in coords")
        if (raised := re.fullmatch("([xyzt])([234])", name)) and f"{raised[1]}1" not in scope.coords:
            meant = f"{raised[1]}^{raised[2]}"
            raise Mistake(f"{name} may be {meant} without its `^`; write d^2u/dx^2 or u_xx, or list it in coords")
    names = {name.text: name for name in names_in(trees)}
    if unknowns or any(text.partition("_")[0] in scope.unknowns for text in names):
        return
    lefts = [tree.children[0].text for tree in trees if tree.kind == "equation"]
    for name in scope.coords:
        if {name, f"D{name}"} <= names.keys() and (scope.coords == ("y",) or f"D{name}" in lefts):
            advice = f"write {name}' if {name} is the unknown, or else give coords"
            raise Mistake(f"`{{}}` may be the derivative of {name}, or one along it; {advice}", names[f"D{name}"])


def _slip(name: Node, meant: str, unknowns: Collection[str], remedy: str) -> Mistake:
    if sum(part.partition("_")[0] in unknowns for part in meant.split()) > 1:
        return Nonlinear("it multiplies unknowns together", name)
    return Mistake(f"`{{}}` is read as one name; write `{meant}`, or {remedy} if it is one", name)


def _apart(name: str) -> str:
    stem, mark, subscript = name.partition("_")
    return " ".join(pieces(stem)) + mark + subscript


def _hidden_unknown(name: str, scope: Scope) -> str | None:
    """`k y` for ky, and `u_xx` for uxx."""
    stem = name.partition("_")[0]
    if stem in GREEK:
        return None
    if 1 < len(letters := pieces(stem)) <= 3:
        is_alike = len(letters) == 2 and any(pieces(u)[1:] == letters[1:] for u in scope.unknowns if u != stem)
        if letters[-1] in scope.unknowns or (is_alike and len(scope.unknowns) == 1):
            return _apart(name)
    for unknown in scope.unknowns:
        rest = name.removeprefix(unknown)
        if rest != name and "_" not in rest and spelling(rest, {*scope.coords, *CARTESIAN}):
            return None if unknown in scope.vectors else f"{unknown}_{rest}"
    return None


def _lost_marks(name: str, scope: Scope) -> str | None:
    """`x y` for xy, `sin(x)` for sinx, and `y''` for MATLAB's D2y."""
    if name not in GREEK and "_" not in name and (along := spelling(name, [*scope.coords, "pi"])):
        return " ".join(along)
    if matlab := re.fullmatch(r"D([1-9])([a-z])", name):
        return matlab[2] + "'" * int(matlab[1])
    call = _RUN_IN_FUNCTION.fullmatch(name)
    return (
        f"{call[1]}({call[2]})"
        if call and (call[2].endswith(scope.coords) or name in ("ln2", "sqrt2", "sqrt3"))
        else None
    )
