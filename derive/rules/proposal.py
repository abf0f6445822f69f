"""What a rule takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.box import Box
from derive.family import Family
from derive.operator import Operator
from derive.proof.regions.domain import ExactDomain


class Declined(Exception):
    """The rule does not apply; the message says why."""


class OtherKind(Declined):
    """The rule is for another kind of equation, which is not worth telling the user."""


@dataclass(frozen=True)
class Completeness:
    """Whether the families span every solution (None: not known), and on what evidence."""

    holds: bool | None
    evidence: str


@dataclass(frozen=True)
class Proposal:
    """Families for the prover to judge."""

    families: tuple[Family, ...]
    completeness: Completeness | None = None
    notes: tuple[str, ...] = ()
    residual: float | None = None
    """The measured residual of a computed basis, which cannot be proved."""


@dataclass(frozen=True)
class Request:
    """A homogeneous equation, and what the user said beside it."""

    operator: Operator
    box: Box | None = None
    ridge: str | None = None
    """The text of the ridge activation h(s), if the user chose one."""
    domain: ExactDomain | None = None
    """The part of the box on which the neurons must be smooth."""


type Rule = Callable[[Request], Proposal]
