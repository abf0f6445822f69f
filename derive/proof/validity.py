"""Where a family is valid: the proof that its neurons are smooth on a domain, or the region on which they are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.family import EVERYWHERE, Family, Proviso
from derive.operator import Operator
from derive.proof.conditions import nonnegative
from derive.proof.regions.coefficients import jumps
from derive.proof.regions.domain import ExactDomain, cell_at
from derive.proof.regions.extremes import extremes
from derive.proof.regions.intervals import Encloser
from derive.proof.regions.loci import Locus
from derive.proof.regions.smoothness import Findings, SmoothnessProver
from derive.proof.regions.sources import Offsets
from derive.syntax.printing import expression_text

_TRIAL_VALUES = tuple(map(sympy.Rational, ("10/11", "1000", "1/1000", "-10/11", "-1000")))
_EDGE = 1e-4
"""The share of an interval that a proviso leaves out at each end, if the neurons stay finite on its locus."""


class NotValid(Exception):
    """The family was not proved to be smooth on the domain; the message says what is in the way."""


class Validity:
    """The loci of a family that have a real point. Weights take all real values, since they may be trained."""

    def __init__(self, operator: Operator, family: Family) -> None:
        self._operator, self._family, self._offsets = operator, family, Offsets(family)
        self._parameters = frozenset(operator.parameters)
        self._facts, self._conditions = family.conditions, list[Boolean]()
        self._has_sources, self._provisos = False, list[Proviso]()
        self._is_real = family.part == "whole" and not operator.is_complex and not family.root
        self._entries = [entry for profile in family.profiles for entry in profile]
        self._loci, self._unanalysed = self._of_profiles(self._entries)
        shifted = (x for x, free in zip(family.variables, operator.invariant, strict=False) if free or family.chart)
        self._is_anchored = any(part.has(x) for x in shifted for part in self._parts())
        self._cuts = self._real_cuts(self._entries, self._loci)
        if chart := family.chart:
            maps = dict(zip(family.variables, chart.maps, strict=True))
            own, unanalysed = self._prover(operator.variables).singularities([*chart.maps, chart.gauge])
            self._loci = [*own, *(replace(locus, where=locus.where.xreplace(maps)) for locus in self._loci)]
            self._unanalysed += unanalysed
            self._cuts = [*self._real_cuts(chart.maps, own, True), *(cut.xreplace(maps) for cut in self._cuts)]
        self._radicands = [] if operator.is_complex else self._moving_cuts(operator.coefficients)
        self._cuts += self._radicands

    def on(self, domain: ExactDomain | None) -> tuple[Family, str]:
        """The family with its region and any further conditions, and the grounds. Raises `NotValid`."""
        limits = list(dict.fromkeys(self._limits()))
        region = f"where {' and '.join(limits)}" if limits else ""
        reason = "the formulas have no pole, cut or kink there"
        if domain and limits:
            place, reason = self._cleared(domain)
            region = f"{place}; beyond it, {region}"
        if self._has_sources:
            reason += "; sources lie outside it"
        region = "; ".join(filter(None, [region, self._offsets.region if self._has_sources else ""]))
        provisos = tuple(dict.fromkeys(self._provisos))
        family = replace(self._family, region=region or EVERYWHERE, anchored=self._is_anchored, provisos=provisos)
        return family.provided(self._conditions), reason

    def _prover(self, variables: Iterable[Symbol], domain: ExactDomain | None = None) -> SmoothnessProver:
        moving = frozenset((*variables, *self._offsets.meanings))
        return SmoothnessProver(moving, domain or ExactDomain(), self._parameters, self._facts)

    def _of_profiles(self, entries: Sequence[Expr]) -> tuple[list[Locus], list[Expr]]:
        """In the family's own variables, which are real unless the chart is complex."""
        family = self._family
        moving_rates = [z for z in family.rates or () if z.has(*family.variables)]
        found, unanalysed = self._prover(family.variables).singularities([*entries, *moving_rates])
        if not found or (family.chart and any(image.has(sympy.I) for image in family.chart.maps)):
            return found, unanalysed
        found = list(map(self._offsets.moved, found))
        self._has_sources |= any(locus.where.has(*self._offsets.meanings) for locus in found)
        for form, conditions in self._offsets.distances(found, self._prover(family.variables)):
            self._facts += (sympy.Gt(form, 0, evaluate=False),)
            self._conditions += conditions
        prover = self._prover(family.variables)
        return [
            locus for locus in found if not prover.findings([locus]) or prover.bounds(locus.where).sign < 0
        ], unanalysed

    def _parts(self) -> list[Expr]:
        return [*(locus.where for locus in self._loci), *self._unanalysed]

    def _real_cuts(self, formulas: Sequence[Expr], loci: Sequence[Locus], is_real: bool = False) -> list[Expr]:
        """What must be positive for formulas to be real, if they are meant to be."""
        if not (is_real or self._is_real) or any(formula.has(sympy.I) for formula in formulas):
            return []
        return [locus.where for locus in loci if locus.kind == "cut"]

    def _moving_cuts(self, coefficients: Iterable[Expr]) -> list[Expr]:
        """What rests on parameters and must not be negative, or else the equation is not the real one that it seems."""
        prover = self._prover(self._operator.variables)
        found, _ = prover.singularities(c for c in coefficients if c.has(*self._parameters))
        return [locus.where for locus in found if locus.kind == "cut" and prover.is_adjustable(locus.where)]

    def _limits(self) -> Iterator[str]:
        """What a point must satisfy, in words."""
        prover = self._prover(self._operator.variables)
        steps = jumps(self._operator, prover)
        positives = [_without_positive_factors(cut, prover) for cut in self._cuts]
        positives = [cut for cut in positives if not prover.bounds(cut).is_nonnegative]
        yield from (f"{self._text(cut)} > 0" for cut in positives)
        others = [locus for locus in self._loci if _without_positive_factors(locus.where, prover) not in positives]
        for locus in (*prover.findings(others).obstacles, *steps.obstacles):
            if prover.is_across_a_cut(locus):
                yield f"{self._text(locus.where)} is off the closed negative axis"
            elif locus.where not in positives and -locus.where not in positives:
                yield f"{self._text(locus.where)} != 0"
        yield from (f"{self._text(function)} is smooth" for function in (*self._unanalysed, *steps.unanalysed))

    def _text(self, expression: Expr) -> str:
        return expression_text(expression.xreplace(self._offsets.meanings))

    def _cleared(self, domain: ExactDomain) -> tuple[str, str]:
        """On what part of the domain it is smooth, and why."""
        prover = self._prover(self._operator.variables, domain)
        if not (steps := jumps(self._operator, prover)):
            raise NotValid(f"a coefficient may jump in the domain, at {_place(steps)}")
        found = prover.findings(self._loci, self._unanalysed)
        if not found and not self._offsets.meanings:
            found = prover(entry for neuron in self._family.neurons for entry in neuron) or found
        moving = [locus for locus in found.obstacles if self._moves_out(locus, prover)]
        if not (found := replace(found, obstacles=tuple(o for o in found.obstacles if o not in moving))):
            raise NotValid(found.fault)
        if negative := [cut for cut in self._cuts if Encloser(cell_at(domain.point))(cut).sign < 0]:
            raise NotValid(f"it is not real in the domain, where {self._text(negative[0])} < 0")
        self._conditions += [*steps.conditions, *found.conditions]
        self._conditions += [need for cut in self._radicands for need in _nonnegative_if(cut, prover)]
        self._provisos += [_proviso(locus, prover) for locus in moving]
        place = "inside the domain, with finite values on its edge" if found.edges else "on the domain"
        if moving:
            place += (
                f", if the parameters keep {' and '.join(dict.fromkeys(self._text(o.where) for o in moving))} from 0"
            )
        return place, "interval arithmetic shows that the poles, cuts and kinks miss it"

    def _moves_out(self, locus: Locus, prover: SmoothnessProver) -> bool:
        """Whether it rests on the parameters, and some values of them keep it out of the domain."""
        free = sorted(locus.where.free_symbols - prover.variables, key=str)
        if not free or not set(free) <= self._parameters:
            return False
        settings = ({p: size * (1 + sympy.Rational(k, 7)) for k, p in enumerate(free)} for size in _TRIAL_VALUES)
        return any(prover.findings([replace(locus, where=locus.where.xreplace(values))]) for values in settings)


