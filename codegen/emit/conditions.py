"""The statements by which a generated class refuses parameters for which it was not proved."""

import textwrap
from collections.abc import Iterable, Mapping

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from codegen.emit.printer import print_expressions
from codegen.emit.text import indent, statement, string
from derive.proof.conditions import condition_text

_CANCELLATION = sympy.Rational(1, 10**14)


def condition_checks(subject: str, names: Mapping[Symbol, str], conditions: Iterable[Boolean]) -> list[str]:
    """For those of the `conditions` that are in the parameters, which have these `names` in `self.given`."""
    shown = [condition for condition in conditions if set() < condition.free_symbols <= names.keys()]
    attributes = {symbol: f"self.given.{name}" for symbol, name in names.items()}
    printed = print_expressions(
        list(map(_with_tolerance, shown)), attributes, taken=["layers", "domain", *names.values()]
    )
    lines = list(printed.statements)
    for condition, test in zip(shown, printed.results, strict=True):
        first, *_ = involved = sorted(map(str, condition.free_symbols))
        message = (
            f"this {subject} holds only if {condition_text(condition)}; for other values of {', '.join(involved)}, "
            f"give them to the equation and derive it again: derive.activations(equation, params={{'{first}': ...}}), "
            f"or --set {first}=... on the command line"
        )
        pieces = map(string, textwrap.wrap(message, 80, drop_whitespace=False))
        lines += [
            *statement("holds = ", test[1:-1] if condition.is_Relational and test[0] == "(" else test),
            "if not holds:",
            *indent(["raise ValueError(", *indent(pieces), ")"]),
        ]
    return lines


def _with_tolerance(condition: Boolean) -> Boolean:
    """A sum that differs from zero only by rounding, as 0.2**2 - 4*0.01 does, counts as zero."""
    if isinstance(condition, sympy.Or):
        return sympy.Or(*map(_with_tolerance, condition.args), evaluate=False)
    if not isinstance(condition, sympy.Ne | sympy.Gt) or not (difference := condition.lhs - condition.rhs).is_Add:
        return condition
    size = sympy.Add(*(sympy.Abs(term, evaluate=False) for term in difference.args))
    margin = sympy.Abs(difference, evaluate=False) if isinstance(condition, sympy.Ne) else difference
    return sympy.Gt(margin, _CANCELLATION * size, evaluate=False)
