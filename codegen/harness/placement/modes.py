"""Waves tuned to the problem, on an interval over time: its eigenmodes, and the rates at which it is driven."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sympy
from numpy.polynomial import polynomial

from codegen.harness.placement.lattices import lattice, resolving, widths
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.trial import Placer
from codegen.harness.problem import Problem
from codegen.harness.space import Space
from derive.exponential_sums import NotExponential, exponential_sum
from derive.family import Family
from derive.operator import Term
from derive.shapes import BoundaryWaves, ComplexWaves

_NEWTON_STEPS = 25
_SAME = 1e-7


@dataclass(frozen=True)
class _Strip:
    """Polynomials in the rates z along space and s along time, as arrays indexed by their powers."""

    symbol: np.ndarray
    ends: list[tuple[float, np.ndarray]]
    """For each condition on a side: its distance from the low one, and its own symbol."""
    width: float

    def space_rates(self, s: np.ndarray) -> np.ndarray:
        return _roots(polynomial.polyval(s, self.symbol.T))

    def eigenvalues(self, count: int) -> np.ndarray:
        """Newton's method on the determinant of the conditions, from the time rates of waves of many lengths."""
        reach = math.pi * count / self.width
        s = _roots(polynomial.polyval(1j * np.linspace(0.3 / self.width, reach, 3 * count), self.symbol)).ravel()
        step = np.full_like(s, np.inf)
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                moving = abs(step) > 1e-14 * abs(s)
                step[moving] = np.nan_to_num(self._newton_step(s[moving]), posinf=0, neginf=0)
                s[moving] -= step[moving]
        s = s[abs(step) <= 1e-10 * abs(s)]
        return _distinct(s[abs(self.space_rates(s).imag).max(axis=1) < 1.5 * reach])

    def _newton_step(self, s: np.ndarray) -> np.ndarray:
        z = self.space_rates(s)
        s = np.broadcast_to(s[:, None], z.shape)
        _, along_z, along_s = _with_slopes(self.symbol, z, s)
        turn, values, slopes = -along_s / along_z, [], []
        for place, symbol in self.ends:
            offset = place - np.where(z.real > 0, self.width, 0)
            value, by_z, by_s = (part * np.exp(z * offset) for part in _with_slopes(symbol, z, s))
            size = abs(value).max(axis=1, keepdims=True) + abs(by_z).max(axis=1, keepdims=True) / self.width
            values.append(value / size)
            # Measured from the middle, the determinant has no drift that would mislead the iteration.
            slopes.append(((by_z + (place - self.width / 2) * value) * turn + by_s) / size)
        matrix, change = np.stack(values, axis=1), np.stack(slopes, axis=1)
        swapped = (np.where(np.arange(len(values)) == k, change, matrix) for k in range(len(values)))
        return np.linalg.det(matrix) / sum(map(np.linalg.det, swapped))


def modes(problem: Problem, space: Space, families: Sequence[Family], fixed: tuple[PlacedLayer, ...]) -> Placer:
    """Needs a family with any complex rate along space. Boundary waves join in if a drive is no sum of exponentials."""
    operator, domain = problem.operator, problem.domain
    tunable = [family for family in families if isinstance(family.shape, ComplexWaves) and not family.chart]
    if len(domain.coords) != 2 or domain.time_axis is None or not operator.is_scalar or not tunable:
        return
    if not operator.has_constant_coefficients or not (strip := _strip(problem, 1 - domain.time_axis)):
        return
    drives = _drives(problem, operator.variables[domain.time_axis])
    driven = [family for family in families if isinstance(family.shape, BoundaryWaves)] if drives is None else []
    for width in widths(problem):
        s = np.concatenate([strip.eigenvalues(width // (4 * len(strip.ends))), drives or []])
        layers = [_tuned(problem, family, strip, s, domain.time_axis) for family in tunable]
        layers += [lattice(problem, space, family, width // len(driven), 1) for family in driven]
        yield resolving(problem, (*fixed, *(layer for layer in layers if layer.width)))


def _tuned(problem: Problem, family: Family, strip: _Strip, s: np.ndarray, time: int) -> PlacedLayer:
    """The family's neurons whose time rate is among `s`. Its weights are the imaginary and real rate along space."""
    z = strip.space_rates(s).ravel()
    layer = PlacedLayer.of(family, np.column_stack([z.imag, z.real]))
    rates, wanted = layer.rates, s.repeat(len(strip.ends) * family.roots_per_draw)
    scale = abs(wanted) + 1 / problem.domain.extent[time]
    (matching,) = np.nonzero(abs(rates[:, time] - wanted) < _SAME * scale)
    keys = rates[matching] * problem.scales.lengths
    if family.part == "both":
        keys = np.where((keys.imag @ [1, math.e] < 0)[:, None], keys.conj(), keys)
    return layer.keeping(matching[np.unique(np.round(keys, 7) + 0, return_index=True, axis=0)[1]])


def _strip(problem: Problem, axis: int) -> _Strip | None:
    domain = problem.domain
    symbol, ends = _symbol(problem.operator.rows[0].terms, axis, {}), []
    for condition, piece in problem.sides:
        node = piece.at(np.zeros(1))
        known = {
            condition.variables[axis]: node.points[0, axis],
            **dict.fromkeys(condition.normals.values(), node.normals[0, axis]),
        }
        if condition.period is not None or any(
            t.coefficient.free_symbols - set(known) for t in condition.equation.terms
        ):
            return None
        ends.append((node.points[0, axis] - domain.low[axis], _symbol(condition.equation.terms, axis, known)))
    solvable = len(ends) == len(symbol) - 1 > 1 and symbol.shape[1] > 1
    return _Strip(symbol, ends, domain.extent[axis]) if solvable else None


def _drives(problem: Problem, time: sympy.Symbol) -> list[complex] | None:
    """The time rates in the sources and in the conditions on the sides."""
    operator = problem.operator
    drives = [*operator.sources, *(condition.equation.source for condition, _ in problem.sides)]
    try:
        slopes = {exponent.diff(time) for drive in drives for exponent in exponential_sum(drive, [time])}
    except NotExponential:
        return None
    if not all(slope.is_number for slope in slopes):
        return None
    return [0, *map(complex, sorted(slopes - {0}, key=sympy.default_sort_key))]


def _symbol(terms: Sequence[Term], axis: int, values: dict[sympy.Symbol, float]) -> np.ndarray:
    table = np.zeros(np.max([(term.orders[axis], term.orders[1 - axis]) for term in terms], axis=0) + 1, complex)
    for term in terms:
        table[term.orders[axis], term.orders[1 - axis]] = complex(term.coefficient.xreplace(values))
    return table


def _with_slopes(table: np.ndarray, z: np.ndarray, s: np.ndarray) -> list[np.ndarray]:
    tables = (table, polynomial.polyder(table, axis=0), polynomial.polyder(table, axis=1))
    return [polynomial.polyval2d(z, s, part) for part in tables]


def _roots(coefficients: np.ndarray) -> np.ndarray:
    """Of many polynomials, from their coefficients (powers, n), lowest first."""
    degree = len(coefficients) - 1
    companion = np.tile(np.eye(degree, k=-1, dtype=complex), (coefficients.shape[1], 1, 1))
    with np.errstate(all="ignore"):
        companion[:, :, -1] = np.nan_to_num(-coefficients[:-1] / coefficients[-1], posinf=0, neginf=0).T
    return np.linalg.eigvals(companion)


def _distinct(values: np.ndarray) -> np.ndarray:
    repeated = np.triu(abs(values - values[:, None]) <= _SAME * abs(values), 1).any(axis=0)
    return values[~repeated]
