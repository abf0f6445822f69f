"""What a proof is made of."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """One claim, whether it holds (None: undecided), and on what grounds."""

    claim: str
    holds: bool | None
    reason: str


def merged(steps: Sequence[Step]) -> list[Step]:
    """Steps that hold, with each claim stated once, at its last place and with all its reasons."""
    reasons: dict[str, dict[str, None]] = {}
    for step in steps:
        reasons[step.claim] = reasons.pop(step.claim, {}) | dict.fromkeys(step.reason.split("; "))
    return [Step(claim, True, "; ".join(clauses)) for claim, clauses in reasons.items()]
