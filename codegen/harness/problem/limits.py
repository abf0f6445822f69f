"""What `fit` and `solve` refuse at once: numbers that double precision cannot hold, and Dirac deltas."""

from dataclasses import replace

import numpy as np
import sympy
from sympy import Expr

from codegen.checks import LARGEST
from codegen.geometry.domain import Domain
from derive.errors import Error
from derive.numeric.survey import survey
from derive.numeric.values import evaluate
from derive.operator import Equation, Operator

_RESOLUTION = 1e-12
"""The least extent of a domain, as a share of its distance from the origin."""


def check_extent(operator: Operator, domain: Domain, subject: str = "the domain") -> None:
    """Derivatives divide by powers of the extent, and measures multiply them."""
    order = max(operator.order, len(operator.coords), 2)
    limit = LARGEST ** (1 / order)
    for name, (low, high) in zip(domain.coords, domain.box, strict=True):
        if not 1 / limit <= (extent := float(high) - float(low)) <= limit:
            raise Error(
                f"along {name}, the extent of {subject} is {extent:.3g}, and for this equation it must lie between "
                f"{1 / limit:.0e} and {limit:.0e}; measure {name} in another unit"
            )
        if extent < _RESOLUTION * max(abs(low), abs(high)):
            raise Error(
                f"along {name}, the extent of {subject} is {extent:.3g}, which is lost in rounding beside "
                f"{low:.3g}; measure {name} from there"
            )


def without_deltas(operator: Operator, domain: Domain) -> Operator:
    """Less the Dirac deltas outside the domain. One inside is refused, since smooth neurons would ignore it."""

    def cleared(part: Expr, meaning: str) -> Expr:
        deltas = part.atoms(sympy.DiracDelta)
        for delta in deltas:
            if (point := _acts_at(delta, part, operator, domain)) is not None:
                near = f" near {domain.describe(point)}" if point.size else ""
                raise Error(f"the equation holds {delta}{near}: {meaning}, which is not supported; {advice}")
        return part.xreplace(dict.fromkeys(deltas, sympy.S.Zero))

    def equation(row: Equation) -> Equation:
        materials = "a coefficient that jumps, as between two materials, is differentiated"
        terms = {(t.unknown, t.orders): cleared(t.coefficient, materials) for t in row.terms}
        return Equation.of(terms, cleared(row.source, "a point or line source"))

    advice = "treat each side of that place as a problem of its own, or smooth the jump, as with tanh"
    if not any(part.has(sympy.DiracDelta) for part in operator.parts):
        return operator
    return replace(operator, rows=tuple(map(equation, operator.rows)))


def _acts_at(delta: sympy.DiracDelta, part: Expr, operator: Operator, domain: Domain) -> np.ndarray | None:
    """A point of the closed domain at which the delta adds to `part`; an empty one if that depends on a parameter."""
    level, variables, inside, mark = delta.args[0], operator.variables, domain.interior, sympy.Dummy()
    if not level.free_symbols <= set(variables):
        return np.empty(0)
    strength = part.xreplace(dict.fromkeys(part.atoms(sympy.DiracDelta), sympy.S.One) | {delta: mark}).diff(mark)
    strength = strength.xreplace(dict.fromkeys(operator.parameters, sympy.E))
    cells = survey([sympy.sign(level), strength], variables, lambda unit: inside.mapped(unit).points, inside.dimension)
    nodes = inside.mapped(cells.samples()[0])
    points = nodes.points[(nodes.weights > 0) & (evaluate(strength, variables, nodes.points) != 0)]
    if not len(points):
        return None
    values = evaluate(level, variables, points).real
    is_clear = np.nanmin(values) * np.nanmax(values) > 0 and np.nanmin(abs(values)) > 1e-9 * np.nanmax(abs(values))
    return None if is_clear else points[np.nanargmin(abs(values))]
