"""The check that a verdict covers all of a domain, and the formulas as they read on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import sympy
from sympy import Expr, Matrix, Symbol
from sympy.logic.boolalg import Boolean

from derive.operator import Operator
from derive.proof.regions.coefficients import jumps
from derive.proof.regions.domain import ExactDomain
from derive.proof.regions.extremes import extremes
from derive.proof.regions.loci import KINKS, Locus, basic_form
from derive.proof.regions.numerics import ExactPoint
from derive.proof.regions.sites import Sites
from derive.proof.regions.smoothness import Findings, SmoothnessProver
from derive.proof.steps import Step
from derive.verification.singular import Approach
from derive.verification.verdict import Check, Witness

COVERED = "there is no pole or jump in the domain"

_SWITCHES = (sympy.Piecewise, sympy.Heaviside, sympy.Max, sympy.Min)
_SCALES = tuple(sympy.Integer(1000) ** power for power in (1, -1, 3, -3))


def as_read_on(domain: ExactDomain | None, operator: Operator, subject: Matrix) -> tuple[Operator, Matrix]:
    """Both in `basic_form` where they have kinks, and without those whose argument keeps one sign in the domain."""
    operator = operator.with_coefficients(lambda c: basic_form(c) if c.has(*_SWITCHES) else c)
    subject = subject.applyfunc(basic_form)
    if domain is None:
        return operator, subject
    pairs = domain.squared(dict(zip(operator.variables, operator.primed, strict=True)))
    prover = SmoothnessProver(frozenset(pairs.spans), pairs)

    def resolved(node: Expr) -> Expr:
        argument = node.args[0]
        if not argument.has(*pairs.spans) or not (sign := prover.sign(argument)):
            return node
        return {sympy.Abs: sign * argument, sympy.sign: sympy.Integer(sign)}.get(node.func, sympy.S.Zero)

    def read(formula: Expr) -> Expr:
        return formula.replace(lambda node: isinstance(node, (*KINKS, sympy.DiracDelta)), resolved)

    return operator.with_coefficients(read), subject.applyfunc(read)


class DomainChecks:
    """Checks that a kernel or an activation is smooth on all of a domain.

    The `adjustable` symbols may be given conditions; the others take all values.
    """

    def __init__(self, operator: Operator, subject: Matrix, sites: Sites, adjustable: Iterable[Symbol]) -> None:
        assert sites.domain is not None
        self._operator, self._subject, self._sites, self._domain = operator, subject, sites, sites.domain
        twins = dict(zip(sites.pair.first, sites.pair.second, strict=True))
        self._span = self._domain.squared(twins) if subject.has(*twins.values()) else self._domain
        self._prover = SmoothnessProver(frozenset(self._span.spans), self._span, frozenset(adjustable))

    @cached_property
    def findings(self) -> Findings:
        """Of the subject, apart from what is singular on the whole diagonal, which has a check of its own."""
        if not self._sites.diagonal_loci:
            return self._prover(self._subject)
        found, unanalysed = self._prover.singularities(self._subject)
        return self._prover.findings((part for locus in found for part in self._sites.off_diagonal(locus)), unanalysed)

    @cached_property
    def steps(self) -> Findings:
        """The jumps of the equation's coefficients."""
        return jumps(self._operator, self._prover)

    def witness(self, name: str, kinks_count: bool) -> Witness | None:
        """Against the first obstacle that proves real. Only a jump counts at a kink, unless `kinks_count`."""
        order, obstacles = self._operator.order, dict.fromkeys(self.findings.obstacles)
        found = (self.witness_at(name, o, order if kinks_count or o.kind != "kink" else 0) for o in obstacles)
        return next(filter(None, found), None)

    def witness_at(self, name: str, locus: Locus, order: int) -> Witness | None:
        approach = Approach(name, self._subject, self._span)
        return next(filter(None, (approach.witness(point, order) for point in self._zeros(locus))), None)

    def _zeros(self, locus: Locus) -> Iterator[ExactPoint]:
        """Points of the domain on a locus, unless a condition on the parameters might keep it out."""
        if not locus.where.free_symbols.isdisjoint(self._prover.parameters):
            return
        pair, setting = self._sites.pair, self._sites.settings[0]
        if pair.couples(locus.where):
            diagonal = replace(locus, where=pair.diagonal(locus.where))
            if point := Approach("", self._subject, self._domain).zero_of(diagonal, setting):
                yield self._sites.joined(point, point)
        approach = Approach("", self._subject, self._span)
        for free in dict.fromkeys((False, not locus.where.free_symbols.isdisjoint(setting))):
            if point := approach.zero_of(locus, setting, free):
                yield point

    def admitted(self, settings: Iterable[ExactPoint]) -> Iterator[ExactPoint]:
        """The values of the parameters that keep out of the domain's diagonal the loci that depend on them."""
        prover = SmoothnessProver(frozenset(self._domain.spans), self._domain)
        for setting in settings:
            if prover.findings(replace(o, where=o.where.xreplace(setting)) for o in self._adjustable_loci):
                yield setting

    def rescaled_settings(self) -> Iterator[ExactPoint]:
        """More of those, far from 1, since a radius or a length must suit the domain's size."""
        for scale in _SCALES if self._adjustable_loci else ():
            scaled = ({name: scale * value for name, value in setting.items()} for setting in self._sites.settings)
            yield from islice(self.admitted(scaled), 1)

    @cached_property
    def _adjustable_loci(self) -> list[Locus]:
        found = (
            part for locus in self._prover.singularities(self._subject)[0] for part in self._sites.off_diagonal(locus)
        )
        moving = (locus for locus in found if not locus.where.free_symbols.isdisjoint(self._prover.parameters))
        return [replace(locus, where=self._sites.pair.diagonal(locus.where)) for locus in moving]

    def check(self, holds: bool, reason: str) -> Check:
        """The step for a subject against which there is no witness."""
        if not self.steps:
            return Check(Step(COVERED, None, "a coefficient may jump in the domain; verify each side on its own"))
        return Check(Step(COVERED, True, reason) if holds else Step(COVERED, None, self.findings.fault))

    def conditions_for(self, region: Sequence[Boolean], sample: ExactPoint) -> list[Boolean] | None:
        """What the parameters must satisfy for a region to hold the domain, as they do at `sample`. None if not shown.

        The region may leave out the domain's edge if the subject is finite there: a limit of covariances is one.
        """
        facts = tuple(condition for condition in region if not self._sites.pair.varies(condition))
        prover = SmoothnessProver(frozenset(self._domain.spans), self._domain, self._prover.parameters, facts)
        needed = list(prover.facts)
        for condition in region:
            if self._sites.pair.varies(condition):
                found = _conditions(condition, prover, None)
                if found is None and self.findings and not self.findings.conditions:
                    found = _conditions(condition, prover, sympy.S.One)
                if found is None:
                    return None
                needed += [need for need in found if need is not sympy.true]
        is_met = all(need.xreplace(sample) is sympy.true for need in needed[len(prover.facts) :])
        return list(dict.fromkeys(needed)) if is_met else None


def _conditions(condition: Boolean, prover: SmoothnessProver, power: Expr | None) -> list[Boolean] | None:
    """For one condition of a region to hold on the domain; with a `power`, it may fail on the edge."""
    if isinstance(condition, sympy.Or):
        real, imaginary = sorted(condition.args, key=lambda part: isinstance(part, sympy.Ne))
        cut = Locus("cut", real.lhs + sympy.I * imaginary.lhs, power)
        return list(found.conditions) if prover.is_across_a_cut(cut) and (found := prover.findings([cut])) else None
    if isinstance(condition, sympy.Ne):
        found = prover.findings([Locus("pole", condition.lhs - condition.rhs, power)])
        return list(found.conditions) if found else None
    if prover.is_positive(gap := condition.gts - condition.lts):
        return []
    simple, around = prover.radial(gap) or (gap, prover)
    if prover.is_adjustable(gap) and (values := extremes(simple, around.variables, around.bounds)):
        return [sympy.Gt(value, 0) for value in values]
    found = prover.findings([Locus("pole", gap, power)])
    return [] if found and not found.conditions and prover.sign(gap) > 0 else None
