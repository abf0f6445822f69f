"""Tables of the ways in which one thing is typed."""

LAYOUT = "|".join(
    [
        r"[^\S\n]+|[\u200b-\u200d\u2060-\u2063\ufeff]|&(?==)|(?<==)&",
        r"\\(?:begin|end)\s*\{(?:array\}\s*\{[lcr]*|array|align[a-z]*\*?|cases|equation\*?|eqnarray\*?|gather[a-z]*\*?"
        r"|split|displaymath)\}",
        r"\\(?:label|tag|hspace)\s*\{[^{}]*\}|\\(?:left|right)\s*\.|\\left\s*\\\{(?=\s*\{?\s*\\begin)",
        r"\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|textstyle|nonumber|notag|rm)(?![A-Za-z])|\\[,;:! ()\[\]]",
    ]
)
"""What only arranges the page."""

LOOK_ALIKES = {
    **dict.fromkeys("’‘′´ʹʼ`", "'"),
    **dict.fromkeys("−–‐‑﹣", "-"),
    **dict.fromkeys("⋅∙•", "·"),
    **dict.fromkeys("⁄∕÷", "/"),
    **dict.fromkeys("∆△", "Δ"),
    **dict.fromkeys("“”″", '"'),
    "∗": "*",
    "⨯": "×",
    "ℓ": "ℓ",
    "\u2126": "Ω",
    "ˆ": "^",
    "ϖ": "ϖ",
    "〖": "{",
    "〗": "}",
}

VARIANTS = [
    *(
        (rf"\\var{name}(?![a-z])", rf"\\{name}(?![a-z])")
        for name in ("epsilon", "phi", "theta", "rho", "sigma", "kappa")
    ),
    *(("ϵ", "ε"), ("ϕ", "φ"), ("ϑ", "θ"), ("ϱ", "ρ"), ("ς", "σ"), ("ϰ", "κ")),
]
"""Patterns for two forms of one letter."""

LABELS = frozenset({"in", "th", "eq", "cr", "ex"})
"""Subscripts of two letters that are words, as in T_in."""

STYLES = {
    **dict.fromkeys(["mathbf", "boldsymbol", "bm", "vec", "overrightarrow", "textbf", "bf"], "vector"),
    **dict.fromkeys(["mathrm", "operatorname", "text", "textrm", "mathit", "mathcal", "mathsf"], ""),
    "hat": "hat",
    "widehat": "hat",
    "tilde": "tilde",
    "widetilde": "tilde",
}
"""What a LaTeX style makes of a name: a vector, or the name with a suffix."""

_MARKS = {
    ("SIGN", "+"): "+",
    ("SIGN", "-"): "-",
    ("TIMES", "*"): r"* \ast",
    ("TIMES", "/"): "/",
    ("TIMES", "·"): r"· \cdot",
    ("TIMES", "×"): r"× \times",
    ("POWER", "^"): "^",
    ("POWER", "**"): "**",
    ("EQUALS", "="): "= ==",
    ("COMMA", ","): ",",
    ("END", ";"): r"; \\",
    ("STOP", "."): ".",
    ("REPEAT", "$"): "$",
    ("OPEN", "("): r"( \{",
    ("CLOSE", ")"): r") \}",
    ("OPEN", "["): "[",
    ("CLOSE", "]"): "]",
    ("OPEN", "{"): "{",
    ("CLOSE", "}"): "}",
    ("BAR", "|"): r"| \vert \lvert \rvert",
    ("PRIMES", "''"): '"',
    ("PRIMES", "'''"): "‴",
    ("PRIMES", "''''"): "⁗",
    ("DOTS", "."): "\u0307",
    ("DOTS", ".."): "\u0308",
    ("DOTTED", "."): r"\dot",
    ("DOTTED", ".."): r"\ddot",
    ("DOTTED", "..."): r"\dddot",
    ("DOTTED", "...."): r"\ddddot",
    ("METHOD", "diff"): ".diff",
    ("FRAC", "frac"): r"\frac \dfrac \tfrac \cfrac",
    ("OVER", "over"): r"\over",
    ("ROOT", "2"): r"√ \sqrt",
    ("PARTIAL", "∂"): r"∂ \partial",
    ("NABLA", "∇"): r"∇ \nabla",
    ("LAPLACIAN", "Δ"): r"Δ \Delta \triangle",
    ("NAME", "i"): r"\imath",
    **{("COMPARE", sign): sign for sign in "<>"},
    ("COMPARE", "<="): r"<= ≤ \le \leq",
    ("COMPARE", ">="): r">= ≥ \ge \geq",
}
MARKS = {typed: meaning for meaning, ways in _MARKS.items() for typed in ways.split()} | {"\n": ("NEWLINE", ";")}

PROSE = {
    **dict.fromkeys(
        ["for", "in", "on", "where", "with", "when", "if", "subject", "solve", "dsolve", "DSolve", "NDSolve"],
        "give the equation alone; its domain and conditions go in a problem file",
    ),
    "at": "write a product as `a t`; conditions go in a problem file",
    "and": "separate equations with `;`",
    **dict.fromkeys(["oo", "inf", "nan", "infinity"], "only finite numbers are supported"),
}
"""Words that would otherwise be read as parameters, with what to do instead."""

_ADVICE = {
    r"∫ \int \iint \oint": "integral equations are not supported; differentiate it into a differential equation",
    r"∑ \sum \dots \cdots \ldots …": "write the terms out",
    r"□ ◻ \Box \square": "its sign varies between books, so write it out, as in u_tt - laplace(u)",
    r"± ∓ \pm \mp": "choose one sign",
    r"∈ \in \forall ∀ : ≠ \neq \to →": "give the equation alone; its domain and conditions go in a problem file",
    r"≈ \approx ≡ \equiv ∼ \sim ≃ \simeq": "write =",
    r"\pdv \dv \odv \diffp": r"write a derivative as \frac{\partial u}{\partial x} or u_x",
    r"\bar \overline": "write conjugate(...) for a conjugate, or a name such as ubar",
    r"\begin": "write one equation for each component",
    "&": "separate equations with `;`; in Piecewise, give each piece one comparison",
    "°": "write an angle in radians, as in 30*pi/180",
    "— ―": "write a minus sign as -",
    "!": "write factorial(n)",
    "_": "a subscript follows a name and holds letters or digits, as in u_xx",
    "%": "write a percentage as a decimal",
}


def advice(typed: str) -> str:
    general = "it is no part of the notation, which has numbers, names, + - * / ^, brackets and derivatives like u_xx"
    return next((text for ways, text in _ADVICE.items() if typed in ways.split()), general)
