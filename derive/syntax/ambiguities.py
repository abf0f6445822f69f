"""Factors that stand side by side, and that people do not always mean as a product."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import sympy

from derive.operator import symbol
from derive.syntax import linear
from derive.syntax.derivatives import is_primitive
from derive.syntax.functions import FUNCTIONS
from derive.syntax.leibniz import base
from derive.syntax.lexer import ALIASES
from derive.syntax.linear import Linear, Value
from derive.syntax.names import CARTESIAN, CUSTOMARY, GREEK
from derive.syntax.nodes import JUXTAPOSED, Node, spanning
from derive.syntax.places import Mistake
from derive.syntax.scope import Scope

_USUALLY_FUNCTIONS = {"f", "F", "H", "delta", "Gamma", "Theta", "J", "Y", "Ai", "Bi", "O"}
_STEPS = {"theta", "u", "U"}
"""Names of Heaviside's function in some books."""
_FOREIGN = {"tg": "tan", "ctg": "cot", "cotg": "cot", "arctg": "atan", "sen": "sin", "sh": "sinh", "ch": "cosh"}
_FOREIGN |= {name.title(): name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "ln", "sqrt")}
_FOREIGN |= {"sign": "sign", "lg": "log10", "mod": "Mod", "del": "grad", "Nabla": "grad"} | ALIASES
"""Functions and operators under other names."""
_WORDS = {
    "Solve",
    "Let",
    "let",
    "Find",
    "given",
    "then",
    "from",
    "equation",
    "plus",
    "minus",
    "times",
    "over",
    "equals",
}


class WrittenFactor(NamedTuple):
    """A factor as it was typed, with its value."""

    node: Node
    value: Value

    @property
    def is_plain(self) -> bool:
        return not any(isinstance(leaf, Linear) for leaf in linear.leaves(self.value))

    @property
    def is_tight(self) -> bool:
        """Whether it follows the factor before it without so much as a space."""
        return self.node.joint == ""


def check_neighbours(factors: Sequence[WrittenFactor], scope: Scope) -> None:
    for k, (left, right) in enumerate(pairwise(factors)):
        if right.node.joint in JUXTAPOSED:
            ambiguity = _ambiguity(left, right, right is factors[-1], scope)
        else:
            ambiguity = _ambiguous_quotient(left, right, scope)
        if k and right.node.joint in JUXTAPOSED and left.node.joint in JUXTAPOSED and left.node.text == "x":
            ambiguity = ambiguity or _ambiguous_cross(factors[k - 1], right)
        if ambiguity:
            raise Mistake(ambiguity, spanning("product", [left.node, right.node]))


def _ambiguity(left: WrittenFactor, right: WrittenFactor, is_last: bool, scope: Scope) -> str | None:
    """Why two factors that stand side by side may not be meant as a product."""
    ambiguity = _ambiguous_number(left, right, scope) or _ambiguous_name(left, right, scope)
    if ambiguity or not right.is_plain:
        return ambiguity
    return _ambiguous_extent(left, right, scope) or _ambiguous_bracket(left, right, is_last, scope)


def _ambiguous_number(left: WrittenFactor, right: WrittenFactor, scope: Scope) -> str | None:
    after_number = left.node.kind == "number"
    if after_number and (base(right.node) if right.is_tight else right.node).kind == "number":
        return "`{}` has two numbers in a row; join them, or put an operator between them"
    if left.node.text.isdigit() and _is_proper_fraction(right.node):
        return "`{}` may be a mixed number or a product; write it as in 5/2, or with `+` or `*`"
    if right.is_tight and right.node.kind == "number" and left.node.text != "/":
        return "`{}` may have lost a `^` or a digit; write a power as in x^2, and a product with `*`"
    if left.node.text == "x" and right.node.kind == "power" and right.node.children[0].text == "10":
        return "the x in `{}` may be a multiplication sign; write 5e-3, or x*10^3 for a product with x"
    if right.is_tight and after_number and (unit := right.node.text) in ("j", "im") and not scope.declares(unit):
        return f"`{{}}` may be imaginary; the imaginary unit is i, and a product with {unit} needs `*`"
    return None


