"""Linear ODEs on many small pieces at once: all local solutions of each piece, as Chebyshev series.

The highest derivatives are the series that is solved for. The unknowns are its integrals, so that differentiating
them again loses no digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import scipy.linalg
import scipy.special
from numpy.polynomial import chebyshev

COLLOCATION_NODES = 24
_OFF_CENTRE = 0.0625
"""Where a piece's coefficients are sampled: near its middle, but clear of a symmetric problem's zeros."""
_STEEP_GROWTH = 2
"""E-foldings on half a piece, past which one solution swamps the others in a basis of initial values."""


@dataclass(frozen=True)
class LinearOde:
    """As many equations as unknowns, on an interval."""

    coefficients: Callable[[np.ndarray], np.ndarray]
    """Points (n) -> (n, equations, unknowns, derivatives)."""
    orders: tuple[int, ...]
    """The highest derivative of each unknown."""
    span: tuple[float, float]
    singular: tuple[bool, bool] = (False, False)
    """The ends at which only the smooth solutions are wanted."""
    breaks: tuple[float, ...] = ()
    """Points at which pieces must end, so that their nodes meet the coefficients' narrow features."""

    @cached_property
    def state(self) -> tuple[np.ndarray, np.ndarray]:
        """The unknown and the derivative of each initial value."""
        unknown, derivative = np.array([(j, k) for j, order in enumerate(self.orders) for k in range(order)]).T
        return unknown, derivative

    def solved_for_highest(self, points: np.ndarray) -> np.ndarray:
        """The coefficients, once equation j has been solved for the highest derivative of unknown j."""
        with np.errstate(all="ignore"):
            table = self.coefficients(points.ravel())
            leading = table[:, :, range(len(self.orders)), self.orders]
            is_regular = np.isfinite(table).all((1, 2, 3)) & (np.linalg.det(leading) != 0)
        solved = np.full_like(table, np.nan)
        solved[is_regular] = np.einsum("nie,nejk->nijk", np.linalg.inv(leading[is_regular]), table[is_regular])
        return solved.reshape(*points.shape, *table.shape[1:])


@cache
def _collocation_nodes(leaning: float) -> tuple[float, ...]:
    """Nodes that lean away from where a stiff solution grows damp it, as Radau's do, instead of passing it on."""
    alpha, beta = {-1: (-0.95, 0.0), 0: (-0.5, -0.5), 1: (0.0, -0.95)}[int(leaning)]
    return tuple(scipy.special.roots_jacobi(COLLOCATION_NODES, alpha, beta)[0])


@cache
def _derivatives_at(nodes: tuple[float, ...], order: int, highest: int) -> np.ndarray:
    """From the coefficients of a series to its derivatives at the nodes: (highest + 1, nodes, coefficients)."""
    identity = np.eye(order + 1)
    return np.array([chebyshev.chebval(nodes, chebyshev.chebder(identity, k)).T for k in range(highest + 1)])


def series_jets(series: np.ndarray, nodes: tuple[float, ...], half_widths: np.ndarray, highest: int) -> np.ndarray:
    """(pieces, unknowns, coefficients, solutions) -> (pieces, unknowns, derivatives, nodes, solutions)."""
    scales = half_widths[:, None] ** -np.arange(highest + 1.0)
    return _derivatives_at(nodes, series.shape[2] - 1, highest) @ series[:, :, None] * scales[:, None, :, None, None]


@cache
def _trial_series(orders: tuple[int, ...]) -> np.ndarray:
    """(unknowns, coefficients, trials): a power of 1 + t for each initial value, then the integrals of each T_k."""
    size = COLLOCATION_NODES + max(orders)
    initial = [(j, chebyshev.chebint([1.0], k, lbnd=-1)) for j, order in enumerate(orders) for k in range(order)]
    free = [(j, chebyshev.chebint(t, n, lbnd=-1)) for j, n in enumerate(orders) for t in np.eye(COLLOCATION_NODES)]
    trials = np.zeros((len(orders), size, len(initial) + len(free)))
    for column, (j, coefficients) in enumerate(initial + free):
        trials[j, : len(coefficients), column] = coefficients
    return trials


