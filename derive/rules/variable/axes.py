"""Solutions at the singular points of a coordinate system: an axis, and the poles of a sphere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from derive.functions import ultraspherical, whole_power
from derive.rules.constant.signs import square_root
from derive.rules.variable.place import Place
from derive.rules.variable.splitting import SeparatedOde


@dataclass(frozen=True)
class Latitude:
    """y'' + c cot(x) y' + (λ - μ / sin(x)²) y = 0, where λ is linear in a free `constant` or its square."""

    x: Symbol
    c: Expr
    mu: Expr
    eigenvalue: Expr
    constant: Symbol

    def indicial(self, exponent: Expr) -> Expr:
        return exponent * (exponent + self.c - 1) - self.mu

    def order(self, values: Mapping[Symbol, Expr]) -> Expr:
        """The larger exponent at the poles."""
        return _larger_root(self.c - 1, self.mu.xreplace(values))

    def constant_for(self, degree: Expr) -> Expr:
        level, own = self.eigenvalue.as_independent(self.constant, as_Add=True)
        factor, power = own.as_coeff_exponent(self.constant)
        value = (degree * (degree + self.c) - level) / factor
        return value if power == 1 else square_root(value)

    def harmonic(self, values: Mapping[Symbol, Expr]) -> Expr:
        """The solution that is regular at both poles, for a degree that exceeds the order by a whole number."""
        order, degree = self.order(values), _larger_root(self.c, self.eigenvalue.xreplace(values))
        return sympy.sin(self.x) ** order * ultraspherical(degree - order, order + self.c / 2, sympy.cos(self.x))


def _larger_root(b: Expr, c: Expr) -> Expr:
    """Of s (s + b) = c."""
    return sympy.expand(square_root(sympy.expand(c + b**2 / 4)) - b / 2)


def latitude(place: Place, ode: SeparatedOde, constants: Sequence[Symbol]) -> Latitude | None:
    x = place.variables[ode.axis]
    if ode.order != 2 or not ode.coefficients[1].has(sympy.sin, sympy.cot, sympy.tan):
        return None
    c = place.without(ode.coefficients[1] * sympy.tan(x))
    mu = place.without(ode.coefficients[0].diff(x) * sympy.sin(x) ** 3 / (2 * sympy.cos(x)))
    if c is None or mu is None or not c.is_positive:
        return None
    eigenvalue = sympy.expand(ode.coefficients[0].subs(x, sympy.pi / 2) + mu)
    for constant in constants:
        factor, power = eigenvalue.as_independent(constant, as_Add=True)[1].as_coeff_exponent(constant)
        if power in (1, 2) and not factor.has(constant) and not mu.has(constant):
            return Latitude(x, c, mu, eigenvalue, constant)
    return None


def indicial_polynomial(ode: SeparatedOde, x: Symbol, exponent: Symbol) -> Expr:
    """Frobenius's, at x = 0. It is not finite if that point is an irregular one."""
    limits = (sympy.cancel(c * x ** (ode.order - k)).subs(x, 0) for k, c in enumerate(ode.coefficients))
    return sympy.Add(*(limit * sympy.expand_func(sympy.ff(exponent, k)) for k, limit in enumerate(limits)))


def entire_form(solution: Expr, x: Symbol) -> Expr:
    """A multiple of the solution in which J or I is a power of x times 0F1, so that no 0/0 is left on the axis."""
    bessels = [f for f in sympy.Mul.make_args(solution) if isinstance(f, sympy.besselj | sympy.besseli)]
    if len(bessels) != 1 or solution == bessels[0]:
        return solution
    (bessel,) = bessels
    sign = -1 if isinstance(bessel, sympy.besselj) else 1
    series = sympy.hyper([], [bessel.order + 1], sign * bessel.argument**2 / 4)
    power = bessel.argument.as_independent(x, as_Add=False)[1]
    return sympy.powsimp(solution / bessel * sympy.powdenest(power**bessel.order, force=True)) * series


def with_whole_powers(solution: Expr) -> Expr:
    """The derivative m x^(m - 1) is 0 times infinity at m = x = 0, unless the power knows that m is whole."""
    return solution.replace(
        lambda part: part.is_Pow and part.exp.has(sympy.floor) and part.exp.is_integer and part.exp.is_nonnegative,
        lambda part: whole_power(*part.args),
    )
