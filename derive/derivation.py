"""The result of deriving an equation's activations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from derive.box import Box
from derive.errors import Error
from derive.family import Family
from derive.operator import Field, Operator
from derive.proof.steps import Step
from derive.rules.proposal import Completeness, Proposal
lazy from derive import display
lazy from derive.particular import particular_family, particular_solution
lazy from derive.proof.conditions import family_conditions, merged
lazy from derive.proof.kernels.certified import CertifiedKernel, certified_kernel, kernel_steps
lazy from derive.proof.spelling import spelled

_REDUCED = "O u - f reduces to the zero polynomial"
_UNKNOWN = Completeness(None, "each neuron is a solution, but no argument shows that they span all solutions")


@dataclass(frozen=True, repr=False)
class Derivation:
    """Families of neurons that obey `operator` without its sources, with their kernel and proof.

    The neurons are proved at once. The kernel, the basis and the particular solution are proved when first asked for.
    """

    operator: Operator
    box: Box | None
    families: tuple[Family, ...]
    steps: tuple[Step, ...]
    """What was proved of the neurons."""
    completeness: Completeness
    notes: tuple[str, ...]
    residual: float | None
    """The measured residual of a computed basis."""
    ridge: str | None = None
    """The ridge activation that was asked for."""
    domain: Mapping[str, Any] | None = field(default=None, compare=False)
    """The domain's table in exact text, if it is more than its `box`."""

    @classmethod
    def of(
        cls, operator: Operator, box: Box | None, proposals: Sequence[Proposal], steps: Sequence[Step]
    ) -> Derivation:
        families = tuple(family for proposal in proposals for family in proposal.families)
        claims = [proposal.completeness for proposal in proposals if proposal.completeness]
        completeness = max(claims, key=lambda claim: claim.holds is True, default=_UNKNOWN)
        notes = tuple(dict.fromkeys(note for proposal in proposals for note in proposal.notes))
        residual = max((p.residual for p in proposals if p.residual is not None), default=None)
        return cls(operator, box, families, tuple(steps), completeness, notes, residual)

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
    def proof(self) -> tuple[Step, ...]:
        return self.proof_with(closed_kernel=True)

    def proof_with(self, closed_kernel: bool) -> tuple[Step, ...]:
        """Without the `closed_kernel`, the kernel is only named as the neurons' covariance, which needs no work."""
        if self.residual is not None:
            measured = f"a numerical check, not a proof: relative residual {self.residual:.1e}"
            return (*self.steps, Step("O φ ≈ 0", None, measured))
        spellings = (spelled(self.operator, family).step for family in self.primary if family.spelling)
        forced = [Step("O u = f for the particular solution", True, _REDUCED)] if self.particular else []
        kernel = self.certified_kernel.steps if closed_kernel else kernel_steps(self.operator)
        return (*self.steps, *filter(None, spellings), *forced, *kernel)

    @property
    def conditions(self) -> tuple[Boolean, ...]:
        """What the parameters must satisfy for the primary families, the kernel and the particular solution."""
        own = [condition for family in self.primary for condition in self.conditions_of(family)]
        return merged([*own, *self.kernel_conditions, *self.particular_conditions])

    def conditions_of(self, family: Family) -> tuple[Boolean, ...]:
        return family_conditions(self.operator, family)

    @property
    def kernel_conditions(self) -> tuple[Boolean, ...]:
        return self.certified_kernel.conditions if self.operator.parameters and self.residual is None else ()

    @property
    def kernel_region(self) -> tuple[Boolean, ...]:
        """What each of its two points must satisfy for the kernel's formula to be the covariance."""
        return self.certified_kernel.region

    @property
    def particular_conditions(self) -> tuple[Boolean, ...]:
        """They exclude resonance, where the solution takes another form."""
        if not (self.operator.parameters and self.particular):
            return ()
        return self.conditions_of(particular_family(self.operator, self.particular))

    @cached_property
    def basis(self) -> tuple[Expr | sympy.Matrix, ...] | None:
        """The solutions, if there are finitely many: expressions for one unknown, and columns for several."""
        if not self.is_finite:
            return None
        solutions = [solution for family in self.primary for solution in spelled(self.operator, family).fields]
        return tuple(solution[0] if len(solution) == 1 else sympy.Matrix(solution) for solution in solutions)

    @cached_property
    def certified_kernel(self) -> CertifiedKernel:
        return certified_kernel(self.operator, self.primary)

    @property
    def kernel(self) -> Expr | sympy.Matrix:
        """The Mercer kernel of the primary families at unit length, a matrix for several unknowns."""
        return self.certified_kernel.formula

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
