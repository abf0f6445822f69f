"""Whether a system's families span all its solutions, and on what evidence."""

from collections.abc import Sequence
from itertools import combinations

from derive.rules.proposal import Completeness
from derive.rules.systems.jets import allowed_jets, jet_order, spanned_jets
from derive.rules.systems.modules import Exhausted
from derive.rules.systems.solutions import ComponentSolutions


def completeness(parts: Sequence[ComponentSolutions]) -> Completeness:
    """The decomposition is the argument; counting Taylor coefficients checks it by another road."""
    algebra, matrix, residues = parts[0].algebra, parts[0].matrix, parts[0].component.point.residues
    evidence, order = _decomposition(parts), jet_order(algebra, matrix)
    if any(
        a.free_symbols & b.free_symbols and not (a.is_Symbol or b.is_Symbol)
        for a, b in combinations(algebra.constants, 2)
    ):
        return Completeness(
            None, f"{evidence}, unless a relation among {', '.join(map(str, algebra.constants))} adds more"
        )
    try:
        allowed = allowed_jets(residues, matrix, order)
    except Exhausted:
        return Completeness(True, evidence)
    spanned = spanned_jets(residues, [(part.component, part.multipliers) for part in parts], order, allowed)
    count = f"Taylor coefficients up to order {order} that the equations leave free (counted modulo a prime)"
    if spanned < allowed:
        return Completeness(False, f"the neurons span only {spanned} of the {allowed} {count}")
    return Completeness(True, f"{evidence}; the neurons span all {allowed} {count}")


def _decomposition(parts: Sequence[ComponentSolutions]) -> str:
    generic = " for general values of the parameters" if parts[0].operator.parameters else ""
    if not any(part.variety.dimension for part in parts):
        size = sum(part.component.multiplicity * part.component.point.degree for part in parts)
        return f"the solutions form a space of dimension {size}{generic}, and the neurons are a basis of it"
    listed = "; ".join(f"dimension {p.variety.dimension}, multiplicity {p.component.multiplicity}" for p in parts)
    return (
        f"every component of the characteristic variety ({listed}) has its exponentials and multipliers{generic}, "
        "so their span is dense in the solutions on any convex domain (Ehrenpreis and Palamodov)"
    )
