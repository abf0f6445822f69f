"""From an activation to the kernel of its infinitely wide network."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from sympy import Expr, S, Symbol, pi

from derive.budget import OverBudget, budget
from derive.deadline import time_limit
from derive.kernels.averages import NoClosedForm, average
from derive.kernels.distributions import Distribution, UniformOnSphere
from derive.kernels.neuron import Neuron, read_neuron
from derive.operator import primed, symbol
from derive.precision import own_precision

STEPS = 10_000_000
"""Past this much work a closed form would be slower to evaluate than the quadrature."""
type Limit = tuple[Symbol, Expr, Expr]


@own_precision()
def kernel_of(
    activation: Any,
    *,
    priors: Mapping[str, Any] | None = None,
    coords: Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
) -> Expr | sympy.Matrix:
    """k(x, x') = E[h(x) conj(h(x'))], the covariance of a network whose output weights have variance 1/width.

    A prior is "normal(mean, std)", "uniform(low, high)", a fixed value, or "sphere(radius)" under a key that lists
    several weights. Where there is no closed form the result is an unevaluated `Integral`, which generated code
    evaluates by quadrature. A list of expressions gives a matrix.
    """
    return neuron_kernel(read_neuron(activation, priors, coords, params))


def neuron_kernel(neuron: Neuron) -> Expr | sympy.Matrix:
    second = {variable: primed(variable.name) for variable in neuron.variables} | {sympy.I: -sympy.I}
    products = sympy.Matrix([[a * b.xreplace(second) for b in neuron.field] for a in neuron.field])
    try:
        with time_limit(refusal="averaging the activation took more than {}; simplify it"), budget(STEPS):
            kernel = products.applyfunc(lambda product: _closed_form(product, neuron))
    except NoClosedForm, OverBudget:
        kernel = products.applyfunc(lambda product: _integral(product, neuron.priors))
    return kernel if len(kernel) > 1 else kernel[0]


def _closed_form(product: Expr, neuron: Neuron) -> Expr:
    kernel = average(product, neuron.priors)
    # A real kernel may come out as a sum of error functions of complex arguments, which is of no use.
    if kernel.has(S.NaN, S.ComplexInfinity) or (kernel.has(sympy.I) and not product.has(sympy.I)):
        raise NoClosedForm
    return kernel


def _integral(product: Expr, priors: Mapping[tuple[Symbol, ...], Distribution]) -> Expr:
    limits: list[Limit] = []
    for names, prior in priors.items():
        if isinstance(prior, UniformOnSphere):
            components, density, angles = _spherical(names, {part.name for part in product.free_symbols})
            product = density * product.xreplace({n: prior.radius * c for n, c in zip(names, components, strict=True)})
            limits += angles
        else:
            product *= prior.density(names[0])
            limits.append((names[0], *prior.support))
    return sympy.Integral(product, *limits)


def _spherical(names: Sequence[Symbol], taken: set[str]) -> tuple[list[Expr], Expr, list[Limit]]:
    """A unit vector in spherical coordinates, their density and their ranges."""
    spare = (symbol(f"theta{k}") for k in range(1, len(taken) + len(names)) if f"theta{k}" not in taken)
    angles = [next(spare) for _ in names[1:]]
    sines, half = [sympy.sin(angle) for angle in angles], S.Half * len(names)
    components = [sympy.prod(sines[:k]) * sympy.cos(angle) for k, angle in enumerate(angles)] + [sympy.prod(sines)]
    density = sympy.prod(sine**n for n, sine in enumerate(reversed(sines))) * sympy.gamma(half) / (2 * pi**half)
    return components, density, [(angle, S.Zero, pi) for angle in angles[:-1]] + [(angles[-1], S.Zero, 2 * pi)]
