"""The constructions, in the order in which they are tried.

All rules of a stage contribute, and the first stage that gives a proved family wins.
"""

from derive.rules.constant.modes import constant_ode
from derive.rules.constant.partial import constant_pde
from derive.rules.proposal import Proposal, Request, Rule
from derive.rules.systems import constant_system
lazy from derive.rules import computed, ode, variable

# Each of these imports its rule when it is first tried, so that the later stages do not slow the start.


def closed_form_ode(request: Request) -> Proposal:
    return ode.closed_form_ode(request)


def characteristics(request: Request) -> Proposal:
    return variable.characteristics(request)


def change_of_variables(request: Request) -> Proposal:
    return variable.change_of_variables(request)


def separation_of_variables(request: Request) -> Proposal:
    return variable.separation_of_variables(request)


def computed_basis(request: Request) -> Proposal:
    return computed.computed_basis(request)


STAGES: tuple[tuple[Rule, ...], ...] = (
    (constant_ode, constant_pde, constant_system),
    (closed_form_ode,),
    (characteristics,),
    (change_of_variables,),
    (separation_of_variables,),
    (computed_basis,),
)
