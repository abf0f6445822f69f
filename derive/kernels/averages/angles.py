"""A uniform angle that enters only by its sine and cosine is a direction in the plane."""

from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol, cos, pi, sin

from derive.kernels.averages.sphere import sphere_average
from derive.kernels.averages.terms import NoClosedForm, terms_of
from derive.priors import Uniform


@dataclass(frozen=True)
class Circle:
    """An average over an angle, written as one over a unit vector."""

    expression: Expr
    """The integrand in terms of `direction`."""
    direction: tuple[Symbol, Symbol]
    whole: bool
    """Whether the angle makes whole turns. Half turns do as well where opposite directions give the same."""

    def average(self, expression: Expr) -> Expr:
        opposite = expression.xreplace({component: -component for component in self.direction})
        if not self.whole and any(sympy.expand(t.factor) != 0 for t in terms_of(expression - opposite, self.direction)):
            raise NoClosedForm
        return sphere_average(expression, self.direction)


def as_circle(expression: Expr, weight: Symbol, prior: Uniform) -> Circle | None:
    """None unless the weight is such an angle, inside another function. A plain phase needs no circle."""
    waves = {wave for wave in expression.atoms(sin, cos) if wave.free_symbols == {weight}}
    angles = {wave.args[0] for wave in waves}
    if len(angles) != 1 or not any(
        call.has(*waves) for call in expression.atoms(sympy.core.function.Application) - waves
    ):
        return None
    (angle,) = angles
    turns = angle.diff(weight) * (prior.high - prior.low) / (2 * pi)
    direction = sympy.Dummy(real=True), sympy.Dummy(real=True)
    replaced = expression.xreplace({cos(angle): direction[0], sin(angle): direction[1]})
    if not (2 * turns).is_Integer or replaced.has_free(weight):
        return None
    return Circle(replaced, direction, whole=bool(turns.is_Integer))
