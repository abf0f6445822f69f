"""Several kernels on one problem, best first."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from codegen.diagnostics.advice import WANTED
from codegen.diagnostics.blocks import TooRough
from codegen.diagnostics.diagnosis import Diagnosis
from codegen.diagnostics.exact import EXACT
from codegen.diagnostics.priors import FieldPrior
from codegen.diagnostics.refinement import Unresolved
from codegen.harness import solve
from codegen.harness.linear import relative_size
from codegen.harness.problem import Problem
from codegen.harness.report.result import FallsShort
from derive.deadline import unless_refused
from derive.errors import Error

_PROBES = 1000
_TRUSTED = 1e-3
"""The reference solution is used if its own estimated error is below this."""


@dataclass(frozen=True)
class Entry:
    diagnosis: Diagnosis
    error: float | None
    """The relative distance of the average output from the solution, where `solve` finds that."""


@dataclass(frozen=True)
class Ranking:
    """Ordered by error, or by the loss left where the solution is not known.

    Q cannot serve, since each kernel has an effective source of its own.
    """

    entries: tuple[Entry, ...]
    refused: Mapping[str, str]
    """Why some candidates have no entry, by label."""

    @property
    def advice(self) -> str:
        """What to change about the best of the user's candidates, and what the exact kernel would give."""
        own = [entry for entry in self.entries if entry.diagnosis.label != EXACT] or self.entries
        best, first = own[0], self.entries[0]
        choice = f"{best.diagnosis.label} does best. " if len(own) > 1 else ""
        if _score(first) > _score(best) / 2 or _score(best) < (WANTED**2 if best.error is None else WANTED):
            return choice + best.diagnosis.advice
        measure = "the loss left" if best.error is None else "the error"
        gain = f"{measure} from {_score(best):.2g} to {_score(first):.2g}"
        return f"{choice}{best.diagnosis.advice} The exact kernel, which `solve` builds on, takes {gain}."

    @property
    def omissions(self) -> list[str]:
        return [f"Left out: {reason}." for reason in self.refused.values()]

    def table(self) -> list[tuple[str, ...]]:
        """A header, and the cells of each entry."""
        header = ("kernel", "error", "loss left", "Q", "Q conditions", "modes learnt", "eta for 1%", "quadrature error")
        return [header, *map(_cells, self.entries)]

    def __str__(self) -> str:
        header, *rows = self.table()
        return "\n".join([pd.DataFrame(rows, columns=header).to_string(index=False), *self.omissions, self.advice])


def ranked(
    problem: Problem, candidates: Mapping[str, Callable[[], FieldPrior]], diagnose: Callable[[FieldPrior], Diagnosis]
) -> Ranking:
    """A candidate that cannot be diagnosed is listed as refused, unless that leaves the user's with none."""
    diagnoses: list[Diagnosis] = []
    refused: dict[str, str] = {}
    for label, make in candidates.items():
        if label == EXACT and refused and not diagnoses:
            break
        try:
            diagnoses.append(diagnose(make()))
        except Error as error:
            if not isinstance(error, TooRough | Unresolved) and label != EXACT:
                raise
            refused[label] = f"there is no exact kernel, since {error}" if label == EXACT else str(error)
    if not diagnoses:
        raise Error("\n".join(refused.values()))
    points = problem.domain.sample(_PROBES, np.random.default_rng(0))
    truth = _solution(problem, points)
    errors = (None if truth is None else relative_size(d.predict(points) - truth, truth) for d in diagnoses)
    return Ranking(tuple(sorted(map(Entry, diagnoses, errors, strict=True), key=_score)), refused)


def _solution(problem: Problem, points: np.ndarray) -> np.ndarray | None:
    # A solution that falls short is not used. The filter stays, and is for this caller alone, since `catch_warnings`
    # would swap the filters of all threads.
    warnings.filterwarnings("ignore", category=FallsShort, module=__name__)
    with unless_refused():
        fit = solve(problem)
        if fit.report.error < _TRUSTED and (values := fit.predict(points)).any():
            return values
    return None


def _score(entry: Entry) -> float:
    return entry.diagnosis.loss_left if entry.error is None else entry.error


def _cells(entry: Entry) -> tuple[str, ...]:
    diagnosis = entry.diagnosis
    needed = diagnosis.eta_for(WANTED)
    return (
        diagnosis.label,
        "unknown" if entry.error is None else f"{entry.error:.2g}",
        f"{diagnosis.loss_left:.2g}",
        "-" if diagnosis.is_exact else f"{diagnosis.q:.3g}",
        f"{diagnosis.boundary.q:.3g}",
        "-" if diagnosis.is_exact else str(diagnosis.interior.modes_learnt),
        "-" if diagnosis.is_exact else f"{needed:.2g}" if math.isfinite(needed) else "none",
        f"{diagnosis.quadrature_error:.0e}",
    )
