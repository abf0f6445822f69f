"""Signs and square roots of expressions in parameters whose values are not known."""

from collections.abc import Iterable

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from derive.complex_parts import is_plainly_nonnegative, is_plainly_real
from derive.operator import Operator


def known_sign(expression: Expr) -> int | None:
    """1 or -1 if the sign is the same wherever the expression is not zero."""
    if is_plainly_nonnegative(expression):
        return 1
    return -1 if is_plainly_nonnegative(-expression) else None


def usual_sign(expression: Expr) -> int:
    """The sign when every parameter is positive, or else when it is positive and small."""
    symbols = expression.free_symbols
    positive = expression.xreplace({name: sympy.Dummy(positive=True) for name in symbols})
    small = {name: sympy.Rational(1, 7 + k) for k, name in enumerate(sorted(symbols, key=str))}
    return known_sign(positive) or known_sign(expression.xreplace(small)) or 1


def sign_notes(operator: Operator) -> tuple[str, ...]:
    """The type of an equation, and so its kernel, can depend on signs that are not known."""
    names = ", ".join(
        p.name for p in operator.parameters if any(c != c.xreplace({p: -p}) for c in operator.coefficients)
    )
    note = f"the kernel and priors are those for positive {names}; for other values, give them and derive again"
    return (note,) if names else ()


def square_root(expression: Expr) -> Expr:
    """One of the two roots, with squares taken out, and with i in front of the root of what is usually negative."""
    outside, inside = sympy.S.One, sympy.S.One
    for base, power in _with_squares_shown(expression).as_powers_dict().items():
        if power.is_Integer and not base.is_Rational:
            half = int(power / 2)
            outside, inside = outside * base**half, inside * base ** (power - 2 * half)
        else:
            inside *= base**power
    if is_plainly_real(inside) and usual_sign(inside) < 0:
        return sympy.I * outside * sympy.sqrt(-inside)
    return outside * sympy.sqrt(inside)


def _with_squares_shown(expression: Expr) -> Expr:
    """A sum can hide a square only if a symbol occurs in two of its terms."""
    if not expression.free_symbols:
        return expression
    gathered = sympy.factor_terms(expression)
    sums = gathered.atoms(sympy.Add)
    if all(sum(len(term.free_symbols) for term in part.args) == len(part.free_symbols) for part in sums):
        return gathered
    i = sympy.Dummy()  # Factoring over the Gaussian rationals takes a hundred times longer.
    return sympy.factor(expression.xreplace({sympy.I: i})).xreplace({i: sympy.I})


def nonzero(expressions: Iterable[Expr]) -> tuple[Boolean, ...]:
    """Conditions that keep each expression finite and not zero, one for each factor that could vanish."""
    pieces = (piece for e in expressions if e.free_symbols for piece in sympy.Mul.make_args(sympy.factor(e)))
    bases = dict.fromkeys(piece.base if piece.is_Pow else piece for piece in pieces)
    return tuple(sympy.Ne(base, 0, evaluate=False) for base in bases if base.free_symbols and not base.is_nonzero)


def positive(expressions: Iterable[Expr]) -> tuple[Boolean, ...]:
    """Conditions that keep each expression above zero."""
    conditions = (nonzero([e]) if known_sign(e) == 1 else (sympy.Gt(e, 0, evaluate=False),) for e in expressions)
    return tuple(dict.fromkeys(condition for some in conditions for condition in some))
