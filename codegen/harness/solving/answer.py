"""Amplitudes for a basis, with all that a report says of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from codegen.harness.basis import Basis
from codegen.harness.result import Samples
from codegen.harness.solving.freedom import not_unique
from codegen.harness.solving.solution import Solution
from derive.errors import Error

_CONTRADICTION = 1e-6


@dataclass(frozen=True)
class Answer:
    solution: Solution
    basis: Basis
    amplitudes: np.ndarray
    uncertainty: np.ndarray
    error: float
    explains_data: bool = True
    noise: Mapping[str, float] = field(default_factory=dict)
    samples: Samples | None = None
    params: Mapping[str, float] = field(default_factory=dict)
    params_std: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    is_statistical: bool = False
    """Whether the data's noise limits the error, and not the solver."""


def answer_of(solution: Solution) -> Answer:
    """From the conditions alone, which must determine the field."""
    outcome = solution.outcome
    if not outcome.is_unique:
        raise not_unique(outcome)
    best = outcome.best
    overdetermined = best.layout.is_finite and len(best.misfit.weighted) > len(best.basis)
    if len(solution.task.spans) == 1 and overdetermined and outcome.shortfall > _CONTRADICTION:
        raise Error(
            f"the conditions conflict: no solution of the equation meets them all, since it has only {len(best.basis)} "
            "free constants; remove a condition, or check their values"
        )
    size = np.linalg.norm(best.field) * min(solution.error, 1e3)
    modes = best.doubts * size / (np.linalg.norm(best.doubts.T @ best.basis.jets(solution.task.watched)) or 1)
    return Answer(solution, best.basis, best.amplitudes, modes, solution.error)
