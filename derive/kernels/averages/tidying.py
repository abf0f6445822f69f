"""An average is found as a sum of complex exponentials. This spells it as a person would."""

import sympy
from sympy import Expr, I

from derive.exponential_sums import without_exponentials

_MOST_OPERATIONS_TO_FACTOR = 100


def tidy(expression: Expr) -> Expr:
    """Conjugate exponentials merged into sines and cosines, and like terms collected."""
    expression = expression.replace(_is_even_in_a_sum, lambda f: f.func(-f.args[0], *f.args[1:]))
    expression = expression.replace(sympy.exp, _polar).replace(sympy.erf, _error_function)
    grouped = collected(expression)
    return collected(sympy.expand_mul(grouped)) if grouped.has(I) and not _is_product(grouped) else grouped


def collected(expression: Expr) -> Expr:
    """A sum of coefficient * functions, with one term for each product of functions."""
    parts = list(sympy.ordered(expression.find(_stays_whole)))
    names = {unsigned(part): sympy.Dummy() for part in parts}
    hidden = expression.xreplace({part: _sense(part) * names[unsigned(part)] for part in parts})
    shown = {dummy: part for part, dummy in names.items()}
    calls = [dummy for part, dummy in names.items() if not part.is_rational_function()]
    groups: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(sympy.expand_mul(hidden)):
        coefficient, functions = term.as_independent(*calls, as_Add=False) if calls else (term, sympy.S.One)
        groups[functions] = groups.get(functions, 0) + coefficient
    total = sympy.Add(*(shortest(c.xreplace(shown)) * _one_exponential(f.xreplace(shown)) for f, c in groups.items()))
    content, primitive = total.primitive()
    is_common = primitive.is_Add and all(abs(term.as_coeff_Mul()[0]) == 1 for term in primitive.args)
    return sympy.Mul(content, primitive, evaluate=False) if is_common and content != 1 else total


def unsigned(expression: Expr) -> Expr:
    """The expression or its negative: the same one of the two, whichever is given."""
    return _sense(expression) * expression


def _one_exponential(product: Expr) -> Expr:
    """Factors that overflow and underflow apart stay finite together."""
    rest, exponents = without_exponentials(product)
    return rest * sympy.exp(shortest(sympy.Add(*exponents))) if len(exponents) > 1 else product


def shortest(expression: Expr, *likely: Expr) -> Expr:
    """The shortest of a few spellings; `likely` ones count if they turn out to be equal."""
    spellings = [expression, *(guess for guess in likely if sympy.expand(guess - expression) == 0)]
    has_low_powers = all(p.exp.is_Rational and abs(p.exp) < 3 for p in expression.atoms(sympy.Pow))
    if has_low_powers and sympy.count_ops(expression) < _MOST_OPERATIONS_TO_FACTOR:
        spellings.insert(0, sympy.factor(expression))
    return min(spellings, key=sympy.count_ops)


def _is_product(expression: Expr) -> bool:
    return not any(part.has(I) for part in expression.atoms(sympy.Add))


def _stays_whole(part: Expr) -> bool:
    if part.is_Add:
        return part.is_polynomial() is True and not part.has(I)
    return isinstance(part, sympy.Function | sympy.Max | sympy.Min) or (part.is_Pow and not part.base.is_Atom)


def _is_even_in_a_sum(part: Expr) -> bool:
    """Such as (x' - x)^2, which must be seen to be (x - x')^2."""
    return bool(part.is_Pow and part.exp.is_even and part.base.is_Add and part.base.could_extract_minus_sign())


def _polar(exponent: Expr) -> Expr:
    if not exponent.has(I):
        return sympy.exp(shortest(exponent))
    real, turning = sympy.expand(exponent).as_independent(I, as_Add=True)
    angle = sympy.expand(turning / I)
    if angle.has(I):
        return sympy.exp(exponent)
    size, sense = shortest(real, exponent.as_independent(I, as_Add=True)[0]), _sense(angle)
    return sympy.exp(size) * (sympy.cos(shortest(sense * angle)) + sense * I * sympy.sin(shortest(sense * angle)))


def _error_function(argument: Expr) -> Expr:
    turned = sympy.expand(argument / I)
    if turned.has(I):
        return sympy.erf(shortest(argument))
    return _sense(turned) * I * sympy.erfi(sympy.factor(_sense(turned) * turned))


def _sense(expression: Expr) -> int:
    return -1 if expression.could_extract_minus_sign() else 1
