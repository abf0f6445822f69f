"""The last certificate: the kernel is a multiple of the covariance of the equation's own neurons."""

import sympy
from sympy import Matrix

from derive.derivation import Derivation
from derive.driver import activations
from derive.errors import NoFamily
from derive.family import Family
from derive.kernels import mercer
from derive.operator import Operator
from derive.priors import Normal, Uniform
from derive.proof.regions.region import NoCertificate, Region
from derive.proof.zero import is_zero
from derive.verification.inverse.features import Atom, Draw, Feature


def derived_features(operator: Operator, kernel: Matrix, region: Region) -> list[Feature]:
    """For an entire kernel, whose average therefore converges everywhere."""
    derivation = _derivation(operator)
    own = Matrix([derivation.kernel])
    origin = dict.fromkeys(region.pair.symbols, sympy.S.Zero)
    ratio = sympy.cancel(kernel.trace().xreplace(origin) / own.trace().xreplace(origin))
    if own.has(sympy.Integral) or not all(map(is_zero, kernel - ratio * own)):
        raise NoCertificate
    region.require_nonnegative(ratio)
    _assume_as_derived(derivation, region)
    return [feature for family in derivation.primary for feature in _features(family, ratio)]


def _derivation(operator: Operator) -> Derivation:
    try:
        derivation = activations(operator)
    except NoFamily:
        raise NoCertificate from None
    if derivation.status != "proved" or any(family.root or family.has_positions for family in derivation.primary):
        raise NoCertificate
    return derivation


def _assume_as_derived(derivation: Derivation, region: Region) -> None:
    """The derived kernel is proved to be a covariance only under its conditions, which the sample must meet."""
    for condition in (*derivation.kernel_conditions, *derivation.kernel_region):
        if isinstance(condition, sympy.Gt | sympy.Ge):
            region.keep_off_cut(condition.lhs - condition.rhs)
        else:
            region.assume(condition)


def _features(family: Family, weight: sympy.Expr) -> list[Feature]:
    fresh = {w.symbol: sympy.Dummy(w.symbol.name, real=True) for w in family.weights}
    values = mercer.unit_lengths(len(family.variables)) | fresh
    draws = []
    for w in family.weights:
        match w.prior:
            case Normal(mean, std):
                draws.append(Draw((fresh[w.symbol],), "normal", (mean.xreplace(values), std.xreplace(values))))
            case Uniform(low, high):
                draws.append(Draw((fresh[w.symbol],), "uniform", (low.xreplace(values), high.xreplace(values))))
    atom = Atom(f"the equation's {family.name}", sympy.S.One, sympy.S.Zero, tuple(draws))
    fields = (tuple(entry.xreplace(values) for entry in neuron) for neuron in mercer.explicit_neurons(family))
    return [Feature(weight, field, (atom,)) for field in fields]
