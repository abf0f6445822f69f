"""The constructions, in the order in which they are tried.

All rules of a stage contribute, and the first stage that gives a proved family wins.
"""

from importlib import import_module

from derive.rules.constant.modes import constant_ode
from derive.rules.constant.partial import constant_pde
from derive.rules.proposal import Proposal, Request, Rule
from derive.rules.systems import constant_system


def _deferred(package: str, name: str) -> Rule:
    """A rule that is imported when it is first tried, so that the later stages do not slow the start."""

    def rule(request: Request) -> Proposal:
        return getattr(import_module(f"derive.rules.{package}"), name)(request)

    rule.__name__ = name
    return rule


STAGES: tuple[tuple[Rule, ...], ...] = (
    (constant_ode, constant_pde, constant_system),
    (_deferred("ode", "closed_form_ode"),),
    (_deferred("variable", "characteristics"),),
    (_deferred("variable", "change_of_variables"),),
    (_deferred("variable", "separation_of_variables"),),
    (_deferred("computed", "computed_basis"),),
)
