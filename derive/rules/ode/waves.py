"""Exponentials of a phase, written as a reader would: powers for logarithms, cos and sin for imaginary rates."""

import sympy
from sympy import Expr

from derive.rules.ode.branches import constant_root, looks_negative


def waves(square: Expr, phase: Expr) -> tuple[Expr, Expr]:
    """Solutions of Y'' = square Y, at `phase`."""
    if looks_negative(square):
        angle = constant_root(-square) * phase
        return sympy.cos(angle), sympy.sin(angle)
    return growth(constant_root(square), phase), growth(-constant_root(square), phase)


def growth(rate: Expr, phase: Expr) -> Expr:
    """exp(rate * phase)."""
    parts = [term.as_independent(sympy.log, as_Add=False) for term in sympy.Add.make_args(phase)]
    return sympy.Mul(
        *(f.args[0] ** (rate * c) if isinstance(f, sympy.log) else sympy.exp(rate * c * f) for c, f in parts)
    )
