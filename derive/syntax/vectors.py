"""Which names are vectors: those that the text marks, and the fewest changes that make every equation fit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import comb

from derive.syntax.evaluation import difference
from derive.syntax.evidence import names_in
from derive.syntax.linear import Misshapen, Value
from derive.syntax.names import splits
from derive.syntax.nodes import Node
from derive.syntax.places import Mistake
from derive.syntax.scope import CONSTANTS, Scope

type Reading = tuple[list[Value], Scope]
"""Left minus right of each equation, and the scope with its vectors."""

_MOST_TRIALS = 200


def evaluated(trees: Sequence[Node], scope: Scope) -> Reading:
    scope = replace(scope, vectors=_evident_vectors(trees, scope))
    try:
        first = _reading(trees, scope)
    except Misshapen:
        for changes in _changes(trees, scope):
            if found := [r for changed in changes for r in _readings(trees, replace(scope, vectors=changed))]:
                return _only(found, trees, scope)
        raise
    return _only(_readings(trees, scope), trees, scope) if _axial_names(trees, scope) else first


def _reading(trees: Sequence[Node], scope: Scope) -> Reading:
    return [difference(tree, scope) for tree in trees], scope


def _readings(trees: Sequence[Node], scope: Scope) -> list[Reading]:
    """Those that fit, with B_x as a derivative and as a component."""
    found = []
    for has_components in (False, True) if _axial_names(trees, scope) else (False,):
        with suppress(Mistake):
            found.append(_reading(trees, replace(scope, subscripts_components=has_components)))
    return found


def _only(found: Sequence[Reading], trees: Sequence[Node], scope: Scope) -> Reading:
    (_, first), *others = found
    if not others:
        return found[0]
    if first.vectors == others[0][1].vectors:
        name = _axial_names(trees, first)[0]
        stem, _, axis = name.text.rpartition("_")
        raise Mistake(f"`{{}}` may be a component or a derivative; write {stem}{axis} or diff({stem}, {axis})", name)
    one, other = (" and ".join(sorted(trial.vectors ^ scope.vectors)) for _, trial in found[:2])
    raise Mistake(f"either {one} or {other} may be a vector; mark the one that is, as in vec({one.split()[0]})")


def _axial_names(trees: Sequence[Node], scope: Scope) -> list[Node]:
    axial = {f"{vector}_{axis}" for vector in scope.vectors for axis in scope.space}
    return [name for name in names_in(trees) if name.text in axial and not scope.declares(name.text)] if axial else []


def _evident_vectors(trees: Sequence[Node], scope: Scope) -> frozenset[str]:
    """Bold names, those whose components were declared, and unknowns under div or curl."""
    if not scope.space:
        return frozenset()
    stems = [(name, _stem(name, scope)) for name in names_in(trees)]
    found = {stem for name, stem in stems if name.is_bold or _has_components(stem, scope)}
    for node in (node for tree in trees for node in tree.walk() if node.kind in ("apply", "product")):
        for left, right in zip(node.children, node.children[1:], strict=False):
            if left.kind == "nabla" and right.joint in ("·", "×") and right.bare.text in scope.unknowns:
                found.add(right.bare.text)
    return frozenset(found)


def _has_components(name: str, scope: Scope) -> bool:
    parts = [name + axis for axis in scope.space]
    is_known = all(part in scope.unknowns or part in scope.values for part in parts)
    return is_known and name not in scope.unknowns and not scope.declares(name)


def _stem(name: Node, scope: Scope) -> str:
    """E for E_t."""
    stems = (stem for stem, _ in splits(name.text) if stem in scope.unknowns or _has_components(stem, scope))
    return name.text if name.text in scope.unknowns else next(stems, name.text)


def _changes(trees: Sequence[Node], scope: Scope) -> Iterator[list[frozenset[str]]]:
    """Sets of vectors to try, in groups that are equally likely: few changes first, and unknowns before parameters."""
    yield [scope.vectors]
    names = names_in(trees)
    fixed = {*CONSTANTS, *scope.coords, *scope.values, *(_stem(name, scope) for name in names if name.is_bold)}
    changeable = sorted({_stem(name, scope) for name in names} - fixed) if scope.space else []
    for candidates in ([name for name in changeable if name in scope.unknowns], changeable):
        for size in range(1, len(candidates) + 1):
            if comb(len(candidates), size) > _MOST_TRIALS:
                break
            yield [scope.vectors ^ set(changed) for changed in combinations(candidates, size)]
