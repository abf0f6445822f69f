"""Whether a neuron is zero throughout. It then obeys every equation, and spans nothing."""

import random
from collections.abc import Sequence
from contextlib import suppress

import sympy
from sympy import Expr

from derive.family import Family
from derive.proof.regions.domain import ExactDomain, cell_at
from derive.proof.regions.intervals import Encloser
from derive.proof.regions.loci import KNOWN
from derive.proof.regions.numerics import Evaluator, ExactPoint, NoValue, generic
from derive.proof.zero import is_zero

_SAMPLES = 3


def has_zero_neuron(family: Family, domain: ExactDomain | None) -> bool:
    """A bound that excludes zero clears most neurons at once. The rest face the zero test, and then their values."""
    modulo, roots = ((family.root,), {family.root.symbol}) if family.root else ((), set())
    fields = [*family.profiles, *([(family.chart.gauge,)] if family.chart else [])]
    if not (fields := [field for field in fields if not any(_is_monomial(entry, roots) for entry in field)]):
        return False
    symbols = sorted({s for field in fields for entry in field for s in entry.free_symbols} - roots, key=str)
    generator, inside = random.Random(0), domain.points if domain else []
    points = [generic(generator, symbols, 1.1, 1.9) | place for place in inside or [{}] * _SAMPLES]
    bounds = [Encloser(cell_at(point)) for point in points[:2]]
    doubtful = (field for field in fields if not any(_is_evident(entry, bounds) for entry in field))
    return any(
        all(is_zero(entry, modulo) for entry in field) or (not modulo and _vanishes_at(field, points))
        for field in doubtful
    )


def _is_monomial(e: Expr, roots: set[Expr]) -> bool:
    if e.is_Mul or e.is_Pow:
        return all(_is_monomial(part, roots) for part in (e.args if e.is_Mul else [e.base]))
    return bool(e.is_Atom and e != 0 and e not in roots)


def _is_evident(e: Expr, bounds: Sequence[Encloser]) -> bool:
    """Whether it is not zero throughout. An analytic function of an argument that varies has isolated zeros."""
    if e.is_Mul:
        return all(_is_evident(factor, bounds) for factor in e.args)
    if e.is_Pow:
        return _is_evident(e.base, bounds)
    if isinstance(e, sympy.exp) or bounds[0](e).is_nonzero:
        return True
    if issubclass(e.func, KNOWN) and len(bounds) > 1:
        here, there = (enclose(e.args[-1]) for enclose in bounds[:2])
        return bool((here.real + -there.real).sign or (here.imaginary + -there.imaginary).sign)
    return False


def _vanishes_at(field: Sequence[Expr], points: Sequence[ExactPoint]) -> bool:
    """A numerical check, which can only cost a family its place."""
    evaluate = Evaluator(field)
    with suppress(NoValue):
        return not any(any(evaluate.settled(point)) for point in points)
    return False
