"""Cells on which some formulas hold no surprise, so that a few samples of each cell show all that they do.

Samples alone miss a narrow pulse. But a formula is built of functions g(a), and a pulse can hide only where the smooth
argument a passes through zero or peaks. A polynomial through the samples of a bounds its range on a cell, as interval
arithmetic would, and without its overestimate where a variable occurs twice. The cell is halved until g does no more on
that range than its samples show. Inner functions are surveyed too, so each argument is smooth in the end.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np
import sympy
from numpy.polynomial.chebyshev import chebvander
from sympy import Expr, Symbol

from derive.numeric.values import evaluate

FINEST = 2.0**-40
"""The smallest cell, as a share of each side."""
NARROW = 1 / 16
_MOST_SAMPLES = 200_000
"""A jump along a curve would take any number."""
_DEGREES = (0, 8, 6, 4, 3, 3)
"""Of the polynomials, by dimension. Beyond, they are quadratic."""
_SMOOTH = 0.03
"""A function is resolved if the polynomial misses it by less than this share of its size on the cell."""
_NEGLIGIBLE = 1e-7
"""Or by less than this share of its size anywhere, as in a pulse's tails."""
_HUGE = 1e150
_SIGNED = sympy.Abs | sympy.sign | sympy.Heaviside | sympy.DiracDelta | sympy.atan2
_STAIRS = sympy.floor | sympy.ceiling
_ARGUMENT = sympy.Dummy("argument", real=True)

type Embedding = Callable[[np.ndarray], np.ndarray]
"""From points of the unit cube, (n, dimension), to the values of the variables there."""


@dataclass(frozen=True)
class Survey:
    """A partition of the unit cube into cells: their lowest corners and their sides, (cells, dimension)."""

    low: np.ndarray
    sides: np.ndarray
    is_smooth: np.ndarray
    """False for a cell that holds a jump, a kink or a singularity, or that the limits left too large."""
    unseen: np.ndarray
    """(n, dimension): places near which a formula may take values that no sample shows."""

    @property
    def is_narrow(self) -> np.ndarray:
        """For each cell, whether it resolves a feature that is much smaller than the whole."""
        return self.is_smooth & (self.sides.min(axis=1, initial=1) <= NARROW)

    def samples(self) -> tuple[np.ndarray, np.ndarray]:
        """Equally many points in each cell, cell by cell, and their shares of the cube."""
        points = _samples(self.low, self.sides)
        return np.concatenate(points), np.repeat(self.sides.prod(axis=1) / points.shape[1], points.shape[1])

    def narrowest(self) -> np.ndarray:
        """On a line, the ends of each short run of cells that are smaller than their neighbours: (n, 2)."""
        order = np.argsort(self.low[:, 0])
        edges, sides = np.append(self.low[order, 0], 1), self.sides[order, 0]
        starts = np.flatnonzero(np.diff(sides, prepend=0))
        levels = np.concatenate([[np.inf], sides[starts], [np.inf]])
        runs = np.column_stack([edges[starts], edges[np.append(starts[1:], len(sides))]])
        return runs[(levels[1:-1] < np.minimum(levels[:-2], levels[2:])) & (runs[:, 1] - runs[:, 0] <= NARROW)]


