"""Which column holds which name: `X [m]` is x, and `∂θ/∂t` is theta_t."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derive import Error
from derive.syntax.names import spelled_out

UNIT = re.compile(r"\s*(?:\[[^\[\]]*\]|\([^()]*\))")
_DERIVATIVE = re.compile(r"[d∂](\w+)/[d∂](\w+)")
_UNIT_AFTER_A_MARK = re.compile(r"\s*(?:/|,|\sin\s).*")
_MOST_LISTED = 20


@dataclass(frozen=True)
class Wanted:
    required: Sequence[str]
    optional: Callable[[str], str | None]

    def name_of(self, header: str) -> str | None:
        return header if header in self.required else self.optional(header) if header else None

    def candidates(self, headers: Sequence[str]) -> dict[str, list[int]]:
        """The columns that may hold each name. A closer spelling wins, so that T and t can stand side by side."""
        found: dict[str, list[int]] = {}
        for spellings in (_as_typed, _without_unit, _in_other_cases):
            taken = {k for columns in found.values() for k in columns}
            settled = set(found)
            for k, header in enumerate(headers):
                for name in {self.name_of(spelled) for spelled in spellings(header)} - settled:
                    if name and k not in taken:
                        found.setdefault(name, []).append(k)
        return found

    def columns(self, headers: Sequence[str], origin: str) -> dict[str, int]:
        found = self.candidates(headers)
        if missing := [name for name in self.required if name not in found]:
            raise Error(
                f"{origin} has no column {', '.join(missing)}; its columns are: {listed(headers)}. "
                "Name the columns after the equation's coordinates and unknowns, or rename those in the equation"
            )
        for name, (k, *others) in found.items():
            if others:
                raise Error(f"{origin} has two columns for {name}, {headers[k]!r} and {headers[others[0]]!r}; keep one")
            if rivals := [other for other in found if other != name and k in found[other]]:
                raise Error(f"the column {headers[k]!r} of {origin} may be {name} or {rivals[0]}; rename it to one")
        names = [*self.required, *sorted(found.keys() - set(self.required), key=found.__getitem__)]
        return {name: found[name][0] for name in names}


def listed(headers: Sequence[str]) -> str:
    shown = [repr(header[:40]) for header in headers if header]
    return ", ".join(shown[:_MOST_LISTED]) + ", ..." * (len(shown) > _MOST_LISTED) or "none"


def _as_typed(header: str) -> list[str]:
    return [spelled_out(header.strip("#%$ "))]


def _without_unit(header: str) -> list[str]:
    bare = UNIT.sub("", header).strip("#%$ ")
    if derivative := _DERIVATIVE.fullmatch(bare):
        return _as_typed(f"{derivative[1]}_{derivative[2]}")
    return _as_typed("_".join(_UNIT_AFTER_A_MARK.sub("", bare).split()))


def _in_other_cases(header: str) -> list[str]:
    (bare,) = _without_unit(header)
    stem, mark, subscript = bare.partition("_")
    cases = (str.lower, str.upper, str.capitalize)
    spellings = [first(stem) + mark + second(subscript) for first in cases for second in (str, *cases)]
    return [*spellings, "t"] if bare.lower() == "time" else spellings
