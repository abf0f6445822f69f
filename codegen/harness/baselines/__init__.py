"""Ranftl's experiment for any equation: ordinary and physics-informed networks beside an exact one."""

from codegen.harness.baselines.comparison import Comparison, compare
from codegen.harness.baselines.experiments import Sampling
from codegen.harness.baselines.networks import Training

__all__ = ["Comparison", "Sampling", "Training", "compare"]
