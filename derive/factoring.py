"""`sympy.factor` for formulas with the numbers that people type.

SymPy takes x^1.2345 for a polynomial of degree 2469 in x^(1/2000), and exp(-(x - 0.3)^2 / 0.002) for one of degree 845
in three exponentials. Such a power gets a name of its own while the rest is factored.
"""

from collections import defaultdict
from collections.abc import Iterable

import sympy
from sympy import Expr, Rational

_HIGHEST_DEGREE = 16
"""Up to this SymPy is quick, and may find a use for the relations between powers."""


def _remember_primes(number: int, factors: Iterable[int]) -> None:
    """SymPy offers its cache composite factors of a number near a square, and the cache raises, as in √(9 - 10⁻⁴⁰)."""
    type(sympy.factor_cache).add(sympy.factor_cache, number, list(filter(sympy.isprime, factors)))


sympy.factor_cache.add = _remember_primes


def factored(expression: Expr) -> Expr:
    """As a product of irreducible factors, for which powers with long exponents count as independent variables."""
    expression = sympy.sympify(expression, strict=True)
    related: dict[tuple[Expr, Expr], list[tuple[Rational, int, Expr]]] = defaultdict(list)
    for power in sympy.ordered(expression.atoms(sympy.exp, sympy.Pow)):
        base, exponent = power.as_base_exp()
        if not exponent.is_Integer:
            whole = exponent.p // exponent.q if exponent.is_Rational else 0
            multiple, shape = (exponent - whole).as_content_primitive()
            sign = -1 if shape.could_extract_minus_sign() else 1
            related[base, sign * shape].append((sign * multiple, whole, power))
    names, meanings = dict[Expr, Expr](), dict[Expr, Expr]()
    for (base, shape), powers in related.items():
        if any(_degree(power) > _HIGHEST_DEGREE for _, _, power in powers):
            units: dict[Rational, Expr] = {}
            for multiple, whole, power in sorted(powers, key=lambda entry: abs(entry[0])):
                unit = next((unit for unit in units if _is_low_multiple(multiple / unit)), abs(multiple))
                name = units.setdefault(unit, sympy.Dummy())
                names[power], meanings[name] = base**whole * name ** (multiple / unit), base ** (unit * shape)
    return sympy.factor(expression.xreplace(names)).xreplace(meanings)


def _degree(power: Expr) -> int:
    """That SymPy gives it, in the variables that SymPy chooses."""
    terms = sympy.Add.make_args(sympy.expand(power.as_base_exp()[1]))
    return sum(abs(term.as_coeff_Mul(rational=True)[0].p) for term in terms)


def _is_low_multiple(ratio: Rational) -> bool:
    return ratio.is_Integer and abs(ratio) <= _HIGHEST_DEGREE
