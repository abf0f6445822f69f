"""Where an equation's coefficients jump. The zero test speaks of each side of a jump, and not of the jump itself."""

import sympy
from sympy.logic.boolalg import Boolean

from derive.operator import Operator
from derive.proof.regions.region import Region
from derive.proof.regions.smoothness import Findings, SmoothnessProver

_STEPS = (sympy.Piecewise, sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod)
_SWITCHES = (*_STEPS, sympy.sign, sympy.Heaviside, sympy.DiracDelta)


def jumps(operator: Operator, prover: SmoothnessProver) -> Findings:
    """Those that are not proved to miss the inside of the prover's domain."""
    found, unanalysed = prover.singularities(c for c in operator.coefficients if c.has(*_SWITCHES))
    steps = [function for function in unanalysed if isinstance(function, _STEPS)]
    return prover.findings((locus for locus in found if locus.kind == "kink" and locus.power == 0), steps)


def off_jumps(operator: Operator, region: Region) -> list[Boolean] | None:
    """The conditions of the region, narrowed to keep the jumps out. None if they are not all known."""
    found = jumps(operator, SmoothnessProver(frozenset(operator.variables)))
    region.avoid(found.obstacles)
    return None if found.unanalysed else list(region.conditions)
