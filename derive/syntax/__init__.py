"""From the user's notation to SymPy: lexer, grammar, inference of the names' roles, evaluation."""

from derive.syntax.equations import normal_symbols, parse, parse_printed, read_condition
from derive.syntax.expressions import read_expression, read_matrix, read_number, read_values

__all__ = [
    "normal_symbols",
    "parse",
    "parse_printed",
    "read_condition",
    "read_expression",
    "read_matrix",
    "read_number",
    "read_values",
]