@dataclass(frozen=True)
class OdePieces:
    """The pieces between `breaks`, which may run downwards."""

    ode: LinearOde
    breaks: np.ndarray

    @cached_property
    def half_widths(self) -> np.ndarray:
        return np.diff(self.breaks) / 2

    def points(self, nodes: tuple[float, ...]) -> np.ndarray:
        return self.breaks[:-1, None] + self.half_widths[:, None] * (1 + np.array(nodes))

    def _table(self, nodes: tuple[float, ...], chosen: Any = slice(None)) -> np.ndarray:
        """Where a coefficient is undefined any will do, since the piece will fail its check."""
        table, count = self.ode.solved_for_highest(self.points(nodes)[chosen]), len(self.ode.orders)
        table[..., range(count), range(count), self.ode.orders] = 1
        return np.nan_to_num(table)

    @cached_property
    def _midway(self) -> np.ndarray:
        return self._table((_OFF_CENTRE,))[:, 0]

    @cached_property
    def exponents(self) -> np.ndarray:
        """Of the solutions, if the coefficients stayed as they are in the middle of each piece."""
        unknown, derivative = self.ode.state
        companion = np.tile(np.eye(len(unknown), k=1, dtype=self._midway.dtype), (len(self._midway), 1, 1))
        last = derivative + 1 == np.array(self.ode.orders)[unknown]
        companion[:, last] = -self._midway[:, unknown[last]][:, :, unknown, derivative]
        return np.linalg.eigvals(companion)

    @cached_property
    def rates(self) -> np.ndarray:
        """How fast the fastest solution changes on each piece."""
        return abs(self.exponents).max(1) + 1 / np.ptp(self.ode.span)

    @cached_property
    def units(self) -> np.ndarray:
        """A typical size for each unknown, relative to the others."""
        rate = np.median(self.rates)
        coupling = np.median(abs(self._midway), 0) @ rate ** np.arange(self._midway.shape[-1])
        coupling /= rate ** np.array(self.ode.orders)[:, None]
        return scipy.linalg.matrix_balance(coupling, permute=False, separate=True)[1][0]

    def local_solutions(self, lengths: np.ndarray | None = None) -> np.ndarray:
        """(pieces, unknowns, coefficients, solutions), one for each initial value in the piece's own variable.

        With `lengths`, over which solutions change, any well-scaled basis will do. That suits pieces on which one
        solution swamps the others.
        """
        trials, (unknown, derivative) = _trial_series(self.ode.orders), self.ode.state
        size, growths = len(unknown), self.exponents.real * self.half_widths[:, None]
        leanings = np.where(abs(growths.sum(1)) > COLLOCATION_NODES / 2, np.sign(growths.sum(1)), 0)
        matrix = np.empty((len(growths), trials.shape[-1] - size, trials.shape[-1]), self._midway.dtype)
        for leaning in np.unique(leanings):
            nodes, chosen = _collocation_nodes(leaning), leanings == leaning
            matrix[chosen] = self._residuals(self._table(nodes, chosen), nodes, self.half_widths[chosen])
        mixes = np.tile(np.eye(trials.shape[-1], size, dtype=matrix.dtype), (len(matrix), 1, 1))
        mixes[:, size:] = np.linalg.solve(matrix[..., size:], -matrix[..., :size])
        if lengths is not None:
            mixes *= (self.units[unknown] * (self.half_widths / lengths)[:, None] ** derivative)[:, None]
            steep = growths.max(1) > _STEEP_GROWTH
            sizes = abs(trials).max(1).T @ self.units / abs(trials).max((0, 1)) ** 2
            scaled = matrix[steep] * sizes
            null = np.linalg.qr(scaled.conj().swapaxes(1, 2), "complete")[0][..., -size:]
            mixes[steep] = sizes[:, None] * null
        return trials @ mixes[:, None]

    def smooth_solutions(self, piece: int) -> np.ndarray:
        """On a piece that ends at a singular point, those solutions that a polynomial matches at twice the nodes."""
        nodes = tuple(chebyshev.chebpts1(2 * COLLOCATION_NODES))
        table = self._table(nodes, [piece])
        (matrix,) = self._residuals(table, nodes, self.half_widths[[piece]])
        _, values, vectors = np.linalg.svd(matrix, full_matrices=False)
        null = vectors[values < 1e-13 * values[0]][-len(self.ode.state[0]) :]
        return _trial_series(self.ode.orders) @ null.conj().T

    def _residuals(self, table: np.ndarray, nodes: tuple[float, ...], half_widths: np.ndarray) -> np.ndarray:
        """Of each trial series, in rows of unit size: (pieces, nodes and equations, trials)."""
        highest = max(self.ode.orders)
        (jets,) = series_jets(_trial_series(self.ode.orders)[None], nodes, np.ones(1), highest)
        scaled = table * half_widths[:, None, None, None, None] ** -np.arange(highest + 1.0)
        by_node = jets.reshape(-1, *jets.shape[2:]).swapaxes(0, 1)
        matrix = (scaled.reshape(*scaled.shape[:3], -1) @ by_node).reshape(len(table), -1, jets.shape[-1])
        return matrix / abs(matrix).max(-1, keepdims=True).clip(1e-300)

    def relative_residuals(self, series: np.ndarray, negligible: np.ndarray) -> np.ndarray:
        """For each piece, between the collocation nodes and beside its ends, against the sizes of the terms.

        Values of the unknowns that are `negligible` need not be right.
        """
        nodes, highest = tuple(chebyshev.chebpts2(COLLOCATION_NODES + 1) * (1 - 1e-9)), max(self.ode.orders)
        points = self.points(nodes)
        table = self.ode.solved_for_highest(points)
        jets = series_jets(series, nodes, self.half_widths, highest)
        floor = negligible[:, None] * np.ptp(self.ode.span) ** -np.arange(highest + 1.0)
        residuals = abs(np.einsum("pnijk,pjkns->pnis", table, jets)).max(-1)
        sizes = np.einsum("pnijk,pjk->pni", abs(table), abs(jets).max((3, 4)) + floor)
        ratios = (residuals / sizes.clip(1e-300)).max(-1)
        ratios[np.isin(points, self.ode.span)] = 0  # Rounding may put a node on a singular end.
        return np.nan_to_num(ratios.max(-1), nan=1)

    def states(self, series: np.ndarray, end: float) -> np.ndarray:
        """The initial values that solutions have at one end, -1 or 1, of each piece: (pieces, state, solutions)."""
        unknown, derivative = self.ode.state
        return series_jets(series, (end,), self.half_widths, max(self.ode.orders))[:, unknown, derivative, 0]
