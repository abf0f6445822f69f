"""What a proof is made of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """One claim, whether it holds (None: undecided), and on what grounds."""

    claim: str
    holds: bool | None
    reason: str
