"""A kernel respelt so that it and its derivatives can be evaluated at x = x', where the usual spelling is 0/0."""

from collections.abc import Collection
from dataclasses import dataclass

import sympy
from sympy import Expr, Rational, S, Symbol, gamma, hyper

from derive.kernels.functions import Matern, Switch, one_sided

SERIES_TERMS = 14
"""With `REACH`, enough for a fourth derivative to keep nine digits on both sides of the switch."""
REACH = Rational(1, 2)
DIAGONAL_TERMS = 9
_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.erf, sympy.besselj, sympy.besseli, hyper)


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
    return sympy.factor_terms(base).as_independent(*variables, as_Add=False)[1]


def _touches_zero(square: Expr, variables: Collection[Symbol]) -> bool:
    if not square.is_polynomial(*variables):
        return False
    if square.is_nonnegative:
        return all(term.has_free(*variables) for term in sympy.Add.make_args(square))
    named = {variable.name: variable for variable in variables}
    diagonal = {named[name + "'"]: variable for name, variable in named.items() if name + "'" in named}
    return all(sympy.expand(part.xreplace(diagonal)) == 0 for part in (square, *map(square.diff, variables)))


def _in_radius(kernel: Expr, square: Expr) -> Expr:
    r = sympy.Dummy("r", positive=True)

    def in_r(base: Expr, exponent: Expr) -> Expr:
        ratio = sympy.factor_terms(base) / square
        is_radial = not ratio.has_free(*square.free_symbols) or _core(base, square.free_symbols) == square
        return ratio**exponent * r ** (2 * exponent) if is_radial else base**exponent

    radial = kernel.replace(sympy.Abs, lambda z: in_r(z**2, S.Half) if z.is_real else abs(z))
    radial = radial.replace(lambda p: p.is_Pow and p.base.is_Add, lambda p: in_r(*p.args)).xreplace({square: r**2})
    even = _cancelled(radial, r)
    if _is_even(even, r):
        return even.xreplace({r: sympy.sqrt(square)})
    if square.is_Pow:  # A modulus, which `one_sided` deals with.
        return kernel
    series = _taylor(radial, r)
    return series.radial(square) if series else kernel


def _cancelled(expression: Expr, r: Symbol) -> Expr:
    """Sines and Bessel functions of r as a power times an entire series, so that the power can cancel."""
    rewritten = expression.replace(lambda f: f.is_Function and _vanishes_with(f.args[-1], r), _as_series)
    return sympy.factor_terms(sympy.expand_power_base(rewritten, force=True))


def _vanishes_with(argument: Expr, r: Symbol) -> bool:
    return isinstance(argument, Expr) and argument.has(r) and not (argument / r).has(r)


def _as_series(call: Expr) -> Expr:
    z, three_halves = call.args[-1], Rational(3, 2)
    turn = -1 if isinstance(call, sympy.sin | sympy.cos | sympy.besselj) else 1
    match call:
        case sympy.sin() | sympy.sinh():
            return z * hyper([], [three_halves], turn * z**2 / 4)
        case sympy.cos() | sympy.cosh():
            return hyper([], [S.Half], turn * z**2 / 4)
        case sympy.besselj() | sympy.besseli() if call.order.is_nonnegative:
            return (z / 2) ** call.order / gamma(call.order + 1) * hyper([], [call.order + 1], turn * z**2 / 4)
        case sympy.besselk() if not call.order.is_nonpositive:
            return z**-call.order * Matern(call.order, z**2)
        case sympy.erf():
            return 2 * z / sympy.sqrt(sympy.pi) * hyper([S.Half], [three_halves], -(z**2))
    return call


def _is_even(expression: Expr, r: Symbol) -> bool:
    """Whether r occurs only as r^2, r^4, ..., and never alone in a denominator."""
    even = {p: S.One for p in expression.atoms(sympy.Pow) if p.base == r and p.exp.is_even and p.exp > 0}
    return not expression.xreplace(dict.fromkeys(even, sympy.Dummy())).has(r)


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
    series = _taylor(along, d)
    return series.signed(line).xreplace(shown) if series else kernel


