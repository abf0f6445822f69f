"""A kernel respelt so that it and its derivatives can be evaluated at x = x', where the usual spelling is 0/0."""

from collections.abc import Collection

import sympy
from sympy import Expr, Rational, S, Symbol, gamma, hyper

from derive.functions import in_limit_form
from derive.kernels.functions import Matern, Switch, one_sided
from derive.kernels.half_integers import in_materns
from derive.kernels.recurrences import without_poles
from derive.kernels.series import taylor


def regular(kernel: Expr, variables: Collection[Symbol]) -> Expr:
    """The same function of `variables`, the coordinates of both points, without removable singularities.

    Radial functions that are even in r become functions of r^2. Others switch to their Taylor series near r = 0.
    """
    kernel = kernel.replace(sympy.sinc, lambda z: _spherical_bessel(S.Zero, z)).replace(sympy.jn, _spherical_bessel)
    for square in _vanishing_squares(kernel, variables):
        kernel = _in_radius(kernel, square)
    kernel = one_sided(kernel)
    for line in _vanishing_lines(kernel, variables):
        kernel = _across_line(kernel, line, variables)
    return kernel


def _spherical_bessel(order: Expr, z: Expr) -> Expr:
    lower = order + Rational(3, 2)
    return sympy.sqrt(sympy.pi) / 2 * (z / 2) ** order / gamma(lower) * hyper([], [lower], -(z**2) / 4)


def _vanishing_squares(kernel: Expr, variables: Collection[Symbol]) -> list[Expr]:
    """What stands under a root, under a modulus or in a denominator, touches zero, and goes no lower."""
    bases = {p.base for p in kernel.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0) and p.exp.is_Rational}
    bases |= {a.args[0] ** 2 for a in kernel.atoms(sympy.Abs) if not a.has(sympy.I)}
    cores = {_core(base, variables) for base in bases if base.has_free(*variables)}
    return list(sympy.ordered(core for core in cores if _touches_zero(core, variables)))


def _core(base: Expr, variables: Collection[Symbol]) -> Expr:
    return sympy.factor_terms(base, clear=True).as_independent(*variables, as_Add=False)[1]


def _touches_zero(square: Expr, variables: Collection[Symbol]) -> bool:
    if not square.is_polynomial(*variables):
        return False
    if square.is_nonnegative:
        return all(term.has_free(*variables) for term in sympy.Add.make_args(square))
    diagonal = _diagonal(variables)
    return all(sympy.expand(part.xreplace(diagonal)) == 0 for part in (square, *map(square.diff, variables)))


def _in_radius(kernel: Expr, square: Expr) -> Expr:
    r = sympy.Dummy("r", positive=True)

    def in_r(base: Expr, exponent: Expr) -> Expr:
        ratio = sympy.factor_terms(base, clear=True) / square
        is_radial = not ratio.has_free(*square.free_symbols) or _core(base, square.free_symbols) == square
        return ratio**exponent * r ** (2 * exponent) if is_radial else base**exponent

    radial = kernel.replace(sympy.Abs, lambda z: in_r(z**2, S.Half) if z.is_real else abs(z))
    radial = radial.replace(lambda p: p.is_Pow and p.base.is_Add, lambda p: in_r(*p.args)).xreplace({square: r**2})
    even = _cancelled(radial, r)
    if not _is_even(even, r) and not square.is_Pow:
        even = without_poles(in_materns(even, r, square, _diagonal(square.free_symbols)), r, square)
    if _is_even(even, r) and _is_bounded(even, r, square):
        return even.xreplace({r: sympy.sqrt(square)})
    if square.is_Pow:  # A modulus, which `one_sided` deals with.
        return kernel
    series = taylor(radial, r)
    return series.radial(square) if series else kernel


def _cancelled(expression: Expr, r: Symbol) -> Expr:
    """Sines and Bessel functions of r as a power times an entire series, so that the power can cancel."""
    rewritten = expression.replace(lambda f: f.is_Function and _vanishes_with(f.args[-1], r), _as_series)
    return sympy.factor_terms(sympy.expand_power_base(rewritten, force=True))


def _vanishes_with(argument: Expr, r: Symbol) -> bool:
    return isinstance(argument, Expr) and argument.has(r) and not (argument / r).has(r)


def _as_series(call: Expr) -> Expr:
    z = call.args[-1]
    match call:
        case sympy.sin() | sympy.sinh() | sympy.cos() | sympy.cosh():
            return in_limit_form(call)
        case sympy.besselj() | sympy.besseli() if call.order.is_nonnegative:
            return in_limit_form(call)
        case sympy.besselk() if not call.order.is_negative:
            return z**-call.order * Matern(call.order, z**2)
        case sympy.erf():
            return 2 * z / sympy.sqrt(sympy.pi) * hyper([S.Half], [Rational(3, 2)], -(z**2))
    return call


def _is_even(expression: Expr, r: Symbol) -> bool:
    """Whether r occurs only as r^2, r^4, ..., and never alone in a denominator."""
    even = {p: S.One for p in expression.atoms(sympy.Pow) if p.base == r and p.exp.is_even and p.exp > 0}
    return not expression.xreplace(dict.fromkeys(even, sympy.Dummy())).has(r)


def _is_bounded(expression: Expr, r: Symbol, square: Expr) -> bool:
    """Whether each Matérn function that is infinite at r = 0 has a factor that vanishes on the diagonal."""
    names = {call: sympy.Dummy() for call in expression.atoms(Matern) if call.has(r) and call.args[0].is_nonpositive}
    factors = (expression.xreplace(names).diff(name).xreplace({r: S.Zero}) for name in names.values())
    return all(sympy.expand(factor.xreplace(_diagonal(square.free_symbols))) == 0 for factor in factors)


def _diagonal(variables: Collection[Symbol]) -> dict[Symbol, Symbol]:
    named = {variable.name: variable for variable in variables}
    return {named[name + "'"]: variable for name, variable in named.items() if name + "'" in named}


def _vanishing_lines(kernel: Expr, variables: Collection[Symbol]) -> list[Expr]:
    bases = {_core(p.base, variables) for p in kernel.atoms(sympy.Pow) if p.exp.is_Integer and p.exp < 0}
    lines = (b for b in bases if b.has_free(*variables) and b.is_polynomial(*variables) and not b.has(sympy.I))
    return list(sympy.ordered(line for line in lines if sympy.total_degree(line, *variables) == 1))


def _across_line(kernel: Expr, line: Expr, variables: Collection[Symbol]) -> Expr:
    """Remove a singularity such as that of sin(d)/d, where d = `line` takes both signs."""
    d = sympy.Dummy("d", real=True)
    variable = next(iter(sympy.ordered(line.free_symbols & set(variables))))
    switches = {switch: sympy.Dummy(real=True) for switch in kernel.atoms(Switch)}
    along = kernel.xreplace(switches).xreplace({variable: sympy.expand(variable + (d - line) / line.diff(variable))})
    along = along.replace(lambda part: part.is_Add and part.is_polynomial(d) is True, sympy.factor)
    shown = {dummy: switch for switch, dummy in switches.items()}
    cancelled = _cancelled(along, d)
    if not any(p.base == d and p.exp.is_negative for p in cancelled.atoms(sympy.Pow)):
        return cancelled.xreplace({d: line} | shown)
    series = taylor(along, d)
    return series.signed(line).xreplace(shown) if series else kernel
