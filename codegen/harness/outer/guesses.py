"""Starting values without units: coefficients that balance the equation's terms for a field the data could show."""

from dataclasses import dataclass

import numpy as np
import sympy
from sympy import Expr

from codegen.geometry.sampling import evenly
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations, Problem
from codegen.harness.problem.coefficients import Coefficients
from codegen.harness.problem.scales import Scales
from derive import Operator
from derive.operator import Orders, symbol

_DECADES = np.arange(-20, 20.1, 0.5)


@dataclass(frozen=True)
class _Balance:
    """log|size| + orders . log(wavenumbers) + log(unknown's size) = the level of its equation."""

    size: Expr
    orders: Orders
    unknown: int | None
    equation: int | None


def sampling_limit(points: np.ndarray) -> np.ndarray:
    """The highest wavenumber that the points resolve along each coordinate, in radians for each half extent."""
    distinct = np.array([len(np.unique(column)) for column in points.T])
    scattered = len(points) ** (1 / max(int((distinct > 1).sum()), 1))
    on_grid = distinct.prod(dtype=float) <= 2 * len(points)
    return np.pi / 2 * np.maximum((distinct if on_grid else np.minimum(distinct, scattered)) - 1, 1)


def guesses(
    operator: Operator, wanted: Coefficients, observations: Observations, count: int, seed: int, centred: bool = True
) -> np.ndarray:
    """(count, coefficients), from wavenumbers spread between the size of the data and their sampling limit.

    The field's size is that of the data's variation if `centred`, and else that of their values.
    """
    balances, points = _balances(operator), observations.points
    extent = np.ptp(points, axis=0) / 2
    speeds, generator = evenly(count, len(extent), seed), np.random.default_rng(seed)
    signs = generator.random((count, len(wanted.names)))
    fastest = np.minimum(sampling_limit(points), Policy.fastest_guess)
    # One coordinate means sharp peaks at even steps of frequency; several mean broad ones over decades.
    radians = (
        Policy.slowest_guess + fastest * speeds**2
        if len(extent) == 1
        else Policy.slowest_guess * (fastest / Policy.slowest_guess) ** speeds
    )
    wavenumbers = np.log(radians / np.where(extent > 0, extent, 1))
    matrix, known = _linearised(operator, wanted, observations, balances, centred)
    targets = -known - wavenumbers @ np.array([b.orders for b in balances]).T
    sizes = np.exp(np.linalg.lstsq(matrix, targets.T, rcond=1e-6)[0][: len(wanted.names)].T.clip(-300, 300))
    return _within_bounds(wanted, np.where(signs < Policy.negative_guesses, -sizes, sizes), signs)


def balanced(problem: Problem) -> np.ndarray:
    """The user's guesses, and for the other coefficients sizes that give a smooth field, in which every term counts."""
    wanted = problem.coefficients
    numbers = wanted.confine(np.where(np.isnan(wanted.guesses), np.where(wanted.high > 0, 1.0, -1.0), wanted.guesses))
    for k in np.tile(np.flatnonzero(np.isnan(wanted.guesses)), 2).tolist():
        trials, spans = powers_of_ten(problem, numbers, k)
        numbers = trials[spans.argmin()] if np.ptp(spans) else numbers
    return numbers


