"""A tower of generators, each with its derivative and its relation to earlier ones.

Every relation is a true identity, so an element that reduces to nothing is zero wherever it is defined. Relations
that the tower does not know can only leave a zero unproved.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import sympy
from sympy import Expr, Symbol

from derive.proof.algebra.elements import (
    MINUS_ONE,
    ZERO,
    Element,
    Monomial,
    Powers,
    Rational,
    packed,
    unpacked,
)


@dataclass
class Generator:
    """A quantity g. One that takes rational exponents is described by its logarithm, which fixes its branch."""

    expression: Expr
    """g, or log g."""
    slope: Callable[[Symbol], Element]
    """The derivative of `expression`."""
    base: Element | None = None
    """g ** period, in earlier generators."""
    period: int = 1
    polynomial: dict[Rational, Element] | None = None
    """By degree, the coefficients of a polynomial that has the root g."""
    slopes: dict[Symbol, Element] = field(default_factory=dict)


class Tower:
    """The generators in which elements are written, each with its derivative."""

    def __init__(self) -> None:
        self.generators = [Generator(sympy.I * sympy.pi, lambda _: ZERO)]
        self._growths: dict[tuple[Powers, Symbol], Element] = {}

    def adjoin(self, generator: Generator) -> int:
        self.generators.append(generator)
        return len(self.generators) - 1

    def slope(self, index: int, variable: Symbol) -> Element:
        generator = self.generators[index]
        if variable not in generator.slopes:
            generator.slopes[variable] = generator.slope(variable)
        return generator.slopes[variable]

    def derivative(self, element: Element, variable: Symbol) -> Element:
        by_powers: dict[Powers, dict[Monomial, Rational]] = {}
        partials: dict[int, dict[Monomial, Rational]] = {}
        for (powers, whole), c in element.terms.items():
            by_powers.setdefault(powers, {})[powers, whole] = c
            for index, exponent in unpacked(whole):
                if self.slope(index, variable):
                    partials.setdefault(index, {})[powers, whole - packed(index, 1)] = c * exponent
        return Element.sum(
            [Element(terms) * self.slope(index, variable) for index, terms in partials.items()]
            + [self._growth(powers, variable) * Element(terms) for powers, terms in by_powers.items()]
        )

    def vanishes(self, element: Element) -> bool:
        return all(self._is_zero_number(remainder) for remainder in self.remainders(element))

    def remainders(self, element: Element) -> Iterator[Element]:
        """Elements free of denominators and reduced by every relation. If all of them vanish, so does `element`."""
        return self._remainders(element, len(self.generators))

    def expanded(self, element: Element) -> Element:
        """The same value with whole powers of radicals multiplied out, so that equal elements mostly look alike."""
        done = len(self.generators)
        while pending := [g for g in element.generators() if g < done and self.generators[g].base]:
            done = max(pending)
            element = Element.sum(c * self._folded(done, e) for e, c in element.coefficients(done).items())
        return element

    def may_vanish_on_a_branch(self, element: Element) -> bool:
        """Whether it is zero, or a zero divisor such as |x| - x, which is zero on half of the line."""
        if len(element.terms) == 1:
            return False
        radicals = [g for g in element.generators() if self.generators[g].base and self._has_halves(element, g)]
        return self.vanishes(element) or any(self.vanishes(element * self._flipped(element, g)) for g in radicals)

    def expression(self, element: Element) -> Expr:
        """Back in SymPy."""
        return sympy.Add(*(sympy.Mul(sympy.Rational(c), *self.factors(m)) for m, c in element.terms.items()))

    def factors(self, monomial: Monomial) -> list[Expr]:
        powers, whole = monomial
        factors = [sympy.exp(sympy.Rational(e) * self.generators[g].expression) for g, e in powers]
        return factors + [self.generators[g].expression ** e for g, e in unpacked(whole)]

    def _growth(self, powers: Powers, variable: Symbol) -> Element:
        """The logarithmic derivative."""
        if (powers, variable) not in self._growths:
            self._growths[powers, variable] = Element.sum(self.slope(g, variable).scaled(e) for g, e in powers)
        return self._growths[powers, variable]

    def _folded(self, index: int, exponent: Rational) -> Element:
        generator = self.generators[index]
        assert generator.base is not None
        count, rest = divmod(exponent, generator.period)
        if count < 0 and len(generator.base.terms) > 1:
            return Element.power(index, exponent)
        return generator.base**count * Element.power(index, rest)

    def _has_halves(self, element: Element, index: int) -> bool:
        half = Fraction(self.generators[index].period, 2)
        return any(exponent % (2 * half) == half for exponent in element.coefficients(index))

    def _flipped(self, element: Element, index: int) -> Element:
        """With the other sign of a square root."""
        period, parts = self.generators[index].period, element.coefficients(index)
        return Element.sum(c.scaled(-1 if e % period else 1) * Element.power(index, e) for e, c in parts.items())

    def _remainders(self, element: Element, below: int) -> Iterator[Element]:
        related = [g for g in element.generators() if g < below and self._is_related(g)]
        if related:
            for part in self._eliminate(element.scaled(1 / element.content()), max(related)):
                yield from self._remainders(part, max(related))
        elif element:
            yield element

    def _is_related(self, index: int) -> bool:
        return bool(self.generators[index].base or self.generators[index].polynomial)

    def _eliminate(self, element: Element, index: int) -> Iterator[Element]:
        generator, parts = self.generators[index], element.coefficients(index)
        if generator.polynomial:
            reduced = _pseudo_remainder(parts, generator.polynomial)
            kept = [c * Element.variable(index) ** int(e) for e, c in reduced.items()]
        else:
            assert generator.base is not None
            classes: dict[Rational, dict[int, Element]] = {}
            for exponent, coefficient in parts.items():
                count, rest = divmod(exponent, generator.period)
                classes.setdefault(rest, {})[count] = coefficient
            if not generator.expression.is_number:
                yield from (_horner(by_count, generator.base, min(by_count)) for by_count in classes.values())
                return
            lowest = min(min(by_count) for by_count in classes.values())
            kept = [_horner(c, generator.base, lowest) * Element.power(index, e) for e, c in classes.items()]
        # Algebraic numbers stay together, since they may obey relations that only `_is_zero_number` finds.
        yield Element.sum(kept)

    def _is_zero_number(self, remainder: Element) -> bool:
        """The last resort, for nested radicals of numbers, roots of unity and roots of one polynomial."""
        numbers = {g for g in remainder.generators() if self._is_algebraic_number(g)}
        if not numbers:
            return False
        parts = [remainder]
        for other in remainder.generators() - numbers:
            parts = [c for part in parts for c in part.coefficients(other).values()]
        return all(len(part.terms) > 1 and _is_algebraic_zero(self.expression(part)) for part in parts)

    def _is_algebraic_number(self, index: int) -> bool:
        generator = self.generators[index]
        if generator.base:
            return generator.expression.is_number and all(map(self._is_algebraic_number, generator.base.generators()))
        return index == MINUS_ONE or isinstance(generator.expression, sympy.CRootOf)


def _horner(coefficients: dict[int, Element], base: Element, lowest: int) -> Element:
    """The sum of coefficient * base ** (exponent - lowest)."""
    if len(base.terms) == 1:
        return Element.sum(c * base ** (exponent - lowest) for exponent, c in coefficients.items())
    total = ZERO
    for exponent in range(max(coefficients), lowest - 1, -1):
        total = total * base + coefficients.get(exponent, ZERO)
    return total


def _pseudo_remainder(dividend: dict[Rational, Element], divisor: dict[Rational, Element]) -> dict[Rational, Element]:
    lowest, degree = min(0, *dividend), max(divisor)
    remainder = {exponent - lowest: c for exponent, c in dividend.items()}
    while remainder and (top := max(remainder)) >= degree:
        leading = remainder.pop(top)
        remainder = {exponent: c * divisor[degree] for exponent, c in remainder.items()}
        for exponent in divisor.keys() - {degree}:
            place = exponent + top - degree
            remainder[place] = remainder.get(place, ZERO) - leading * divisor[exponent]
        remainder = {exponent: c for exponent, c in remainder.items() if c}
    return remainder


def _is_algebraic_zero(number: Expr) -> bool:
    """Floating point only saves the effort on what is plainly not zero. The minimal polynomial decides."""
    terms = [term.evalf(15) for term in sympy.Add.make_args(number)]
    if abs(sum(terms)) > 1e-10 * sum(map(abs, terms)):
        return False
    unknown = sympy.Dummy()
    try:
        return bool(sympy.minimal_polynomial(number, unknown) == unknown)
    except sympy.polys.polyerrors.BasePolynomialError, NotImplementedError:
        return False
