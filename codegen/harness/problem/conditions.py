"""Conditions: a linear equation and the pieces on which it holds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy
from sympy import Symbol

from codegen.geometry.domain import Domain
from codegen.geometry.mesh import Mesh, Nodes
from codegen.geometry.piece import Piece
from codegen.harness.problem.equations import equation_rows
from codegen.harness.problem.places import check_range, read_axis, read_place
from codegen.harness.rows import Probe, Rows
from derive.errors import Error
from derive.operator import Equation, Operator
from derive.syntax import normal_symbols, read_condition
from derive.syntax.clauses import clauses, unchained
from derive.syntax.pointwise import located

_PERIODIC = re.compile(r"\s*periodic\s+in\s+(.+?)\s*", re.IGNORECASE)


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

    @property
    def arguments(self) -> tuple[Symbol, ...]:
        """What its formulas depend on: the coordinates, then the normal."""
        return (*self.variables, *self.normals.values())

    def arguments_at(self, nodes: Nodes) -> np.ndarray:
        return np.hstack([nodes.points, nodes.normals[:, list(self.normals)]])

    def rule(self, mesh: Mesh) -> Nodes:
        return Nodes.joined(piece.rule(mesh) for piece in self.pieces)

    def rows(self, nodes: Nodes) -> Rows:
        """Weighted by the roots of the nodes' weights, so that a sum of squares is an integral."""
        label, weights = f"`{self.text}`", np.sqrt(nodes.weights)
        rows = equation_rows(label, self.equation, self.arguments, self.arguments_at(nodes), weights)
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
            conditions += [] if axes else _stated(text, operator, domain, seams)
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


def _stated(text: str, operator: Operator, domain: Domain, seams: Sequence[Piece]) -> Iterator[Condition]:
    spatial = [axis for axis, name in enumerate(operator.coords) if name != "t"]
    normals = dict(zip(spatial, normal_symbols(operator), strict=True))
    for clause in clauses(text, operator):
        parts = [part for equation in clause.equations for part in unchained(equation)]
        inners = [located(part, operator, clause.is_placed) for part in parts]
        if clause.is_placed and len({bool(inner.fixed or inner.region) for inner in inners}) > 1:
            raise Error("it is not clear which equations hold at the last place; write a condition for each place")
        for part, inner in zip(parts, inners, strict=True):
            pieces = read_place(inner, clause, domain, operator.values)
            if inner.region or clause.region:
                pieces = tuple(piece for piece in pieces if piece not in seams) or pieces
            check_range(clause.bounds, pieces, domain, operator.values)
            for equation in read_condition(inner.equation, operator):
                condition = Condition(text if clause.is_placed else part, equation, pieces, operator.variables, normals)
                if condition.symbols & set(normals.values()):
                    _check_normals(pieces, spatial)
                yield condition


def _check_normals(pieces: Sequence[Piece], spatial: list[int]) -> None:
    for piece in pieces:
        normal = piece.sample(1, np.random.default_rng(0)).normals[0, spatial]
        if not np.isclose(np.linalg.norm(normal), 1):
            raise Error(f"there is no single outward normal {piece.label}; write the derivative along a coordinate")
