"""Exponentials, logarithms, powers and quotients of elements. A power is exp(exponent * log(base))."""

from fractions import Fraction

import sympy
from sympy import Expr

from derive.proof.algebra.elements import MINUS_ONE, ONE, ZERO, Element, Monomial, Rational, Unsupported
from derive.proof.algebra.tower import Generator, Tower

IMAGINARY_UNIT = Element.power(MINUS_ONE, Fraction(1, 2))
_TRIAL_DIVISION_LIMIT = 1 << 12


class ExponentialTower(Tower):
    """A tower whose generators are exponentials, logarithms and powers."""

    def __init__(self) -> None:
        super().__init__()
        self.pi = Element.variable(self.adjoin(Generator(sympy.pi, lambda _: ZERO)))
        self._unknown = self.adjoin(Generator(sympy.Dummy(), lambda _: ZERO))
        [half_turn] = (IMAGINARY_UNIT * self.pi).terms
        self._exponentials: dict[Monomial, int] = {half_turn: MINUS_ONE}
        self._bases: list[tuple[Element, int, Element]] = []
        self._fractional_exponents: list[Element] = []

    def exp(self, exponent: Element) -> Element:
        """A product with one generator for each monomial of the exponent."""
        result = ONE
        for monomial, coefficient in self._familiar(self.expanded(exponent)).terms.items():
            result = result * self._exp_of_term(monomial, coefficient)
        return result

    def log(self, base: Element) -> Element:
        """The principal value. Only a positive factor may be split off."""
        base = self.expanded(base)
        if not base:
            raise Unsupported("the logarithm of zero")
        content = base.content()
        # Trial division alone: under a limit, SymPy 1.14 raises an error if the other methods find a composite factor.
        primes = sympy.factorrat(sympy.Rational(content), limit=_TRIAL_DIVISION_LIMIT, use_rho=False, use_pm1=False)
        scale = Element.sum(self._principal(Element.constant(int(p)))[1].scaled(int(n)) for p, n in primes.items())
        return scale + self._log_of_primitive(base.scaled(1 / content))

    def other_log(self, base: Element, expression: Expr) -> Element:
        """A logarithm of `base` on an unknown branch."""
        return self._adjoin_base(base, expression)[1]

    def inverse(self, element: Element) -> Element:
        if len(element.terms) > 1:
            element = self.expanded(element)
        if len(element.terms) <= 1:
            return element**-1
        content = element.content()
        primitive = element.scaled(1 / content)
        if known := self._known(-primitive):
            return Element.power(known[0], -1).scaled(-1 / content)
        return Element.power(self._principal(primitive)[0], -1).scaled(1 / content)

    def _log_of_primitive(self, base: Element) -> Element:
        for turns in (0, Fraction(1, 2), 1, Fraction(-1, 2)):
            if base.terms == Element.power(MINUS_ONE, turns).terms:
                return (IMAGINARY_UNIT * self.pi).scaled(turns)
        return self._principal(base)[1]

    def _principal(self, base: Element) -> tuple[int, Element]:
        """The generator that equals `base`, and its logarithm."""
        if known := self._known(base):
            return known
        index, logarithm = self._adjoin_base(base, sympy.log(self.expression(base), evaluate=False))
        self._bases.append((base, index, logarithm))
        return index, logarithm

    def _known(self, base: Element) -> tuple[int, Element] | None:
        return next(((index, log) for known, index, log in self._bases if self._equal(known, base)), None)

    def _equal(self, left: Element, right: Element) -> bool:
        if left.terms == right.terms:
            return True
        return (self._is_fractional(left) or self._is_fractional(right)) and self.vanishes(left - right)

    def _is_fractional(self, element: Element) -> bool:
        """Whether an expanded element has other spellings, through denominators or roots of polynomials."""
        has_denominator = any(e < 0 and self.generators[g].base for powers, _ in element.terms for g, e in powers)
        return has_denominator or any(self.generators[g].polynomial for g in element.generators())

    def _adjoin_base(self, base: Element, logarithm: Expr) -> tuple[int, Element]:
        if self.may_vanish_on_a_branch(base):
            raise Unsupported("division by zero")
        index = self.adjoin(Generator(logarithm, lambda v: self.derivative(base, v) * Element.power(index, -1), base))
        as_variable = Element.variable(self.adjoin(Generator(logarithm, lambda v: self.slope(index, v))))
        self._exponentials[next(iter(as_variable.terms))] = index
        return index, as_variable

    def _familiar(self, exponent: Element) -> Element:
        """In terms of an exponent that was met before, if they differ by a sign and a rational number."""
        if self._is_fractional(exponent):
            for known in self._fractional_exponents:
                for candidate in (known, -known):
                    if (gap := self._as_constant(exponent - candidate)) is not None:
                        return candidate + gap
            self._fractional_exponents.append(exponent)
        return exponent

    def _as_constant(self, element: Element) -> Element | None:
        """One coefficient of element - c, cleared of denominators, proposes the rational number c."""
        cleared = next(self.remainders(element - Element.variable(self._unknown)), ZERO).coefficients(self._unknown)
        if 1 not in cleared:
            return None
        monomial, scale = next(iter(cleared[1].terms.items()))
        constant = Element.constant(-Fraction(cleared.get(0, ZERO).terms.get(monomial, 0)) / scale)
        return constant if self.vanishes(element - constant) else None

    def _exp_of_term(self, monomial: Monomial, coefficient: Rational) -> Element:
        if monomial not in self._exponentials:
            piece = Element({monomial: 1})
            generator = Generator(self.expression(piece), lambda v: self.derivative(piece, v))
            self._exponentials[monomial] = self.adjoin(generator)
        index = self._exponentials[monomial]
        if index == MINUS_ONE and coefficient.denominator in (3, 4, 6, 12):
            return self._root_of_unity(int(12 * coefficient))
        return Element.power(index, coefficient)

    def _root_of_unity(self, twelfths: int) -> Element:
        """exp(i pi twelfths / 12) in radicals, as SymPy writes its cosine and sine."""
        root2, root3 = (self.exp(self.log(Element.constant(n)).scaled(Fraction(1, 2))) for n in (2, 3))
        first = (root2 * (root3 + ONE + IMAGINARY_UNIT * (root3 - ONE))).scaled(Fraction(1, 4))
        return self.expanded(first ** (twelfths % 6) * IMAGINARY_UNIT ** (twelfths // 6 % 4))
