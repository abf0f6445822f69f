"""From families to their Mercer kernel k(x, x') = E[φ(x) φ(x')*]."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from derive.family import Family, Root
from derive.kernels.complex_parts import conjugate, real_and_imaginary
from derive.operator import Field, Operator
from derive.precision import own_precision
from derive.priors import length


@own_precision()
def kernel(operator: Operator, families: Sequence[Family]) -> Expr | sympy.Matrix:
    size = len(operator.unknowns)
    total = sum((_family_kernel(operator, family) for family in families), sympy.zeros(size, size))
    total = total.xreplace(unit_lengths(max((len(family.variables) for family in families), default=0)))
    return total[0, 0] if size == 1 else total


def unit_lengths(dimension: int) -> dict[Symbol, Expr]:
    return {length(axis): sympy.S.One for axis in range(dimension)}


@own_precision()
def explicit_neurons(family: Family) -> tuple[Field, ...]:
    """The neurons with real and imaginary parts written out, as far as that is possible."""
    if family.spelling:
        return family.spelling()
    if family.part == "whole":
        return family.neurons
    parts = [tuple(zip(*map(real_and_imaginary, neuron), strict=True)) for neuron in family.neurons]
    return tuple(
        field for real, imaginary in parts for field in ((real, imaginary) if family.part == "both" else (real,))
    )


def _family_kernel(operator: Operator, family: Family) -> sympy.Matrix:
    if family.closed_kernel:
        closed = family.closed_kernel()
        matrix = closed if isinstance(closed, sympy.MatrixBase) else sympy.Matrix([[closed]])
        return matrix.applyfunc(_with_mirror_image) if family.part == "both" and not family.is_finite else matrix
    second = dict(zip(operator.variables, operator.primed, strict=True))
    size = len(operator.unknowns)
    products = sympy.zeros(size, size)
    for neuron in family.neurons if family.part != "real" else explicit_neurons(family):
        twins = [entry.xreplace(second) for entry in neuron]
        if family.part == "both" or operator.is_complex:
            twins = [conjugate(entry) for entry in twins]
        products += sympy.Matrix(neuron) * sympy.Matrix(twins).T
    return products.applyfunc(lambda entry: _expectation(family, entry))


def _with_mirror_image(kernel: Expr) -> Expr:
    """The real part, as a sum that stays analytic: waves that run one way only have a complex kernel."""
    return kernel / 2 + kernel.xreplace({sympy.I: -sympy.I}) / 2 if kernel.has(sympy.I) else kernel


def _expectation(family: Family, product: Expr) -> Expr:
    """The Mercer sum or integral of one entry of φ(x) φ(x')*."""
    if family.part == "both":
        product = real_and_imaginary(sympy.powsimp(product, combine="exp"))[0]
    if family.root and product.has(family.root.symbol):
        product = _over_roots(family.root, product) / (1 if family.is_finite else family.root.degree)
    if family.is_finite or product == 0:
        return product
    density = sympy.Mul(*(weight.prior.density(weight.symbol) for weight in family.weights))
    return sympy.Integral(product * density, *((weight.symbol, *weight.prior.support) for weight in family.weights))


def _over_roots(root: Root, summand: Expr) -> Expr:
    polynomial = sympy.PurePoly(root.polynomial, root.symbol)
    return sympy.RootSum._new(polynomial, sympy.Lambda(root.symbol, summand), auto=False)
