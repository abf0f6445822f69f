"""Ranftl's experiment for any equation: ordinary and physics-informed networks beside an exact one."""

from codegen.harness.baselines.comparison import Comparison, compare
from codegen.harness.baselines.networks import Training
from codegen.harness.baselines.tasks import Sampling

__all__ = ["Comparison", "Sampling", "Training", "compare"]
