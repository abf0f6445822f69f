"""Training: `fit` on measurements, and `solve` on boundary and initial conditions."""

from codegen.harness.fitting.api import fit
from codegen.harness.result import Fit, Report
from codegen.harness.solving.api import solve

__all__ = ["Fit", "Report", "fit", "solve"]
