"""From a system to the families of all its components."""

from dataclasses import replace

from derive.errors import NoFamily
from derive.family import Family
from derive.rules.constant.modes import numbered
from derive.rules.constant.polynomials import polynomials
from derive.rules.constant.ridges import prefer_ridges, read_ridge
from derive.rules.constant.signs import sign_notes
from derive.rules.proposal import Proposal, Request
from derive.rules.systems.completeness import completeness
from derive.rules.systems.components import components_of
from derive.rules.systems.exponentials import exponentials, with_distinct_modes
from derive.rules.systems.ridges import ridges
from derive.rules.systems.solutions import ComponentSolutions
from derive.rules.systems.sources import fundamental_matrix
from derive.rules.systems.symbol import symbol_of
from derive.shapes import Finite


def propose(request: Request) -> Proposal:
    operator, shape = request.operator, read_ridge(request.ridge)
    algebra, matrix = symbol_of(operator)
    parts = [ComponentSolutions(operator, matrix, component) for component in components_of(algebra, matrix)]
    if not parts:
        generic = ", for general values of its parameters" if operator.parameters else ""
        raise NoFamily(
            f"{operator} has only the zero solution{generic}, so there is nothing for a network to learn; "
            "check the equations' signs, or leave out the one that is too many"
        )
    families = with_distinct_modes(parts, [family for part in parts for family in exponentials(part)])
    if not all(family.is_finite for family in families):
        families = [_among_waves(family) for family in families]
        families += [family for part in parts for family in (*fundamental_matrix(part), *ridges(part, shape))]
        families += polynomials(operator)
    if shape is not None:
        return Proposal(numbered(prefer_ridges(request, families)))
    notes = () if all(family.is_finite for family in families) else sign_notes(operator)
    return Proposal(numbered(families), completeness(parts), notes)


def _among_waves(family: Family) -> Family:
    """The modes of a system that also has waves are no alternative to them, but a part of the same whole."""
    return replace(family, group="waves", shape=Finite()) if family.is_finite else family
