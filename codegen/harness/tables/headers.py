"""Which column holds which name, and in what unit: `X [m]` is x in m, and `∂θ/∂t` is theta_t."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derive import Error
from derive.syntax.names import spelled_out

NOISE_SUFFIX = "_std"
BRACKETS = re.compile(r" {0,3}(?:\[[^\[\]]*\]|\([^()]*\))")

_DERIVATIVE = re.compile(r"[d∂](\w+)/[d∂](\w+)")
_AFTER_A_MARK = re.compile(r"(?:/|,|\sin\s)(.*)")
_DEVIATION = re.compile(r"(?i)±?\s*1?\s*(?:st(?:d|andard)?[. _]*dev(?:iation)?|std|s\.?d|sigma|σ)\.?")
_OTHER_QUANTITY = re.compile(
    r"(?i)(?:±|\+/?-)(?!\s*[\d.])|%\s*ci|^(?:abs|rms|re|log|ln|squared|weight)$|"
    r"(?<![^\W\d_])(?:std\w*|stdev|sd|sigma|σ|se|sem|err(?:ors?)?|unc(?:ert\w*)?|var(?:iance)?|"
    r"dev(?:iation)?|noise|spread|range|tol(?:erance)?|delta|Δ|diff(?:erence)?|rmse|max(?:imum)?|minimum|lower|upper|"
    r"res(?:id\w*)?|fit(?:ted)?|model|pred\w*|im|real|imag\w*|phase|flag)(?![^\W\d_])"
)
"""Words that also occur in units, as in `bar abs` and `V rms`, count only alone. `±0.1 m` is a precision."""
_TIME_UNIT = re.compile(r"(?i:[mµμunp]s|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|years?|yr|[hms]+:.*)|[shd]")
_TEMPERATURE_UNIT = re.compile(r"(?i)(?:[°º]|deg\w*\.?)?\s*(?:m?K|C|F|℃|℉|kelvin|celsius|fahrenheit)")
_MOST_LISTED = 20


@dataclass(frozen=True)
class Header:
    typed: str
    stem: str
    """The name alone, as an equation spells it."""
    unit: str
    is_qualified: bool = False
    """Whether the column is about its name, as `u (error)` is, and does not hold its values."""

    @classmethod
    def read(cls, typed: str, unit: str = "") -> Header:
        """`unit` is the one in the row below, if there is such a row."""
        bare = BRACKETS.sub("", typed).strip("#%$ ")
        remarks = [found.strip()[1:-1].strip() for found in BRACKETS.findall(typed)]
        if derivative := _DERIVATIVE.match(bare):
            bare = f"{derivative[1]}_{derivative[2]}{bare[derivative.end() :]}"
        if tail := _AFTER_A_MARK.search(bare):
            bare, remarks = bare[: tail.start()], [*remarks, tail[1].strip()]
        bare = spelled_out("_".join(bare.split()))
        remarks = [remark for remark in (*remarks, unit.strip("[]() ")) if remark]
        units = [remark for remark in remarks if not _DEVIATION.fullmatch(remark)]
        if any(map(_OTHER_QUANTITY.search, units)):
            return cls(typed, bare, "", is_qualified=True)
        return cls(typed, bare + NOISE_SUFFIX * (len(units) < len(remarks)), units[-1] if units else "")

    @property
    def bare(self) -> str:
        return "" if self.is_qualified else self.stem

    @property
    def is_time(self) -> bool:
        return bool(_TIME_UNIT.fullmatch(self.unit))

    @property
    def is_temperature(self) -> bool:
        return bool(_TEMPERATURE_UNIT.fullmatch(self.unit))


def read_headers(typed: Sequence[str], units: Sequence[str] = ()) -> list[Header]:
    return [Header.read(header, units[k] if k < len(units) else "") for k, header in enumerate(typed)]


@dataclass(frozen=True)
class Wanted:
    required: Sequence[str]
    optional: Callable[[str], str | None]

    def name_of(self, spelling: str) -> str | None:
        return spelling if spelling in self.required else self.optional(spelling) if spelling else None

    def candidates(self, headers: Sequence[Header]) -> dict[str, list[int]]:
        """The columns that may hold each name. A closer spelling wins, so that T and t can stand side by side."""
        found: dict[str, list[int]] = {}
        for spellings in (_as_typed, _without_unit, _as_time, _in_other_cases, _as_date):
            taken = {k for columns in found.values() for k in columns}
            settled = set(found)
            for k, header in enumerate(headers):
                for name in {self.name_of(spelled) for spelled in spellings(header)} - settled:
                    if name and k not in taken and not self._may_be_another(name, header, headers):
                        found.setdefault(name, []).append(k)
        return found

    def count(self, typed: Sequence[str]) -> int:
        """How many names a row of cells would give as the header."""
        words = [cell for cell in set(typed) if not cell.lstrip("-+.")[:1].isdigit()]
        return len(self.candidates(read_headers(words)))

    def columns(self, headers: Sequence[Header], origin: str) -> dict[str, int]:
        found, typed = self.candidates(headers), [header.typed for header in headers]
        if missing := [name for name in self.required if name not in found]:
            advice = "Name the columns after the equation's coordinates and unknowns, or rename those in the equation"
            if "t" in missing and (alike := [header.typed for header in headers if header.bare.lower() == "t"]):
                advice = f"{alike[0]!r} may be a temperature; if it is the time, rename it to t"
            raise Error(f"{origin} has no column {', '.join(missing)}; its columns are: {listed(typed)}. {advice}")
        for name, (k, *others) in found.items():
            if others:
                raise Error(f"{origin} has two columns for {name}, {typed[k]!r} and {typed[others[0]]!r}; keep one")
            if rivals := [other for other in found if other != name and k in found[other]]:
                raise Error(f"the column {typed[k]!r} of {origin} may be {name} or {rivals[0]}; rename it to one")
        names = [*self.required, *sorted(found.keys() - set(self.required), key=found.__getitem__)]
        return {name: found[name][0] for name in names}

    def _may_be_another(self, name: str, header: Header, headers: Sequence[Header]) -> bool:
        """T is usually a temperature and t a time, so one stands for the other only if the table shows that it does.

        `t (min)` is in minutes, but `u (min)` is a minimum.
        """
        if name == "t" and header.is_temperature:
            return True
        if (header.bare, name) == ("t", "T"):
            return not header.is_temperature
        if (header.bare, name) == ("T", "t") and not header.is_time:
            return bool(header.unit) or any(
                other.is_time or (other.bare.islower() and self.name_of(other.bare)) for other in headers
            )
        return header.unit.lower() == "min" and name not in self.required


def listed(headers: Sequence[str]) -> str:
    shown = [repr(header[:40]) for header in headers if header]
    return ", ".join(shown[:_MOST_LISTED]) + ", ..." * (len(shown) > _MOST_LISTED) or "none"


def _as_typed(header: Header) -> list[str]:
    return [spelled_out(header.typed.strip("#%$ "))] if header.bare else []


def _without_unit(header: Header) -> list[str]:
    return [header.bare]


def _as_time(header: Header) -> list[str]:
    return ["t"] if header.bare.lower() == "time" else []


def _in_other_cases(header: Header) -> list[str]:
    stem, mark, subscript = header.bare.partition("_")
    cases = (str.lower, str.upper, str.capitalize)
    return [first(stem) + mark + second(subscript) for first in cases for second in (str, *cases)]


def _as_date(header: Header) -> list[str]:
    return ["t"] if header.bare.lower().replace("_", "") in ("timestamp", "datetime", "date") else []
