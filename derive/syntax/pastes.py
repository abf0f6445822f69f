"""What pasting does to a text: numbers that come apart, lost superscripts, and the labels of equations.

These show only in the spacing, which the tokens no longer have.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from derive.syntax.places import Mistake


class TextSpan(NamedTuple):
    start: int
    end: int


_START = r"(?<![\w.^])"
_NUMBER = rf"{_START}(?:\d++\.?+\d*+|\.\d++)"
_DECIMAL = rf"{_START}\d*+\.\d++"
_RAISED = r"(?:\s*(?:\^|\*\*)|[⁰¹²³⁴-⁹⁺⁻])"
_TIMES = r"(?:[xX×·]|\\times|\\cdot)"

_SPACED_EXPONENT = re.compile(rf"({_DECIMAL}|{_START}1) (e[-+]\d++)(?![\w.])")
_LONE_E = re.compile(rf"(?<![A-Za-ce-z\d.\\])e(?![A-Za-z\dˣᵗ]|{_RAISED})|ė")
_MATHEMATICA_EXPONENT = re.compile(rf"({_NUMBER})\*\^(-?\d++)")
_LETTER_AS_TIMES = re.compile(rf"({_NUMBER} ?)[xX](?=10{_RAISED})")
_SPACED_TILDE = re.compile(r"(?<=\s)~(?=\s)|~(?=0\s*$)")

_EXPONENT = "`{}` may be one number or a sum; write a number without spaces, as in 1.5e-3, and a product with `*`"
_LOST_POWER = "`{}` may be a power of ten that has lost its `^`; write it as in 1.5e-3, or a product with ` * `"
_DECIMAL_MARK = "`{}` may be one number; write a decimal with a point, as in 0.5, and a product with `*`"
_LABEL = "`{}` may be the equation's number; remove it, or write the product with `*`"
_DOUBTS = {
    rf"{_NUMBER}(?: (?P<name>[eE])[-+]|(?P<name2>[eE])(?: [-+]|[-+] )| (?P<name3>[eE]) [-+])\d+": _EXPONENT,
    rf"{_DECIMAL} ?(?P<name>e) [-+] \d+|{_DECIMAL} (?P<name2>e\d+|E0\d+)(?!\w)": _EXPONENT,
    rf"{_NUMBER}\s*(?:\\(?:mathrm|text)\{{[eE]\}}\{{?[-+]|[eE]\{{[-+])\}}?\d+\}}?": _EXPONENT,
    rf"(?:{_DECIMAL}|{_START}1)(?:(?P<name>[dDf])[-+]\d+|(?P<name2>d\d+)(?!\w))": (
        "`{}` may be one number, as Fortran or Julia writes it; write its exponent with e, or a product with `*`"
    ),
    rf"(?:{_NUMBER} ?{_TIMES} ?|{_DECIMAL}\*)10-\d+|{_DECIMAL} ?{_TIMES} ?10[1-9]\d?(?![\d.]|{_RAISED})": _LOST_POWER,
    rf"{_START}10-\d\d? (?![xyzt]\b)(?=[A-Za-z∂∇])": _LOST_POWER,
    r"√(?:1 ?[-+]|[^\W\d]\w*(?:[²^]|/[^\W\d])|\d+(?:π|pi))": (
        "it is not clear how far the root in `{}` reaches; put what is under it in brackets"
    ),
    rf"{_START}\d++·\d++(?!\.|{_RAISED})|{_START}\d++(?:\{{,\}}|')\d+": _DECIMAL_MARK,
    rf"{_START}\d*+\.\d*+\(\d+\)": "`{}` may end in an uncertainty or in repeating digits; leave them out, or use `*`",
    # A label is the only one of its form in the line: (2) y'' + (3) y has none.
    r"(?m)^[ \t]*+(?:\((?!1\))(?:\d+[a-z]?|[a-d])\)(?!.*[-+=] ?\(\w{1,3}\) )|(?!1\.)\d+\.(?!.*\d\. \w))"
    r"(?=\s+[^\s=*/^+\-;].*=)": _LABEL,
    r"(?m)(?:(?<=\s\s)|(?<=\t)|(?<=quad)|(?<=quad ))\((?:\d+[a-z]|\d+-\d+|[A-Z]\.?\d+)\)(?=[ \t$.,;]*$)": _LABEL,
}
_COMPILED_DOUBTS = [(re.compile(pattern), message) for pattern, message in _DOUBTS.items()]


def without_comments(text: str) -> str:
    return re.sub("#.*", lambda comment: " " * len(comment[0]), text)


def mended(text: str, declared: Collection[str], latex: bool) -> str:
    """`text` in the usual notation where it has one meaning, at the same length, which keeps every place."""
    text = _with_equals(text, latex) if "~" in text else text
    if not re.search(r"[\d√]|\([a-d]\)", text):
        return text
    joined = _SPACED_EXPONENT.sub(r"\1\2 ", text)
    if "e" not in declared and not _LONE_E.search(joined):
        text = joined
    text = _MATHEMATICA_EXPONENT.sub(r"\1e\2 ", text)
    if "x10" not in declared:
        text = _LETTER_AS_TIMES.sub(r"\1×", text)
    for pattern, message in _COMPILED_DOUBTS:
        for match in pattern.finditer(text):
            if not any(name in declared for name in match.groupdict().values()):
                raise Mistake(message, TextSpan(*match.span()))
    return text


def _with_equals(text: str, latex: bool) -> str:
    """`~` is Julia's equals sign, and TeX's space."""
    if not latex and "=" not in text:
        return text.replace("~", "=")
    doubtful = _SPACED_TILDE.search(text) if latex else re.search("~", text)
    if doubtful and not (latex and "=" in text):
        advice = "write each equation with one `=`, and nothing else for a space"
        raise Mistake(f"this `~` may be an equals sign or a space; {advice}", TextSpan(*doubtful.span()))
    return text.replace("~", " ")
