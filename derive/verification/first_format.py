"""Saved derivations without a `format`, which state the rules' conditions alone and have fixed steps for the kernel."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from derive.derivation import Derivation
from derive.errors import Error
from derive.family import EVERYWHERE, Family
from derive.operator import Operator, symbol
from derive.proof.steps import Step
from derive.syntax import read_expression, read_matrix
from derive.syntax.printing import expression_text

LATER_KEYS = ("format", "ridge", "kernel_conditions", "kernel_region", "particular_conditions")
_SINGULAR = re.compile(r"(between the singular points,|singular points are) where .* = 0.*")


class AsFirstSaved(Derivation):
    """A derivation that says of itself only what that format holds."""

    kernel_conditions = kernel_region = particular_conditions = ()

    @classmethod
    def like(cls, derivation: Derivation, regions: Sequence[str], conditions: Sequence[list[Any]]) -> AsFirstSaved:
        """With those of the saved `regions` that only word the proved ones differently.

        That format has no conditions that keep a pole out of the domain, so such a family has only the saved ones.
        """
        families = list(derivation.families)
        for k, (family, region, stated) in enumerate(zip(derivation.families, regions, conditions, strict=False)):
            if _is_reworded(region, family, derivation):
                families[k] = replace(family, region=region)
            if "; beyond it," in family.region:
                kept = tuple(condition for condition in family.conditions if expression_text(condition) in stated)
                families[k] = replace(families[k], conditions=kept)
        parts: dict[str, Any] = {field.name: getattr(derivation, field.name) for field in fields(derivation)}
        parts["families"] = tuple(families)
        return cls(**parts)

    @property
    def conditions(self) -> tuple[Boolean, ...]:
        return tuple(dict.fromkeys(condition for family in self.primary for condition in family.conditions))

    def conditions_of(self, family: Family) -> tuple[Boolean, ...]:
        return family.conditions

    def proof_with(self, closed_kernel: bool) -> tuple[Step, ...]:
        second = "conj(O_x')" if self.operator.is_complex else "O_x'"
        return (
            *(step for step in self.steps if step.claim.startswith("O φ = 0")),
            Step("O_x k = 0", True, "k(x, x') = E[φ(x) φ(x')*], and O_x acts on φ(x) alone"),
            Step(f"O_x {second} k = 0 (van den Boogaart)", True, f"apply {second} to O_x k = 0"),
            Step("k is Hermitian and positive semidefinite", True, "it is the covariance of the neurons"),
        )


def ridge_in(saved: Mapping[str, Any], operator: Operator) -> str | None:
    """The activation h(s) of primary ridges, which that format does not name: h(z·x + b) is h(b) at the origin."""
    for family in saved["families"]:
        if family.get("kind") == "ridge" and family.get("primary"):
            first = read_matrix(family["neurons"][0], names=operator.coords).xreplace(
                dict.fromkeys(operator.variables, sympy.S.Zero)
            )
            bias = operator.fresh("b")
            shapes = [
                entry if len(first) == 1 else entry.as_independent(bias, as_Add=False)[1]
                for entry in first
                if entry.has(bias)
            ]
            return expression_text(shapes[0].xreplace({bias: symbol("s")})) if shapes else None
    return None


def _is_reworded(saved: str, family: Family, derivation: Derivation) -> bool:
    """Whether a region in that format's words, which were a rule's, stands for the one that is now proved."""
    if saved == "away from the source":
        return family.has_positions
    spans = {
        f"for {low:g} <= {x} <= {high:g}"
        for x, (low, high) in zip(derivation.operator.coords, derivation.box or (), strict=False)
    }
    is_singular = not derivation.operator.has_constant_coefficients
    for clause in re.split("; | and ", saved):
        is_side = clause.endswith(" > 0") and _holds_side(
            family.region, clause.removeprefix("for "), derivation.operator
        )
        if not (
            clause in spans
            or (is_singular or family.has_positions)
            and is_side
            or is_singular
            and _SINGULAR.fullmatch(clause)
        ):
            return False
    return True


def _holds_side(region: str, side: str, operator: Operator) -> bool:
    """Whether the proved region names that side, or only the place at which it ends."""
    if region == EVERYWHERE:
        return True
    limits, positive = [side], side.removesuffix(" > 0")
    with suppress(Error):
        opposite = -read_expression(positive, names=[*operator.coords, *map(str, operator.parameters)])
        limits += [f"{positive} != 0", f"{expression_text(opposite)} != 0"]
    return any(re.search(rf"(for|where|and) {re.escape(limit)}", region) for limit in limits)
