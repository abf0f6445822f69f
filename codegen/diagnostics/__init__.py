"""What a physics-informed network will learn, before it is trained.

The network minimises eta * integral of |L f - source|^2 + eta_boundary * integral of |misfit of the conditions|^2
over Lebesgue measures, with a Gaussian prior on f. With n points of noise variance s^2, eta = n / (s^2 |domain|).
"""

from codegen.diagnostics import toy
from codegen.diagnostics.api import diagnose, langevin, rank, regress
from codegen.diagnostics.diagnosis import Diagnosis
from codegen.diagnostics.ranking import Ranking
from codegen.diagnostics.regression import Regression
from codegen.diagnostics.spectrum import Spectrum
from codegen.diagnostics.training import Training

__all__ = [
    "Diagnosis",
    "Ranking",
    "Regression",
    "Spectrum",
    "Training",
    "diagnose",
    "langevin",
    "rank",
    "regress",
    "toy",
]
