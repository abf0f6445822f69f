"""A derivation's kernel, with its proof and the conditions under which that holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Matrix
from sympy.logic.boolalg import Boolean

from derive.complex_parts import is_plainly_nonnegative
from derive.family import Family
from derive.kernels import mercer
from derive.operator import Operator
from derive.precision import own_precision
from derive.proof.conditions import condition_text, family_conditions, finite, merged, nonnegative
from derive.proof.kernels.covariance import Assumptions, compared
from derive.proof.steps import Step

COVARIANCE = "k(x, x') = E[φ(x) φ(x')*]"


@dataclass(frozen=True)
class CertifiedKernel:
    """The covariance of proved neurons. A rule's closed form enters it only if it is proved to be that."""

    formula: Expr | Matrix
    conditions: tuple[Boolean, ...]
    """What the parameters must satisfy."""
    region: tuple[Boolean, ...]
    """What each of the two points must satisfy, besides lying where the neurons are valid."""
    steps: tuple[Step, ...]


@own_precision()
def certified_kernel(operator: Operator, families: Sequence[Family]) -> CertifiedKernel:
    total, assumed, proved, unproved = sympy.zeros(len(operator.unknowns)), Assumptions(), [], []
    for family in families:
        closed = mercer.closed_form(family)
        found = None if closed is None else compared(operator, family, closed)
        total += closed if found else mercer.covariance(operator, family)
        if found:
            assumed.nonnegative += found.nonnegative
            assumed.positive += found.positive
            proved.append(family.name)
        elif closed is not None:
            unproved.append(family.name)
    parameters = set(operator.parameters)
    signs = [nonnegative(where) for where in assumed.nonnegative]
    signs += [sympy.Gt(p, 0, evaluate=False) for p in assumed.positive if not _is_positive(p)]
    region, own = sympy.sift(dict.fromkeys(signs), lambda sign: sign.has(*operator.variables), binary=True)
    inherited = [condition for family in families for condition in family_conditions(operator, family)]
    conditions = merged([*inherited, *own, *finite(total if proved else (), parameters)])
    region = [sympy.Gt(sign.lhs, 0, evaluate=False) for sign in region]
    steps = kernel_steps(operator, _grounds(proved, unproved), [*conditions, *dict.fromkeys(region)])
    return CertifiedKernel(total[0] if len(total) == 1 else total, conditions, tuple(dict.fromkeys(region)), steps)


def kernel_steps(
    operator: Operator, grounds: str = "k is defined as that mean", provided: Iterable[Boolean] = ()
) -> tuple[Step, ...]:
    """That k is the covariance of the neurons, and what follows from it."""
    second = "conj(O_x')" if operator.is_complex else "O_x'"
    proviso = " and ".join(map(condition_text, provided))
    proviso = proviso and f", if {proviso}"
    return (
        Step(COVARIANCE + proviso, True, grounds),
        Step("O_x k = 0", True, "in that mean, O_x acts on φ(x) alone"),
        Step(f"O_x {second} k = 0 (van den Boogaart)", True, f"apply {second} to O_x k = 0"),
        Step("k is Hermitian and positive semidefinite" + proviso, True, "it is the covariance of the neurons"),
    )


def _grounds(proved: Sequence[str], unproved: Sequence[str]) -> str:
    grounds = "k is written as that mean"
    if proved:
        grounds = "the mean is taken over the prior, and k less that mean reduces to the zero polynomial"
    if unproved:
        grounds += f"; the closed form proposed for the {', '.join(unproved)} was not proved, so it is left out"
    return grounds


def _is_positive(pivot: Expr) -> bool:
    constant, rest = sympy.expand(pivot).as_coeff_Add()
    return bool(constant > 0) and is_plainly_nonnegative(rest)
