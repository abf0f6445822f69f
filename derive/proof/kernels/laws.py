"""The laws of a family's weights, each by its generating function E[exp(slopes · weights)].

Every mean of a polynomial times an exponential is a derivative of these, so three formulas are all that is trusted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import sympy
from sympy import Expr, Matrix, Rational, S, Symbol

from derive.family import Family
from derive.functions import confluent_limit
from derive.kernels.averages.terms import NoClosedForm
from derive.priors import Normal, Uniform, Weight
from derive.proof.zero import is_zero


@dataclass(frozen=True)
class Direction:
    """A uniform unit vector."""

    weights: tuple[Symbol, ...]

    def generating(self, slopes: Sequence[Expr]) -> Expr:
        return confluent_limit(Rational(len(slopes), 2), _square(slopes) / 4)


@dataclass(frozen=True)
class NullVector:
    """A normal vector w, and then a vector v that is uniform among those as long as w and at right angles to it.

    The moments of w + i v are those of the harmonic polynomials' reproducing kernels, whose sum this is.
    """

    weights: tuple[Symbol, ...]
    variance: Expr

    def generating(self, slopes: Sequence[Expr]) -> Expr:
        p, q = slopes[: len(slopes) // 2], slopes[len(slopes) // 2 :]
        across = confluent_limit(Rational(len(p) - 1, 2), self.variance**2 * _wedge(p, q) / 4)
        return sympy.exp(self.variance * _square(slopes) / 2) * across


type Law = Direction | NullVector


def gaussian(precision: Matrix, slopes: Sequence[Expr]) -> tuple[Expr, list[Expr]]:
    """E[exp(slopes · w + w · (1 - precision) w / 2)] for a standard normal w, and the pivots of `precision`.

    The weights are integrated one by one. Where the mean exists each pivot has a positive real part, so its root is the
    principal one. That also holds for a product of two pivots, or of real ones, but not of three complex ones.
    """
    vector = Matrix(len(slopes), 1, slopes)
    if precision.is_diagonal():
        pivots = radicands = [precision[k, k] for k in range(precision.rows)]
        exponent = sympy.Add(*(slope**2 / (2 * pivot) for slope, pivot in zip(slopes, pivots, strict=True)))
    else:
        minors = [sympy.expand(precision[:k, :k].det(method="berkowitz")) for k in range(precision.rows + 1)]
        pivots = [minor / before for before, minor in pairwise(minors)]
        radicands = pivots if len(pivots) > 2 and precision.has(sympy.I) else minors[-1:]
        exponent = vector.dot(precision.adjugate(method="berkowitz") * vector) / (2 * minors[-1])
    return sympy.exp(exponent) / sympy.Mul(*map(sympy.sqrt, radicands)), pivots


def in_plain_weights(family: Family) -> tuple[Family, list[Law]]:
    """The same random neurons, in the components of directions and null vectors, and in standard normal weights."""
    laws: list[Law] = []
    while found := _angle(family) or _normalised(family):
        family, law = found
        family = replace(family, weights=tuple(w for w in family.weights if w.symbol not in law.weights))
        laws.append(law)
    standard = {}
    for weight in family.weights:
        if not isinstance(weight.prior, Normal):
            raise NoClosedForm
        standard[weight.symbol] = weight.prior.mean + weight.prior.std * weight.symbol
    return _substituted(family, standard), laws


def _angle(family: Family) -> tuple[Family, Law] | None:
    """An angle that makes one turn, and enters only by its cosine and sine."""
    for weight in family.weights:
        if isinstance(weight.prior, Uniform) and weight.prior.high - weight.prior.low == 2 * sympy.pi:
            c, s = sympy.Dummy(real=True), sympy.Dummy(real=True)
            plain = _substituted(family, {sympy.cos(weight.symbol): c, sympy.sin(weight.symbol): s})
            if not _formulas(plain).has(weight.symbol):
                return replace(plain, weights=tuple(w for w in family.weights if w != weight)), Direction((c, s))
    return None


def _normalised(family: Family) -> tuple[Family, Law] | None:
    """Normal weights that are divided by a length. A formula in the new vector is guessed, and then proved."""
    formulas = _formulas(family)
    for square in sympy.ordered({p.base for p in formulas.atoms(sympy.Pow) if p.base.is_Add and p.exp.is_negative}):
        group = [weight for weight in family.weights if square.has(weight.symbol)]
        symbols, half = tuple(weight.symbol for weight in group), len(group) // 2
        w, n = symbols[:half], symbols[half:]
        if len(group) > 1 and square == _square(symbols) and _is_isotropic(group):
            law: Law = Direction(symbols)
            plain = _substituted(family, {square: S.One})
            meanings = {name: name / sympy.sqrt(square) for name in symbols}
        elif (
            len(w) == len(n) > 1
            and _is_isotropic(group[:half])
            and _is_isotropic(group[half:])
            and is_zero(square - _wedge(w, n))
        ):
            law, length = NullVector(symbols, vars(group[0].prior)["std"] ** 2), sympy.Dummy(positive=True)
            inner = Matrix(w).dot(n)
            plain = _substituted(family, {square: length**2, inner: S.Zero, _square(w): length})
            plain = _substituted(plain, {length: _square(w)})
            meanings = {b: (b * _square(w) - a * inner) * sympy.sqrt(1 / square) for a, b in zip(w, n, strict=True)}
        else:
            continue
        pairs = zip(_formulas(plain).xreplace(meanings), formulas, strict=True)
        if all(guess == formula or is_zero(guess - formula) for guess, formula in pairs):
            return plain, law
    return None


def _is_isotropic(group: Sequence[Weight]) -> bool:
    first = group[0].prior
    return isinstance(first, Normal) and first.mean == 0 and all(weight.prior == first for weight in group)


def _formulas(family: Family) -> sympy.Tuple:
    return sympy.Tuple(*(family.rates or ()), *(entry for profile in family.profiles for entry in profile))


def _substituted(family: Family, values: dict[Expr, Expr]) -> Family:
    profiles = tuple(tuple(entry.xreplace(values) for entry in profile) for profile in family.profiles)
    return replace(family, profiles=profiles, rates=family.rates and tuple(z.xreplace(values) for z in family.rates))


def _square(vector: Sequence[Expr]) -> Expr:
    return sympy.Add(*(part**2 for part in vector))


def _wedge(first: Sequence[Expr], second: Sequence[Expr]) -> Expr:
    """The square of the area that two vectors span."""
    return _square([a * d - b * c for (a, b), (c, d) in combinations(zip(first, second, strict=True), 2)])
