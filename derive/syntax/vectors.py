"""Which names are vectors: those that the text marks, and the fewest changes that make every equation fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from derive.syntax.evaluation import difference
from derive.syntax.evidence import names_in
from derive.syntax.linear import Misshapen, Value
from derive.syntax.names import splits
from derive.syntax.nodes import Node
from derive.syntax.places import Mistake
from derive.syntax.scope import CONSTANTS, Scope

_MOST_TRIALS = 400


def evaluated(trees: Sequence[Node], scope: Scope) -> tuple[list[Value], Scope]:
    """Left minus right of each equation, and the scope with its vectors."""
    scope = replace(scope, vectors=scope.vectors | _evident_vectors(trees, scope))
    try:
        return [difference(tree, scope) for tree in trees], scope
    except Misshapen:
        if not (found := _mended(trees, scope)):
            raise
    if len(found) > 1:
        first, second = (" and ".join(sorted(other.vectors ^ scope.vectors)) for _, other in found[:2])
        raise Mistake(f"either {first} or {second} may be a vector; mark the one that is, as in vec({first})")
    return found[0]


def _evident_vectors(trees: Sequence[Node], scope: Scope) -> frozenset[str]:
    """Bold names, those whose components were declared, and unknowns under div or curl."""
    if not scope.space:
        return frozenset()
    found = {_stem(name, scope) for name in names_in(trees) if name.is_bold}
    found |= {stem for name in names_in(trees) if _has_components(stem := _stem(name, scope), scope)}
    for node in (node for tree in trees for node in tree.walk() if node.kind in ("apply", "product")):
        for left, right in zip(node.children, node.children[1:], strict=False):
            if left.kind == "nabla" and right.joint in ("·", "×") and right.bare.text in scope.unknowns:
                found.add(right.bare.text)
    return frozenset(found)


def _has_components(name: str, scope: Scope) -> bool:
    known = {*scope.unknowns, *scope.values}
    return name not in known and not scope.declares(name) and all(name + axis in known for axis in scope.space)


def _stem(name: Node, scope: Scope) -> str:
    """E for E_t."""
    stems = (stem for stem, _ in splits(name.text) if stem in scope.unknowns or _has_components(stem, scope))
    return next(stems, name.text)


def _mended(trees: Sequence[Node], scope: Scope) -> list[tuple[list[Value], Scope]]:
    """The readings that fit with the fewest names changed between scalar and vector; unknowns are tried first."""
    names = names_in(trees)
    fixed = {*CONSTANTS, *scope.coords, *scope.values, *(_stem(name, scope) for name in names if name.is_bold)}
    changeable = sorted({_stem(name, scope) for name in names} - fixed)
    unknowns = [name for name in changeable if name in scope.unknowns]
    for candidates in (unknowns, changeable):
        found: list[tuple[list[Value], Scope]] = []
        for changed in islice(_subsets(candidates), _MOST_TRIALS):
            if found and len(changed) > len(found[0][1].vectors ^ scope.vectors):
                break
            trial = replace(scope, vectors=scope.vectors ^ set(changed))
            try:
                found.append(([difference(tree, trial) for tree in trees], trial))
            except Mistake:
                continue
        if found:
            return found
    return []


def _subsets(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(1, len(names) + 1):
        yield from combinations(names, size)
