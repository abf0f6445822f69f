"""The region in which a construction must hold: it decides signs, branches and regularity."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from derive.box import Box
from derive.budget import OverBudget, budget
from derive.factoring import factored
from derive.functions import is_supported
from derive.operator import Operator
from derive.proof.regions.domain import ExactDomain
from derive.proof.regions.loci import Locus, real_loci
from derive.proof.regions.smoothness import Findings, SmoothnessProver
from derive.proof.regions.zeros import tolerance
from derive.proof.zero import is_zero
from derive.rules.antiderivatives import antiderivative
from derive.rules.proposal import Declined, OtherKind, Request

_RULE_STEPS = 8_000_000
"""Enough for a few integrals that fail, or for the search for an ODE's solutions, beside the rule's own algebra."""


@contextmanager
def variable_pde(request: Request) -> Iterator[Place]:
    """The place of a scalar PDE with variable coefficients, for a rule that has a budget. Declines any other."""
    operator = request.operator
    if not operator.is_scalar or len(operator.coords) < 2 or operator.has_constant_coefficients:
        raise OtherKind("it is not one partial differential equation with variable coefficients")
    try:
        with budget(_RULE_STEPS):
            yield Place(operator, request.box, request.domain)
    except OverBudget:
        raise Declined("it takes too much work") from None


@dataclass(frozen=True)
class Place:
    """A PDE on its domain, which decides the signs, branches and regularity of a construction.

    Without a box it is a neighbourhood of one point with positive coordinates. Parameters count as positive.
    """

    operator: Operator
    box: Box | None
    domain: ExactDomain | None = None

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return self.operator.variables

    @cached_property
    def parameter_sample(self) -> dict[Symbol, Expr]:
        return {p: sympy.Rational(10, 11 + 2 * k) for k, p in enumerate(self.operator.parameters)}

    @cached_property
    def sample(self) -> dict[Symbol, Expr]:
        """A point inside, away from any symmetry."""
        box = self.box or ((0.0, 1.0),) * len(self.variables)
        shares = (0.5 + 1 / (7.3 + 3 * k) for k in range(len(box)))
        point = (sympy.Float(low + share * (high - low)) for share, (low, high) in zip(shares, box, strict=True))
        return self.parameter_sample | dict(zip(self.variables, point, strict=True))

    def value(self, expression: Expr) -> complex:
        return complex(expression.xreplace(self.sample).evalf())

    def sign(self, expression: Expr) -> int:
        return -1 if self.value(expression).real < 0 else 1

    def depends(self, expression: Expr, variables: Iterable[Symbol] | None = None) -> bool:
        """Whether it may vary with any of the variables, by default the coordinates."""
        present = (x for x in (self.variables if variables is None else variables) if expression.has(x))
        return any(not is_zero(expression.diff(x)) for x in present)

    def without(self, expression: Expr, variables: Iterable[Symbol] | None = None) -> Expr | None:
        """The same expression with these variables cancelled out, or None if it depends on them."""
        variables = tuple(self.variables if variables is None else variables)
        if self.depends(expression, variables):
            return None
        for tidy in (lambda e: e, factored, sympy.simplify):
            if not (expression := tidy(expression)).has(*variables):
                return expression
        return None

    def root(self, expression: Expr, degree: int) -> Expr:
        """A real root of the expression or of its negative, taken factor by factor."""
        powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(expression))
        return sympy.Mul(*((self.sign(base) * base) ** (power / degree) for base, power in powers))

    def integral(self, integrand: Expr, x: Symbol) -> Expr:
        """An antiderivative whose logarithms are real here."""
        return self.with_real_logarithms(antiderivative(integrand, x))

    def with_real_logarithms(self, integral: Expr) -> Expr:
        """An antiderivative with its constant chosen to make it real here. Declines one that has no closed form."""
        if integral.has(sympy.Integral, sympy.RootSum) or not all(is_supported(integral, x) for x in self.variables):
            raise Declined("it needs an integral that has no smooth closed form")
        return integral.replace(sympy.log, lambda argument: sympy.log(self.sign(argument) * argument))

    def reaches_zero(self, x: Symbol) -> bool:
        """Whether the box holds the axis, or the origin, at which this coordinate is 0."""
        if self.box is None:
            return False
        low, high = span = self.box[self.variables.index(x)]
        return low - tolerance(span) <= 0 <= high + tolerance(span)

    def is_smooth(self, formulas: Iterable[Expr]) -> bool:
        """Whether they are smooth inside the domain and finite on its edge, as sqrt(t) is for t >= 0."""
        return not any(found.obstacles for _, found in self._findings(formulas))

    def first_singularity(self, formulas: Iterable[Expr]) -> Expr | None:
        """What vanishes where they may not be smooth, inside the domain or on its edge."""
        return next((where for where, found in self._findings(formulas) if found.obstacles or found.edges), None)

    def _findings(self, formulas: Iterable[Expr]) -> Iterator[tuple[Expr, Findings]]:
        """The prover's, for each locus at the sample values of the parameters."""
        if self.domain is not None:
            prover = SmoothnessProver(frozenset(self.variables), self.domain)
            for locus in real_loci(*formulas):
                where, power = (part and part.xreplace(self.parameter_sample) for part in (locus.where, locus.power))
                yield locus.where, prover.findings([Locus(locus.kind, where, power)])
