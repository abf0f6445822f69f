"""Linear ODEs with variable coefficients, solved in closed form by transformation.

`variables` makes the coefficients rational, `constructions` solves the result with the tools of `algebra`, and
`choice` picks the basis that suits the interval.
"""

from derive.rules.ode.rule import closed_form_ode
from derive.rules.ode.solver import OdeSolutions, solve_ode

__all__ = ["OdeSolutions", "closed_form_ode", "solve_ode"]