@dataclass(frozen=True)
class _Series:
    """`closed` as a function of `r`, and the polynomial that stands in for it where `rate` * r^2 < REACH^2."""

    closed: Expr
    r: Symbol
    coefficients: list[Expr]
    rate: Expr | None
    """None if the series is trusted only at r = 0 itself."""

    def radial(self, square: Expr) -> Expr:
        near, step_aside = self._near(square)
        at_zero = Switch(-square)
        even = sum(c * (near * square) ** n for n, c in enumerate(self.coefficients[::2]))
        root = sympy.sqrt(near * square + 1 - near * (1 - at_zero))
        odd = sum(c * root ** (2 * n + 1) for n, c in enumerate(self.coefficients[1::2])) if self.rate else 0
        far = self.closed.xreplace({self.r: sympy.sqrt(square + near * step_aside)})
        return near * (even + (1 - at_zero) * odd) + (1 - near) * far

    def signed(self, line: Expr) -> Expr:
        near, step_aside = self._near(line**2)
        series = sum(c * (near * line) ** n for n, c in enumerate(self.coefficients))
        return near * series + (1 - near) * self.closed.xreplace({self.r: line + near * sympy.sqrt(step_aside)})

    def _near(self, square: Expr) -> tuple[Expr, Expr]:
        """Where the series is used, and a shift of r^2 that keeps the unused closed form finite there."""
        return (Switch(REACH**2 - self.rate * square), 1 / self.rate) if self.rate else (Switch(-square), S.One)


def _taylor(closed: Expr, r: Symbol) -> _Series | None:
    """None if the function is unbounded at r = 0, or SymPy finds no series."""
    rate = _rate(closed, r)
    count = SERIES_TERMS if rate else DIAGONAL_TERMS
    try:
        coefficients = _coefficients(_near_zero(closed, r), r, count)
    except (NotImplementedError, ValueError, sympy.PoleError):
        return None
    return _Series(closed, r, coefficients, rate)


def _rate(closed: Expr, r: Symbol) -> Expr | None:
    """The square of the fastest rate at which the function varies with r, if it is built of entire functions."""
    calls = [call for call in closed.atoms(sympy.Function) if call.has(r)]
    branching = any(p.base != r and p.has(r) and not (p.exp.is_Integer and p.exp > 0) for p in closed.atoms(sympy.Pow))
    if branching or not calls or not all(isinstance(f, _ENTIRE) and f.args[-1].is_polynomial(r) for f in calls):
        return None
    terms = {term for call in calls for term in sympy.Poly(call.args[-1], r).terms()}
    return sympy.Add(*{(c * c.xreplace({sympy.I: -sympy.I})) ** Rational(1, n) for (n,), c in terms if n})


def _coefficients(closed: Expr, r: Symbol, count: int) -> list[Expr]:
    """Terms with logarithms or fractional powers are left out: they and their usable derivatives vanish at 0."""
    plain, parts = {}, closed.atoms(sympy.Add, sympy.Function)
    for part in sympy.ordered(parts):
        if not part.has(r) and part.free_symbols:
            plain[part] = sympy.Dummy(positive=part.is_positive or None)
    coefficients = [S.Zero] * count
    for term in sympy.Add.make_args(sympy.expand(closed.xreplace(plain).series(r, 0, count).removeO())):
        coefficient, power = term.xreplace({sympy.log(r): S.One}).as_coeff_exponent(r)
        if power < 0 or (power == 0 and term.has(r)):
            raise sympy.PoleError
        if not term.has(sympy.log(r)) and power.is_Integer and power < count:
            coefficients[power] += coefficient
    return [sympy.factor(c).xreplace({dummy: part for part, dummy in plain.items()}) for c in coefficients]


def _near_zero(closed: Expr, r: Symbol) -> Expr:
    """The function for small r, spelt so that SymPy can expand it."""

    def turned(ratio: Expr) -> Expr:
        leg = sympy.factor_terms(ratio * r)
        if leg.has(r) or not ratio.has(r):
            return sympy.atan(ratio)
        return sympy.pi * (Switch(leg) - S.Half) - sympy.atan(r / leg)

    return one_sided(closed).replace(Switch, lambda z: Switch(z.subs(r, 0))).replace(sympy.atan, turned)
