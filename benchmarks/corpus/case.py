"""One case, and its figures."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np

from codegen.harness.space import Basis


@dataclass(frozen=True)
class Case:
    run: Callable
    """Gives the `Fit`."""
    truth: Callable
    """From the coordinates to the unknown, or to a list of the unknowns."""
    points: np.ndarray
    params: dict = field(default_factory=dict)
    """The true values of the coefficients that are learnt."""


def uniform(*spans, count=1000, seed=99, where=None):
    points = np.random.default_rng(seed).uniform(*np.transpose(spans), (4 * count if where else count, len(spans)))
    return points[where(*points.T)][:count] if where else points


def columns(values):
    return np.column_stack(values if isinstance(values, list) else [values])


def figures(case):
    """Work counts the entries of every matrix of neurons on rows, which no machine or load changes."""
    work, matrix = 0, Basis.matrix

    def counted(*arguments):
        nonlocal work
        work += (result := matrix(*arguments)).size
        return result

    with patch.object(Basis, "matrix", counted), warnings.catch_warnings(action="ignore"):
        fit = case.run()
    truth = columns(case.truth(*case.points.T))
    error = np.linalg.norm(fit.predict(case.points) - truth) / np.linalg.norm(truth)
    error = max([error, *(abs(fit.params[name] / value - 1) for name, value in case.params.items())])
    found = {"error": float(f"{error:.2g}"), "reported": float(f"{fit.report.error:.2g}")}
    return found | {"width": sum(layer.neurons for layer in fit.model.layers), "work": work}
