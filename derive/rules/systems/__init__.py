"""Systems with constant coefficients: the scalar families of each component, times polynomial null vectors."""

from derive.rules.proposal import OtherKind, Proposal, Request
lazy from derive.rules.systems.rule import propose


def constant_system(request: Request) -> Proposal:
    if request.operator.is_scalar or not request.operator.has_constant_coefficients:
        raise OtherKind("it is not a system with constant coefficients")

    return propose(request)
