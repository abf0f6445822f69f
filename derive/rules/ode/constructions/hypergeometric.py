"""The generalised hypergeometric equation, to which all the special functions here belong, and its series."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

import sympy
from sympy import Expr, S

from derive.functions import hyperu
from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.rational import T
from derive.rules.ode.algebra.wronskian import gauge
from derive.rules.ode.basis import OdeBasis, fractional, no_pole_of_gamma, nonzero
from derive.rules.ode.branches import Site, plain


@dataclass(frozen=True)
class Hypergeometric:
    """prod(z D - e) Y = z prod(z D + a) Y, for e in `exponents` and a in `upper`, with z a function of T."""

    upper: tuple[Expr, ...]
    exponents: tuple[Expr, ...]
    z: Expr

    @property
    def order(self) -> int:
        return len(self.exponents)

    @property
    def name(self) -> str:
        shape = len(self.upper), self.order - 1
        names = {(0, 1): "Bessel's", (1, 1): "Kummer's", (2, 1): "Gauss's"}
        return f"{names.get(shape, 'the hypergeometric {}F{}'.format(*shape))} equation"

    @property
    def complement(self) -> Expr:
        return sympy.factor(1 - self.z)

    def lifted(self, bases: Iterable[OdeBasis], ode: Ode) -> Iterator[OdeBasis]:
        """Solutions Y of this equation as solutions of `ode`, which is its pull-back by z."""
        if possible := [basis for basis in bases if basis.is_possible]:
            factor, scale = self._gauge(ode), sympy.factor(self.z.diff(T)).as_independent(T, as_Add=False)[0]
            yield from (basis.times(factor).provided(nonzero(scale)) for basis in possible)

    def _gauge(self, ode: Ode) -> Expr:
        total, n, site = sum(self.exponents), self.order, ode.site
        wronskian = site.raised(self.z, total - n * (n - 1) // 2)
        if len(self.upper) == n:
            wronskian *= site.raised(self.complement, -total - sum(self.upper))
        elif len(self.upper) == n - 1:
            wronskian *= sympy.exp(self.z)
        return gauge(ode, wronskian, self.z)

    def parameters(self, index: int) -> tuple[list[Expr], list[Expr]]:
        """Of the series that starts with the given exponent."""
        e = self.exponents[index]
        others = self.exponents[:index] + self.exponents[index + 1 :]
        return [plain(a + e) for a in self.upper], [plain(1 + e - f) for f in others]

    def series(self, index: int, site: Site) -> Expr:
        upper, lower = self.parameters(index)
        return site.raised(self.z, self.exponents[index]) * (S.One if 0 in upper else sympy.hyper(upper, lower, self.z))


def series_bases(equation: Hypergeometric, site: Site) -> Iterator[OdeBasis]:
    """One series for each exponent; then, for second order, pairs that survive an integer difference of exponents."""
    value = site.value(equation.z)
    if len(equation.upper) == equation.order and (value - 1).is_nonnegative:
        return  # on the cut, which another match avoids
    apart = tuple(fractional(e - f) for e, f in combinations(equation.exponents, 2))
    if equation.order == 2 or sympy.false in apart:
        yield _free_of_logarithms(equation, site)
    if sympy.false not in apart:
        yield OdeBasis(tuple(equation.series(k, site) for k in range(equation.order)), equation.name, apart)
    if equation.order == 2 and equation.upper and not value.is_nonpositive:
        yield _with_outer_solution(equation, site)


def _free_of_logarithms(equation: Hypergeometric, site: Site) -> OdeBasis:
    """Too few for a basis. But they may be all that is regular at z = 0, and they ask the least of the parameters."""
    distinct = {e: k for k, e in enumerate(equation.exponents)}.values() if equation.order > 2 else [0]
    defined = {k: tuple(map(no_pole_of_gamma, equation.parameters(k)[1])) for k in distinct}
    kept = [k for k, conditions in defined.items() if sympy.false not in conditions]
    basis = OdeBasis(tuple(equation.series(k, site) for k in kept), equation.name, sum((defined[k] for k in kept), ()))
    return basis.provided(nonzero(*(e - f for e, f in combinations((equation.exponents[k] for k in kept), 2))))


def _with_outer_solution(equation: Hypergeometric, site: Site) -> OdeBasis:
    """The series of the larger exponent, with Tricomi's U or Gauss's series at 1.

    The Wronskian is a multiple of the gamma functions of the lower parameters over those of the upper ones.
    """
    upper, lower = equation.parameters(0)
    if len(upper) == 1:
        outer = hyperu(*upper, *lower, equation.z)
    else:
        lower.append(plain(sum(upper) - lower[0] + 1))
        outer = sympy.hyper(upper, lower[1:], equation.complement)
    solutions = equation.series(0, site), site.raised(equation.z, equation.exponents[0]) * outer
    return OdeBasis(solutions, equation.name, tuple(map(no_pole_of_gamma, upper + lower)))
