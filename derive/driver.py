"""Rules propose, the prover decides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from derive import rules
from derive.budget import OverBudget, budget
from derive.deadline import TIME_LIMIT, OutOfTime, time_limit
from derive.derivation import Derivation
from derive.errors import NoFamily
from derive.operator import Operator
from derive.precision import own_precision
from derive.proof.families import judge
from derive.proof.regions.domain import ExactDomain, as_text
from derive.proof.steps import Step, merged
from derive.rules.proposal import Declined, OtherKind, Proposal, Request, Rule
from derive.syntax import parse

_STEPS = 60_000_000
"""The work of one derivation: more than all the rules for variable coefficients may spend, and their proofs."""
_ADVICE = "give its parameters values, or simplify it"


@own_precision()
def activations(
    equation: Any,
    *,
    coords: Sequence[str] | None = None,
    unknowns: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    domain: Mapping[str, Any] | None = None,
    ridge: str | None = None,
) -> Derivation:
    """Derive and prove the neurons that obey `equation`.

    A `domain` selects the solutions that are regular on it, and allows a computed basis. `ridge` is an activation
    h(s) to apply along the characteristic directions of a homogeneous symbol.
    """
    operator = parse(equation, coords=coords, unknowns=unknowns, params=params)
    within = None if domain is None else ExactDomain.read(domain, operator)
    box = within.box if within else None
    request = Request(operator.without_sources(), box, ridge, within)
    try:
        with time_limit(TIME_LIMIT), budget(_STEPS):
            proposals, steps = _first_proved_stage(request)
    except OverBudget:
        raise NoFamily(f"deriving {operator} takes too much work; {_ADVICE}") from None
    except OutOfTime:  # Not `NoFamily`, on which `fit` and `solve` turn to another method.
        raise OutOfTime(f"deriving {operator} took more than {TIME_LIMIT:g} s; {_ADVICE}") from None
    table = as_text(domain, operator.values) if within and within.outlines else None
    return replace(Derivation.of(operator, box, proposals, steps), ridge=ridge, domain=table)


def _first_proved_stage(request: Request) -> tuple[list[Proposal], list[Step]]:
    reasons: list[str] = []
    for stage in rules.STAGES:
        steps: list[Step] = []
        judged = (
            _judge(request.operator, request.domain, proposal, steps, reasons)
            for proposal in _proposals(stage, request, reasons)
        )
        if proposals := [proposal for proposal in judged if proposal]:
            return proposals, merged(steps)
    listed = "".join(f"\n  - {reason}" for reason in reasons or ["there is no rule for equations of this kind"])
    advice = "`fit` and `solve` can still treat it numerically."
    raise NoFamily(f"no rule gives solutions of {request.operator}:{listed}\n{advice}")


def _proposals(stage: Sequence[Rule], request: Request, reasons: list[str]) -> Iterator[Proposal]:
    for rule in stage:
        try:
            yield rule(request)
        except OtherKind:
            continue
        except Declined as reason:
            reasons.append(f"{rule.__name__.replace('_', ' ')}: {reason}")


def _judge(
    operator: Operator, domain: ExactDomain | None, proposal: Proposal, steps: list[Step], reasons: list[str]
) -> Proposal | None:
    """The proposal without the families that fail their proof. A computed basis has no proof to fail."""
    if proposal.residual is not None:
        return proposal
    verdicts = [judge(operator, family, domain) for family in proposal.families]
    kept = tuple(family for family, proof in verdicts if proof[-1].holds)
    failed = [(family, proof[-1]) for family, proof in verdicts if not proof[-1].holds]
    notes = [f"the family '{f.name}' was proposed but not proved, so it is left out: {s.reason}" for f, s in failed]
    reasons.extend(notes)
    if failed and not any(family.primary for family in kept):
        return None
    steps.extend(step for _, proof in verdicts if proof[-1].holds for step in proof)
    completeness = None if any(family.primary for family, _ in failed) else proposal.completeness
    return replace(proposal, families=kept, completeness=completeness, notes=(*proposal.notes, *notes))
