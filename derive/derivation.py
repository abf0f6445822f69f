"""The result of deriving an equation's activations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from derive.box import Box
from derive.errors import Error
from derive.family import Family
from derive.kernels import mercer
from derive.operator import Field, Operator
from derive.proof.families import kernel_steps
from derive.proof.steps import Step
from derive.rules.proposal import Completeness, Proposal
lazy from derive import display
lazy from derive.particular import particular_solution

_UNKNOWN = Completeness(None, "each neuron is a solution, but no argument shows that they span all solutions")


@dataclass(frozen=True, repr=False)
class Derivation:
    """Families of neurons that obey `operator` without its sources, with their kernel and proof."""

    operator: Operator
    box: Box | None
    families: tuple[Family, ...]
    proof: tuple[Step, ...]
    completeness: Completeness
    notes: tuple[str, ...]
    residual: float | None
    """The measured residual of a computed basis."""

    @classmethod
    def of(
        cls, operator: Operator, box: Box | None, proposals: Sequence[Proposal], steps: Sequence[Step]
    ) -> Derivation:
        families = tuple(family for proposal in proposals for family in proposal.families)
        claims = [proposal.completeness for proposal in proposals if proposal.completeness]
        completeness = max(claims, key=lambda claim: claim.holds is True, default=_UNKNOWN)
        notes = tuple(dict.fromkeys(note for proposal in proposals for note in proposal.notes))
        residual = max((p.residual for p in proposals if p.residual is not None), default=None)
        if residual is None:
            conclusion = kernel_steps(operator)
        else:
            conclusion = (Step("O φ ≈ 0", None, f"a numerical check, not a proof: relative residual {residual:.1e}"),)
        return cls(operator, box, families, (*steps, *conclusion), completeness, notes, residual)

    @property
    def status(self) -> Literal["proved", "numerical"]:
        return "proved" if self.residual is None else "numerical"

    @property
    def primary(self) -> tuple[Family, ...]:
        """The families of the default network, whose covariance is `kernel`."""
        return tuple(family for family in self.families if family.primary)

    @property
    def is_finite(self) -> bool:
        """Whether finitely many solutions span all."""
        return all(family.is_finite for family in self.primary)

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(family.group for family in self.families))

    @property
    def conditions(self) -> tuple[Boolean, ...]:
        """What the parameters must satisfy for the primary families to hold."""
        return tuple(dict.fromkeys(condition for family in self.primary for condition in family.conditions))

    @cached_property
    def basis(self) -> tuple[Expr | sympy.Matrix, ...] | None:
        """The solutions, if there are finitely many: expressions for one unknown, and columns for several."""
        if not self.is_finite:
            return None
        solutions = [solution for family in self.primary for solution in mercer.explicit_neurons(family)]
        return tuple(solution[0] if len(solution) == 1 else sympy.Matrix(solution) for solution in solutions)

    @cached_property
    def kernel(self) -> Expr | sympy.Matrix:
        """The Mercer kernel of the primary families at unit length, a matrix for several unknowns."""
        return mercer.kernel(self.operator, self.primary)

    @cached_property
    def particular(self) -> Field | None:
        """A proved solution of the equation with its sources, where one is found."""

        return None if self.operator.is_homogeneous else particular_solution(self.operator)

    def select(self, wanted: str | Sequence[str] | None) -> tuple[Family, ...]:
        """The families with the given names or groups; by default the primary ones."""
        if wanted is None:
            return self.primary
        names = [wanted] if isinstance(wanted, str) else list(wanted)
        known = {label for family in self.families for label in (family.name, family.group)}
        if not names or set(names) - known:
            missing = ", ".join(repr(name) for name in names if name not in known)
            raise Error(f"this equation has no family {missing}; its groups are: {', '.join(self.groups)}")
        return tuple(family for family in self.families if family.name in names or family.group in names)

    def __str__(self) -> str:

        return display.text(self)

    def __repr__(self) -> str:
        return f"<Derivation of {self.operator}: {len(self.families)} families, {self.status}>"

    def _repr_latex_(self) -> str:

        return display.latex(self)