def powers_of_ten(problem: Problem, numbers: np.ndarray, k: int, field: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """`numbers` with each plausible size for one of them, and how many natural lengths the domain then spans.

    Sizes are plausible near that at which the equation's terms balance. If it has no such effect, it is a
    value or a flux: of any usual size, or near that of a large `field`, beside which a usual one would not show.
    """
    wanted, operator, extent = problem.coefficients, problem.operator, problem.domain.extent
    trials = np.tile(numbers, (len(_DECADES), 1))
    trials[:, k] = 10**_DECADES * (1 if wanted.high[k] > 0 else -1)
    lengths = [Scales.of(operator, problem.samples[:16], extent, wanted.values(trial)).lengths for trial in trials]
    spans = np.max(extent / lengths, axis=1)
    changes = ~np.isclose(spans[1:], spans[:-1])
    kept = (np.r_[changes, False] | np.r_[False, changes]) & (spans <= Policy.plausible_roughness * spans.min())
    if not changes.any():
        large = field * 10.0 ** np.arange(-6, 5, 2)
        sizes = np.r_[10.0 ** np.arange(-3, 5), large[large > 1e5]]
        trials[:, k] = np.resize(np.r_[sizes, -sizes], len(trials))
        kept = np.ones(len(trials), bool)
    trials, distinct = np.unique(wanted.confine(trials[kept]), axis=0, return_index=True)
    return trials, spans[kept][distinct]


def _balances(operator: Operator) -> list[_Balance]:
    """Each term, each source, and each slope inside a function, as the w of sin(w t), which is itself a wavenumber."""
    none, balances = (0,) * len(operator.coords), []
    for k, row in enumerate(operator.rows):
        balances += [_Balance(p, t.orders, t.unknown, k) for t in row.terms for p in _parts(t.coefficient, operator)]
        balances += [_Balance(part, none, None, k) for part in _parts(row.source, operator) if part != 0]
    calls = set().union(*(b.size.atoms(sympy.Function) for b in balances))
    for call in sorted(calls, key=str):
        for axis, x in enumerate(operator.variables):
            if (slope := call.args[-1].diff(x)).has(*operator.parameters):
                balances.append(_Balance(slope, tuple(-(k == axis) for k in range(len(none))), None, None))
    return balances


def _parts(coefficient: Expr, operator: Operator) -> tuple[Expr, ...]:
    return (
        sympy.Add.make_args(sympy.expand_mul(coefficient)) if coefficient.has(*operator.parameters) else (coefficient,)
    )


def _linearised(
    operator: Operator, wanted: Coefficients, observations: Observations, balances: list[_Balance], centred: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The balances as a linear system in the logarithms of the coefficients, levels and unmeasured sizes."""
    typical = dict(zip(operator.variables, np.quantile(observations.points, 0.618, axis=0), strict=True))
    at_one = {symbol(name): 1.0 + k / 7 for k, name in enumerate(wanted.names)}
    measured = {
        c.unknown: np.log(np.hypot(np.nanstd(v), 0 if centred else abs(np.nanmean(v))) or 1)
        for c, v in zip(observations.columns, observations.values.T, strict=True)
        if not any(c.orders)
    }
    matrix = np.zeros((len(balances), len(wanted.names) + len(operator.rows) + len(operator.unknowns)))
    known = np.zeros(len(balances))
    for k, balance in enumerate(balances):
        size = balance.size.replace(lambda e: isinstance(e, sympy.Function) and e.has(*at_one), lambda e: sympy.S.One)
        known[k] = _log_size(size, typical | at_one)
        for j, (parameter, value) in enumerate(at_one.items()):
            if size.has(parameter):
                matrix[k, j] = (_log_size(size, typical | at_one | {parameter: 2 * value}) - known[k]) / np.log(2)
        known[k] += measured.get(balance.unknown, 0) - matrix[k, : len(at_one)] @ np.log(list(at_one.values()))  # type: ignore[arg-type]
        if balance.equation is not None:
            matrix[k, len(at_one) + balance.equation] = -1
        if balance.unknown is not None and balance.unknown not in measured:
            matrix[k, len(at_one) + len(operator.rows) + balance.unknown] = 1
    return matrix, known


def _log_size(expression: Expr, values: dict[sympy.Symbol, float]) -> float:
    size = abs(expression.xreplace({name: sympy.Float(value) for name, value in values.items()}).evalf())
    return float(sympy.log(size)) if size.is_positive and size.is_finite else 0.0


def _within_bounds(wanted: Coefficients, values: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """A guess outside its bounds changes sign if that helps, and is otherwise drawn between them."""
    values = np.where((values < wanted.low) | (values > wanted.high), -values, values)
    is_closed = np.isfinite(wanted.low) & np.isfinite(wanted.high)
    low, high = np.where(is_closed, wanted.low, 0), np.where(is_closed, wanted.high, 0)
    is_outside = is_closed & ((values < low) | (values > high))
    return wanted.confine(np.where(is_outside, low + (high - low) * uniform, values))
