"""SymPy's integrator, within a budget and safe to call from any thread."""

import threading

import sympy
from sympy import Expr, Symbol
from sympy.integrals import manualintegrate

from derive.budget import OverBudget, budget

_STEPS = 2_500_000
"""Integrals that are found seldom spend a tenth of this. Most of the others would never end."""

_lock = threading.RLock()


def antiderivative(f: Expr, x: Symbol) -> Expr:
    """Unevaluated where none is found. Meijer's functions are not tried, since no rule could use what they give."""
    with _lock:
        try:
            with budget(_STEPS):
                return sympy.integrate(f, x, conds="none", meijerg=False)
        except OverBudget, NotImplementedError, sympy.PolynomialError:
            return sympy.Integral(f, x)
        finally:
            # The table lookup notes in these what it is working on, and gives up on any integrand that it finds there.
            manualintegrate._integral_cache.clear()
            manualintegrate._parts_u_cache.clear()
