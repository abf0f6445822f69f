"""Conditions: a linear equation and the pieces on which it holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy
from sympy import Symbol

from codegen.harness.problems.domain import Domain
from codegen.harness.problems.expressions import equation_rows
from codegen.harness.problems.mesh import Mesh, Nodes
from codegen.harness.problems.piece import Piece
from codegen.harness.problems.places import read_axis, read_place
from codegen.harness.rows import Probe, Rows
from derive.errors import Error
from derive.operator import Equation, Operator
from derive.syntax import normal_symbols, read_condition
from derive.syntax.pointwise import unchained, with_place_last

_PERIODIC = re.compile(r"\s*periodic\s+in\s+(.+?)\s*", re.IGNORECASE)
_PLACED = re.compile(r"(.+)\s(at|on)\s+(.+?)\s*", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, eq=False)
class Condition:
    """One scalar equation. With a `period`, its left side there equals its left side one period on."""

    text: str
    equation: Equation
    pieces: tuple[Piece, ...]
    variables: tuple[Symbol, ...]
    normals: Mapping[int, Symbol]
    """The symbols of the outward normal's components, by axis."""
    period: np.ndarray | None = None

    @property
    def order(self) -> int:
        return max(sum(term.orders) for term in self.equation.terms)

    @property
    def symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self.equation.parts))

    def rule(self, mesh: Mesh) -> Nodes:
        return Nodes.joined(piece.rule(mesh) for piece in self.pieces)

    def rows(self, nodes: Nodes) -> Rows:
        """Weighted by the roots of the nodes' weights, so that a sum of squares is an integral."""
        variables = (*self.variables, *self.normals.values())
        arguments = np.hstack([nodes.points, nodes.normals[:, list(self.normals)]])
        rows = equation_rows(f"`{self.text}`", self.equation, variables, arguments, np.sqrt(nodes.weights))
        if self.period is None:
            return replace(rows, label=self.text)
        (here,) = rows.probes
        there = Probe(here.points + self.period, {key: -value for key, value in here.terms.items()})
        return replace(rows, label=self.text, probes=(here, there))


def read_conditions(texts: Sequence[str], operator: Operator, domain: Domain) -> tuple[Condition, ...]:
    periods = {text: _periodic_axes(text, domain) for text in texts}
    seams = [end for axes in periods.values() for axis in axes for end in domain.ends(axis)]
    conditions: list[Condition] = []
    for text, axes in periods.items():
        try:
            conditions += [tie for axis in axes for tie in _ties(text, axis, operator, domain)]
            for part in [] if axes else [text] if _PLACED.fullmatch(text) else unchained(text):
                conditions += _placed(part, operator, domain, seams)
        except Error as error:
            raise Error(f"in the condition `{text}`: {error}") from None
    return tuple(conditions)


def _periodic_axes(text: str, domain: Domain) -> list[int]:
    if not (match := _PERIODIC.fullmatch(text)):
        return []
    axes = [read_axis(name, domain) for name in re.split(r",|\sand\s", match[1])]
    for axis in axes:
        spans = [np.delete(end.rule(domain.mesh(2)).points, axis, axis=1) for end in domain.ends(axis)]
        if len(spans) != 2 or spans[0].shape != spans[1].shape or not np.allclose(*np.sort(spans, axis=1)):
            raise Error(f"`{text}` needs two opposite faces that match; give {domain.coords[axis]} an interval")
    return axes


def _ties(text: str, axis: int, operator: Operator, domain: Domain) -> list[Condition]:
    """Each unknown matches across the seam, with its derivatives below the order that the equation takes."""
    step = np.eye(len(domain.coords), dtype=int)[axis]
    ties = []
    for unknown in range(len(operator.unknowns)):
        order = max([1, *(term.orders[axis] for term in operator.terms if term.unknown == unknown)])
        for k in range(order):
            equation = Equation.of({(unknown, tuple((k * step).tolist())): sympy.S.One})
            ties.append(Condition(text, equation, domain.ends(axis)[:1], operator.variables, {}, step * domain.extent))
    return ties


def _placed(text: str, operator: Operator, domain: Domain, seams: Sequence[Piece]) -> list[Condition]:
    if not (match := _PLACED.fullmatch(text) or _PLACED.fullmatch(with_place_last(text, operator))):
        raise Error("it does not say where it holds; end it with a place, such as `at x = 0` or `on boundary`")
    pieces = read_place(match[2].lower(), match[3], domain, operator.values)
    if match[2].lower() == "on":
        pieces = tuple(piece for piece in pieces if piece not in seams) or pieces
    spatial = [axis for axis, name in enumerate(operator.coords) if name != "t"]
    normals = dict(zip(spatial, normal_symbols(operator), strict=True))
    equations = [row for part in unchained(match[1].rstrip(" ,")) for row in read_condition(part, operator)]
    conditions = [Condition(text, equation, pieces, operator.variables, normals) for equation in equations]
    if any(condition.symbols & set(normals.values()) for condition in conditions):
        _check_normals(pieces, spatial)
    return conditions


def _check_normals(pieces: Sequence[Piece], spatial: list[int]) -> None:
    for piece in pieces:
        normal = piece.sample(1, np.random.default_rng(0)).normals[0, spatial]
        if not np.isclose(np.linalg.norm(normal), 1):
            raise Error(f"there is no single outward normal {piece.label}; write the derivative along a coordinate")
