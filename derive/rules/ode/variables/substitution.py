"""Changes of variable, and of gauge, that make the coefficients rational."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import sympy
from sympy import Expr

from derive.rules.ode.algebra.equation import Ode, monic, rewritten
from derive.rules.ode.algebra.rational import Fraction, T, integer
from derive.rules.ode.branches import Powers, Site
from derive.rules.ode.variables.generators import FieldGenerator
from derive.rules.ode.variables.tower import DifferentialField, towers


@dataclass(frozen=True)
class Substitution:
    """T is the meaning of `generator`, a function of the site's variable."""

    generator: FieldGenerator
    site: Site

    @property
    def inner_site(self) -> Site:
        return Site(T, self.site.value(self.generator.meaning))

    @property
    def speed(self) -> Expr:
        return sympy.factor_terms(self.generator.meaning.diff(self.site.variable))

    def written(self, expression: Expr) -> Expr:
        """A function of T as one of x."""
        products = self.generator.products
        names = {T: self.generator.meaning, **self.generator.inverses}
        for node in expression.atoms(sympy.Pow, sympy.log):
            base = node.args[0]
            if (product := products.get(base, -products.get(-base, 0))) != 0:
                names[node] = self._power(product, node.exp) if node.is_Pow else self.site.logarithm(product)
        return expression.xreplace(names)

    def _power(self, product: Expr, exponent: Expr) -> Expr:
        return self.site.split(product)[0] ** exponent * self.site.raised(product, exponent)

    def tidied(self, solution: Expr) -> Expr:
        """Without a constant factor, and with half angles joined where their powers agree."""
        powers = self.site.split(solution)[1]
        if self.generator.argument is not None:
            half = self.generator.argument / 2
            sine, cosine = sympy.sin(half), sympy.cos(half)
            self._join(powers, sine, cosine, sympy.sin(2 * half))
            self._join(powers, cosine - sine, cosine + sine, sympy.cos(2 * half))
            self._join(powers, sympy.sinh(half), sympy.cosh(half), sympy.sinh(2 * half))
        if sympy.E in powers:
            powers[sympy.E] = powers[sympy.E].as_independent(self.site.variable, as_Add=True)[1]
        # Under an integer exponent the sign of a base is only a matter of looks.
        upright = [{self.site.upright(base) if e.is_Integer else base: e} for base, e in powers.items()]
        return sympy.Mul(*map(self.site.joined, upright))

    def _join(self, powers: Powers, first: Expr, second: Expr, product: Expr) -> None:
        one, two = (next((base for base in powers if base in (f, -f)), None) for f in (first, second))
        if one is not None and two is not None and sympy.expand(powers[one] - powers[two]) == 0:
            powers[self.site.positive(product)] += powers.pop(one)
            del powers[two]


@dataclass(frozen=True)
class RationalForm:
    """An equation with rational coefficients, and the substitution that gave it."""

    substitution: Substitution
    ode: Ode
    is_gauged: bool
    """Whether `ode` is only the normal form of the equation in T."""


def rational_forms(coefficients: Sequence[Expr], site: Site) -> Iterator[RationalForm]:
    seen = set()
    for tower in _all_towers(coefficients, site):
        for index in tower.variables:
            if (generator := tower.generators[index]).meaning not in seen:
                seen.add(generator.meaning)
                yield from _in_generator(tower, index, Substitution(generator, site))


def _in_generator(tower: DifferentialField, index: int, substitution: Substitution) -> Iterator[RationalForm]:
    speed = tower.rate(index)
    changed = rewritten(tower.elements, speed, derivative=tower.derivative)
    if direct := tower.rational_in(index, changed):
        yield RationalForm(substitution, Ode(tuple(direct), substitution.inner_site), False)
    elif len(changed) > 2 and (normal := tower.rational_in(index, _normal(changed, tower, speed))):
        yield RationalForm(substitution, Ode(tuple(normal), substitution.inner_site), True)


def _normal(coefficients: Sequence[Fraction], tower: DifferentialField, speed: Fraction | int) -> Sequence[Fraction]:
    shift = -coefficients[-2] / (len(coefficients) - 1)
    return rewritten(coefficients, shift=shift, derivative=lambda f: tower.derivative(f) / speed)


def _all_towers(coefficients: Sequence[Expr], site: Site) -> Iterator[DifferentialField]:
    first, *others = towers(coefficients, site.variable)
    yield from (first, *others)
    yield from chain.from_iterable(towers(coefficients, site.variable, j) for j in dict.fromkeys(_offsets(first)))


def _offsets(tower: DifferentialField) -> Iterator[int]:
    """For K = B^n: the integers j for which a coefficient of B^k D^k is a function of K B^j alone."""
    for index, generator in enumerate(tower.generators):
        if not generator.meaning.is_Pow or generator.argument is None or tower.used(tower.argument(index)) != [0]:
            continue
        base, given = tower.argument(index), monic(tower.elements)
        x, k = base.field.gens[0], base.field.gens[index]
        for coefficients in (given, _normal(given, tower, 1)):
            scaled = [c * base ** (len(coefficients) - 1 - n) for n, c in enumerate(coefficients)]
            for f in [f for f in scaled if index in tower.used(f)][:1]:
                if j := integer(base * f.diff(x) / (base.diff(x) * k * f.diff(k))):
                    yield j
