"""Parameters without a value that are probably something else run together: the wt of cos(wt), or xdot.

Each would turn what varies into a constant. A value, or a last clause such as `for u(t), wt`, says that it is meant.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import sympy

from derive.errors import Error
from derive.operator import Equation, Operator
from derive.syntax.evidence import names_in
from derive.syntax.names import CARTESIAN, GREEK, pieces
from derive.syntax.nodes import Node, spanning
from derive.syntax.places import Mistake
from derive.syntax.scope import Scope

_OF_A_PHASE = re.compile(r"(?:sin|cos|tan)h?|exp|bessel[jyik]|erfc?|Heaviside")
_FOREIGN_CONSTANTS = {"Pi": "pi", "PI": "pi", "M_PI": "pi"}


def check(trees: Sequence[Node], rows: Sequence[Equation], scope: Scope) -> None:
    parameters = {name.name for row in rows for part in row.parts for name in part.free_symbols}
    parameters = {name for name in parameters if not scope.declares(name)}
    in_source = parameters & {name.name for row in rows for name in row.source.free_symbols}
    suspects = [*_in_phases(trees, scope), *_before_exponents(trees, scope), *_anywhere(trees, in_source, scope)]
    for name, meant in suspects:
        if name.text in parameters:
            raise Mistake(f"`{{}}` is read as one name; write `{meant}`, or give it a value if it is one", name)
    _check_delta(trees, rows, parameters, scope)
    _check_lost_exponents(trees, scope)


def check_formula(formula: sympy.MatrixBase, operator: Operator) -> None:
    """An activation such as cos(wt), which has no t, would solve the equation as a constant."""
    used, known = {name.name for name in formula.free_symbols}, {*operator.coords, *map(str, operator.parameters)}
    inside = {name.name for call in formula.atoms(sympy.Function) for name in call.free_symbols}
    for name in sorted(inside - known):
        if (meant := product_in(name, operator.coords)) and meant.split()[-1] in set(operator.coords) - used:
            raise Error(f"`{name}` is read as one name; write `{meant}`, or rename it if it is one")


def product_in(name: str, coords: Sequence[str]) -> str | None:
    """`w t` for wt, `omega_0 t` for omega_0t and `i k x` for ikx: a factor or two, and then a coordinate or pi."""
    for last in (*coords, *CARTESIAN, "pi"):
        if name in GREEK or not name.endswith(last) or not (rest := name.removesuffix(last)):
            continue
        if re.fullmatch(r"[A-Za-z]+_\d+", rest):
            return f"{rest} {last}"
        factors = pieces(rest)
        if len([factor for factor in factors if factor != "pi"][rest.startswith("i") :]) <= 1 and factors:
            return " ".join([*factors, last])
    return None


def _nodes(trees: Sequence[Node]) -> Iterator[Node]:
    return (node for tree in trees for node in tree.walk())


def _varies(node: Node, scope: Scope) -> bool:
    return any(name.text in scope.coords for name in names_in([node]))


def _in_phases(trees: Sequence[Node], scope: Scope) -> Iterator[tuple[Node, str]]:
    """In a term of a sine's argument or of an exponent. Beside a coordinate, as in sin(kx x), kx is a wavenumber."""
    for phase in _phases(trees):
        for term in phase.bare.children if phase.bare.kind == "sum" else [phase]:
            for name in names_in([term]):
                meant = product_in(name.text, scope.coords)
                if meant and (meant.endswith("pi") or not _varies(term, scope)):
                    yield name, meant
                elif name.text in _FOREIGN_CONSTANTS:
                    yield name, _FOREIGN_CONSTANTS[name.text]


def _phases(trees: Sequence[Node]) -> Iterator[Node]:
    for node in _nodes(trees):
        if node.children and (node.kind == "power" or (node.kind == "call" and _OF_A_PHASE.fullmatch(node.text))):
            yield node.children[-1]
        elif node.kind == "product" and not any(factor.text in CARTESIAN for factor in node.children):
            yield from (right for left, right in pairwise(node.children) if left.kind == "function")


def _before_exponents(trees: Sequence[Node], scope: Scope) -> Iterator[tuple[Node, str]]:
    """The xe of xe^x, and Mathematica's E^x."""
    for name, exponent in (node.children for node in _nodes(trees) if node.kind == "power"):
        factors = pieces(name.text[:-1])
        is_e = name.text == "E" or (name.text.endswith("e") and len(factors) in (1, 2))
        if name.kind == "name" and is_e and _varies(exponent, scope):
            yield name, " ".join([*factors, "e"])


def _anywhere(trees: Sequence[Node], in_source: set[str], scope: Scope) -> Iterator[tuple[Node, str]]:
    """Lost powers, derivatives in words, and a coordinate run into a factor that has a value and no other use."""
    names = names_in(trees)
    texts = {name.text for name in names}
    raised = {node.children[0].text for node in _nodes(trees) if node.kind == "power"}
    for name in names:
        text, variables = name.text, (*scope.coords, *(scope.unknowns if name.text in in_source else ()))
        if text[:-1] in variables and text[-1] in "234" and not {f"{text[:-1]}{k}" for k in "01"} & texts:
            yield name, f"{text[:-1]}^{text[-1]}"
        if text in in_source and (derivative := _in_words(text, scope)):
            yield name, derivative
        if len(parts := pieces(text)) == 2 and parts[1] in scope.coords:
            is_component = any(parts[0] + axis in texts for axis in "xyz" if axis != parts[1])
            is_idle = parts[0] in scope.values and parts[0] not in texts
            if not is_component and (is_idle or (text in in_source and text in raised)):
                yield name, " ".join(parts)


def _in_words(name: str, scope: Scope) -> str | None:
    for unknown in scope.unknowns:
        if match := re.fullmatch(rf"{unknown}_?(d{{1,3}}ot|dotdot|prime|iv)", name):
            return unknown + {"prime": "'", "iv": "''''"}.get(match[1], "_" + "t" * match[1].count("d"))
        if match := re.fullmatch(rf"d{unknown}_?d([a-z]+)", name):
            return f"d{unknown}/d{match[1]}"
    return None


def _check_delta(trees: Sequence[Node], rows: Sequence[Equation], parameters: set[str], scope: Scope) -> None:
    """`Delta u` is the Laplacian where nothing else differentiates along a coordinate of space."""
    axes = [axis for axis, name in enumerate(scope.coords) if name != "t"]
    if "Delta" in parameters and any(not any(t.orders[axis] for row in rows for t in row.terms) for axis in axes):
        name = next(name for name in names_in(trees) if name.text == "Delta")
        raise Mistake("`{}` is read as a parameter; write laplace(u) for the Laplacian, or give it a value", name)


def _check_lost_exponents(trees: Sequence[Node], scope: Scope) -> None:
    """e-2x is what a PDF leaves of e^(-2x), while e-1 is a number."""
    for terms in (node.children for node in _nodes(trees) if node.kind == "sum"):
        for left, right in pairwise(terms):
            last = left.factors[-1]
            is_tight = right.joint == "-" and right.start == last.end + 1
            if last.text == "e" and is_tight and right.kind != "number" and scope.meaning("e") is sympy.E:
                message = "`{}` may have lost its `^`; write e^(-x) for a power, or e - x with spaces"
                raise Mistake(message, spanning("sum", [last, right]))
