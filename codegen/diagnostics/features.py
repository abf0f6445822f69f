"""Finitely many features that reproduce a kernel on given rows, by a pivoted Cholesky factorisation of K_PINN."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import scipy.linalg

from codegen.diagnostics.priors import FieldPrior
from codegen.harness.rows import Rows
from derive.errors import Error

MOST_ROWS = 6000
"""Rows of K_PINN: points times equations, inside and on the boundary. The matrix then takes 288 MB."""
_ROUNDING = 1e-15
_CANCELLED = 1e-13
_INDEFINITE = 1e-6
_STRIP = 512


def check_rows(count: float) -> None:
    if count > MOST_ROWS:
        raise Error(
            f"{count:,.0f} rows (points times equations) are more than the limit of {MOST_ROWS:,}; use fewer points"
        )


class Features:
    """Functions p_j with K = sum of p_j(x) conj(p_j(x')), to rounding, wherever one side is among the rows."""

    def __init__(self, prior: FieldPrior, groups: Sequence[Rows]) -> None:
        check_rows(sum(map(len, groups)))
        self.prior = prior
        # Each group is measured against its own size, so that neither units nor eta decide what is kept.
        sizes = [np.sqrt(prior.size(rows)) or 1.0 for rows in groups]
        factor, pivots, self.rounding = _factorised(_lower_gram(prior, groups, sizes))
        edges = np.cumsum([0, *map(len, groups)])
        parts = np.split(factor, edges[1:-1])
        self.values = [size * _unless_cancelled(part) for size, part in zip(sizes, parts, strict=True)]
        """The features under each group of rows, (rows, features)."""
        self._triangle, self._order = factor[pivots], np.argsort(np.argsort(pivots))
        kept = (np.flatnonzero(np.isin(np.arange(a, b), pivots)) for a, b in pairwise(edges))
        self._anchors = [(rows.take(k), size) for rows, k, size in zip(groups, kept, sizes, strict=True) if len(k)]

    def __len__(self) -> int:
        return len(self._order)

    def under(self, rows: Rows) -> np.ndarray:
        """The features under other rows, (rows, features)."""
        if not self._anchors:
            return np.zeros((len(rows), 0))
        links = np.hstack([self.prior.between(rows, anchors) / size for anchors, size in self._anchors])
        return scipy.linalg.solve_triangular(self._triangle.conj(), links[:, self._order].T, lower=True).T


def _unless_cancelled(factor: np.ndarray) -> np.ndarray:
    """Zero where the kernel obeys the rows, and only rounding is left."""
    return factor * ((abs(factor) ** 2).sum(axis=1).max(initial=0) > _CANCELLED)


def _lower_gram(prior: FieldPrior, groups: Sequence[Rows], sizes: Sequence[float]) -> np.ndarray:
    """The lower triangle of K_PINN, scaled by the sizes; what lies above it is not all filled in."""
    strips = [
        (rows.take(slice(start, start + _STRIP)), size)
        for rows, size in zip(groups, sizes, strict=True)
        for start in range(0, len(rows), _STRIP)
    ]
    edges = np.cumsum([0, *(len(rows) for rows, _ in strips)])
    gram = np.zeros((edges[-1], edges[-1]), order="F")
    for j, (first, first_size) in enumerate(strips):
        for k, (second, second_size) in enumerate(strips[: j + 1]):
            block = prior.between(first, second) / (first_size * second_size)
            gram = gram.astype(np.result_type(gram, block), copy=False)
            gram[edges[j] : edges[j + 1], edges[k] : edges[k + 1]] = block
    return gram


def _factorised(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """F with gram = F F^H, the rows on which F is triangular, and the size of what is left out."""
    diagonal = gram.diagonal().real.copy()
    (cholesky,) = scipy.linalg.get_lapack_funcs(["pstrf"], [gram])
    packed, order, rank, _ = cholesky(gram, tol=_ROUNDING, lower=True, overwrite_a=True)
    factor = np.tril(packed[:, :rank])[np.argsort(order)]
    # Pivots that are only noise make the remainder grow again, so stop where it is least.
    remainders = abs(diagonal[:, None] - np.cumsum(abs(factor) ** 2, axis=1)).max(axis=0)
    remainders = np.append(abs(diagonal).max(), remainders)
    rank = int(remainders.argmin())
    if remainders[rank] > _INDEFINITE:
        raise Error(
            "the kernel is not positive semidefinite on this domain, so it is not the covariance of any network"
        )
    return factor[:, :rank], order[:rank] - 1, float(remainders[rank])
