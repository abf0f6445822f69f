"""The Taylor polynomial that stands in for a kernel near a removable singularity."""

from dataclasses import dataclass

import sympy
from sympy import Expr, Rational, S, Symbol, hyper

from derive.kernels.functions import Switch, one_sided

SERIES_TERMS = 14
"""With `REACH`, enough for a fourth derivative to keep nine digits on both sides of the switch."""
REACH = Rational(1, 2)
DIAGONAL_TERMS = 9
_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.erf, sympy.besselj, sympy.besseli, hyper)


@dataclass(frozen=True)
class Series:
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


def taylor(closed: Expr, r: Symbol) -> Series | None:
    """None if the function is unbounded at r = 0, or SymPy finds no series."""
    rate = _rate(closed, r)
    count = SERIES_TERMS if rate else DIAGONAL_TERMS
    try:
        _coefficients(
            near := _near_zero(closed, r), r, 1
        )  # A true pole shows at once, and a long series of it is slow.
        coefficients = _coefficients(near, r, count)
    except NotImplementedError, ValueError, sympy.PoleError:
        return None
    return Series(closed, r, coefficients, rate)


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
