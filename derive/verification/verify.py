"""Is this kernel, or this activation, right for this equation?"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import sympy
from sympy import Expr, Matrix, Symbol

from derive.budget import OverBudget, budget
from derive.deadline import OutOfTime, time_limit
from derive.errors import Error
from derive.operator import Operator
from derive.precision import own_precision
from derive.proof.regions.domain import ExactDomain, as_text
from derive.proof.steps import Step
from derive.syntax import parse, read_matrix
from derive.syntax.printing import expression_text
from derive.syntax.run_ins import check_formula
from derive.verification.activations import ActivationChecks
from derive.verification.kernels import KernelChecks
from derive.verification.remedies import choices
from derive.verification.verdict import Check, Verdict

type SubjectKind = Literal["kernel", "activation"]
Checks = KernelChecks | ActivationChecks

TIME_LIMIT = 10.0
_EXTRA_STEPS = 1_000_000
"""The work for each thing that the user did not ask for: better parameters, and a Mercer expansion."""


@own_precision()
def verify(
    equation: Any,
    *,
    kernel: Any = None,
    activation: Any = None,
    coords: Sequence[str] | None = None,
    unknowns: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    domain: Mapping[str, Any] | None = None,
    seconds: float = TIME_LIMIT,
) -> Verdict:
    """Prove or refute that a `kernel` k(x, x'), or an `activation` for all its weights, obeys the equation.

    With a `domain` the verdict covers all of it, so a pole or a jump inside refutes.
    A system takes a matrix kernel, or a list with one activation for each unknown. What is still open after
    `seconds` of processor time stays undecided.
    """
    if (kernel is None) == (activation is None):
        raise Error("give either a kernel or an activation to verify, but not both")
    if not 0 < seconds < float("inf"):
        raise Error(f"the time limit must be a positive number of seconds, not {seconds}")
    operator = parse(equation, coords=coords, unknowns=unknowns, params=params)
    kind: SubjectKind = "activation" if kernel is None else "kernel"
    subject = _read(activation if kernel is None else kernel, kind, operator)
    within = None if domain is None else ExactDomain.read(domain, operator)
    if within and not within.points:
        raise Error("no point was found inside the domain; check its shape, and that the holes do not cover it")
    verdict, checks = _judge(operator, kind, subject, within, seconds)
    verdict = replace(verdict, domain=as_text(domain, operator.values) if within else None)
    if checks and not verdict:
        with suppress(OverBudget, OutOfTime), time_limit(seconds), budget(_EXTRA_STEPS):
            return replace(verdict, remedies=_remedies(verdict, checks, subject, seconds))
    return verdict


def _read(given: Any, kind: SubjectKind, operator: Operator) -> Matrix:
    second = [symbol.name for symbol in operator.primed]
    names = [*operator.coords, *second, *map(str, operator.parameters)]
    subject, size = read_matrix(given, names=names, params=operator.values), len(operator.unknowns)
    used = {symbol.name for symbol in subject.free_symbols}
    allowed = second if kind == "kernel" else []
    if unanalysed := sorted(name for name in used if name.endswith("'") and name not in allowed):
        advice = f"the coordinates are {', '.join(operator.coords)}; name any others in coords"
        raise Error(f"the {kind} has {unanalysed[0]}, but {advice if allowed else 'an activation has only one point'}")
    if isinstance(given, str):
        check_formula(subject, operator)
    if inside := sorted(used & set(operator.unknowns)):
        raise Error(f"the {kind} has the unknown {inside[0]} in it; write it in the coordinates alone")
    if subject.shape != (wanted := (size, size if kind == "kernel" else 1)):
        raise Error(
            f"the {kind} is {subject.rows} by {subject.cols}, but with the unknowns {', '.join(operator.unknowns)} it "
            f"must be {wanted[0]} by {wanted[1]}; write a matrix as [[a, b], [c, d]] and a column as [a, b]"
        )
    return subject


def _judge(
    operator: Operator, kind: SubjectKind, subject: Matrix, domain: ExactDomain | None, seconds: float
) -> tuple[Verdict, Checks | None]:
    method, done = KernelChecks if kind == "kernel" else ActivationChecks, {}
    checks, mercer = None, None
    with suppress(OutOfTime), time_limit(seconds):
        checks = method(operator.without_sources(), subject, domain)
        for check in checks.run():
            done[check.step.claim] = check
        if isinstance(checks, KernelChecks) and all(check.step.holds for check in done.values()):
            last = done.popitem()  # If time runs out now, the verdict is undecided and not a proof with less in it.
            with suppress(OverBudget), budget(_EXTRA_STEPS):
                mercer = checks.mercer()
            done.update([last])
    late = f"no answer within the time limit of {seconds:g} s"
    results = tuple(done.get(claim, Check(Step(claim, None, late))) for claim in method.claims(domain))
    region = tuple(checks.conditions) if checks else ()
    shown = subject[0] if len(subject) == 1 else subject
    return Verdict(operator, kind, shown, results, region, mercer), checks


def _remedies(verdict: Verdict, checks: Checks, subject: Matrix, seconds: float) -> tuple[str, ...]:
    """The subject's own parameters are tried first, and then the equation's."""
    operator = verdict.operator
    if not verdict.proof[0].holds and verdict.witness and checks.residual is not None:
        own = [s for s in checks.sites.parameters if s not in operator.parameters]
        for unknowns in (own, operator.parameters):
            proposed = choices(checks.residual, checks.branches.roots, checks.sites.pair, unknowns)
            if found := tuple(filter(None, (_tried(verdict, checks, subject, choice, seconds) for choice in proposed))):
                return found
    return tuple(filter(None, [_conditions(verdict, checks, {})]))


def _tried(verdict: Verdict, checks: Checks, subject: Matrix, choice: dict[Symbol, Expr], seconds: float) -> str | None:
    operator, chosen = verdict.operator.with_values({s.name: v for s, v in choice.items()}), subject.xreplace(choice)
    if chosen.has(sympy.nan, sympy.zoo) or not all(row.terms for row in operator.rows):
        return None
    return _conditions(*_judge(operator, verdict.kind, chosen, checks.sites.domain, seconds), choice)


def _conditions(verdict: Verdict, checks: Checks | None, choice: dict[Symbol, Expr]) -> str | None:
    """The choice and the signs of weights under which this verdict is a proof, if there are such."""
    needs = checks.region.needs if checks and checks.region else []
    if sum(not step.holds for step in verdict.proof) > bool(needs):
        return None
    parts = [f"{name} = {expression_text(value)}" for name, value in choice.items()]
    return " and ".join(parts + [f"{expression_text(need)} > 0" for need in dict.fromkeys(needs)])
