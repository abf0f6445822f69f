"""Saved derivations without a `format`, which state the rules' conditions alone and have fixed steps for the kernel."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from derive.derivation import Derivation
from derive.family import Family
from derive.operator import Operator, symbol
from derive.proof.steps import Step
from derive.syntax import read_matrix
from derive.syntax.printing import expression_text

LATER_KEYS = ("format", "ridge", "kernel_conditions", "kernel_region", "particular_conditions")


class AsFirstSaved(Derivation):
    """A derivation that says of itself only what that format holds."""

    kernel_conditions = kernel_region = particular_conditions = ()

    @classmethod
    def like(cls, derivation: Derivation) -> AsFirstSaved:
        return cls(*(getattr(derivation, field.name) for field in fields(derivation)))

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
