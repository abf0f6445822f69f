"""Sparse polynomials whose generators are numbered as they turn up, and may have negative or rational exponents.

SymPy's rings take only natural exponents and fix their generators in advance, but differentiation finds new ones.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

from derive.budget import spend

Rational = int | Fraction
Powers = frozenset[tuple[int, Rational]]
"""(generator, exponent) for exponentials, radicals and denominators."""
type Monomial = tuple[Powers, int]
"""Those powers, and the whole exponents of all other generators, packed into one integer so that they add at once."""

NO_POWERS: Powers = frozenset()
MINUS_ONE = 0
"""The generator -1. Its square root is i."""

_FIELD_BITS = 48
_LARGEST_EXPONENT = 1 << 20
_MOST_TERMS = 1_000_000
"""They fill about 300 MB."""


class Unsupported(Exception):
    """The expression is undefined, or beyond this algebra. Nothing is proved about it."""


class Element:
    """A sum of monomials with rational coefficients, none of them zero."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = {monomial: c for monomial, c in terms.items() if c}

    @classmethod
    def constant(cls, value: Rational) -> Element:
        return cls({(NO_POWERS, 0): simplest(value)})

    @classmethod
    def variable(cls, generator: int) -> Element:
        return cls({(NO_POWERS, packed(generator, 1)): 1})

    @classmethod
    def power(cls, generator: int, exponent: Rational) -> Element:
        powers, sign = _collected([(generator, exponent)])
        return cls({(powers, 0): sign})

    @classmethod
    def sum(cls, elements: Iterable[Element]) -> Element:
        total: dict[Monomial, Rational] = {}
        for element in elements:
            spend(len(element.terms))
            for monomial, c in element.terms.items():
                total[monomial] = total[monomial] + c if monomial in total else c
        return cls(total)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Element) -> Element:
        return Element.sum((self, other))

    def __neg__(self) -> Element:
        return self.scaled(-1)

    def __sub__(self, other: Element) -> Element:
        return self + -other

    def __mul__(self, other: Element) -> Element:
        spend(2 * len(self.terms) * len(other.terms))  # Exponents are multiplied as well as coefficients.
        total: dict[Monomial, Rational] = {}
        for (left_powers, left_whole), left in self.terms.items():
            for (right_powers, right_whole), right in other.terms.items():
                c, powers = left * right, left_powers or right_powers
                if left_powers and right_powers:
                    powers, sign = _product(left_powers, right_powers)
                    c = c if sign > 0 else -c
                monomial = (powers, left_whole + right_whole)
                total[monomial] = total[monomial] + c if monomial in total else c
            if len(total) > _MOST_TERMS:
                raise Unsupported("a product has too many terms")
        return Element(total)

    def __pow__(self, n: int) -> Element:
        """Only a single term may have a negative power."""
        highest = max((abs(e) for _, whole in self.terms for _, e in unpacked(whole)), default=1)
        if abs(n) * highest > _LARGEST_EXPONENT:
            raise Unsupported("a power is too high")
        if len(self.terms) == 1:
            [((powers, whole), c)] = self.terms.items()
            powers, sign = _collected((generator, e * n) for generator, e in powers)
            return Element({(powers, whole * n): sign * simplest(Fraction(c) ** n)})
        if n < 0:
            raise Unsupported("division by zero")
        result = ONE
        for _ in range(n):
            result = result * self
        return result

    def scaled(self, factor: Rational) -> Element:
        return Element({monomial: simplest(c * factor) for monomial, c in self.terms.items()})

    def content(self) -> Fraction:
        """The positive number that leaves coprime whole coefficients when divided out."""
        values = self.terms.values()
        return Fraction(gcd(*(c.numerator for c in values)), lcm(*(c.denominator for c in values)))

    def generators(self) -> set[int]:
        every_powers, every_whole = {powers for powers, _ in self.terms}, {whole for _, whole in self.terms}
        return {g for factors in (*every_powers, *map(unpacked, every_whole)) for g, _ in factors}

    def coefficients(self, generator: int) -> dict[Rational, Element]:
        """By the exponent of `generator`, what multiplies that power of it."""
        groups: dict[Rational, dict[Monomial, Rational]] = {}
        for (powers, whole), c in self.terms.items():
            exponent, powers = _without(powers, generator)
            if not exponent:
                exponent = count = dict(unpacked(whole)).get(generator, 0)
                whole -= packed(generator, count)
            groups.setdefault(exponent, {})[powers, whole] = c
        return {exponent: Element(terms) for exponent, terms in groups.items()}

    def collected(self, is_chosen: Callable[[int], bool]) -> dict[Monomial, Element]:
        """By monomial in the chosen generators, what multiplies it."""
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for (powers, whole), c in self.terms.items():
            chosen_powers = frozenset(pair for pair in powers if is_chosen(pair[0]))
            chosen_whole = sum(packed(g, e) for g, e in unpacked(whole) if is_chosen(g))
            groups.setdefault((chosen_powers, chosen_whole), {})[powers - chosen_powers, whole - chosen_whole] = c
        return {monomial: Element(terms) for monomial, terms in groups.items()}


def simplest(value: Rational) -> Rational:
    """Whole numbers as `int`, whose arithmetic is ten times faster."""
    return value.numerator if value.denominator == 1 else value


def packed(generator: int, exponent: int) -> int:
    return exponent << (_FIELD_BITS * generator)


@lru_cache(maxsize=1 << 16)
def unpacked(whole: int) -> tuple[tuple[int, int], ...]:
    """The (generator, exponent) pairs of packed exponents."""
    half, pairs = 1 << (_FIELD_BITS - 1), []
    while whole:
        generator = ((whole & -whole).bit_length() - 1) // _FIELD_BITS
        exponent = ((whole >> (_FIELD_BITS * generator)) + half) % (2 * half) - half
        pairs.append((generator, exponent))
        whole -= packed(generator, exponent)
    return tuple(pairs)


def _collected(factors: Iterable[tuple[int, Rational]]) -> tuple[Powers, int]:
    """The product of some powers, and the sign that whole powers of -1 leave."""
    exponents: dict[int, Rational] = {}
    for generator, exponent in factors:
        exponents[generator] = exponents.get(generator, 0) + exponent
    turns, exponents[MINUS_ONE] = divmod(exponents.get(MINUS_ONE, 0), 1)
    return _shared(frozenset((g, simplest(e)) for g, e in exponents.items() if e)), -1 if turns % 2 else 1


@lru_cache(maxsize=1 << 14)
def _shared(powers: Powers) -> Powers:
    """One object for equal powers, since identity is far quicker to compare than fractions are."""
    return powers


@lru_cache(maxsize=1 << 14)
def _product(left: Powers, right: Powers) -> tuple[Powers, int]:
    return _collected((*left, *right))


@lru_cache(maxsize=1 << 14)
def _without(powers: Powers, generator: int) -> tuple[Rational, Powers]:
    return dict(powers).get(generator, 0), _shared(frozenset(pair for pair in powers if pair[0] != generator))


ZERO, ONE = Element({}), Element.constant(1)
