"""Training: `fit` on measurements, and `solve` on boundary and initial conditions."""

from codegen.harness.api import fit, solve
from codegen.harness.report.result import Fit, Report

__all__ = ["Fit", "Report", "fit", "solve"]
