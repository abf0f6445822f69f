"""Systems with constant coefficients: the scalar families of each component, times polynomial null vectors."""

from derive.rules.proposal import OtherKind, Proposal, Request


def constant_system(request: Request) -> Proposal:
    if request.operator.is_scalar or not request.operator.has_constant_coefficients:
        raise OtherKind("it is not a system with constant coefficients")
    # NumPy and the algebra would slow the start of every other derivation.
    from derive.rules.systems.rule import propose

    return propose(request)
