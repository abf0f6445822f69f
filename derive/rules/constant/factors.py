"""The symbol of an operator, in irreducible factors."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from derive.interning import interned
from derive.operator import Operator
from derive.proof.zero import is_zero


@interned
def rate_symbols(dimension: int) -> tuple[Symbol, ...]:
    """What the derivatives along the coordinates become in a symbol."""
    return tuple(sympy.Dummy(f"z{axis}") for axis in range(dimension))


@dataclass(frozen=True)
class Factor:
    """A polynomial in `rate_symbols`, and how often it divides the symbol."""

    polynomial: sympy.Poly
    multiplicity: int = 1

    @property
    def degree(self) -> int:
        return int(self.polynomial.total_degree())

    @property
    def axes(self) -> list[int]:
        """The coordinates that it differentiates."""
        return [axis for axis, degree in enumerate(self.polynomial.degree_list()) if degree > 0]


def factors_of(operator: Operator) -> list[Factor]:
    rates = rate_symbols(len(operator.coords))
    return factorise(operator.symbol_matrix(rates)[0, 0], rates)


def factorise(polynomial: Expr, rates: Sequence[Symbol]) -> list[Factor]:
    """Factor over the field of the coefficients, so that a real symbol has real factors."""
    numerator = polynomial.as_numer_denom()[0]
    has_surds = any(power.is_number and power.exp.is_Rational for power in numerator.atoms(sympy.Pow))
    pieces = sympy.factor_list(numerator, extension=True)[1] if has_surds else sympy.factor_list(numerator)[1]
    factors = [Factor(sympy.Poly(piece, *rates), int(power)) for piece, power in pieces if piece.has(*rates)]
    return sorted(map(_hidden_square, factors), key=lambda factor: factor.degree)


def _hidden_square(factor: Factor) -> Factor:
    """Factoring treats sqrt(k m) as a name, and so misses that z² + 2 sqrt(k m) z + k m is a square."""
    if factor.degree != 2 or len(factor.axes) != 1 or factor.polynomial.domain.is_Numerical:
        return factor
    rate = factor.polynomial.gens[factor.axes[0]]
    a, b, c = sympy.Poly(factor.polynomial.as_expr(), rate).all_coeffs()
    if not is_zero(b**2 - 4 * a * c):
        return factor
    return Factor(sympy.Poly(2 * a * rate + b, *factor.polynomial.gens), 2 * factor.multiplicity)