def is_met(proviso: Proviso, values: Mapping[Symbol, Expr]) -> bool:
    """Whether interval arithmetic shows that, at these values of the parameters."""
    box = ExactDomain({x: (Fraction(low), Fraction(high)) for x, low, high in proviso.spans})
    return bool(SmoothnessProver(frozenset(box.spans), box).findings([Locus("pole", proviso.where.xreplace(values))]))


def _nonnegative_if(where: Expr, prover: SmoothnessProver) -> list[Boolean]:
    """At its extremes if they are known, and else at one point: its locus keeps it from changing sign."""
    simple, around = prover.radial(where) or (where, prover)
    values = extremes(simple, around.variables, around.bounds) or [where.xreplace(prover.domain.point)]
    return [nonnegative(value) for value in values if value.free_symbols and not prover.bounds(value).is_nonnegative]


def _proviso(locus: Locus, prover: SmoothnessProver) -> Proviso:
    """z + |z| vanishes on the whole of a cut."""
    where = locus.where
    share = _EDGE if locus.power is not None and locus.power.is_nonnegative else 0
    ends = ((x, float(low), float(high)) for x, (low, high) in prover.domain.spans.items() if where.has(x))
    spans = tuple((x, low + share * (high - low), high - share * (high - low)) for x, low, high in ends)
    return Proviso(where + sympy.Abs(where, evaluate=False) if prover.is_across_a_cut(locus) else where, spans)


def _without_positive_factors(expression: Expr, prover: SmoothnessProver) -> Expr:
    def is_idle(factor: Expr) -> bool:
        return not factor.has(*prover.variables) and prover.bounds(factor).is_nonnegative

    return sympy.Mul(*(factor for factor in sympy.Mul.make_args(expression) if not is_idle(factor)))


def _place(steps: Findings) -> str:
    return f"{expression_text(steps.obstacles[0].where)} = 0" if steps.obstacles else f"a step of {steps.unanalysed[0]}"