def survey(formulas: Iterable[Expr], variables: Sequence[Symbol], chart: Embedding, dimension: int) -> Survey:
    """Halve the unit cube until the formulas are resolved on each cell, or a limit is reached."""
    parts = dict.fromkeys(part for formula in formulas for part in _compositions(formula, set(variables)))
    probes = [_Composition(outer, inner, variables) for outer, inner in parts] if dimension else []
    low, sides = np.zeros((1, dimension)), np.ones((1, dimension))
    done: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
    unseen, room = [low[:0]], _MOST_SAMPLES // len(_stencil(dimension).points)
    total = room
    while len(low):
        points = chart(np.concatenate(_samples(low, sides))) if probes else low
        axes, is_urgent, is_lost = np.full(len(low), -1), np.zeros(len(low), bool), np.zeros(len(low), bool)
        for probe in probes:
            needs, is_new, steepest = probe.examine(points, _stencil(dimension))
            can_halve = sides[np.arange(len(low)), steepest] > FINEST
            axes = np.where(needs & ~is_urgent & (can_halve | (axes < 0)), steepest, axes)
            is_urgent |= is_new & can_halve
            is_lost |= is_new & (can_halve | (probe.outer.func != sympy.sign))  # A switch may lie on the boundary.
        halved = (axes >= 0) & (sides[np.arange(len(low)), axes] > FINEST) if dimension else axes >= 0
        if room - halved.sum() < total / 2:  # The rest of the room is kept for values that no sample has shown yet.
            halved &= is_urgent & (is_urgent.sum() <= room)
        room -= int(halved.sum())
        done.append((low[~halved], sides[~halved], axes[~halved] < 0))
        unseen.append((low + sides / 2)[is_lost & ~halved])
        step = sides[halved] / 2 * (np.arange(dimension) == axes[halved, None])
        low, sides = np.concatenate([low[halved], low[halved] + step]), np.tile(sides[halved] - step, (2, 1))
    low, sides, is_smooth = map(np.concatenate, zip(*done, strict=True))
    return Survey(low, sides, is_smooth, np.concatenate(unseen))


def switches(formula: Expr) -> Iterator[Expr]:
    """Expressions that change sign where the formula changes from one smooth piece to another."""
    for part in dict.fromkeys(sympy.preorder_traversal(formula)):
        if isinstance(part, _SIGNED):
            yield part.args[0]
        elif isinstance(part, _STAIRS):
            yield sympy.sin(sympy.pi * part.args[0])
        elif isinstance(part, sympy.Mod):
            yield sympy.sin(sympy.pi * part.args[0] / part.args[1])
        elif isinstance(part, sympy.Max | sympy.Min | sympy.Rel):
            yield from (a - b for a, b in combinations(part.args, 2))


def _compositions(formula: Expr, variables: set[Symbol]) -> Iterator[tuple[Expr, Expr]]:
    """Each function in the formula, in terms of `_ARGUMENT`, with its argument. Those with parameters are left out."""
    found = [(sympy.sign(_ARGUMENT), switch) for switch in switches(formula)]
    for part in dict.fromkeys(sympy.preorder_traversal(formula)):
        if isinstance(part, sympy.Pow) and part.exp.free_symbols:
            found.append((sympy.exp(_ARGUMENT), part.exp * sympy.log(part.base)))
        elif isinstance(part, sympy.Pow) and part.exp not in (2, 3, 4):
            found.append((_ARGUMENT**part.exp, part.base))
        elif (
            isinstance(part, sympy.Function)
            and isinstance(part, Expr)
            and not isinstance(part, _SIGNED | _STAIRS | sympy.Mod | sympy.Piecewise)
        ):
            varying = [argument for argument in part.args if argument.free_symbols]
            is_plain = len(varying) == 1 and isinstance(varying[0], Expr)
            found.append((part.xreplace({varying[0]: _ARGUMENT}), varying[0]) if is_plain else (_ARGUMENT, part))
    return ((outer, inner) for outer, inner in found if inner.free_symbols and inner.free_symbols <= variables)


