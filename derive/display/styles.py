"""How words, formulas and sections are set, as plain text and as LaTeX."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Basic, Expr
from sympy.printing.latex import LatexPrinter

from derive.operator import Equation, Operator, Term, repeated
from derive.syntax.names import GREEK, LETTER_NAMES
from derive.syntax.printing import equation_text, expression_text, in_reading_order

_WIDTH = 100


class PageLine(NamedTuple):
    """One line of a page, indented by `depth`."""

    content: str
    depth: int = 0
    is_prose: bool = False


type Sections = Mapping[str, Sequence[PageLine]]


class Plain:
    """Sets words, formulas and pages as plain text."""

    activation, follows, separator = "φ", " ~ ", ", "

    def words(self, text: str) -> str:
        return text

    def math(self, expression: Basic) -> str:
        return expression_text(expression)

    def equation(self, row: Equation, operator: Operator) -> str:
        return equation_text(row, operator)

    def page(self, sections: Sections) -> str:
        return "\n\n".join("\n".join([title, *map(self._line, lines)]) for title, lines in sections.items())

    def _line(self, line: PageLine) -> str:
        margin = "  " * (line.depth + 1)
        if not line.is_prose:
            return margin + line.content
        wrapper = textwrap.TextWrapper(_WIDTH, margin, margin + "  ", break_long_words=False, break_on_hyphens=False)
        return wrapper.fill(line.content)


class Latex(Plain):
    """Sets words, formulas and pages as LaTeX."""

    activation, follows, separator = r"\varphi", r" \sim ", r",\ "

    def words(self, text: str) -> str:
        r"""Inside \text, MathJax and TeX disagree on escapes, so special characters are set as mathematics."""
        pieces = re.split(r"(_[a-z]\b'?|[\\{}$&#%_^~<>|]|[^\x00-\x7f])", text)
        return "".join(_character(p) if k % 2 else rf"\text{{{p}}}" for k, p in enumerate(pieces) if p)

    def math(self, expression: Basic) -> str:
        return str(_Printer({"mat_str": "pmatrix", "mat_delim": ""}).doprint(expression))

    def equation(self, row: Equation, operator: Operator) -> str:
        left = " + ".join(self._term(term, operator) for term in in_reading_order(row, operator)).replace("+ -", "-")
        return f"{left} = {self.math(row.source)}"

    def _term(self, term: Term, operator: Operator) -> str:
        along = " ".join(map(_name, repeated(operator.coords, term.orders)))
        unknown = _name(operator.unknowns[term.unknown])
        stem = f"({unknown})" if "_" in unknown else unknown
        derivative = f"{stem}_{{{along}}}" if along else unknown
        factor = {1: "", -1: "-"}.get(term.coefficient, self.math(term.coefficient) + r"\,")
        return rf"\left({factor}\right){derivative}" if term.coefficient.is_Add else f"{factor} {derivative}".strip()

    def page(self, sections: Sections) -> str:
        blocks = [
            " \\\\\n".join([rf"&\textbf{{{title}}}", *("&" + r"\quad " * (n.depth + 1) + n.content for n in lines)])
            for title, lines in sections.items()
        ]
        return "$$\n\\begin{aligned}\n" + " \\\\[1ex]\n".join(blocks) + "\n\\end{aligned}\n$$"


class _Printer(LatexPrinter):
    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return _name(symbol.name)

    def _print_hyperu(self, function: Expr, exp: str | None = None) -> str:
        call = rf"U\left({', '.join(map(self._print, function.args))}\right)"
        return f"{call}^{{{exp}}}" if exp else call


def _name(name: str) -> str:
    """SymPy's own printer would take the endings of names such as `kbar` or `pdot` for accents."""
    if name.endswith("'"):
        return f"{{{_name(name[:-1])}'}}"
    stem, _, subscript = name.partition("_")
    letters = stem.rstrip("0123456789") or stem
    if subscripts := [part for part in (stem[len(letters) :], *subscript.split("_")) if part]:
        return f"{_name(letters)}_{{{','.join(map(_name, subscripts))}}}"
    if stem in GREEK:
        return str(sympy.latex(sympy.Symbol(stem)))
    return stem if len(stem) == 1 or stem.isdigit() else rf"\mathit{{{stem}}}"


def _character(character: str) -> str:
    if len(character) > 1:  # the subscript of O_x
        return f"{{}}_{{{character[1:]}}}"
    special = {"\\": r"\backslash", "^": r"\hat{}", "~": r"\sim", "φ": r"\varphi", "≈": r"\approx", "²": "{}^2"}
    special |= {mark: "\\" + mark for mark in "{}$&#%_"} | {"·": r"\cdot", "±": r"\pm", "×": r"\times"}
    spelled = special.get(character) or (_name(LETTER_NAMES[character]) if character in LETTER_NAMES else character)
    return f"{{{spelled}}}"
