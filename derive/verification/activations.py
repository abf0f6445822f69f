"""The checks on an activation: O φ = 0 for every value of its weights, with no delta at a kink."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import sympy
from sympy import Expr, Matrix
from sympy.logic.boolalg import Boolean

from derive.operator import Operator
from derive.proof.regions.coefficients import off_jumps
from derive.proof.regions.domain import ExactDomain
from derive.proof.regions.loci import Locus, loci, unknown_functions
from derive.proof.regions.numerics import ExactPoint, sign_at
from derive.proof.regions.region import NoCertificate, Region
from derive.proof.regions.sites import Sites
from derive.proof.steps import Step
from derive.proof.zero import annihilates, is_zero
from derive.verification.coverage import COVERED, DomainChecks, as_read_on
from derive.verification.residuals import Branches, check_nonzero, check_residual, witness_against
from derive.verification.verdict import Check, Witness, refuted_or_open

EQUATION = "O φ = 0 for all coordinates and weights"
SMOOTH = "φ is smooth on an open region, and leaves no delta at a kink"
NONZERO = "φ is not zero"
BOOGAART = "O_x O_x' k = 0 for k = E[φ(x) φ(x')*], under any prior (van den Boogaart)"


class ActivationChecks:
    """Runs the checks that make up a verdict on an activation."""

    @staticmethod
    def claims(domain: ExactDomain | None) -> tuple[str, ...]:
        return EQUATION, COVERED if domain else SMOOTH, NONZERO, BOOGAART

    def __init__(self, operator: Operator, activation: Matrix, domain: ExactDomain | None = None) -> None:
        self.operator, self.activation = as_read_on(domain, operator, activation)
        self.sites = Sites.of(self.operator, self.activation, activation.free_symbols, domain)
        self.coverage = domain and DomainChecks(self.operator, self.activation, self.sites, operator.parameters)
        self.conditions: list[Boolean] = []
        self.branches = Branches(self.activation)
        self.region: Region | None = None

    def run(self) -> Iterator[Check]:
        yield (equation := self._equation())
        yield check_nonzero(NONZERO, self.activation, self._points)
        yield (smooth := self._covered(self.coverage, equation.step) if self.coverage else self._smooth(equation.step))
        if equation.step.holds and smooth.step.holds:
            yield Check(Step(BOOGAART, True, "it equals E[O φ(x) (O φ(x'))*]"))
        else:
            yield Check(
                Step(BOOGAART, False if equation.step.holds is False else None, "on the diagonal it is E|O φ|^2")
            )

    @cached_property
    def residual(self) -> Expr | None:
        return next(iter(self.branches.residuals(self.operator)), None)

    @cached_property
    def _points(self) -> list[ExactPoint]:
        return [site for setting in self.sites.settings[:2] for site in self.sites.regions(setting)]

    def _equation(self) -> Check:
        if self.residual is None:
            return Check(Step(EQUATION, True, "it reduces to the zero polynomial"))
        return check_residual(EQUATION, "O φ", self.branches.restored(self.residual), self._points, self.sites.domain)

    def _smooth(self, equation: Step) -> Check:
        if unanalysed := [f for entry in self.activation for f in unknown_functions(entry, self.sites.pair.symbols)]:
            return Check(Step(SMOOTH, None, f"nothing is known of where {unanalysed[0].func} is smooth"))
        moving = [locus for locus in self.sites.loci if self.sites.pair.varies(locus.where)]
        own = {locus for entry in self.activation for locus in loci(entry)}
        kinks = [locus.where for locus in moving if locus.kind == "kink" and locus in own]
        if kinks and not (equation.holds and annihilates(self.operator, list(self.activation))):
            crossed = [kink for kink in kinks if {sign_at(kink, point) for point in self._points} >= {1, -1}]
            witness = next(filter(None, map(self._delta, crossed)), None) if equation.holds else None
            return refuted_or_open(SMOOTH, witness, "a kink may leave a delta function")
        for site in self._points:
            with suppress(NoCertificate):
                region = Region(self.sites.pair, site)
                region.avoid(moving)
                if (conditions := off_jumps(self.operator, region)) is None:
                    return Check(Step(SMOOTH, None, "it is not known where the coefficients jump"))
                self.region, self.conditions = region, conditions
                return Check(
                    Step(SMOOTH, True, "the region avoids its poles, cuts and kinks" if moving else "it is entire")
                )
        return Check(Step(SMOOTH, None, "no region was found that avoids its branch cuts"))

    def _covered(self, coverage: DomainChecks, equation: Step) -> Check:
        """A kink may stay in the domain if φ is continuous across it, and leaves no delta."""
        found = coverage.findings
        self.conditions = [*found.conditions, *coverage.steps.conditions]
        if found:
            return coverage.check(True, "interval arithmetic shows that its poles, cuts and kinks miss the domain")
        kinks = [locus for locus in found.obstacles if locus.kind == "kink"]
        is_weak = equation.holds and kinks and annihilates(self.operator, list(self.activation))
        if is_weak and not found.unanalysed and all(o in kinks and self._is_continuous(o) for o in found.obstacles):
            return coverage.check(True, "φ is continuous, and the deltas at its kinks cancel")
        witness = coverage.witness("φ", kinks_count=False)
        if not witness and equation.holds and not is_weak:
            witness = next(filter(None, (self._delta_in(coverage, kink) for kink in kinks)), None)
        return refuted_or_open(COVERED, witness, "") if witness else coverage.check(False, "")

    def _is_continuous(self, kink: Locus) -> bool:
        """Across a plane, if its two branches agree there."""
        if kink.power:
            return True
        plane = kink.where
        x = next(
            (x for x in self.operator.variables if plane.has(x) and not self.sites.pair.varies(plane.diff(x))), None
        )
        if x is None or len(kinks := self.branches.kinks_at(plane)) != 1:
            return False
        return all(is_zero(gap.subs(x, -plane.subs(x, 0) / plane.diff(x))) for gap in self.branches.jump(kinks[0]))

    def _delta_in(self, coverage: DomainChecks, kink: Locus) -> Witness | None:
        """If a derivative that O takes is seen to jump at the kink, Holmgren's theorem decides."""
        kinks = self.branches.kinks_at(kink.where)
        is_seen = len(kinks) == 1 and coverage.witness_at("φ", kink, self.operator.order)
        return self._delta(kinks[0]) if is_seen else None

    def _delta(self, kink: Expr) -> Witness | None:
        """Two different analytic solutions cannot join across a surface that is not characteristic (Holmgren)."""
        if not self.operator.is_scalar:
            return None
        normal, order = [kink.diff(x) for x in self.operator.variables], self.operator.order
        leading = [term for term in self.operator.terms if sum(term.orders) == order]
        principal = sum(term.coefficient * sympy.prod(map(pow, normal, term.orders, strict=True)) for term in leading)
        if is_zero(principal) or self.sites.pair.varies(principal):
            return None
        quantity = f"the gap between the two branches of φ, which leaves a delta in O φ at {kink} = 0,"
        return witness_against(quantity, self.branches.jump(kink)[0], self._points)
