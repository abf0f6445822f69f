"""Boundary and initial value problems: an equation, a domain and conditions, turned into rows."""

from codegen.harness.problems.conditions import Condition
from codegen.harness.problems.domain import Domain
from codegen.harness.problems.expressions import equation_rows, evaluate
from codegen.harness.problems.mesh import Mesh, Nodes
from codegen.harness.problems.piece import Piece
from codegen.harness.problems.problem import Problem
from codegen.harness.problems.reading import ProblemSource, read_problem

__all__ = [
    "Condition",
    "Domain",
    "Mesh",
    "Nodes",
    "Piece",
    "Problem",
    "ProblemSource",
    "equation_rows",
    "evaluate",
    "read_problem",
]
