"""The part of a fitted field that answers the equation's source term."""

from dataclasses import dataclass, replace

import numpy as np

from codegen.harness.basis import Workshop
from codegen.harness.fitting.trial import Fixed
from codegen.harness.result import Fit
from codegen.harness.solving.known import Known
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

    def reported(self, fit: Fit) -> Fit:
        """With the expansion's error, if there was one."""
        if self.latest is None:
            return fit
        report = fit.report
        exact, notes = report.exact and self.latest.is_exact, (*report.notes, *self.latest.notes)
        return replace(fit, report=replace(report, exact=exact, notes=notes))
