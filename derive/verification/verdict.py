"""The answer to whether a kernel or activation obeys an equation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from derive.operator import Operator
from derive.precision import own_precision
from derive.proof.steps import Step
from derive.syntax.printing import expression_text
from derive.verification.inverse.basis import Mercer

type Status = Literal["proved", "refuted", "undecided"]

_LONGEST_RESIDUAL = 400
_MARKS = {True: "holds", False: "fails", None: "open"}


@dataclass(frozen=True)
class Witness:
    """`quantity` has the `value` at `point`, and should not. The value is numerical, the point exact."""

    quantity: str
    value: Expr
    point: Mapping[str, Expr]
    residual: Expr | None = None
    """The quantity as an expression, where it is one."""
    gram_points: tuple[tuple[Expr, ...], ...] = ()
    """The points of a Gram matrix. They lie around `point`, which also holds the parameters."""

    @own_precision()
    def __str__(self) -> str:
        where = ", ".join(f"{name} = {value}" for name, value in self.point.items())
        place = f"{'around' if self.gram_points else 'at'} {where}" if where else "everywhere"
        return f"{self.quantity} is {expression_text(self.value)} {place}"


@dataclass(frozen=True)
class Check:
    """A step, with the witness against it if it fails."""

    step: Step
    witness: Witness | None = None


def refuted_or_open(claim: str, witness: Witness | None, reason: str) -> Check:
    return Check(Step(claim, False, str(witness)), witness) if witness else Check(Step(claim, None, reason))


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a kernel or an activation obeys an equation: proved, refuted or undecided, and why."""

    operator: Operator
    kind: Literal["kernel", "activation"]
    subject: Expr | sympy.Matrix
    checks: tuple[Check, ...]
    region: tuple[Boolean, ...] = ()
    """What each point and the parameters must satisfy for a proof to hold. Empty if it holds everywhere."""
    mercer: Mercer | None = None
    """A basis, and an activation with its priors, that have this kernel."""
    remedies: tuple[str, ...] = ()
    """Choices of the parameters for which it is proved."""
    domain: Mapping[str, Any] | None = None
    """The domain that it covers, with exact numbers as text. `region` then holds only conditions on parameters."""

    @property
    def proof(self) -> tuple[Step, ...]:
        return tuple(check.step for check in self.checks)

    @property
    def status(self) -> Status:
        return status_of(self.proof)

    @property
    def witness(self) -> Witness | None:
        return next((check.witness for check in self.checks if check.witness), None)

    @property
    def reason(self) -> str:
        """The check that failed or stayed open, or the region of a proof."""
        if self.status == "proved":
            return f"every check holds {self._place}"
        step = next(step for step in self.proof if step.holds is (False if self.status == "refuted" else None))
        return f"{step.claim}: {step.reason}"

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {self.reason}>"

    @own_precision()
    def __str__(self) -> str:
        lines = [f"equation: {self.operator}", f"{self.kind}: {expression_text(self.subject)}"]
        lines += [""] if self.domain is None else [f"domain: {_table_text(self.domain)}", ""]
        lines += [steps_text(self.proof), "", f"proved {self._place}" if self else self.status]
        return "\n".join([*lines, *self._notes(), *self._mercer_lines()])

    @property
    def _place(self) -> str:
        if self.domain is None:
            return region_text(self.region)
        return f"on the domain, {region_text(self.region)}" if self.region else "on the domain"

    def _notes(self) -> list[str]:
        lines = []
        if self.witness and self.witness.gram_points:
            points = (f"({', '.join(map(str, point))})" for point in self.witness.gram_points)
            lines.append(f"  the points are {', '.join(points)}")
        if self.witness and self.witness.residual is not None:
            text = expression_text(self.witness.residual)
            lines.append(
                f"  {self.witness.quantity} = {text[:_LONGEST_RESIDUAL]}{' ...' * (len(text) > _LONGEST_RESIDUAL)}"
            )
        if self.remedies:
            lines.append(f"  it holds if {', or if '.join(self.remedies)}")
        if not self.operator.is_homogeneous:
            lines.append("  the source was left out: neurons obey O φ = 0, and a particular solution is their mean")
        return lines

    def _mercer_lines(self) -> list[str]:
        if not self.mercer:
            return []
        lines = ["", "Mercer basis:", *(f"  {expression_text(function)}" for function in self.mercer.basis)]
        lines += ["activation with this kernel:", f"  {expression_text(self.mercer.activation)}"]
        return lines + [f"  {weights} ~ {law}" for weights, law in self.mercer.priors.items()]


def _table_text(table: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in table.items()).replace("'", "")


def status_of(steps: Sequence[Step]) -> Status:
    outcomes = {step.holds for step in steps}
    return "refuted" if False in outcomes else "proved" if outcomes == {True} else "undecided"


def steps_text(steps: Sequence[Step]) -> str:
    return "\n".join(f"  {_MARKS[step.holds]:5}  {step.claim}\n         {step.reason}" for step in steps)


def condition_text(condition: Boolean) -> str:
    if isinstance(condition, sympy.Or):
        return f"({' or '.join(map(condition_text, condition.args))})"
    return f"{expression_text(condition.lhs)} {condition.rel_op} {expression_text(condition.rhs)}"


def region_text(region: tuple[Boolean, ...]) -> str:
    return f"where {' and '.join(map(condition_text, region))}" if region else "everywhere"
