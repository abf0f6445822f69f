"""Numerical evidence against a kernel: a singular diagonal, a lack of symmetry, a negative eigenvalue."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import mpmath
import sympy
from sympy import Matrix, Rational

from derive.operator import Equation, Operator, Orders, stencil
from derive.proof.regions.loci import unknown_functions
from derive.proof.regions.numerics import Evaluator, ExactPoint, NoValue, Number, generic
from derive.proof.regions.sites import Sites
from derive.verification.residuals import witness_at
from derive.verification.verdict import Witness

_GUARD_DIGITS = 25
_STEP_DIGITS = 12
"""Limits on the diagonal are taken over a step this many digits below every scale of the kernel, and its square."""
_GRAMS = ((8, Rational(1, 4)), (20, Rational(1, 200)))
"""How many rows a Gram matrix has and how far its points spread, in the order they are tried."""


class TwoPointFunction:
    """A matrix function of two points, evaluated at and around sites on the diagonal."""

    def __init__(self, matrix: Matrix, sites: Sites) -> None:
        self._size, self._sites = matrix.rows, sites
        self._symbols = matrix.free_symbols | {*sites.pair.first, *sites.parameters}
        self._evaluate = Evaluator(matrix)
        self._has_strangers = any(unknown_functions(entry, sites.pair.symbols) for entry in matrix)
        self._direction = generic(random.Random(2), sites.pair.second, 0.5, 1)
        self._step_digits = _STEP_DIGITS + self._evaluate.longest
        poles = {locus.where for locus in sites.diagonal_loci}
        self._pole_order = sum(
            int(-2 * p.exp) + 1 for p in matrix.atoms(sympy.Pow) if p.base in poles and p.exp.is_Rational and p.exp < 0
        )

    def everywhere(self, search: Callable[[ExactPoint], Witness | None], setting: ExactPoint) -> Witness | None:
        """The first region's witness, if each region has one: a kernel is refuted only if it holds on none.

        In a domain, which a verdict must cover whole, one witness is enough.
        """
        sites = self._sites
        if sites.domain:
            return next(filter(None, (_tried(search, site) for site in sites.regions(setting))), None)
        if self._has_strangers or (all_sites := sites.every_region(setting)) is None:
            return None
        witnesses = []
        for site in (*sites.regions(setting)[:1], *(all_sites if len(all_sites) > 1 else ())):
            try:
                witnesses.append(search(site))
            except NoValue:
                if not sites.is_on_a_cut(site):
                    return None
            if None in witnesses:
                return None
        return witnesses[0] if witnesses else None

    def boogaart(self, operator: Operator, site: ExactPoint) -> Witness | None:
        """A diagonal entry of O_x O_x' k whose limit on the diagonal, by divided differences, is not zero."""
        digits = self._digits(2 * operator.order)
        for row in operator.rows:
            with mpmath.workdps(digits):
                coarse, fine = (self._variance(row, site, step, digits) for step in self._steps)
                if abs(coarse - fine) < 1e-6 * abs(fine):
                    return self._witness("O_x O_x' k at x' = x", site, fine)
        return None

    def roughness(self, order: int, site: ExactPoint) -> Witness | None:
        """The first derivative, up to `order`, whose values on the two sides of the diagonal do not draw together."""
        for n in range(order + 1):
            with mpmath.workdps(self._digits(n)):
                coarse, fine = (
                    self._difference(site, n, step) - self._difference(site, n, -2 * step) for step in self._steps
                )
            for wide, narrow in zip(coarse, fine, strict=True):
                if abs(narrow) > max(1e-3 * abs(wide), _noise(self._evaluate.digits)):
                    name = f"derivative {n} of k" if n else "k"
                    return self._witness(
                        f"the change of {name} within 1e-{2 * self._step_digits - 1} of x' = x", site, narrow
                    )
        return None

    def asymmetry(self, site: ExactPoint) -> Witness | None:
        here, there = self._sites.near(site, 2, Rational(1, 4), strictly=True)
        point, digits = self._sites.joined(here, there), self._evaluate.digits
        with mpmath.workdps(digits):
            forth, back = (self._matrix(self._evaluate(p, digits)) for p in (point, self._sites.joined(there, here)))
            gap = max(forth - back.H, key=abs)
            if abs(gap) <= mpmath.norm(forth, 1) * _noise(digits):
                return None
        return witness_at("k(x, x') - conj k(x', x)", point, gap, self._symbols)

    def negative_eigenvalue(self, site: ExactPoint) -> Witness | None:
        for rows, spread in _GRAMS:
            points = self._sites.near(site, max(rows // self._size, 4), spread, strictly=True)
            digits = self._evaluate.digits + 4 * rows
            with mpmath.workdps(digits):
                lowest = _lowest_if_negative(self._gram(points, digits), _noise(digits))
            if lowest is not None:
                quantity = f"the least eigenvalue of the Gram matrix of {len(points)} points"
                witness = self._witness(quantity, site, lowest)
                return replace(witness, gram_points=tuple(tuple(p[x] for x in self._sites.pair.first) for p in points))
        return None

    def _beside(self, site: ExactPoint, step: Rational, digits: int) -> list[Number]:
        return self._evaluate({**site, **{x: site[x] + step * d for x, d in self._direction.items()}}, digits)

    @property
    def _steps(self) -> list[Rational]:
        return [Rational(1, 10 ** (k * self._step_digits)) for k in (1, 2)]

    def _digits(self, order: int) -> int:
        """Enough for differences of that order, after any poles on the diagonal have cancelled."""
        return self._evaluate.digits + 2 * self._step_digits * (order + self._pole_order + 1)

    def _witness(self, quantity: str, site: ExactPoint, value: Number) -> Witness:
        return witness_at(quantity, site, value, self._symbols - set(self._direction))

    def _difference(self, site: ExactPoint, order: int, step: Rational) -> mpmath.matrix:
        """The divided difference of every entry, away from the diagonal on one side."""
        values = (c * mpmath.matrix(self._beside(site, (k + 1) * step, mpmath.mp.dps)) for (k,), c in stencil((order,)))
        return sum(values, mpmath.zeros(self._size**2, 1)) * (mpmath.mpf(step.q) / step.p) ** order

    def _variance(self, row: Equation, site: ExactPoint, step: Rational, digits: int) -> Number:
        """Of one equation's residual, if the kernel were a covariance."""
        first, second = self._sites.pair.first, self._sites.pair.second
        coefficients = Evaluator(term.coefficient for term in row.terms)(site, digits)
        weights: dict[tuple[int, Orders], Number] = defaultdict(int)
        for term, coefficient in zip(row.terms, coefficients, strict=True):
            for shifts, count in stencil(term.orders):
                weights[term.unknown, shifts] += count * coefficient * step.q ** sum(term.orders)
        total = mpmath.mp.zero
        for ((i, here), left), ((j, there), right) in product(weights.items(), repeat=2):
            point = {**site, **{x: site[x] + n * step for x, n in zip(first, here, strict=True)}}
            point |= {x: site[x] + n * step for x, n in zip(second, there, strict=True)}
            total += left * mpmath.conj(right) * self._beside(point, step, digits)[i * self._size + j]
        return total

    def _matrix(self, entries: Sequence[Number]) -> mpmath.matrix:
        return mpmath.matrix(list(sympy.utilities.iterables.reshape(list(entries), [self._size])))

    def _gram(self, points: Sequence[ExactPoint], digits: int) -> mpmath.matrix:
        size = self._size
        gram = mpmath.zeros(len(points) * size)
        for i, here in enumerate(points):
            for j, there in enumerate(points[: i + 1]):
                point = self._sites.joined(here, there)
                if i == j and self._sites.diagonal_loci:
                    block = self._matrix(self._beside(point, Rational(1, 10**digits), (self._pole_order + 2) * digits))
                else:
                    block = self._matrix(self._evaluate(point, digits + 30))
                gram[j * size : (j + 1) * size, i * size : (i + 1) * size] = block.H
                gram[i * size : (i + 1) * size, j * size : (j + 1) * size] = block
        return (gram + gram.H) / 2


def _tried(search: Callable[[ExactPoint], Witness | None], site: ExactPoint) -> Witness | None:
    with suppress(NoValue):
        return search(site)
    return None


def _noise(digits: int) -> Number:
    """The relative size below which a value computed with so many digits is no evidence."""
    return mpmath.mpf(10) ** (_GUARD_DIGITS - digits)


def _lowest_if_negative(gram: mpmath.matrix, tolerance: Number) -> Number | None:
    """Cholesky's method is the quick test; eigenvalues are found only for the report."""
    margin = tolerance * mpmath.mnorm(gram, 1)
    try:
        mpmath.cholesky(gram + margin * mpmath.eye(gram.rows), tol=0)
    except ValueError, ZeroDivisionError:
        lowest = min(mpmath.eigh(gram, eigvals_only=True))
        return lowest if lowest < -margin else None
    return None
