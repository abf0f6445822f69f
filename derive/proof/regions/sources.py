"""The loci of a family of sources, in terms of the offset from the source, which is never zero in the domain."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.budget import remembered
from derive.family import Family
from derive.interning import interned
from derive.priors import Position
from derive.proof.regions.loci import Locus
from derive.proof.regions.region import factors
from derive.proof.regions.smoothness import SmoothnessProver
from derive.syntax.printing import expression_text


class Offsets:
    """A symbol for each variable less its position. Along a causal axis it is the age, which is positive."""

    def __init__(self, family: Family) -> None:
        causal = family.causal
        self._positions: dict[Symbol, Expr] = {}
        self.meanings: dict[Symbol, Expr] = {}
        for weight in family.weights:
            if isinstance(weight.prior, Position):
                x, is_age = family.variables[weight.prior.axis], causal and causal.axis == weight.prior.axis
                offset, direction = (
                    _offset(len(self.meanings), bool(is_age)),
                    causal.direction if causal and is_age else 1,
                )
                self._positions[weight.symbol] = x - offset / direction
                self.meanings[offset] = direction * (x - weight.symbol)

    def moved(self, locus: Locus) -> Locus:
        return replace(locus, where=locus.where.xreplace(self._positions))

    @property
    def region(self) -> str:
        """Where the sources may be, in words."""
        for offset, meaning in self.meanings.items():
            if offset.is_positive:
                return f"for {expression_text(meaning)} > 0, so sources lie before the domain"
        return "away from the source, which lies outside the domain"

    def distances(self, loci: Iterable[Locus], prover: SmoothnessProver) -> Iterator[tuple[Expr, list[Boolean]]]:
        """The sums in the loci that are positive definite forms in the offsets, each with the conditions for that."""
        offsets = tuple(self.meanings)
        sums = (
            {part for locus in loci for part in locus.where.atoms(sympy.Add) if part.has(*offsets)} if offsets else ()
        )
        for form in sympy.ordered(sums):
            is_candidate = form.free_symbols >= set(offsets) and form.free_symbols - set(offsets) <= prover.parameters
            if is_candidate and (conditions := _definite_if(form, offsets, prover)) is not None:
                yield form, conditions


@interned
def _offset(index: int, is_age: bool) -> Symbol:
    """The same symbols for every family, so that what is found of one form serves the next."""
    return sympy.Dummy(f"d{index}", positive=True) if is_age else sympy.Dummy(f"d{index}", real=True)


def _definite_if(form: Expr, offsets: tuple[Symbol, ...], prover: SmoothnessProver) -> list[Boolean] | None:
    """A sum of real squares needs only a determinant other than zero; any other form, Sylvester's criterion."""
    if not (value := prover.bounds(form)).is_real or (minors := _minors(form, offsets)) is None:
        return None
    if value.is_nonnegative:
        known = {
            part
            for fact in prover.facts
            if isinstance(fact, sympy.Gt | sympy.Ne)
            for part, _ in factors(fact.lhs - fact.rhs)
        }
        open_factors = (f for f, power in factors(minors[-1]) if power > 0 and f not in known and -f not in known)
        needed = [sympy.Ne(factor, 0) for factor in open_factors if not prover.is_nonzero(factor)]
    else:
        needed = [sympy.Gt(minor, 0) for minor in minors if not prover.is_positive(minor)]
    return None if sympy.false in needed else [need for need in needed if need is not sympy.true]


@remembered
def _minors(form: Expr, offsets: tuple[Symbol, ...]) -> tuple[Expr, ...] | None:
    """The leading minors of its Hessian, if it is a quadratic form."""
    polynomial = form.as_poly(*offsets)
    if polynomial is None or {sum(powers) for powers in polynomial.monoms()} != {2}:
        return None
    hessian = sympy.Matrix([[polynomial.coeff_monomial(p * q) * (1 + (p == q)) for p in offsets] for q in offsets])
    return tuple(sympy.factor(hessian[:n, :n].det(method="berkowitz")) for n in range(1, len(offsets) + 1))
