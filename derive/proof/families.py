"""The proof that a family obeys its equation."""

from dataclasses import replace

import sympy

from derive.budget import remembered
from derive.family import Family
from derive.operator import Operator
from derive.proof.regions.domain import ExactDomain
from derive.proof.steps import Step
from derive.proof.validity import NotValid, Validity
from derive.proof.vanishing import has_zero_neuron
from derive.proof.zero import annihilates


def judge(operator: Operator, family: Family, domain: ExactDomain | None) -> tuple[Family, tuple[Step, ...]]:
    """The family with the region that was found for it, and its proof, which ends at the first step left open."""
    if not (equation := prove(operator, family)).holds:
        return family, (equation,)
    if has_zero_neuron(family, domain):
        return family, (Step(f"φ is not zero, for the {family.name}", False, "one of its neurons is zero"),)
    claim = f"each φ is smooth on {'the domain' if domain else 'the region of its family'}"
    try:
        family, reason = Validity(operator, family).on(domain)
    except NotValid as fault:
        return family, (Step(claim, None, str(fault)),)
    return family, (equation, Step(claim, True, reason))


def prove(operator: Operator, family: Family) -> Step:
    """Decide O φ = 0 identically in the coordinates and in every weight."""
    free = [*operator.coords, *(weight.symbol.name for weight in family.weights)]
    claim = f"O φ = 0 for all {', '.join(free)}, for the {family.name}"
    if family.part != "whole" and any(coefficient.has(sympy.I) for coefficient in operator.coefficients):
        return Step(claim, False, "the real part of a solution of a complex equation need not solve it")
    if not _is_annihilated(operator, family):
        return Step(claim, None, "the zero test did not reduce O φ to 0")
    reason = "O φ reduces to the zero polynomial"
    if family.root:
        reason += f" modulo the polynomial of {family.root.symbol}"
    if family.part != "whole":
        reason += "; O is real, so real and imaginary parts obey it too"
    return Step(claim, True, reason)


@remembered
def _is_annihilated(operator: Operator, family: Family) -> bool:
    """Remembered, since a rule may try the proof under a budget of its own before the driver asks."""
    modulo = (family.root,) if family.root else ()
    if family.chart is None:
        return all(annihilates(operator, p, family.variables, family.rates, modulo) for p in family.profiles)
    return all(annihilates(operator, neuron, modulo=modulo) for neuron in _recentred(family).neurons)


def _recentred(family: Family) -> Family:
    """Networks move the origin of a chart, so its proof must hold for every origin."""
    assert family.chart is not None
    maps = tuple(variable - sympy.Dummy("origin", real=True) for variable in family.chart.maps)
    return replace(family, chart=replace(family.chart, maps=maps))
