"""Where an equation's coefficients jump. The zero test speaks of each side of a jump, and not of the jump itself."""

import sympy

from derive.operator import Operator
from derive.proof.regions.smoothness import Findings, Survey

_STEPS = (sympy.Piecewise, sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod)
_SWITCHES = (*_STEPS, sympy.sign, sympy.Heaviside, sympy.DiracDelta)


def jumps(operator: Operator, survey: Survey) -> Findings:
    """Those that are not proved to miss the inside of the survey's domain."""
    found, strangers = survey.singularities(c for c in operator.coefficients if c.has(*_SWITCHES))
    steps = [stranger for stranger in strangers if isinstance(stranger, _STEPS)]
    return survey.findings((locus for locus in found if locus.kind == "kink" and locus.power == 0), steps)
