"""A basis of the solutions of a linear ODE, as piecewise Chebyshev series on a mesh that adapts to them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev, legendre

from derive.standalone.collocation import COLLOCATION_NODES, LinearOde, OdePieces, series_jets

MOST_PIECES = 20_000
"""For one unknown up to order 4; a piece holds about one wave. Its memory grows with the square of either number."""
_RESIDUAL_GOAL = 2e-13
_USELESS = 1e-6
_SAFE_ORDER = 12
"""Above it, rounding alone can make the residual useless."""
_MOST_HALVINGS = 80
_CHECKED_POINTS, _MOST_UNDEFINED = 1000, 3
"""A coefficient may be undefined at a few single points, as sin(x) / x is, but not on a stretch."""


class UnresolvedOde(ValueError):
    """No accurate basis was found."""


@dataclass(frozen=True)
class PiecewiseSeries:
    breaks: np.ndarray
    series: np.ndarray
    """(pieces, unknowns, coefficients, solutions)."""
    residuals: np.ndarray
    """Of each piece, relative to the terms of the equation."""


def fundamental_solutions(ode: LinearOde) -> PiecewiseSeries:
    """Orthonormal on the interval, so that solutions which grow towards opposite ends all keep their digits."""
    points = np.linspace(*ode.span, _CHECKED_POINTS + 1)[1:-1]
    if len(undefined := points[np.isnan(ode.solved_for_highest(points)).any((1, 2, 3))]) > _MOST_UNDEFINED:
        raise UnresolvedOde(f"a coefficient is undefined or not real at {undefined[0]:.6g}; choose another interval")
    basis = _adapted(ode, _first_breaks(ode), _joined_solutions)
    if not basis.series.shape[-1]:
        raise UnresolvedOde("no solution is smooth at the singular end points; move the interval away from them")
    if max(ode.orders) > _SAFE_ORDER and np.median(basis.residuals) > _USELESS:
        raise UnresolvedOde(f"a derivative of order {max(ode.orders)} loses too many digits in floating point")
    if basis.residuals.max() > _USELESS:
        worst = basis.breaks[basis.residuals.argmax()]
        raise UnresolvedOde(
            f"the solutions are singular near {worst:.6g}, or need more than {len(basis.series):,} pieces; "
            "choose a shorter interval"
        )
    return basis


def continued_solutions(ode: LinearOde, basis: PiecewiseSeries, goal: float) -> PiecewiseSeries:
    """The same solutions from the nearer end of their interval towards `goal`, as far as they stay regular."""
    side, end = (-1, 1.0) if goal > basis.breaks[-1] else (0, -1.0)
    start = OdePieces(ode, basis.breaks).states(basis.series, end)[side]

    def marched(pieces: OdePieces) -> tuple[np.ndarray, np.ndarray]:
        series, state = pieces.local_solutions().astype(basis.series.dtype), start
        exits, values = pieces.states(series, 1.0), []
        for half_width, leaving in zip(pieces.half_widths, exits, strict=True):
            values.append(state * half_width ** ode.state[1][:, None])
            state = leaving @ values[-1]
        return series @ np.array(values)[:, None], np.zeros(len(ode.orders))

    found = _adapted(ode, np.array([basis.breaks[side], goal]), marched)
    good = int(np.argmax(np.append(found.residuals > _USELESS, True)))
    return PiecewiseSeries(found.breaks[: good + 1], found.series[:good], found.residuals[:good])


def _adapted(
    ode: LinearOde, breaks: np.ndarray, solve: Callable[[OdePieces], tuple[np.ndarray, np.ndarray]]
) -> PiecewiseSeries:
    """Halve the pieces on which the residual is too large, until there are none, or too many."""
    for _ in range(_MOST_HALVINGS):
        pieces = OdePieces(ode, breaks)
        with np.errstate(all="ignore"):
            series, negligible = solve(pieces)
            residuals = pieces.relative_residuals(series, negligible) if series.size else _unmatched(pieces)
        widths = abs(pieces.half_widths)
        # Points are rounded, and so is the slope with which a slow solution enters a stiff piece.
        is_stiff = widths * abs(pieces.exponents.real.sum(1)) > 1
        rounding = 4 * np.finfo(float).eps * np.maximum(abs(breaks[1:]), 2e3 * is_stiff * np.ptp(ode.span)) / widths
        # The piece that holds a jump or kink never fits, but once it is tiny it has no effect.
        effect = np.minimum(1, 1e2 * widths * pieces.rates)
        residuals *= effect
        poor = np.flatnonzero(residuals > _RESIDUAL_GOAL + rounding * effect)
        if not poor.size or len(widths) + len(poor) > _most_pieces(ode):
            break
        breaks = np.insert(breaks, poor + 1, breaks[poor] + pieces.half_widths[poor])
    return PiecewiseSeries(pieces.breaks, series, residuals)


def _most_pieces(ode: LinearOde) -> float:
    return MOST_PIECES / max(len(ode.orders), sum(ode.orders) / 4) ** 2


def _unmatched(pieces: OdePieces) -> np.ndarray:
    """With no solution yet, the singular ends may be too coarse to show one."""
    residuals = np.zeros(len(pieces.half_widths))
    residuals[[0, -1]] = pieces.ode.singular & (pieces.half_widths[[0, -1]] > 1e-6 * np.ptp(pieces.ode.span))
    return residuals


def _first_breaks(ode: LinearOde) -> np.ndarray:
    """A piece for each wave, and small ones where a stiff solution dies away from an end. It costs no more after."""
    (low, high), even = ode.span, np.linspace(*ode.span, 9)
    exponents = OdePieces(ode, even).exponents * (high - low) / 8
    counts = 1 + abs(exponents.imag).max(1) // 8
    if counts.sum() > _most_pieces(ode):
        raise UnresolvedOde(f"the solutions have about {counts.sum():.1g} waves, too many; choose a shorter interval")
    waves = np.interp(np.arange(counts.sum() + 1), np.r_[0, counts.cumsum()], even)
    decays = np.array([-exponents[0].real.min(), exponents[-1].real.max()]) * ~np.array(ode.singular)
    near_low, near_high = ((high - low) / 8 * _boundary_layer(decay) for decay in decays)
    breaks = np.unique(np.r_[waves, ode.breaks, low + near_low, high - near_high])
    return breaks[np.append(True, np.diff(breaks) > 4 * np.spacing(abs(breaks[1:])))]


def _boundary_layer(decay: float) -> np.ndarray:
    """Breaks in (0, 4) for e^(-decay x): even until it is lost in rounding, and then ever wider."""
    depths = np.r_[np.arange(8.1, 64, 8), 64 * 2.0 ** np.arange(40)]
    return depths[depths < 4 * decay] / decay if decay > 8 else depths[:0]


def _joined_solutions(pieces: OdePieces) -> tuple[np.ndarray, np.ndarray]:
    """The combinations of local solutions that are continuous, and the size below which an unknown is negligible."""
    ode, (unknown, derivative) = pieces.ode, pieces.ode.state
    lengths = np.maximum(1 / pieces.rates, pieces.half_widths)
    typical = pieces.units[unknown] / lengths[:, None] ** derivative
    local = pieces.local_solutions(lengths)
    counts = np.full(len(local), len(unknown))
    for end in np.array([0, -1])[list(ode.singular)]:
        smooth = pieces.smooth_solutions(end)
        counts[end], local[end] = smooth.shape[-1], 0
        local[end, ..., : counts[end]] = smooth
    scales = np.maximum(typical[:-1], typical[1:])[..., None]
    exits, entries = pieces.states(local, 1.0)[:-1] / scales, pieces.states(local, -1.0)[1:] / scales
    series = local @ _null_chain(exits, entries, counts)[:, None]
    if not series.size:
        return series, pieces.units
    series = _orthonormal(series, pieces)
    return series, 1e-2 * pieces.units * (abs(series).max((0, 2, 3)) / pieces.units).max()


def _null_chain(exits: np.ndarray, entries: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """All a with exits[k] a[k] = entries[k] a[k + 1], by orthogonal steps: none overflows or is lost."""
    size = exits.shape[1]
    newest, earlier = [np.eye(size, counts[0])], []
    for leaving, entering, count in zip(exits, entries, counts[1:], strict=True):
        joint = np.hstack([leaving @ newest[-1], -entering[:, :count]])
        null = np.linalg.qr(joint.conj().T, "complete")[0][:, size:]
        earlier.append(null[: newest[-1].shape[1]])
        newest.append(np.eye(size, count) @ null[newest[-1].shape[1] :])
    mixing = np.eye(newest[-1].shape[1])
    values = [newest.pop()]
    while earlier:
        mixing = earlier.pop() @ mixing
        values.append(newest.pop() @ mixing)
    return np.array(values[::-1])


def _orthonormal(series: np.ndarray, pieces: OdePieces) -> np.ndarray:
    """The orthonormal basis nearest to some fixed polynomials. It follows a parameter smoothly, whatever the mesh."""
    nodes, weights = legendre.leggauss(COLLOCATION_NODES + 8)
    (low, high), (_, unknowns, _, count) = pieces.ode.span, series.shape
    roots = np.sqrt(pieces.half_widths[:, None] * weights / (high - low))[:, None, :, None]
    values = series_jets(series, tuple(nodes), pieces.half_widths, 0)[:, :, 0] * roots
    orthonormal, triangle = np.linalg.qr(values.reshape(-1, count))
    polynomials = chebyshev.chebvander((2 * pieces.points(tuple(nodes)) - low - high) / (high - low), count + 1)
    targets = polynomials[:, None] @ np.random.default_rng(0).normal(size=(unknowns, count + 2, count)) * roots
    left, _, right = np.linalg.svd(orthonormal.conj().T @ targets.reshape(-1, count))
    return series @ np.linalg.solve(triangle, left @ right)
