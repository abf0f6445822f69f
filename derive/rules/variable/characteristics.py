"""First-order equations a·∇u + c u = 0: one solution times any function of what the flow of a leaves unchanged."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, permutations

import numpy as np
import sympy
from sympy import Expr, Matrix, Symbol
from sympy.matrices.exceptions import MatrixError

from derive.factoring import factored
from derive.family import Chart
from derive.operator import Equation
from derive.proof.zero import is_zero
from derive.rules.antiderivatives import antiderivative
from derive.rules.proposal import Completeness, Declined, Proposal, Request
from derive.rules.variable.charted import through_chart
from derive.rules.variable.place import Place, variable_pde
from derive.rules.variable.polynomials import polynomial_solutions

type Flow = dict[Symbol, Expr]
"""The speed along each coordinate that moves."""


def characteristics(request: Request) -> Proposal:
    with variable_pde(request) as place:
        if request.operator.order != 1:
            raise Declined("it is not of first order")
        terms = request.operator.terms
        flow = {place.variables[term.orders.index(1)]: term.coefficient for term in terms if any(term.orders)}
        decay = sympy.Add(*(term.coefficient for term in terms if not any(term.orders)))
        invariants = _independent(place, _invariants(place, flow))
        gauge = sympy.exp(sympy.expand_mul(_along_flow(place, flow, invariants, -decay)))
        # Nothing depends on the last new variable; it only keeps their number.
        chart = Chart((*invariants, place.variables[-1]), gauge)
        proposal = through_chart(request, place, chart, {(0,) * len(invariants) + (1,): sympy.S.One})
    evidence = "they span the solutions on any domain in which each level set of the invariants is one characteristic"
    return replace(proposal, completeness=Completeness(None, evidence))


def _independent(place: Place, candidates: Iterator[Expr]) -> list[Expr]:
    chosen: list[Expr] = []
    gradients: list[np.ndarray] = []
    for candidate in candidates:
        gradient = np.array([place.value(candidate.diff(x) * place.sample[x]) for x in place.variables])
        size = np.linalg.norm(gradient)
        if not 0 < size < np.inf or candidate.has(sympy.I) or gradient.imag.any() or not place.is_smooth([candidate]):
            continue
        if np.linalg.matrix_rank(np.array([*gradients, gradient / size]), tol=1e-11) > len(chosen):
            chosen.append(candidate)
            gradients.append(gradient / size)
        if len(chosen) == len(place.variables) - 1:
            return chosen
    raise Declined(
        f"its flow has too few invariants that are in closed form and smooth on the domain: "
        f"{len(chosen)} of {len(place.variables) - 1}"
    )


def _invariants(place: Place, flow: Flow) -> Iterator[Expr]:
    """Candidates, the simplest first. A method that meets an integral it cannot do gives way to the next."""
    yield from (x for x in place.variables if x not in flow)
    clocks = sorted(flow, key=lambda x: (x.name != "t", place.depends(flow[x])))
    methods = chain(
        (_of_linear_flow(place, flow, clock) for clock in clocks),
        [_polynomial(place)],
        (method(place, flow, x, y) for method in (_of_separable, _of_exact) for x, y in permutations(clocks, 2)),
        (method(place, flow, x, y) for method in (_of_bernoulli, _of_homogeneous) for x, y in permutations(clocks, 2)),
    )
    for method in methods:
        with suppress(Declined):
            for invariant in (candidate for candidate in method if is_zero(_derivative(flow, candidate))):
                yield from (invariant, *_without_a_logarithm(invariant))


def _without_a_logarithm(invariant: Expr) -> Iterator[Expr]:
    """Where the flow rests, an invariant has a logarithm, but its exponential passes smoothly through 0."""
    expanded = sympy.expand_mul(invariant)
    for logarithm in sympy.ordered(expanded.atoms(sympy.log)):
        if logarithm.args[0].is_polynomial() and (factor := expanded.coeff(logarithm)).is_number and factor != 0:
            yield sympy.exp(sympy.expand_mul(expanded / factor))


def _derivative(flow: Flow, function: Expr) -> Expr:
    return sympy.Add(*(speed * function.diff(x) for x, speed in flow.items()))


def _of_linear_flow(place: Place, flow: Flow, clock: Symbol) -> Iterator[Expr]:
    """Where each point started, if dX/dτ = A(τ) X + b(τ) and the matrices A commute."""
    moving = [x for x in flow if x != clock]
    velocity = Matrix([factored(flow[x] / flow[clock]) for x in moving])
    linear = velocity.jacobian(moving).applyfunc(factored)
    if linear.has(*moving):
        return
    offset = (velocity - linear * Matrix(moving)).applyfunc(factored)
    exponent = -linear.applyfunc(lambda entry: place.integral(entry, clock))
    back = _exponential(exponent)
    yield from back * Matrix(moving) - (back * offset).applyfunc(lambda entry: place.integral(entry, clock))


def _exponential(matrix: Matrix) -> Matrix:
    if matrix.is_diagonal():
        return sympy.diag(*(sympy.exp(sympy.expand_mul(entry)) for entry in matrix.diagonal()))
    if matrix.rows > 4:
        raise Declined("the flow couples too many coordinates")
    if any(factor.degree() > 2 for factor, _ in matrix.charpoly().factor_list()[1]):
        raise Declined("the flow's rates are roots of a cubic or worse")
    positive = {name: sympy.Dummy(positive=True) for name in matrix.free_symbols}
    try:
        exponential = matrix.xreplace(positive).exp()
    except NotImplementedError, MatrixError:
        raise Declined("the flow's matrix has no exponential in closed form") from None
    real = exponential.applyfunc(lambda entry: sympy.re(sympy.expand_complex(entry)))
    return real.xreplace({dummy: name for name, dummy in positive.items()})


def _polynomial(place: Place) -> Iterator[Expr]:
    transport = Equation(tuple(term for term in place.operator.terms if any(term.orders)))
    yield from polynomial_solutions(replace(place.operator, rows=(transport,)), 2)


def _of_separable(place: Place, flow: Flow, x: Symbol, y: Symbol) -> Iterator[Expr]:
    """dy/dx = f(x) g(y)."""
    f, g = sympy.expand_power_exp(factored(flow[y] / flow[x])).as_independent(y, as_Add=False)
    if not g.has(x):
        yield place.integral(1 / g, y) - place.integral(f, x)


def _of_exact(place: Place, flow: Flow, x: Symbol, y: Symbol) -> Iterator[Expr]:
    """The stream function, if the flow has no divergence."""
    if is_zero(flow[x].diff(x) + flow[y].diff(y)):
        stream = place.integral(flow[x], y)
        yield stream - place.integral(sympy.simplify(flow[y] + stream.diff(x)), x)


def _of_bernoulli(place: Place, flow: Flow, x: Symbol, y: Symbol) -> Iterator[Expr]:
    """dy/dx = p(x) y + q(x) y^n, which is linear in y^(1 - n)."""
    shapes = sympy.expand(flow[y] / flow[x]).as_coefficients_dict(y)
    p = shapes.pop(y, sympy.S.Zero)
    if len(shapes) == 1:
        ((shape, q),) = shapes.items()
        if (n := shape.as_coeff_exponent(y)[1]).is_number and shape == y**n:
            scale = sympy.exp(sympy.expand_mul((n - 1) * place.integral(p, x)))
            yield scale * y ** (1 - n) + (n - 1) * place.integral(scale * q, x)


def _of_homogeneous(place: Place, flow: Flow, x: Symbol, y: Symbol) -> Iterator[Expr]:
    """dy/dx = f(y/x)."""
    ratio = sympy.Dummy(real=True)
    slope = factored((flow[y] / flow[x]).xreplace({y: ratio * x}))
    if not slope.has(x) and slope != ratio:
        inner = antiderivative(1 / (slope - ratio), ratio).xreplace({ratio: y / x})
        yield place.with_real_logarithms(inner - sympy.log(x))


def _along_flow(place: Place, flow: Flow, invariants: Sequence[Expr], rate: Expr) -> Expr:
    """A function whose derivative along the flow is `rate`."""
    if rate == 0:
        return rate
    for clock in sorted(flow, key=lambda x: len(factored(rate / flow[x]).free_symbols - {x})):
        with suppress(Declined, NotImplementedError):
            for candidate in _integrals_over(place, flow, clock, invariants, factored(rate / flow[clock])):
                if place.is_smooth([candidate]) and is_zero(_derivative(flow, candidate) - rate):
                    return candidate
    if len(parts := sympy.Add.make_args(sympy.expand(rate))) > 1:
        return sympy.Add(*(_along_flow(place, flow, invariants, part) for part in parts))
    raise Declined("the term without a derivative has no smooth integral along the characteristics")


def _integrals_over(
    place: Place, flow: Flow, clock: Symbol, invariants: Sequence[Expr], integrand: Expr
) -> Iterator[Expr]:
    """With the other coordinates held still; over the ratio of two of them; with the invariants held still."""
    yield place.integral(integrand, clock)
    for y in (y for y in flow if y != clock):
        ratio, turning = sympy.Dummy(real=True), factored(_derivative(flow, y / clock) / flow[clock])
        if turning != 0 and not (slope := factored((integrand / turning).xreplace({y: ratio * clock}))).has(clock):
            yield place.with_real_logarithms(antiderivative(slope, ratio).xreplace({ratio: y / clock}))
    levels = {sympy.Dummy(real=True): invariant for invariant in invariants}
    others = [x for x in place.variables if x != clock]
    for path in sympy.solve([level - invariant for level, invariant in levels.items()], others, dict=True):
        integral = antiderivative(factored(integrand.xreplace(path)), clock)
        yield place.with_real_logarithms(sympy.expand(integral.xreplace(levels)))
