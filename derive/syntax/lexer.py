"""Text into tokens. Plain text, Unicode and LaTeX differ only here; every token remembers its place."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from derive.syntax import pastes, spellings
from derive.syntax.functions import ALSO_NAMES, FUNCTIONS
from derive.syntax.names import GREEK, LETTER_NAMES, spelled_out
from derive.syntax.places import Mistake

VECTOR_CALCULUS = {"grad": "", "div": "·", "curl": "×", "laplace": "", "laplacian": ""}
"""Each operator, with the product by which ∇ or Δ acts."""

ALIASES = {"lap": "laplace", "Laplace": "laplace", "Laplacian": "laplace", "gradient": "grad", "divergence": "div"}
ALIASES |= {"Grad": "grad", "Div": "div", "Curl": "curl", "rot": "curl"}
"""Further names for them, which are ordinary names unless a bracket follows."""

CONSTRUCTS = frozenset({"diff", "Derivative", "Eq", "vec", "dot", "cross", "Matrix", "Piecewise", "hyper"})


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


_GREEK_LETTER = f"[{''.join(LETTER_NAMES)}]"
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_ONE_LETTER = rf"\\[A-Za-z]+|[A-Za-z]|{_GREEK_LETTER}"
_LONG_GREEK = "|".join(sorted((name for name in GREEK if len(name) > 2), key=lambda name: (-len(name), name)))
_PLAIN_SUBSCRIPT = rf"_(?:{_BRACED}|\(\w+\)|(?:[A-Za-z0-9]|{_GREEK_LETTER})+)"
# TeX takes one character. People also type u_xx, so a run of coordinates or of one letter stays together.
_LATEX_SUBSCRIPT = (
    rf"_\s*(?:{_BRACED}|\\(?:math|text)[a-z]*{_BRACED}|\d+|(?:{_LONG_GREEK})+(?![a-z])|[xyzt]+"
    rf"|(?P<same>{_ONE_LETTER})(?P=same)*)"
)
_SCRIPT = re.compile(r"\\mathcal\s*\{?\s*([A-Z])\}?")
_UNBRACED_WORD = re.compile(r"(?P<stem>\\[A-Za-z]++|(?<![^\W\d_])[^\W\d_]++)_(?P<word>[A-Za-z]{2,}+)(?![_'])")


def _scanner(subscript: str) -> re.Pattern[str]:
    parts = {
        "sized": r"\\(?:left|[bB]igg?l?)\s*[(\[]",
        "skip": spellings.LAYOUT,
        "primes": r"\^\s*\{(?:\s*(?:\\prime|'))+\s*\}|\^\s*\\prime|\^'+|(?:'|\\prime)+",
        "mixed": r"(?<![\^/])\d{1,9}[¼-¾⅐-⅞]",
        "number": r"(?:\d+\.(?!diff)\d*|\.\d+|\d+)(?:[eE][-+]?\d+)?",
        "subscript": rf"{subscript}|[₀-₉ₐ-ₜᵢ-ᵥ]+",
        "superscript": "[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿˣᵗ]+",
        "fraction": r"\\[dt]?frac\s*\d\s*\d|[¼-¾⅐-⅞]",
        "root": r"\\sqrt\s*\[\s*\d+\s*\]",
        "styled": rf"\\(?:{'|'.join(spellings.STYLES)})(?![A-Za-z])\s*(?:{_BRACED}|{_ONE_LETTER})",
        "word": rf"[A-Za-z][A-Za-z0-9]*|(?![Δ]){_GREEK_LETTER}\d*",
        "row": r"\\\\\[[^\[\]]*(?:pt|mm|cm|em|ex)\]",
        "mark": r"\\[A-Za-z]+|\\[\\{}]|\*\*|==|<=|>=|\.diff|(?s:.)",
    }
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in parts.items()))


def is_latex(text: str) -> bool:
    return bool(re.search(r"\\|[_^]\{|^\s*\$|[\U0001d400-\U0001d7cb]", pastes.without_comments(text)))


def tokens(text: str, declared: Collection[str]) -> Iterator[Token]:
    latex = is_latex(text)
    _check_variants(text := pastes.without_comments(text))
    text = pastes.mended(_plain_characters(text), declared, latex)
    subscript = _latex_subscript(text, declared) if latex else _PLAIN_SUBSCRIPT
    for match in _scanner(subscript).finditer(text):
        whole = Token(match.lastgroup or "", match[0], *match.span())
        if whole.kind == "word":
            yield from _words(whole, declared, latex)
        elif whole.kind != "skip" and not (latex and whole.text in ("$", "&")):
            yield from (whole._replace(kind=kind, text=spelled) for kind, spelled in _meaning(whole, declared))


def _check_variants(text: str) -> None:
    """φ and ϕ are one name here, so a text that tells them apart would be misread."""
    if text.isascii() and "\\" not in text:
        return
    scripts = [(re.escape(match[0]), rf"(?<!\\){match[1]}") for match in _SCRIPT.finditer(text)]
    for one, other in [*spellings.VARIANTS, *dict.fromkeys(scripts)]:
        if (found := re.search(one, text)) and re.search(other, _SCRIPT.sub("", text)):
            message = (
                "the text has two forms of the letter `{}`, which are read as one name; rename one, or use one form"
            )
            raise Mistake(message, pastes.TextSpan(*found.span()))


def _latex_subscript(text: str, declared: Collection[str]) -> str:
    """The pattern of a subscript. That of a declared k_eff is whole; it is k_e f f only if k_e is declared."""
    whole: set[str] = set()
    for match in _UNBRACED_WORD.finditer(text):
        stem, word = match["stem"], match["word"]
        known = {s for s in (word, word[0]) for head in (stem, stem[-1]) if spelled_out(f"{head}_{s}") in declared}
        if known:
            whole |= known & {word}
            continue
        is_word = word in spellings.LABELS or (len(word) > 2 and word.islower())
        if is_word and stem not in ("∂", r"\partial") and not re.fullmatch(_LATEX_SUBSCRIPT, f"_{word}"):
            advice = f"write {stem}_{{{word}}}, or a space between the factors"
            raise Mistake(f"in LaTeX, the subscript of `{{}}` is one letter; {advice}", pastes.TextSpan(*match.span()))
    return "|".join([*(f"_{word}(?![A-Za-z])" for word in sorted(whole)), _LATEX_SUBSCRIPT])


def _plain_characters(text: str) -> str:
    """Replace look-alikes and mathematical italics one for one, which keeps every place."""
    return text if text.isascii() else "".join(map(_plain_character, text))


def _plain_character(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    is_variant = unicodedata.decomposition(character).startswith(("<font>", "<compat>", "<wide>", "<noBreak>"))
    return spellings.LOOK_ALIKES.get(character, plain if is_variant and len(plain) == 1 else character)


def _meaning(token: Token, declared: Collection[str]) -> list[tuple[str, str]]:
    text = token.text
    match token.kind:
        case "number":
            return [("NUMBER", text)]
        case "sized":
            return [("OPEN", text[-1])]
        case "row":
            return [("END", ";")]
        case "primes":
            return [("PRIMES", "'" * (text.count("'") + text.count("prime")))]
        case "subscript":
            return [("SUBSCRIPT", _subscript(token))]
        case "superscript":
            inner = tokens(unicodedata.normalize("NFKC", text), declared)
            return [("POWER", "^"), ("OPEN", "{"), *((t.kind, t.text) for t in inner), ("CLOSE", "}")]
        case "fraction":
            top, bottom = re.findall(r"\d", text) or re.findall(r"\d+", unicodedata.normalize("NFKC", text))
            return [("FRAC", "frac"), ("NUMBER", top), ("NUMBER", bottom)]
        case "mixed":
            top, bottom = re.findall(r"\d+", unicodedata.normalize("NFKC", text[-1]))
            return [("FRAC", "frac"), ("NUMBER", str(int(text[:-1]) * int(bottom) + int(top))), ("NUMBER", bottom)]
        case "root":
            return [("ROOT", re.sub(r"\D", "", text))]
        case "styled":
            return _styled(token, declared)
    return _mark(token, declared)


def _subscript(token: Token) -> str:
    if re.search(r"x_\{?[ij]\b|x_[ij]x", token.text):
        raise Mistake("`{}` may stand for a sum over an index; write the terms out", token)
    subscript = re.sub(r"^_\((.*)\)$|[_,]", r"\1", spelled_out(token.text)).replace("infty", "inf")
    if not (subscript.isalnum() and subscript.isascii()):
        raise Mistake("cannot read the subscript `{}`; a subscript holds letters and digits", token)
    return subscript


def _styled(token: Token, declared: Collection[str]) -> list[tuple[str, str]]:
    style, content = re.split(r"(?<=[a-z])(?![a-z])", token.text[1:], maxsplit=1)
    name = spelled_out(_plain_characters(content))
    if name == "nabla":
        return [("NABLA", "∇")]
    if not (name.isascii() and name.isalnum() and name[0].isalpha()) or name in spellings.PROSE:
        raise Mistake("cannot read `{}`; leave out everything but the equation", token)
    if spellings.STYLES[style] == "vector":
        return [("VECTOR", name)]
    return [(_word_kind(name, declared), name + spellings.STYLES[style])]


def _mark(token: Token, declared: Collection[str]) -> list[tuple[str, str]]:
    text = token.text
    if text in spellings.MARKS:
        return [spellings.MARKS[text]]
    if text.startswith("\\") and ((name := spelled_out(text)) in GREEK or name in FUNCTIONS):
        return [("NAME" if name in GREEK else _word_kind(name, declared), name)]
    letter, *accents = list(unicodedata.normalize("NFD", text))
    if letter.isascii() and letter.isalpha() and accents and all(accent in spellings.MARKS for accent in accents):
        return [("NAME", letter), *(spellings.MARKS[accent] for accent in accents)]
    raise Mistake(f"cannot read `{{}}`; {spellings.advice(text)}", token)


def _words(token: Token, declared: Collection[str], latex: bool) -> Iterator[Token]:
    name = spelled_out(token.text)
    if name in spellings.PROSE and name not in declared and not (latex and len(name) == 2):
        raise Mistake(f"did not expect the word `{{}}`; {spellings.PROSE[name]}", token)
    kind = _word_kind(name, declared) if token.text.isascii() else "NAME"
    if not latex or kind != "NAME" or name in declared or name.rstrip("0123456789") in GREEK:
        yield token._replace(kind=kind, text=name)
        return
    for letter in re.finditer(r"[A-Za-z]\d*", name):
        yield Token("NAME", letter[0], token.start + letter.start(), token.start + letter.end())


def _word_kind(name: str, declared: Collection[str]) -> str:
    if name in declared:
        return "NAME"
    if name in ALSO_NAMES or name in CONSTRUCTS or name in ALIASES:
        return "CALLABLE"
    if name in FUNCTIONS or name in VECTOR_CALCULUS:
        return "FUNCTION"
    return {"nabla": "NABLA", "partial": "PARTIAL"}.get(name, "NAME")
