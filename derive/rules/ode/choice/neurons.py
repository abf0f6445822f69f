"""Real neurons from solutions that may be written with complex numbers, and the digits they keep in floating point."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.family import Part
from derive.proof.regions.loci import real_loci
from derive.rules.ode.branches import Site
from derive.rules.ode.choice.interval import OdeInterval
lazy from derive.rules.ode.choice.samples import sampled

_MOST_DIGITS = 4


@dataclass(frozen=True)
class RealNeurons:
    """Neurons that span an ODE's solutions, and are real if the equation is."""

    profiles: tuple[Expr, ...]
    part: Part = "whole"
    conditions: tuple[Boolean, ...] = ()
    error: float = 0.0
    """The relative error to expect of a combination in double precision, where that was measured."""


def neurons(solutions: Sequence[Expr], interval: OdeInterval) -> RealNeurons:
    """Neurons that span the solutions, and are real if the equation is."""
    is_whole = any(c.has(sympy.I) for c in interval.coefficients) or all(_is_real(y, interval.site) for y in solutions)
    # Either is right without a look at any value, although "both" makes twice the neurons that are needed.
    safe = RealNeurons(tuple(solutions), "whole" if is_whole else "both")
    if any(y.free_symbols - {interval.x} for y in solutions):
        return safe if is_whole else _up_to_signs(solutions, interval) or safe
    if is_whole and not interval.is_given:
        return safe
    measured = _measured(safe, interval)
    return measured if interval.is_given else replace(measured, error=0.0)


def _is_real(expression: Expr, site: Site) -> bool:
    """Whether every step of its evaluation is real at the site, for all values of the parameters."""
    loci = real_loci(expression.replace(sympy.Ei, sympy.sin))  # Ei is real on its cut too.
    return (
        not expression.has(sympy.I)
        and all(leaf.is_real for leaf in expression.free_symbols | expression.atoms(sympy.CRootOf))
        and all(site.value(locus.where).is_nonnegative for locus in loci if locus.kind == "cut")
    )


def _up_to_signs(solutions: Sequence[Expr], interval: OdeInterval) -> RealNeurons | None:
    """The solutions themselves, if they are real once signs that the equation does not depend on are fixed."""

    def are_real(positive: Sequence[Symbol]) -> bool:
        assumed = {p: sympy.Dummy(positive=True) for p in positive}
        return all(_is_real(y.xreplace(assumed), interval.site) for y in solutions)

    parameters = sympy.ordered(set().union(*(y.free_symbols for y in solutions)) - {interval.x})
    needed = [p for p in parameters if all(c.xreplace({p: -p}) == c for c in interval.coefficients)]
    if not are_real(needed):
        return None
    for p in list(needed):
        if are_real(fewer := [q for q in needed if q != p]):
            needed = fewer
    return RealNeurons(tuple(solutions), conditions=tuple(p > 0 for p in needed))


def _measured(safe: RealNeurons, interval: OdeInterval) -> RealNeurons:
    samples = sampled(safe.profiles, interval)
    if samples is None:
        return replace(safe, error=math.inf)
    solutions = [
        y * _unit(size) if interval.is_given else y for y, size in zip(safe.profiles, samples.sizes, strict=True)
    ]
    if safe.part == "whole":
        return RealNeurons(tuple(solutions), error=samples.error(samples.values))
    chosen = samples.most_independent_parts()
    error = samples.error(samples.parts[:, chosen])
    if all(k ^ 1 in chosen for k in chosen):
        return RealNeurons(tuple(solutions[k // 2] for k in chosen[::2]), "both", error=error)
    return RealNeurons(tuple(solutions[k // 2] * (-sympy.I if k % 2 else 1) for k in chosen), "real", error=error)


def _unit(size: float) -> Expr:
    """A power of ten that brings a neuron near 1, if it is far from it."""
    digits = round(math.log10(size))
    return sympy.Integer(10) ** -digits if abs(digits) > _MOST_DIGITS else sympy.S.One
