"""Where an equation's coefficients jump. The zero test speaks of each side of a jump, and not of the jump itself."""

import sympy
from sympy.logic.boolalg import Boolean

from derive.operator import Operator
from derive.proof.regions.region import Region
from derive.proof.regions.smoothness import Findings, Survey

_STEPS = (sympy.Piecewise, sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod)
_SWITCHES = (*_STEPS, sympy.sign, sympy.Heaviside, sympy.DiracDelta)


def jumps(operator: Operator, survey: Survey) -> Findings:
    """Those that are not proved to miss the inside of the survey's domain."""
    found, strangers = survey.singularities(c for c in operator.coefficients if c.has(*_SWITCHES))
    steps = [stranger for stranger in strangers if isinstance(stranger, _STEPS)]
    return survey.findings((locus for locus in found if locus.kind == "kink" and locus.power == 0), steps)


def off_jumps(operator: Operator, region: Region) -> list[Boolean] | None:
    """The conditions of the region, narrowed to keep the jumps out. None if they are not all known."""
    found = jumps(operator, Survey(frozenset(operator.variables)))
    region.avoid(found.obstacles)
    return None if found.strangers else list(region.conditions)
