"""Which names are unknowns and which are coordinates, where the user has not said."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from sympy import Expr

from derive.syntax import evidence, slips
from derive.syntax.linear import Nonlinear
from derive.syntax.names import (
    CARTESIAN,
    CUSTOMARY,
    GREEK,
    POSITION,
    in_customary_order,
    in_families,
    pieces,
    spelling,
    splits,
)
from derive.syntax.nodes import Node
from derive.syntax.places import Mistake
from derive.syntax.scope import CONSTANTS, Scope


@dataclass
class Inference:
    """The equations, with what was declared beside them."""

    trees: Sequence[Node]
    declared_coords: tuple[str, ...] | None
    declared_unknowns: tuple[str, ...] | None
    values: Mapping[str, Expr]

    def scope(self) -> Scope:
        for name in self.names:
            if name.text not in {*self.unknowns, *self._operator_names} and set(name.arguments) & set(self.unknowns):
                raise Nonlinear("it is a function of an unknown", name)
        coords = self.declared_coords or in_customary_order([*self._coords, *filter(None, [self._primed])])
        nabla = next((node for node in self.nodes if node.kind in ("nabla", "laplacian")), None)
        if nabla and not self.declared_coords and (curved := {"r", "rho", "theta", "phi"} & set(coords)):
            advice = "give Cartesian coordinates, as in --coords x,y, or write the operator out"
            raise Mistake(f"`{{}}` is Cartesian, but {min(curved)} may not be; {advice}", nabla)
        return Scope(coords, self.unknowns, self.values, primed=self._primed)

    @cached_property
    def nodes(self) -> list[Node]:
        return [node for tree in self.trees for node in tree.walk()]

    @cached_property
    def names(self) -> list[Node]:
        return evidence.names_in(self.trees)

    @cached_property
    def operands(self) -> list[tuple[Node, ...]]:
        found = [factors for tree in self.trees for factors in evidence.operands(tree, self._is_operator)]
        calls = [name for name in self.names if name.text in self._operator_names and len(name.arguments) == 1]
        return found + [(Node("name", call.start, call.end, call.arguments[0]),) for call in calls]

    @cached_property
    def unknowns(self) -> tuple[str, ...]:
        if self.declared_unknowns:
            return self.declared_unknowns
        found = self._with_subscripted({self._stem(name) for name in self._differentiated})
        for factors in sorted(self.operands, key=lambda factors: len(evidence.names_in(factors))):
            found |= self._operand_unknown(factors, found)
        if not found:
            raised = [node for node in self.nodes if node.kind == "power" and node.text]
            found = {max(raised, key=lambda node: len(node.text)).children[0].text} if raised else set()
        slips.check_quantities(self.trees, found)
        found |= self._sibling_components(found) | self._defined
        texts = [
            text for name in self.names for text in (name.text, *(s for s, _ in splits(name.text)), *name.arguments)
        ]
        return in_families(sorted(found, key=texts.index)) or ("u",)

    @cached_property
    def _operator_names(self) -> dict[str, tuple[str, ...]]:
        """Dx and Dtt, each with its coordinates."""
        taken = {*self.values, *(self.declared_unknowns or ()), *(self.declared_coords or ())}
        texts = {name.text for name in self.names if name.text.startswith("D") and "_" not in name.text} - taken
        arguments = (a for name in self.names if name.text not in texts for a in name.arguments if a in GREEK)
        coords = self.declared_coords or {*CUSTOMARY, *arguments}
        return {text: along for text in texts if (along := spelling(text[1:], coords))}

    @cached_property
    def _stated_coords(self) -> set[str]:
        """Those that no subscript is needed to find."""
        if self.declared_coords:
            return set(self.declared_coords)
        operators = [node for node in self.nodes if node.kind == "operator"]
        found = {child.text for node in operators for child in node.children}
        found |= {piece for node in operators for piece in pieces(node.text)}
        found |= {a for name in self.names if name.text not in self._operator_names for a in name.arguments}
        return found.union(*self._operator_names.values()) - {POSITION}

    def _is_operator(self, node: Node) -> bool:
        return evidence.awaits_operand(node, self._operator_names, self._is_free)

    def _is_free(self, name: Node) -> bool:
        taken = (self.values, self._stated_coords, self._operator_names, CONSTANTS, ["True"])
        return not any(name.text in names for names in taken)

    @cached_property
    def _differentiated(self) -> list[str]:
        """The names that are the whole operand of a derivative."""
        wholes = [node.children[-1] for node in self.nodes if node.kind in ("apply", "primes")]
        wholes += [factors[0] for factors in self.operands if len(factors) == 1 and self._is_free(factors[0])]
        names = [node.text for node in wholes if node.kind == "name"]
        return [name for name in names if name not in self._operator_names]

    def _stem(self, name: str) -> str:
        """u for the u_x in ∂u_x/∂t, unless that is a component: one letter, on a name that is never whole."""
        stem, _, subscript = name.rpartition("_")
        if not stem or not spelling(subscript, {*self._stated_coords, *CARTESIAN}):
            return name
        relatives = [n.text.partition("_")[2] for n in self.names if n.text.partition("_")[0] == stem]
        return name if all(len(pieces(other)) == 1 and other != "t" for other in relatives) else stem

    @property
    def _defined(self) -> set[str]:
        """In a system, a name that is the whole left side, as in v = -k grad(p)."""
        lefts = [tree.children[0] for tree in self.trees if tree.kind == "equation" and len(self.trees) > 1]
        return {n.text for n in lefts if n.kind == "name" and "_" not in n.text and self._is_free(n)}

    def _sibling_components(self, found: set[str]) -> set[str]:
        """E_y is an unknown where E_x is one."""
        stems = {name[:-1] for name in found if name.endswith(("_x", "_y", "_z"))}
        return {n.text for n in self.names if n.text[:-1] in stems and n.text[-1] in "xyz" and self._is_free(n)}

    def _with_subscripted(self, sure: set[str]) -> set[str]:
        """`sure`, and the stems of subscripted names that keep the equations linear."""
        families = {name.partition("_")[0] for name in sure} - sure
        plain = [n for n in self._subscripted if n.text not in sure and n.text.partition("_")[0] not in families]
        weights = {n.text: self._weight(n.text.rpartition("_")[2], sure) for n in plain}
        least = 2 if sure or self._stated_coords or max(weights.values(), default=0) > 1 else 1
        strength: dict[str, int] = {}
        for text, weight in weights.items():
            if weight >= least and (stem := text.rpartition("_")[0]) not in self.values:
                strength[stem] = max(weight, strength.get(stem, 0))
        return self._linear_choice(sure, strength) if strength.keys() - sure else sure

    @property
    def _subscripted(self) -> list[Node]:
        """But not the coefficients of an operator, such as the k_y of k_y Dy^2."""
        operators = [node for node in self.nodes if node.kind in ("product", "power") and self._is_operator(node)]
        coefficients = evidence.names_in(operators)
        return [name for name in self.names if "_" in name.text and self._is_free(name) and name not in coefficients]

    def _weight(self, subscript: str, unknowns: set[str]) -> int:
        """How much a subscript looks like a derivative: 0 not at all, 1 possibly, and more with its order."""
        along = spelling(subscript, self._stated_coords)
        if along is None and not self.declared_coords:
            along = tuple(pieces(subscript))
        if not along or set(along) & {*unknowns, *(self.values.keys() - CARTESIAN)}:
            return 0
        if all(self._is_likely_coordinate(name) for name in along):
            return 4 * len(along) + 2 * ("t" in along) + (set(along) <= set(CARTESIAN))
        return int(len(along) == 1)

    def _is_likely_coordinate(self, name: str) -> bool:
        """Beside dT/dt, T_r is as likely the room's temperature as a derivative."""
        customary = CARTESIAN if self._differentiated else CUSTOMARY
        return name in self._stated_coords or name in self._repeated or name.rstrip("0123456789") in customary

    @cached_property
    def _repeated(self) -> set[str]:
        """Letters that make up a whole subscript by repetition, as S does in V_SS."""
        subscripts = [pieces(name.text.rpartition("_")[2]) for name in self.names if "_" in name.text]
        return {along[0] for along in subscripts if len(along) > 1 and len(set(along)) == 1}

    def _linear_choice(self, sure: set[str], strength: Mapping[str, int]) -> set[str]:
        def owner(name: Node) -> str | None:
            stems = (name.text, name.text.rpartition("_")[0])
            return next((s for s in stems if (s in sure or s in strength) and name.text not in self.values), None)

        chosen = sure.union(*(evidence.standing_alone(tree, owner) for tree in self.trees))
        clashes = set().union(*(evidence.clashes(tree, owner) for tree in self.trees))
        for name in sorted(strength.keys() - chosen, key=lambda name: (-strength[name], name)):
            rivals = {other for pair in clashes if name in pair for other in pair - {name} or pair}
            if rivals & {name, *chosen}:
                continue
            if tied := [r for r in sorted(rivals) if strength[r] == strength[name] and frozenset([r]) not in clashes]:
                raise _several_readings([name, *tied])
            chosen.add(name)
        if chosen or any(map(self._is_operator, self.trees)):
            return chosen
        return {max(strength, key=strength.__getitem__)}  # not linear, which evaluation will point out

    def _operand_unknown(self, factors: Sequence[Node], found: set[str]) -> set[str]:
        names = [name for name in evidence.names_in(factors) if self._is_free(name)]
        if any({name.text, *(stem for stem, _ in splits(name.text))} & found for name in names):
            return set()
        candidates = {name.text for name in names}
        if found:
            candidates -= self._inside_functions | {a for name in self.names for a in self._along(name, found)}
        if len(candidates) == 1 and found and len(self.trees) == 1:
            slips.check_second_unknown(next(name for name in names if name.text in candidates), found)
        if len(candidates) <= 1:
            return candidates
        if len(applied := {name.text for name in self.names if name.arguments} & candidates) != 1:
            raise _several_readings(sorted(candidates))
        return applied

    @cached_property
    def _inside_functions(self) -> set[str]:
        """The names that no linear equation could have as unknowns, such as the k of d/dx(sin(k x))."""
        clashes = set().union(*(evidence.clashes(tree, lambda name: name.text) for tree in self.trees))
        return {name for clash in clashes if len(clash) == 1 for name in clash}

    @staticmethod
    def _along(name: Node, unknowns: set[str]) -> Sequence[str]:
        stem, _, subscript = name.text.rpartition("_")
        return (stem in unknowns and spelling(subscript, CUSTOMARY)) or ()

    @cached_property
    def _coords(self) -> set[str]:
        coords, doubtful = set(self._stated_coords), []
        stems = {*self.unknowns, *(u + axis for u in self.unknowns for axis in "xyz")}
        for name in self.names:
            stem, _, subscript = name.text.rpartition("_")
            if stem in stems and name.text not in stems and name.text not in self.values:
                weight = self._weight(subscript, set(self.unknowns))
                if weight > 1 or (weight and any(other.text == subscript for other in self.names)):
                    coords |= set(spelling(subscript, self._stated_coords) or pieces(subscript))
                elif weight:
                    doubtful.append(name)
        doubtful = [name for name in doubtful if name.text.rpartition("_")[2] not in coords]
        if not coords and not self._has_primes:
            return {name.text.rpartition("_")[2] for name in doubtful}
        if unclear := next(filter(self._stands_alone, doubtful), None):
            sure = ",".join(in_customary_order(coords or ["t" if "x" in self.unknowns else "x"]))
            advice = f"give --coords {sure} for a parameter, or --coords {sure},{unclear.text.rpartition('_')[2]}"
            raise Mistake(f"`{{}}` may be a derivative or a parameter; {advice}", unclear)
        return coords

    def _stands_alone(self, name: Node) -> bool:
        """Whether it could be a derivative without making its term nonlinear, as the u_m of u_m u_x could not."""

        def owner(other: Node) -> str | None:
            return other.text if {other.text, other.text.rpartition("_")[0]} & set(self.unknowns) else None

        return any(name.text in evidence.standing_alone(tree, owner) for tree in self.trees)

    @cached_property
    def _has_primes(self) -> bool:
        return any(
            node.kind == "primes" or (node.kind == "power" and node.text and node.children[0].text in self.unknowns)
            for node in self.nodes
        )

    @cached_property
    def _primed(self) -> str | None:
        if not self._has_primes:
            return None
        arguments = {name.arguments for name in self.names if len(name.arguments) == 1}
        if len(arguments) == 1 and self._stated_coords == set(*arguments):
            return arguments.pop()[0]
        if self.declared_coords:
            return primed_among(self.declared_coords)
        if "x" in self.unknowns:
            return "t"
        if rival := self._rival_of_x():
            if rival.text == "t" and self._is_argument("t"):
                return "t"
            advice = f"write {self.unknowns[0]}'({rival.text}), or give --coords {rival.text} or --coords x"
            raise Mistake(f"primes mean x, but the equation has {rival.text} and no x; {advice}", rival)
        return "x"

    def _is_argument(self, name: str) -> bool:
        """As t is in sin(t) and e^-t. In E t^3 w'''' it may be a thickness."""
        arguments = [node.children[-1] for node in self.nodes if node.kind in ("call", "power")]
        for factors in (node.children for node in self.nodes if node.kind == "product"):
            arguments += dropwhile(lambda factor: factor.kind != "function", factors)
        return any(other.text == name for other in evidence.names_in(arguments))

    def _rival_of_x(self) -> Node | None:
        """A t anywhere, or the r of r^2 R'', is more likely the coordinate than a parameter."""
        names = [name for name in self.names if name.text not in {*self.unknowns, *self.values, *self._coords}]
        if any(name.text == "x" for name in self.names):
            return None
        highest = max((node.text for node in self.nodes if node.kind == "primes"), default=None)
        leading = [n for n in self.nodes if n.kind == "product" and any(f.text == highest for f in n.children)]
        beside = evidence.names_in(leading)
        return next((n for n in names if n.text == "t" or (n.text in ("r", "z") and n in beside)), None)


def primed_among(coords: Sequence[str]) -> str | None:
    """The coordinate that a prime means: x, or else the only one, or the only one in space."""
    space = [name for name in coords if name != "t"] or coords
    return "x" if "x" in coords else space[0] if len(space) == 1 else None


def _several_readings(names: Iterable[str]) -> Mistake:
    first, *others = names
    return Mistake(f"the unknown may be {first} or {' or '.join(others)}; say which, as in --unknowns {first}")
