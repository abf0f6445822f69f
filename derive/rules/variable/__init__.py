"""Scalar partial differential equations with variable coefficients."""

from derive.rules.variable.characteristics import characteristics
from derive.rules.variable.separation import separation_of_variables
from derive.rules.variable.straightening import change_of_variables

__all__ = ["change_of_variables", "characteristics", "separation_of_variables"]
