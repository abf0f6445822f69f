"""The posterior on all rows, in blocks, with memory that does not grow with them."""

import numpy as np

from codegen.harness.linear import Svd, SvdPosterior
from codegen.harness.placement.trial import DataTrial
from codegen.harness.search.evidence import Evidence

BLOCK_ENTRIES = 1 << 19
_NEGLIGIBLE = 1e-3
"""Directions this far below the noise, even with all rows, are left at their prior."""


def stream(judge: Evidence, trial: DataTrial) -> SvdPosterior:
    """The trial's factorisation whitens the columns, so that a Gram matrix of all rows loses no digits."""
    observations, known, posterior = judge.observations, trial.posterior.svd, trial.posterior
    kept = known.singular * np.sqrt(observations.size / trial.rows) > _NEGLIGIBLE * posterior.ratio
    directions, sizes = known.directions[:, kept], np.hypot(known.singular[kept], posterior.ratio)
    # The last column turns [matrix, values] into the trial's residuals.
    transform = np.column_stack([directions / sizes, -posterior.mean])
    gram = np.zeros((transform.shape[1],) * 2, np.result_type(transform, trial.values))
    step = max(BLOCK_ENTRIES // (len(trial.basis) * len(observations.columns)), 512)
    for k, block in enumerate(observations.batches(step)):
        judge.trace.advance("reading all rows", k * step / len(observations))
        columns = trial.basis.matrix(block.rows) @ transform
        columns[:, -1] += judge.particular.targets(block.rows)
        gram += columns.conj().T @ columns
    squares, vectors = np.linalg.eigh(gram[:-1, :-1])
    seen = squares > 1e-14 * squares.max(initial=0)
    roots, vectors = np.sqrt(squares[seen]), vectors[:, seen].conj().T
    matrix = (roots[:, None] * vectors * sizes) @ directions.conj().T
    explained = vectors @ gram[:-1, -1] / roots
    remainder = max(gram[-1, -1].real - np.vdot(explained, explained).real, 0)
    return Svd.of(matrix).condition(explained + matrix @ posterior.mean, observations.size, remainder)
