"""The part of a fitted field that answers the equation's source term."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from codegen.emit.methods import parameter_names
from codegen.harness.audit.misses import SHORT, equation_misses, error_in_words, explanation
from codegen.harness.audit.residual import field_at
from codegen.harness.basis import Workshop
from codegen.harness.fitting.trial import Fixed
from codegen.harness.linear import ratio, root_mean_square
from codegen.harness.result import FallsShort, Fit
from codegen.harness.solving.known import EXACT_EXPANSION, Known
from codegen.harness.solving.sources import answer_sources, expansion
from codegen.harness.solving.task import Task
from derive import Derivation


@dataclass
class Forcing:
    """Called for each trial value of the learnt parameters. An expansion keeps its waves from one call to the next."""

    derivation: Derivation
    seed: int
    latest: Known | None = None

    def __call__(self, workshop: Workshop) -> Fixed:
        if workshop.operator.is_homogeneous:
            return ()
        if workshop.operator.parameters and self.derivation.particular is not None:
            return [(workshop.particular(self.derivation.particular), np.ones(1))]
        task = Task.on(workshop, self.seed)
        self.latest = expansion(task, self.latest) if workshop.operator.parameters else answer_sources(task)
        return self.latest.parts

    def audited(self, fit: Fit, workshop: Workshop) -> Fit:
        """With what an expansion or a computed basis misses of the equation, which the posterior knows nothing of."""
        report, known = fit.report, self.latest
        if report.exact and (known is None or known.share is None):
            return fit
        values = {p.name: float(getattr(fit.model.given, name)) for p, name in parameter_names(fit.operator).items()}
        task = Task.on(workshop.at(values), self.seed)
        misses, residual = equation_misses(fit.model, task.problem, task.scales)
        worst = max(misses, key=lambda miss: miss.size)
        size = root_mean_square(field_at(fit.model, workshop.probes.numpy(force=True)) / task.scales.sizes)
        error = max(ratio(worst.size * task.spans.max(), size), residual)
        notes = (*report.notes, *(known.notes if known else ()))
        if falls_short := error > SHORT:
            cause = explanation(worst, task.problem.domain)
            notes = (f"the model falls short of its equation: {error_in_words(error)}. {cause}", *notes)
            warnings.warn(notes[0], FallsShort, stacklevel=5)
        report = replace(
            report,
            exact=report.exact and known is not None and known.is_exact and residual <= EXACT_EXPANSION,
            error=max(report.error, error),
            residual=residual,
            explains_data=report.explains_data and not falls_short,
            notes=notes,
            falls_short=falls_short,
        )
        return replace(fit, report=report)
