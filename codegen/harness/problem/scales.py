"""The natural units of a problem, which make rows of different kinds comparable without any weight to tune."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from codegen.harness.rows import Rows
from derive.numeric.values import evaluate
from derive.operator import Operator, Term, symbol


@dataclass(frozen=True)
class Scales:
    lengths: np.ndarray
    """Over which the smoothest solutions change, along each coordinate."""
    sizes: np.ndarray
    """Of each unknown, relative to the others."""

    @classmethod
    def of(
        cls, operator: Operator, points: np.ndarray, extent: np.ndarray, values: Mapping[str, float] = frozendict()
    ) -> Scales:
        """Both balance the terms of the equations, with their coefficients taken at `points` and any `values`."""
        variables = [*operator.variables, *map(symbol, values)]
        table = np.hstack([points, np.tile(list(values.values()), (len(points), 1))])
        strengths = [
            {term: _strength(evaluate(term.coefficient, variables, table)) for term in row.terms}
            for row in operator.rows
        ]
        sizes = _balanced_sizes(strengths, extent / 2, len(operator.unknowns))
        lengths = [_balanced_length(strengths, extent / 2, sizes, axis) for axis in range(len(extent))]
        return cls(np.array(lengths), sizes)

    def weighted(self, rows: Rows) -> Rows:
        """As a mean square, in units of the rows' left side for a field of unit size."""
        size = np.average(rows.scale(self.sizes, self.lengths), weights=rows.weights**2 * np.ones(len(rows)))
        return replace(rows, weights=rows.weights / np.linalg.norm(rows.weights) / (size or 1.0))


def _strength(coefficient: np.ndarray) -> float:
    values = abs(coefficient)
    return float(np.nanmedian(values) or np.nanmean(values) or np.finfo(float).tiny)


def _balanced_sizes(strengths: list[dict[Term, float]], lengths: np.ndarray, count: int) -> np.ndarray:
    """Least squares in the logarithms: in each equation, every unknown should weigh the same."""
    design, wanted = [], []
    for k, row in enumerate(strengths):
        for unknown in {term.unknown for term in row}:
            design.append(np.concatenate([np.eye(count)[unknown], -np.eye(len(strengths))[k]]))
            wanted.append(-np.log(max(_weighed(row, lengths, [t for t in row if t.unknown == unknown]))))
    logarithms = np.linalg.lstsq(np.array(design), np.array(wanted))[0][:count]
    return np.exp(logarithms - logarithms.mean())


def _balanced_length(strengths: list[dict[Term, float]], lengths: np.ndarray, sizes: np.ndarray, axis: int) -> float:
    """Shorter than the domain if the highest derivative along the axis could not otherwise match the other terms."""
    shares = []
    for row in strengths:
        weights = {t: sizes[t.unknown] * w for t, w in zip(row, _weighed(row, lengths, row), strict=True)}
        top = max(row, key=lambda term: (term.orders[axis], weights[term]))
        if order := top.orders[axis]:
            rivals = [(order - t.orders[axis], w) for t, w in weights.items() if t.orders[axis] < order]
            shares.append(min([1.0, *((weights[top] / w) ** (1 / gap) for gap, w in rivals)]))
    return float(lengths[axis] * max(shares, default=1.0))


def _weighed(row: dict[Term, float], lengths: np.ndarray, terms: Iterable[Term]) -> list[float]:
    return [row[term] / np.prod(lengths**term.orders) for term in terms]
