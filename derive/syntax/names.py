"""Names: their one spelling, and how a subscript spells coordinates."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from derive.errors import Error
from derive.syntax.escapes import check_escapes

_ALPHABET = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon "
    "phi chi psi omega"
)
_LOWER_CASE = dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _ALPHABET.split(), strict=True))
LETTER_NAMES = (
    _LOWER_CASE
    | {letter.upper(): name.title() for letter, name in _LOWER_CASE.items()}
    | {"ħ": "hbar", "ℓ": "ell", "ɛ": "epsilon", "ϖ": "varpi"}
)
GREEK = frozenset(LETTER_NAMES.values())

CARTESIAN = ("x", "y", "z", "t")
CUSTOMARY = (*CARTESIAN, "r", "theta", "phi", "rho", "tau", "xi", "eta", "zeta")
"""Names that a subscript may introduce as coordinates without further evidence."""

POSITION = "→"
"""Stands for a bold argument, as in ψ(r, t), which means every coordinate in space."""

_LETTER = "|".join([*sorted(GREEK, key=len, reverse=True), "[A-Za-z]"])
_PIECE = re.compile(rf"(?:{_LETTER})\d*")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*")


def spelled_out(text: str) -> str:
    """`ω₀`, `\\omega_{0}` and `omega_0` are all `omega_0`."""
    text = re.sub(r"(?<![_₀-₉ₐ-ₜ])(?=[₀-₉ₐ-ₜ])", "_", text)
    text = re.sub(
        r"\\(?:math[a-z]+|text[a-z]*|rm|var(?!pi)|(?![A-Za-z]))|[\\{}\s]",
        "",
        unicodedata.normalize(
            "NFKC", text.replace("ℓ", "ell").replace("ϖ", "varpi").replace("∆", "Δ").replace("ℏ", "ħ")
        ),
    )
    return "".join(LETTER_NAMES.get(character, character) for character in text)


def declared_name(name: object) -> str:
    """The spelling of a name given in `coords`, `unknowns` or `params`, as text or as a SymPy symbol or function."""
    check_escapes(text := str(getattr(name, "name", name)))
    if len(text.split()) != 1 or not _NAME.fullmatch(spelled := spelled_out(text)):
        raise Error(f"{text!r} is not a name; a name is a letter, then letters, digits or subscripts, as in k, T0, c_p")
    return spelled


def declared_names(names: Iterable[object] | str | None, role: str) -> tuple[str, ...] | None:
    """From a list of names, or one text that separates them with commas or spaces."""
    if names is None:
        return None
    if not isinstance(names, Iterable):
        names = [names]
    if isinstance(names, str):
        check_escapes(names)
    spelled = tuple(map(declared_name, names.replace(",", " ").split() if isinstance(names, str) else names))
    if repeated := [name for name in spelled if spelled.count(name) > 1]:
        raise Error(f"{role} lists {repeated[0]} twice; list each name once")
    return spelled or None


def by_name[Value](table: Mapping[Any, Value], role: str) -> dict[str, Value]:
    """`table` with its keys in their one spelling."""
    if not isinstance(table, Mapping):
        raise Error(f"{role} must be a table by name, not {table!r:.200}")
    return dict(zip(declared_names(table, role) or (), table.values(), strict=True))


def in_customary_order(coords: Iterable[str]) -> tuple[str, ...]:
    """x, y, z, the rest alphabetically, t last."""
    rank = {"x": 0, "y": 1, "z": 2, "t": 4}
    return tuple(sorted(set(coords), key=lambda name: (rank.get(name, 3), name.lower(), name)))


def in_families(unknowns: Sequence[str]) -> tuple[str, ...]:
    """In the given order, but with Bx, By or y1, y2 or u, v, w together and sorted."""

    def family(name: str) -> str:
        return "uvw" if name in ("u", "v", "w") else re.sub(r"(?:[xyz]|\d+)$", "", name)

    families = list(map(family, unknowns))
    return tuple(sorted(unknowns, key=lambda name: (families.index(family(name)), len(name), name)))


def pieces(subscript: str) -> list[str]:
    """The letters of a subscript, each with its digits: `x1x1`, `rtheta`. Empty if it is not made of such."""
    found = _PIECE.findall(subscript)
    return found if "".join(found) == subscript else []


def spelling(subscript: str, coords: Collection[str]) -> tuple[str, ...] | None:
    """The coordinates that `subscript` is made of, if it is; longer names are preferred."""
    subscript = subscript.replace("_", "")
    longest_first = sorted(coords, key=len, reverse=True)
    tails: dict[int, tuple[str, ...]] = {len(subscript): ()}
    for start in reversed(range(len(subscript))):
        for name in longest_first:
            letters = name.replace("_", "")
            if subscript.startswith(letters, start) and start + len(letters) in tails:
                tails[start] = (name, *tails[start + len(letters)])
                break
    return tails.get(0) or None


def splits(name: str) -> list[tuple[str, str]]:
    """Every way to see `name` as a stem and a subscript, the longest stem first."""
    return [(name[:k], name[k + 1 :]) for k in reversed(range(len(name))) if name[k] == "_"]
