"""The open region on which a proof holds. A sample point picks each sign, which also shows that it is not empty."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.budget import remembered
from derive.factoring import factored
from derive.proof.regions.loci import Locus
from derive.proof.regions.numerics import ExactPoint, sign_at
from derive.proof.regions.points import Pair, conjugate, is_real, real_and_imaginary
from derive.proof.zero import is_zero


class NoCertificate(Exception):
    """This way of showing definiteness does not apply; the message says why."""


class Region:
    """Collects the conditions under which a proof holds, around a sample point.

    `conditions` bound the region. `needs` are what free weights must satisfy, which no proof may assume.
    """

    def __init__(self, pair: Pair, sample: ExactPoint, physical: Iterable[Symbol] = ()) -> None:
        self.pair, self.sample, self._physical = pair, sample, set(physical)
        self.conditions: list[Boolean] = []
        self.needs: list[Expr] = []
        self._positives: list[Expr] = []

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block finds no certificate, go on after it as if it had assumed nothing."""
        before = list(self.conditions), list(self.needs), list(self._positives)
        try:
            yield
        except NoCertificate:
            self.conditions, self.needs, self._positives = before

    def sign(self, expression: Expr) -> int:
        """At the sample, on the diagonal. 0 if it is not real there."""
        return sign_at(self.pair.diagonal(expression), self.sample)

    def contains(self, point: Mapping[Symbol, Expr]) -> bool:
        """For all the values of the parameters that it allows."""
        return all(c.xreplace(point) is sympy.true for c in self.conditions if self.pair.varies(c))

    def keep_sign(self, expression: Expr) -> int:
        """Narrow the region so that a real expression keeps, on the diagonal, the sign it has at the sample."""
        if not (sign := self.sign(expression)):
            raise NoCertificate(f"{expression} has no sign at the sample point")
        for factor, power in factors(self.pair.diagonal(expression)):
            if factor.is_number or self._is_root_of_known(factor):
                continue
            if not (own := self.sign(factor)) or not is_real(factor):
                self._positive(sign * self.pair.diagonal(expression))
            elif power % 2 or self.pair.varies(factor):
                self._positive(own * factor)
            else:
                self.keep_nonzero(factor)
        return sign

    def keep_nonzero(self, expression: Expr) -> None:
        for factor, _ in factors(self.pair.diagonal(expression)):
            is_known = self._is_known(factor) or self._is_known(-factor) or self._is_root_of_known(factor)
            if not (factor.is_number or factor.is_nonzero or is_known):
                self.assume(sympy.Ne(factor, 0, evaluate=False))

    def keep_off_cut(self, expression: Expr) -> None:
        """Keep a function of one point away from the closed negative axis."""
        if is_real(expression):
            if self.keep_sign(expression) < 0:
                raise NoCertificate(f"{expression} lies on a branch cut")
            return
        real, imaginary = real_and_imaginary(expression)
        imaginary = -imaginary if imaginary.could_extract_minus_sign() else imaginary
        if not real.is_positive and not imaginary.is_nonzero:
            if not self.sign(imaginary):
                raise NoCertificate(f"{expression} lies on a branch cut")
            self.assume(sympy.Or(sympy.Gt(real, 0, evaluate=False), sympy.Ne(imaginary, 0, evaluate=False)))

    def avoid(self, loci: Iterable[Locus]) -> None:
        for locus in loci:
            (self.keep_off_cut if locus.kind == "cut" else self.keep_nonzero)(locus.where)

    def require_nonnegative(self, weight: Expr, shapes: bool = False) -> None:
        """A weight that `shapes` the kernel, such as a squared length, may rest on the equation's own parameters."""
        if self.is_nonnegative(weight):
            return
        if weight.is_number or self.is_nonnegative(-weight) or not is_real(weight):
            raise NoCertificate(f"the weight {weight} is not positive")
        if shapes and weight.free_symbols <= self._physical and self.sign(weight) > 0:
            self.keep_sign(weight)
        else:
            self.needs.append(sympy.Mul(*(self._essential(f, power) for f, power in factors(weight))))

    def is_nonnegative(self, expression: Expr) -> bool:
        """Whether it is proved real and at least zero throughout the region."""
        if self._is_evident(expression):
            return True
        signs = [self._sign_throughout(factor, power) for factor, power in factors(expression)]
        return sympy.prod(signs) > 0 or self._is_modulus(expression)

    def _essential(self, factor: Expr, power: int) -> Expr:
        return sympy.Integer(self._sign_throughout(factor, power)) or factor**power

    def _sign_throughout(self, factor: Expr, power: int) -> int:
        if power % 2 == 0 and is_real(factor):
            return 1
        return next(
            (s ** abs(power) for s in (1, -1) if self._is_evident(s * factor) or self._has_no_root(s * factor)), 0
        )

    def _is_evident(self, e: Expr) -> bool:
        if e.is_number:
            return is_real(e) and (sign_at(e, {}) > 0 or is_zero(e))
        if self._is_known(e) or e.is_nonnegative:
            return True
        if e.is_Pow and is_real(e.exp):
            return bool(e.exp.is_even and is_real(e.base)) or self._is_evident(e.base)
        return (e.is_Add or e.is_Mul) and all(map(self._is_evident, e.args))

    def _has_no_root(self, e: Expr) -> bool:
        """Whether a polynomial is nonnegative, by Sturm's theorem or by completing a square."""
        if not e.is_Add or not is_real(e):
            return False
        for symbol in sorted(e.free_symbols, key=str):
            if (polynomial := e.as_poly(symbol)) is None:
                continue
            if polynomial.domain.is_ZZ or polynomial.domain.is_QQ:
                return bool(polynomial.LC() > 0 and polynomial.count_roots() == 0)
            if polynomial.degree() == 2:
                a, b, c = polynomial.all_coeffs()
                return self.is_nonnegative(a) and self.is_nonnegative(sympy.expand(4 * a * c - b**2))
        return False

    def _is_modulus(self, e: Expr) -> bool:
        """Whether it is a product of nonnegative factors and of pairs z conj(z)."""
        pairs = [(f, n) for f, n in factors(e) if not is_real(f)]
        halves = [(f, n) for k, (f, n) in enumerate(pairs) if any(is_zero(conjugate(f) - g) for g, _ in pairs[:k])]
        if not halves:
            return False
        rest = sympy.cancel(e / sympy.Mul(*((f * conjugate(f)) ** n for f, n in halves)))
        return is_real(rest) and self._is_evident(rest)

    def _is_known(self, e: Expr) -> bool:
        return e in self._positives or (e.is_Add and any(is_zero(e - known) for known in self._positives))

    def _is_root_of_known(self, e: Expr) -> bool:
        return bool(e.is_Pow and e.exp.is_Rational and self._is_known(e.base))

    def _positive(self, e: Expr) -> None:
        if not (e.is_positive or self._is_known(e)):
            self._positives.append(e)
            self.conditions = [c for c in self.conditions if not (isinstance(c, sympy.Ne) and c.lhs in (e, -e))]
            self.assume(_solved(e))

    def assume(self, condition: Boolean) -> None:
        if condition not in self.conditions:
            self.conditions.append(condition)


@remembered
def factors(expression: Expr) -> tuple[tuple[Expr, int], ...]:
    """With their whole powers. Factoring over the Gaussian integers is slow, so i is taken as one more symbol."""
    unit = sympy.Dummy()
    product = (
        expression if expression.is_Atom or expression.is_number else factored(expression.xreplace({sympy.I: unit}))
    )
    powers = (factor.xreplace({unit: sympy.I}) for factor in sympy.Mul.make_args(product))
    return tuple((f.base, int(f.exp)) if f.is_Pow and f.exp.is_Integer else (f, 1) for f in powers)


def _solved(positive: Expr) -> Boolean:
    """`positive` > 0, as a bound on one symbol where it is one."""
    constant, term = positive.as_coeff_Add()
    slope, rest = term.as_coeff_Mul()
    if not rest.is_Symbol:
        return sympy.Gt(positive, 0, evaluate=False)
    return (sympy.Gt if slope > 0 else sympy.Lt)(rest, -constant / slope, evaluate=False)