@dataclass(frozen=True)
class _Stencil:
    """Sample points of the unit cube, and the least-squares fit of a Chebyshev series to values there."""

    points: np.ndarray
    basis: np.ndarray
    inverse: np.ndarray
    involves: np.ndarray
    """(terms, dimension): whether a term varies along an axis."""

    def fit(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For the values on each cell: the coefficients, and the largest miss."""
        middle = values[:, :1]  # Taken out, so that a large offset adds no rounding error.
        coefficients = (values - middle) @ self.inverse.T
        misses = abs(coefficients @ self.basis.T - (values - middle)).max(axis=1)
        coefficients[:, :1] += middle
        return coefficients, misses


@dataclass
class _Composition:
    """g(a), with the range of the values that samples have shown so far."""

    outer: Expr
    inner: Expr
    variables: Sequence[Symbol]
    least: float = math.inf
    most: float = -math.inf

    def examine(self, points: np.ndarray, stencil: _Stencil) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each cell: whether to halve it, whether g(0) may occur there and is like no sample, and the axis."""
        arguments = _tamed(evaluate(self.inner, self.variables, points).reshape(-1, len(stencil.points)))
        coefficients, argument_misses = stencil.fit(arguments)
        real, imaginary = (abs(part[:, 1:]).sum(axis=1) for part in (coefficients.real, coefficients.imag))
        middle, reach = coefficients[:, 0], real + 2 * argument_misses
        ends = np.column_stack([middle.real - reach, middle.real + reach])
        landmarks = np.column_stack([ends, np.clip(0, *ends.T)])
        if np.iscomplexobj(arguments):
            landmarks = landmarks + 1j * np.clip(0, middle.imag - imaginary, middle.imag + imaginary)[:, None]
        values, possible = _tamed(self._outer(arguments)), _clipped(self._outer(landmarks))
        self.least, self.most = min(self.least, values.real.min()), max(self.most, values.real.max())
        floor = _NEGLIGIBLE * max(abs(self.least), abs(self.most))
        mean = values.mean(axis=1, keepdims=True)
        with np.errstate(all="ignore"):
            hides = (abs(possible - mean) > 3 * abs(values - mean).max(axis=1, keepdims=True) + floor).any(axis=1)
            at_zero = possible[:, 2].real
            is_new = abs(at_zero - (self.least + self.most) / 2) > self.most - self.least + floor
        is_new &= hides & (abs(at_zero) < _HUGE) & (landmarks[:, 2] == 0)
        if self.outer.func != sympy.sign:  # The range of a singular argument is a guess.
            is_new &= argument_misses <= _SMOOTH * real
        is_rough = stencil.fit(values)[1] > _SMOOTH * abs(values).max(axis=1) + floor
        return hides | is_rough, is_new, (abs(coefficients) @ stencil.involves).argmax(axis=1)

    def _outer(self, arguments: np.ndarray) -> np.ndarray:
        return evaluate(self.outer, [_ARGUMENT], arguments.reshape(-1, 1)).reshape(arguments.shape)


def _tamed(values: np.ndarray) -> np.ndarray:
    """Finite numbers on each cell, since a part may overflow or be undefined where the formula does not use it."""
    values = _clipped(values)
    return np.where(np.isnan(values), np.nan_to_num(np.fmax.reduce(values, axis=1, keepdims=True)), values)


def _clipped(values: np.ndarray) -> np.ndarray:
    return _clipped(values.real) + 1j * _clipped(values.imag) if np.iscomplexobj(values) else values.clip(-_HUGE, _HUGE)


def _samples(low: np.ndarray, sides: np.ndarray) -> np.ndarray:
    return low[:, None] + sides[:, None] * _stencil(low.shape[1]).points


@cache
def _stencil(dimension: int) -> _Stencil:
    """A Latin hypercube, with about three points for each term of the series."""
    degree = _DEGREES[dimension] if dimension < len(_DEGREES) else 2
    choices = combinations_with_replacement(range(dimension + 1), degree)
    powers = np.array([np.bincount(np.array(choice, int), minlength=dimension + 1)[1:] for choice in choices])
    count = 3 * len(powers) if dimension else 1
    generator = np.random.default_rng(0)
    steps = np.arange(count) + generator.uniform(0.2, 0.8, (dimension, count))  # Even steps would alias a wave.
    points = generator.permuted(steps, axis=1).T / count
    basis = chebvander(2 * points - 1, degree)[:, np.arange(dimension), powers].prod(axis=2)
    return _Stencil(points, basis, np.linalg.pinv(basis), powers > 0)
