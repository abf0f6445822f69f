"""Systems with constant coefficients: the scalar families of each component, times polynomial null vectors."""

from derive.rules.proposal import Declined, Proposal, Request


def constant_system(request: Request) -> Proposal:
    if request.operator.is_scalar or not request.operator.has_constant_coefficients:
        raise Declined("it is not a system with constant coefficients")
    from derive.rules.systems.rule import (
        propose,
    )  # NumPy and the algebra would slow the start of every other derivation

    return propose(request)
