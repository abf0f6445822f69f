"""Whether a neuron is zero throughout. It then obeys every equation, and spans nothing."""

import random
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import sympy
from sympy import Expr

from derive.family import Family
from derive.proof.regions.domain import Domain
from derive.proof.regions.intervals import Bounds
from derive.proof.regions.loci import KNOWN
from derive.proof.regions.numerics import Evaluator, NoValue, Point, generic
from derive.proof.zero import is_zero

_SAMPLES = 3


def has_zero_neuron(family: Family, domain: Domain | None) -> bool:
    """A bound that excludes zero clears most neurons at once. The rest face the zero test, and then their values."""
    generator, modulo = random.Random(0), (family.root,) if family.root else ()
    gauge = [(family.chart.gauge,)] if family.chart else []
    fields = [*family.profiles, *gauge]
    symbols = sorted({s for field in fields for entry in field for s in entry.free_symbols}, key=str)
    inside = list(islice(domain.samples(), _SAMPLES)) if domain and not family.chart else []
    points = [generic(generator, symbols, 1.1, 1.9) | place for place in inside or [{}] * _SAMPLES]
    free = [
        {s: (Fraction(v.p, v.q),) * 2 for s, v in point.items() if s not in {r.symbol for r in modulo}}
        for point in points
    ]
    bounds = [Bounds(cell) for cell in free]
    doubtful = (field for field in fields if not any(_is_evident(entry, bounds) for entry in field))
    return any(
        all(is_zero(entry, modulo) for entry in field) or (not modulo and _vanishes_at(field, points))
        for field in doubtful
    )


def _is_evident(e: Expr, bounds: Sequence[Bounds]) -> bool:
    """Whether it is not zero throughout. An analytic function of an argument that varies has isolated zeros."""
    if e.is_Mul:
        return all(_is_evident(factor, bounds) for factor in e.args)
    if isinstance(e, sympy.exp) or bounds[0](e).is_nonzero:
        return True
    if e.is_Pow:
        return _is_evident(e.base, bounds)
    if isinstance(e, KNOWN) and len(bounds) > 1:
        here, there = (enclose(e.args[-1]) for enclose in bounds[:2])
        return bool((here.real + -there.real).sign or (here.imaginary + -there.imaginary).sign)
    return False


def _vanishes_at(field: Sequence[Expr], points: Sequence[Point]) -> bool:
    """A numerical check, which can only cost a family its place."""
    evaluate = Evaluator(field)
    with suppress(NoValue):
        return not any(any(evaluate.settled(point)) for point in points)
    return False
