"""Is a rule's closed kernel the covariance of its family? The prover takes the mean itself, and compares."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import sympy
from sympy import Expr, Matrix

from derive.budget import OverBudget, budget
from derive.complex_parts import conjugate, is_plainly_nonnegative, is_plainly_real
from derive.exponential_sums import without_exponentials
from derive.family import Family
from derive.functions import in_limit_form
from derive.kernels import mercer
from derive.kernels.averages.terms import NoClosedForm
from derive.operator import Field, Operator
from derive.proof.algebra.elements import Unsupported
from derive.proof.algebra.ring import Ring
from derive.proof.kernels.laws import in_plain_weights
from derive.proof.kernels.means import Means
from derive.proof.regions.loci import basic_form, cuts_of, loci
from derive.roots import with_symbolic_roots

_MOST_STEPS = 5_000_000
_RADIAL = (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.besselj, sympy.besseli)

type Product = tuple[Expr, Field, Field]
"""A share of left(x) right(x')ᵀ."""


@dataclass
class Assumptions:
    """What an identity rests on: expressions in the parameters and the coordinates of one point."""

    nonnegative: list[Expr] = field(default_factory=list)
    """They stand under roots and logarithms that were taken to be real."""
    positive: list[Expr] = field(default_factory=list)
    """The mean exists where they are positive."""


def compared(operator: Operator, family: Family, closed: Matrix) -> Assumptions | None:
    """The assumptions under which `closed` is proved to be the covariance at unit length. None if it is not proved."""
    size = len(operator.unknowns)
    if closed.shape != (size, size) or (family.root and not family.is_finite):
        return None
    has_conjugates = closed.has(sympy.conjugate, sympy.re, sympy.im)
    for takes_roots_as_real in (not has_conjugates, has_conjugates):
        with suppress(NoClosedForm, Unsupported, OverBudget), budget(_MOST_STEPS):
            mean = _Covariance(operator, family, takes_roots_as_real)
            if _are_equal(closed, mean.matrix()):
                return mean.assumed
    return None


class _Covariance:
    """The sum of E[φ(x) φ(x')^H] over the neurons φ, as networks take them: whole, or by real and imaginary parts."""

    def __init__(self, operator: Operator, family: Family, takes_roots_as_real: bool) -> None:
        self.operator, self.takes_roots_as_real = operator, takes_roots_as_real
        self.family, laws = in_plain_weights(mercer.at_unit_length(family))
        self.means, self.assumed = Means([weight.symbol for weight in self.family.weights], laws), Assumptions()

    def matrix(self) -> Matrix:
        second = dict(zip(self.operator.variables, self.operator.primed, strict=True))
        total = sympy.zeros(len(self.operator.unknowns))
        for share, left, right in self._products():
            right = tuple(entry.xreplace(second) for entry in right)
            total += share * (
                self.means.of_product(left, right) if self.means.weights else Matrix(left) * Matrix(right).T
            )
        first = dict(zip(self.operator.primed, self.operator.variables, strict=True))
        self.assumed.positive += [_tidied(p.xreplace(first)) for p in self.means.pivots]
        return total

    def _products(self) -> Iterator[Product]:
        part, half = mercer.part_taken(self.operator, self.family), sympy.S.Half
        for neuron in mercer.at_each_root(self.family):
            mirror = tuple(map(self._conjugate, neuron))
            if part == "whole":
                yield sympy.S.One, neuron, mirror
            elif part == "both":
                yield from ((half, neuron, mirror), (half, mirror, neuron))
            elif not self.family.root:
                yield from ((half**2, left, right) for left in (neuron, mirror) for right in (neuron, mirror))
        if part == "real" and self.family.root:
            yield from self._real_parts_over_roots()

    def _real_parts_over_roots(self) -> Iterator[Product]:
        """Re φ(z) = (φ(z) + ψ(conj z))/2, and a sum over the roots of a real polynomial may exchange z and conj z."""
        assert self.family.root is not None
        z, polynomial = self.family.root.symbol, self.family.root.polynomial
        if self._conjugate(polynomial.xreplace({z: sympy.Dummy(real=True)})).has(sympy.I, sympy.conjugate):
            raise NoClosedForm
        for root in self.family.root.values:
            twin = self._conjugate(root)
            for neuron in self.family.neurons:
                mirror = tuple(self._conjugate(entry).xreplace({sympy.conjugate(z): z}) for entry in neuron)
                if any(entry.has(sympy.conjugate) for entry in mirror):
                    raise NoClosedForm
                for one, other in ((neuron, mirror), (mirror, neuron)):
                    yield sympy.S.One / 4, _at(one, z, root), _at(one, z, root)
                    yield sympy.S.One / 4, _at(one, z, root), _at(other, z, twin)

    def _conjugate(self, expression: Expr) -> Expr:
        names = {part: sympy.Dummy(real=True) for part in self._real_off_cuts(expression)}
        for part in names:
            cuts = (locus.where for locus in loci(basic_form(part)) if locus.kind == "cut")
            self.assumed.nonnegative += [where for where in cuts if not is_plainly_nonnegative(where)]
        return conjugate(expression.xreplace(names)).xreplace({name: part for part, name in names.items()})

    def _real_off_cuts(self, expression: Expr) -> Iterator[Expr]:
        """The largest roots and functions that are real if the parameters and the point keep off their cuts."""
        if expression.is_Atom or is_plainly_real(expression):
            return
        varies = expression.has(*self.operator.variables)
        may_be_assumed = (self.takes_roots_as_real or varies) and not expression.has(*self.means.weights)
        is_arithmetic = expression.is_Add or expression.is_Mul or (expression.is_Pow and expression.exp.is_integer)
        if (
            not is_arithmetic
            and not isinstance(expression, sympy.exp)
            and may_be_assumed
            and mercer.is_real_off_cuts(expression)
        ):
            yield expression
        elif cuts_of(expression) == ():
            for part in expression.args:
                yield from self._real_off_cuts(part)


def _tidied(pivot: Expr) -> Expr:
    above, below = map(sympy.expand, sympy.fraction(pivot))
    return sympy.factor_terms(above / below)


def _at(neuron: Field, symbol: Expr, root: Expr) -> Field:
    return tuple(entry.xreplace({symbol: root}) for entry in neuron)


def _are_equal(closed: Matrix, mean: Matrix) -> bool:
    if mean.has(sympy.hyper):
        closed = closed.applyfunc(lambda entry: entry.replace(_is_radial, in_limit_form))
    (both,), modulo = with_symbolic_roots([sympy.Tuple(*closed, *mean)])
    ring = Ring(modulo)
    pairs = zip(both[: len(closed)], both[len(closed) :], strict=True)

    def agree(one: Expr, other: Expr) -> bool:
        return one == other or ring.vanishes(ring.read(one) - ring.read(other))

    return all(agree(*pair) or agree(*map(_with_joined_exponents, pair)) for pair in pairs)


def _with_joined_exponents(entry: Expr) -> Expr:
    """The ring recognises an exponent with denominators only as a whole, so exp(a) cos(b) must become exp(a ± i b)."""
    waves = entry.rewrite([sympy.cos, sympy.sin], sympy.exp)
    names = {wave: sympy.Dummy() for wave in waves.atoms(sympy.exp)}
    products = sympy.expand_mul(waves.xreplace(names)).xreplace({name: wave for wave, name in names.items()})
    return sympy.Add(
        *(
            rest * sympy.exp(sympy.Add(*exponents))
            for rest, exponents in map(without_exponentials, sympy.Add.make_args(products))
        )
    )


def _is_radial(call: Expr) -> bool:
    """A sine or Bessel function of a distance, which the laws give as 0F1 of its square."""
    if not isinstance(call, _RADIAL):
        return False
    is_bessel = isinstance(call, sympy.besselj | sympy.besseli)
    roots = (power for power in call.args[-1].atoms(sympy.Pow) if power.base.is_Add and not power.exp.is_integer)
    return not call.order.is_negative if is_bessel else any(s.name.endswith("'") for p in roots for s in p.free_symbols)
