"""From families to their Mercer kernel k(x, x') = E[φ(x) φ(x')*]."""

from dataclasses import replace

import sympy
from sympy import Expr, Matrix, Symbol

from derive.complex_parts import conjugate, is_plainly_nonnegative, real_and_imaginary
from derive.family import Family, Part, Root
from derive.operator import Field, Operator
from derive.precision import own_precision
from derive.priors import Weight, length
from derive.roots import root_of


def unit_lengths(dimension: int) -> dict[Symbol, Expr]:
    return {length(axis): sympy.S.One for axis in range(dimension)}


def at_unit_length(family: Family) -> Family:
    ones = unit_lengths(len(family.variables))
    numbers = ({k: n.xreplace(ones) for k, n in vars(w.prior).items() if isinstance(n, Expr)} for w in family.weights)
    weights = (Weight(w.symbol, replace(w.prior, **new)) for w, new in zip(family.weights, numbers, strict=True))
    return replace(family, weights=tuple(weights))


def at_each_root(family: Family) -> tuple[Field, ...]:
    """The complex neurons, with the roots of a finite family written out."""
    if not (family.root and family.is_finite):
        return family.neurons
    values = ({family.root.symbol: value} for value in family.root.values)
    return tuple(tuple(entry.xreplace(value) for entry in neuron) for value in values for neuron in family.neurons)


@own_precision()
def explicit_neurons(family: Family) -> tuple[Field, ...]:
    """The neurons with real and imaginary parts written out, as far as that is possible."""
    return _parts(at_each_root(family), family.part)


def part_taken(operator: Operator, family: Family) -> Part:
    """A real equation's network keeps the real part of a neuron, even if its rule says that there is no other."""
    if family.part != "whole" or operator.is_complex:
        return family.part
    entries = sympy.Tuple(*(entry for neuron in family.neurons for entry in neuron))
    weights = {weight.symbol for weight in family.weights}
    bases = (p.base for p in entries.atoms(sympy.Pow) if not p.exp.is_integer and not p.has(*operator.variables))
    has_either_sign = any(base.has(*weights) and not is_plainly_nonnegative(base) for base in bases)
    return "real" if has_either_sign or not is_real_off_cuts(entries) else "whole"


def is_real_off_cuts(formula: sympy.Basic) -> bool:
    """Whether it holds no complex number or symbol. A root of a negative number is one."""
    roots = (p for p in formula.atoms(sympy.Pow) if p.base.is_number and not p.exp.is_integer)
    numbers = (*formula.free_symbols, *formula.atoms(sympy.CRootOf), *formula.atoms(root_of))
    return not formula.has(sympy.I) and all(n.is_extended_real for n in numbers) and all(p.base > 0 for p in roots)


def closed_form(family: Family) -> Matrix | None:
    """What the family's rule proposes as its kernel, at unit length. Nothing is known of it until it is proved."""
    if not family.closed_kernel:
        return None
    closed = family.closed_kernel()
    matrix = Matrix(closed if isinstance(closed, sympy.MatrixBase) else [[closed]])
    matrix = matrix.applyfunc(_with_mirror_image) if family.part == "both" and not family.is_finite else matrix
    return matrix.xreplace(unit_lengths(len(family.variables)))


def covariance(operator: Operator, family: Family) -> Matrix:
    """The kernel that the neurons have by construction, at unit length: a sum of products, or its mean."""
    second = dict(zip(operator.variables, operator.primed, strict=True))
    family = replace(at_unit_length(family), part=part_taken(operator, family))
    neurons = explicit_neurons(family) if family.part == "real" else family.neurons
    products = sympy.zeros(len(operator.unknowns))
    for neuron in neurons:
        twins = [entry.xreplace(second) for entry in neuron]
        if family.part == "both" or operator.is_complex:
            twins = [conjugate(entry) for entry in twins]
        products += Matrix(neuron) * Matrix(twins).T
    return products.applyfunc(lambda entry: _expectation(family, entry))


def _parts(neurons: tuple[Field, ...], part: Part) -> tuple[Field, ...]:
    if part == "whole":
        return neurons
    parts = [tuple(zip(*map(real_and_imaginary, neuron), strict=True)) for neuron in neurons]
    return tuple(field for real, imaginary in parts for field in ((real, imaginary) if part == "both" else (real,)))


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
