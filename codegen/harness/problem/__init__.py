"""What is to be solved: an equation with its domain, conditions, data and unknown coefficients, as rows."""

from codegen.harness.problem.conditions import Condition
from codegen.harness.problem.observations import Observations
from codegen.harness.problem.problem import Problem
from codegen.harness.problem.reading import ProblemSource, read_problem

__all__ = ["Condition", "Observations", "Problem", "ProblemSource", "read_problem"]
