"""The factor that joins an equation to a standard one. Abel's formula gives it, whatever steps led there."""

import sympy
from sympy import Expr, S

from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.rational import T
from derive.rules.ode.algebra.rational_integral import rational_integral


def gauge(ode: Ode, wronskian: Expr, variable: Expr = T) -> Expr:
    """g such that y = g Y(variable), given the Wronskian of Y's equation, written in T."""
    n = ode.order
    own = rational_integral(-ode.coefficients[-2]).exponential(ode.site)
    speed = sympy.factor(variable.diff(T))
    return ode.site.raised(own / (wronskian * speed ** (n * (n - 1) // 2)), S.One / n)
