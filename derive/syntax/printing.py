"""Operators and expressions as text that reads back to the same thing."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import compress

import sympy
from sympy import Expr
from sympy.printing.str import StrPrinter

from derive.errors import Error
from derive.operator import Equation, Operator, Term, repeated
from derive.syntax.equations import parse


class _Printer(StrPrinter):
    def _print_ImaginaryUnit(self, _: Expr) -> str:
        return "sqrt(-1)" if self._settings["i_is_taken"] else "i"

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_Relational(self, relation: sympy.Rel) -> str:
        sign = "=" if relation.rel_op == "==" else relation.rel_op
        return f"{self._print(relation.lhs)} {sign} {self._print(relation.rhs)}"

    def _print_Dummy(self, dummy: sympy.Dummy) -> str:
        return str(dummy.name)

    def _print_hyper(self, function: sympy.hyper) -> str:
        upper, lower = (self.stringify(indices, ", ") for indices in (function.ap, function.bq))
        return f"hyper([{upper}], [{lower}], {self._print(function.argument)})"

    def _print_MatrixBase(self, matrix: sympy.MatrixBase) -> str:
        return self._print(matrix.tolist())

    _default_settings = {**StrPrinter._default_settings, "i_is_taken": False}


def expression_text(expression: Expr | sympy.MatrixBase, taken: Sequence[str] = ()) -> str:
    """`taken` are names that mean something else where the text will stand."""
    printer = _Printer({"i_is_taken": "i" in taken or "i" in map(str, expression.free_symbols)})
    # To order the terms, SymPy would evaluate every algebraic number, which takes seconds.
    roots = {root: sympy.Symbol(printer.doprint(root)) for root in expression.atoms(sympy.CRootOf)}
    return str(printer.doprint(expression.xreplace(roots))).replace("**", "^")


def value_text(expression: Expr, taken: Sequence[str] = ()) -> str:
    """As `expression_text`, but a leading factor that was typed as a decimal is printed as one: 0.516, not 129/250."""
    number, rest = expression.as_coeff_Mul()
    if not number.is_Rational or number.q % 5 or rest.is_Add or not 1e-300 < abs(number) < 1e300:
        return expression_text(expression, taken)
    decimal, others = repr(float(number)), expression_text(rest, taken)
    if Decimal(decimal).as_integer_ratio() != (number.p, number.q):
        return expression_text(expression, taken)
    return decimal if rest == 1 else decimal + (others[1:] if others.startswith("1/") else f"*{others}")


def operator_text(operator: Operator) -> str:
    """The equations, followed by `for u(x, y)` where they alone would be read otherwise."""
    text = "; ".join(equation_text(row, operator) for row in operator.rows)
    declared = f"{text} for " + ", ".join(f"{name}({', '.join(operator.coords)})" for name in operator.unknowns)
    spelled_out = ", ".join([declared, *map(str, operator.parameters)])
    return next((candidate for candidate in (text, declared) if _reads_as(candidate, operator)), spelled_out)


def _reads_as(text: str, operator: Operator) -> bool:
    try:
        found = parse(text)
    except Error:
        return False
    roles = [(o.coords, o.unknowns, o.parameters, [(t.unknown, t.orders) for t in o.terms]) for o in (found, operator)]
    return roles[0] == roles[1]


def equation_text(row: Equation, operator: Operator) -> str:
    left = " + ".join(_term_text(term, operator) for term in in_reading_order(row, operator)).replace(" + -", " - ")
    return f"{left} = {value_text(row.source, operator.coords + operator.unknowns)}"


def in_reading_order(row: Equation, operator: Operator) -> list[Term]:
    """Derivatives in time first, then the highest."""
    is_time = [name == "t" for name in operator.coords]
    return sorted(row.terms, key=lambda term: (-sum(compress(term.orders, is_time)), -sum(term.orders)))


def derivative_text(term: Term, operator: Operator) -> str:
    unknown = operator.unknowns[term.unknown]
    along = repeated(operator.coords, term.orders)
    if not along:
        return unknown
    if all(len(name) == 1 for name in operator.coords):
        return f"{unknown}_{''.join(along)}"
    return f"diff({unknown}, {', '.join(along)})"


def _term_text(term: Term, operator: Operator) -> str:
    derivative = derivative_text(term, operator)
    if term.coefficient in (1, -1):
        return "-" * (term.coefficient == -1) + derivative
    text = value_text(term.coefficient, operator.coords + operator.unknowns)
    sign, size = ("-", text[1:]) if text.startswith("-") and not term.coefficient.is_Add else ("", text)
    return f"{sign}({size})*{derivative}" if term.coefficient.is_Add or "/" in size else f"{text}*{derivative}"
