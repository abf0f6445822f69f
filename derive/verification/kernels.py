"""The checks on a kernel. A certificate proves all but the equation at once; without one, witnesses are sought."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain

import sympy
from sympy import Matrix
from sympy.logic.boolalg import Boolean

from derive.operator import Operator
from derive.proof.regions.branches import on_region
from derive.proof.regions.coefficients import off_jumps
from derive.proof.regions.domain import ExactDomain
from derive.proof.regions.loci import unknown_functions
from derive.proof.regions.numerics import ExactPoint, sign_at
from derive.proof.regions.points import is_real
from derive.proof.regions.region import NoCertificate, Region
from derive.proof.regions.sites import Sites
from derive.proof.steps import Step
from derive.proof.zero import is_zero
from derive.verification.coverage import COVERED, DomainChecks, as_read_on
from derive.verification.inverse.basis import Mercer
from derive.verification.inverse.certificate import certify
from derive.verification.inverse.features import Feature
from derive.verification.inverse.radial import is_radially_smooth
from derive.verification.residuals import (
    Branches,
    check_nonzero,
    check_residual,
    on_second_point,
)
from derive.verification.verdict import Check, Witness, refuted_or_open, region_text
from derive.verification.witnesses import TwoPointFunction
lazy from derive.verification.inverse.derived import derived_features

EQUATION = "O_x k = 0"
BOOGAART = "O_x O_x' k = 0 at x = x' (van den Boogaart)"
HERMITIAN = "k is Hermitian"
SMOOTH = "k is smooth on the diagonal"
NONZERO = "k is not zero"
DEFINITE = "k is positive semidefinite"

_LATER = (SMOOTH, HERMITIAN, DEFINITE, BOOGAART)
_SETTINGS_TRIED = 4


class KernelChecks:
    """Runs the checks that make up a verdict on a kernel."""

    @staticmethod
    def claims(domain: ExactDomain | None) -> tuple[str, ...]:
        return EQUATION, *([COVERED] if domain else []), SMOOTH, HERMITIAN, NONZERO, DEFINITE, BOOGAART

    def __init__(self, operator: Operator, kernel: Matrix, domain: ExactDomain | None = None) -> None:
        self.operator, self.kernel = as_read_on(domain, operator, kernel)
        self.sites = Sites.of(self.operator, self.kernel, kernel.free_symbols, domain)
        self.coverage = domain and DomainChecks(self.operator, self.kernel, self.sites, self.sites.parameters)
        self.conditions: list[Boolean] = []
        self.pair = self.sites.pair
        self.branches = Branches(self.kernel)
        self.region: Region | None = None
        self.features: list[Feature] = []
        self._obstacle = "it is not a sum, product or pull-back of known kernels"

    def run(self) -> Iterator[Check]:
        """The cheap and decisive checks come first, in case time runs out."""
        yield (equation := self._equation())
        yield check_nonzero(NONZERO, self.kernel, self._pairs)
        self._find_certificate()
        if self.coverage and not self.region and (witness := self.coverage.witness("k", kinks_count=True)):
            yield refuted_or_open(COVERED, witness, "")
            yield from (Check(Step(claim, None, "the domain holds a singularity")) for claim in _LATER)
            return
        if self.coverage:
            holds = bool(self.region or self.coverage.findings)
            yield self.coverage.check(holds, "interval arithmetic shows that its poles, cuts and kinks miss the domain")
        yield (smooth := self._smooth())
        yield (hermitian := self._hermitian())
        yield self._definite(could_hold=False not in (smooth.step.holds, hermitian.step.holds))
        yield self._boogaart(equation.step, smooth.step)

    @cached_property
    def residual(self) -> sympy.Expr | None:
        """The first entry of O_x k that is not proved zero."""
        return next(iter(self.branches.residuals(self.operator)), None)

    def mercer(self) -> Mercer | None:
        if not self.features:
            return None
        taken = [*self.operator.coords, *self.operator.unknowns, *map(str, self.sites.parameters)]
        has_real_entries = not self.kernel.has(sympy.CRootOf) and all(map(is_real, self.kernel))
        return Mercer.of(self.features, self.pair, has_real_entries, taken)

    @cached_property
    def _probe(self) -> TwoPointFunction:
        return TwoPointFunction(self.kernel, self.sites)

    @cached_property
    def _pairs(self) -> list[ExactPoint]:
        return [pair for setting in self.sites.settings[:2] for pair in self.sites.pairs(setting)]

    def _equation(self) -> Check:
        if self.residual is None:
            off = " off the diagonal" if self.sites.diagonal_loci else ""
            return Check(Step(EQUATION, True, f"it reduces to the zero polynomial{off}"))
        return check_residual(EQUATION, "O_x k", self.branches.restored(self.residual), self._pairs, self.sites.domain)

    def _find_certificate(self) -> None:
        settings = self._settings or self.sites.settings
        settings = [s for s in settings if all(value > 0 for value in s.values())] or settings
        count = _SETTINGS_TRIED if self.operator.parameters and self.residual is None else 1
        for setting in chain(settings[:count], self.coverage.rescaled_settings() if self.coverage else ()):
            for site in self.sites.regions(setting):
                region = Region(self.pair, site, self.operator.parameters)
                try:
                    features = certify(self.kernel, region)
                except NoCertificate as obstacle:
                    self._obstacle = str(obstacle) or self._obstacle
                    continue
                is_smooth = all(a.derivatives >= 2 * self.operator.order for f in features for a in f.atoms)
                if features and is_smooth and self._accept(region, features):
                    return

    def _accept(self, region: Region, features: list[Feature]) -> bool:
        """Take a certificate, if its region holds the domain."""
        if not self.coverage:
            conditions = off_jumps(self.operator, _with_coefficients(self.operator, region))
        elif (conditions := self.coverage.conditions_for(region.conditions, region.sample)) is not None:
            conditions += self.coverage.steps.conditions
        if conditions is None:
            self._obstacle = f"its certificate holds only {region_text(tuple(region.conditions))}"
            return False
        self.region, self.features, self.conditions = region, features, conditions
        return True

    @cached_property
    def _settings(self) -> list[ExactPoint]:
        """Without those that put a singularity in the domain, which a condition on the parameters would exclude."""
        return list(self.coverage.admitted(self.sites.settings)) if self.coverage else self.sites.settings

    def _smooth(self) -> Check:
        if self.region:
            return Check(Step(SMOOTH, True, "it is made of known kernels, which have the derivatives that O O' takes"))
        if any(unknown_functions(entry, self.pair.symbols) for entry in self.kernel):
            return Check(Step(SMOOTH, None, self._obstacle))
        if not self.sites.diagonal_loci or all(is_radially_smooth(entry, self.pair) for entry in self.kernel):
            return Check(Step(SMOOTH, True, "no pole, cut or kink covers the diagonal"))
        witness = self._search(partial(self._probe.roughness, 2 * self.operator.order))
        return refuted_or_open(SMOOTH, witness, "a root, quotient or kink on the diagonal was not shown to cancel")

    def _hermitian(self) -> Check:
        if self.region:
            return Check(Step(HERMITIAN, True, "it is a covariance"))
        if all(map(is_zero, self.kernel - self.kernel.T.applyfunc(self.pair.mirrored))):
            return Check(Step(HERMITIAN, True, "k(x, x') - conj k(x', x) reduces to zero, off any branch cut"))
        return refuted_or_open(HERMITIAN, self._search(self._probe.asymmetry), "symmetry was not proved")

    def _definite(self, could_hold: bool) -> Check:
        if not could_hold:
            return Check(Step(DEFINITE, None, "only a smooth Hermitian kernel is tested"))
        if not self.region:
            witness = self._search(self._probe.negative_eigenvalue)
            if witness or not self._find_among_derived():
                return refuted_or_open(DEFINITE, witness, f"no Gram matrix refutes it, but {self._obstacle}")
        if needs := self.region and self.region.needs:
            settings = [s for s in self._settings if any(sign_at(need, s) < 0 for need in needs)]
            witness = self._search(self._probe.negative_eigenvalue, settings)
            return refuted_or_open(DEFINITE, witness, "it depends on the sign of a weight")
        known = ", ".join(dict.fromkeys(atom.name for feature in self.features for atom in feature.atoms))
        grounds = f"known kernels ({known}) with" if known else f"rank {len(self.features)}, with"
        return Check(Step(DEFINITE, True, f"{grounds} an exact semidefinite matrix of weights"))

    def _find_among_derived(self) -> bool:

        if self.residual is None and not any(self.pair.varies(locus.where) for locus in self.sites.loci):
            region = Region(self.pair, self.sites.regions(self.sites.settings[0])[0], self.operator.parameters)
            with region.attempt():
                kernel = self.kernel.applyfunc(lambda entry: on_region(entry, region))
                self._accept(region, derived_features(self.operator, kernel, region))
        return self.region is not None

    def _boogaart(self, equation: Step, smooth: Step) -> Check:
        if smooth.holds is False:
            return Check(Step(BOOGAART, None, "the condition presumes a smooth covariance"))
        if equation.holds:
            return Check(
                Step(BOOGAART, smooth.holds, f"apply O_x' to O_x k = 0{'' if smooth.holds else ', if smooth'}")
            )
        witness = self._search(partial(self._probe.boogaart, self.operator))
        if not witness and not self.sites.diagonal_loci:
            once = Matrix([self.operator.apply(column) for column in self.branches.matrix.T.tolist()]).T
            if all(
                is_zero(self.pair.diagonal(entry), self.branches.roots)
                for entry in on_second_point(self.operator, once)
            ):
                return Check(Step(BOOGAART, True, "it reduces to zero, which is not enough unless k is a covariance"))
        return refuted_or_open(BOOGAART, witness, "it did not reduce to zero")

    def _search(
        self, search: Callable[[ExactPoint], Witness | None], settings: list[ExactPoint] | None = None
    ) -> Witness | None:
        tried = (self._settings if settings is None else settings)[:2]
        return next(filter(None, (self._probe.everywhere(search, setting) for setting in tried)), None)


def _with_coefficients(operator: Operator, region: Region) -> Region:
    """Without the points at which the equation itself is undefined."""
    for coefficient in operator.coefficients:
        region.keep_nonzero(sympy.denom(coefficient))
    return region