def _is_proper_fraction(node: Node) -> bool:
    digits = [part.bare.text for part in node.bare.factors] if node.kind == "group" and node.text == "/" else []
    return bool(digits) and all(map(str.isdigit, digits)) and int(digits[0]) < int(digits[-1])


def _ambiguous_name(left: WrittenFactor, right: WrittenFactor, scope: Scope) -> str | None:
    first, second = base(left.node), base(right.node)
    parameter = first.text if first.kind == "name" and left.is_plain and not scope.declares(first.text) else ""
    if parameter in _FOREIGN and not (right.is_tight and right.is_plain and second.kind == "group"):
        return f"{parameter} in `{{}}` is read as a factor; write {_FOREIGN[parameter]}(...), or a product with `*`"
    if parameter in _WORDS:
        return f"the word {parameter} in `{{}}` is read as a factor; give the equation alone, in signs, or use `*`"
    if parameter in ("D_t", "D_x") and left.node.kind == "power" and not right.is_plain:
        return "`{}` may be a derivative; write one as Dt^2 u, a product with `*`; fractional ones are not supported"
    if parameter == "D" and right.is_tight and right.is_plain and _is_greek_coordinate(second, scope):
        return f"`{{}}` may be a derivative; write D{second.text} or give coords, or a product as D*{second.text}"
    if left.node.kind == "laplacian" and second.kind == "name" and right.is_plain:
        return f"Δ is the Laplacian, so `{{}}` is not a difference; give Δ{second.text} a value, or name it otherwise"
    if right.is_tight and _is_split_word(left, right, scope):
        advice = "write a name of several letters as in \\mathrm{Re}, or give it a value; a product needs a space"
        return f"in LaTeX, `{{}}` is a product with the constant e or i; {advice}"
    return None


def _is_split_word(left: WrittenFactor, right: WrittenFactor, scope: Scope) -> bool:
    """Whether LaTeX took a word such as Re or `source` apart, and made Euler's number of its e."""
    first, second = left.node, base(right.node)
    if any(node.kind != "name" or len(node.text) > 1 for node in (first, second)):
        return False
    if scope.declares(first.text) and first.text not in scope.coords:
        return False
    if first.text + second.text in ("Re", "Pe") and right.node.kind == "power":
        return scope.meaning("e") is sympy.E and not varies(right.value, scope)
    return sympy.E in (left.value, right.value) or (first.text == "B" and right.value is sympy.I)


def _ambiguous_cross(before: WrittenFactor, after: WrittenFactor) -> str | None:
    """An x between these two."""
    if before.node.kind == "nabla" or before.node.kind == after.node.kind == "number":
        return "the x in `{}` may be a multiplication sign; write × for that, and x* for a product with x"
    return None


def _is_greek_coordinate(name: Node, scope: Scope) -> bool:
    """Whether it may be one, typed as a letter. In TeX, D is always a factor."""
    return name.text in GREEK and name.text in (*CUSTOMARY, *scope.coords) and name.end - name.start == 1


def _ambiguous_quotient(left: WrittenFactor, right: WrittenFactor, scope: Scope) -> str | None:
    is_power_of_ten = right.node.joint in "×·" and right.node.kind == "power" and base(right.node).text == "10"
    if left.node.joint == "/" and left.node.kind == "number" and is_power_of_ten:
        return "it is not clear whether all of `{}` is below the line; write it as in 1.5e-3"
    exponent = _bare_exponent(left.node)
    if exponent and right.node.joint == "/" and left.node.end + 1 == right.node.start:
        is_root = exponent.text == "1" and right.node.kind == "number"
        would_cancel = base(right.node).text == exponent.text and varies(right.value, scope)  # as in e^-r/r
        if is_root or (_is_decay(left.node) and not would_cancel):
            return "it is not clear where the exponent in `{}` ends; put the exponent, or the power, in brackets"
    return None


def _is_decay(power: Node) -> bool:
    return power.children[0].text == "e" and power.children[1].kind == "sum"


def _ambiguous_extent(left: WrittenFactor, right: WrittenFactor, scope: Scope) -> str | None:
    # The space in k/\rho c only ends the command.
    after_command = left.node.text in GREEK and left.node.end - left.node.start == len(left.node.text) + 1
    is_tight = right.is_tight or (after_command and left.node.end + 1 == right.node.start)
    if is_tight and left.node.joint == "/" and left.is_plain:
        return "it is not clear whether all of `{}` is below the line; write a/(2 m) or (a/2) m"
    is_cut_off = left.is_plain and not varies(left.value, scope) and varies(right.value, scope)
    exponent = _bare_exponent(left.node) if base(left.node).text == "e" else None
    if exponent and exponent.kind != "power" and (right.is_tight or (is_cut_off and _is_decay(left.node))):
        return "it is not clear where the exponent in `{}` ends; write e^(2 x) or e^2 * x"
    is_wave = left.node.kind == "call" and left.node.text in ("sin", "cos") and left.node.children[0].kind == "sum"
    if is_wave and right.is_tight and right.node.kind == "name" and (is_cut_off or right.node.text == "pi"):
        return "it is not clear where the function's argument ends in `{}`; put all of it in brackets, or use `*`"
    return None


def _ambiguous_bracket(left: WrittenFactor, right: WrittenFactor, is_last: bool, scope: Scope) -> str | None:
    if right.node.kind != "group" or right.node.text not in "([":
        return None
    if is_last and not right.is_tight and right.node.bare.kind == "number":
        return "`{}` ends in what may be the equation's number; remove it, or write the product with `*`"
    if is_primitive(left.node) and not is_last and varies(right.value, scope):
        return "it is not clear how far the operator in `{}` reaches; put all of its operand in one bracket"
    return _ambiguous_call(left, right, scope) if right.is_tight else None


def _ambiguous_call(left: WrittenFactor, right: WrittenFactor, scope: Scope) -> str | None:
    name = left.node.children[0] if left.node.kind == "primes" else left.node
    if name.kind != "name" or name.arguments or linear.is_operator(left.value):
        return None
    inner, is_list = right.node.bare, isinstance(right.value, tuple)
    if linear.has_unknown(left.value):
        is_shift = inner.kind == "sum" and inner.children[0].text in scope.coords
        if is_shift or inner.kind != "sum":
            return (
                "`{}` takes the unknown at another point, which an equation cannot; "
                "conditions are written apart, as in `u = 0 at x = 1`, and a product with `*`"
            )
        return None
    stem = name.text.partition("_")[0].rstrip("0123456789")
    is_word = len(stem) > 2 and stem not in GREEK or stem.lower() in FUNCTIONS.keys() - GREEK - {"re", "ei"}
    is_shift = inner.kind == "sum" and inner.children[0].text in scope.coords and inner.children[-1].joint == "-"
    is_value = inner.kind == "number" or (stem == "Gamma" and inner.kind == "product")
    is_suspect = (
        is_word
        or is_value
        or (stem in _STEPS and is_shift)
        or ((stem in _USUALLY_FUNCTIONS or inner.kind != "sum") and varies(right.value, scope))
    )
    if is_list or (is_suspect and not scope.declares(name.text)):
        return (
            f"{name.text} in `{{}}` is not a known function; functions have SymPy's names, as in sin(x), "
            "Heaviside(x) or besselj(0, x), and a product needs `*`"
        )
    return None


def _bare_exponent(node: Node) -> Node | None:
    """The exponent of a power without its sign, if it has no brackets."""
    if node.kind != "power":
        return None
    exponent = node.children[1]
    last = exponent.children[0] if exponent.kind == "sum" else exponent
    first = base(last)
    is_bare = first.kind in ("number", "name") and first.end - first.start <= len(first.text)
    return last if is_bare and exponent.start > node.children[0].end else None


def varies(value: Value, scope: Scope) -> bool:
    variables = [symbol(name) for name in scope.coords or CARTESIAN]
    return any(not isinstance(leaf, Linear) and leaf.has_free(*variables) for leaf in linear.leaves(value))
