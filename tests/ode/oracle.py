"""Judges closed forms by mpmath's numerical derivatives, and disguises standard equations."""

import mpmath
import numpy as np
import sympy
from sympy import Rational

from derive.operator import symbol
from derive.proof.zero import annihilates
from derive.syntax import parse

x = symbol("x")
PRIMES = {
    "airyaiprime": lambda z: mpmath.airyai(z, derivative=1),
    "airybiprime": lambda z: mpmath.airybi(z, derivative=1),
}


def operator_of(text):
    return parse(text, coords=["x"], unknowns=["u"])


def coefficients_of(text):
    operator = operator_of(text)
    by_order = {term.orders[0]: term.coefficient for term in operator.terms}
    return [by_order.get(k, sympy.S.Zero) for k in range(operator.order + 1)]


def is_proved(text, functions):
    return all(annihilates(operator_of(text), (function,)) for function in functions)


def numeric(expression, values=None):
    expression = expression.xreplace({symbol(name): sympy.S(value) for name, value in (values or {}).items()})
    expression = expression.xreplace({root: root.eval_approx(60) for root in expression.atoms(sympy.CRootOf)})
    return sympy.lambdify(x, expression, [PRIMES, "mpmath"])


def neuron_jets(solutions, point, order, values=None):
    """Each neuron's derivatives up to `order`."""
    with mpmath.workdps(20):
        jets = [mpmath.diffs(numeric(p, values), mpmath.mpf(point), order) for p in solutions.profiles]
        jets = np.array([[complex(entry) for entry in jet] for jet in jets])
    return {"whole": jets, "real": jets.real, "both": np.concatenate([jets.real, jets.imag])}[solutions.part]


def assert_real_basis(coefficients, solutions, points, values=None):
    """At each point the neurons are real, obey the equation, and span as much as there are functions."""
    for point in points:
        jets = neuron_jets(solutions, point, solutions.order, values)
        weights = np.array([complex(numeric(c, values)(point)) for c in coefficients])
        size = abs(jets).max(axis=1)
        assert np.all(abs(jets.imag).max(axis=1) <= 1e-14 * size)
        assert np.all(abs(jets @ weights) <= 1e-11 * (abs(jets) @ abs(weights)) + 1e-18 * size.max())
        visible = jets[size > 1e-17 * size.max(), :-1]
        rank = np.linalg.matrix_rank(visible / abs(visible).max(axis=1, keepdims=True), tol=1e-9)
        assert rank == len(solutions.functions)


def assert_spans(solutions, reference, points):
    """The neurons' span holds the mpmath function `reference`."""
    features = np.array([neuron_jets(solutions, point, 0)[:, 0].real for point in points])
    target = np.array([float(mpmath.re(reference(mpmath.mpf(point)))) for point in points])
    features /= abs(features).max(axis=0)
    fitted = features @ np.linalg.lstsq(features, target, rcond=None)[0]
    assert np.linalg.norm(fitted - target) <= 1e-11 * np.linalg.norm(target)


def fraction(generator, low=1, high=9):
    return Rational(generator.randint(low, high), generator.choice([1, 2, 3, 4, 5]))


def standard_equation(generator, z):
    """(p, q) of Y'' + p Y' + q Y = 0, with parameters that are often degenerate."""
    a, b, c = (fraction(generator, -4, 6) for _ in range(3))
    sign = generator.choice([1, -1])
    return generator.choice(
        [
            (a / z, b / z**2),
            (1 / z, sign - a**2 / z**2),
            (1 / z, sign + a / z**2),
            (sympy.S.Zero, sign * z),
            (b / z - 1, -a / z),
            (-2 * z, a),
            ((c - (a + b + 1) * z) / (z * (1 - z)), -a * b / (z * (1 - z))),
        ]
    )


def change_of_variable(generator):
    """Monotonic on [0.3, 0.9], where it stays inside (0, 1)."""
    inner = x * Rational(generator.randint(5, 9), 10) + Rational(generator.randint(0, 3), 20)
    return generator.choice(
        [
            inner,
            1 - inner,
            inner ** generator.choice([2, 3, Rational(1, 2), Rational(2, 3), sympy.sqrt(2)]),
            inner / (inner + fraction(generator)),
            (inner / (inner + 1)) ** 2,
            sympy.exp(-inner),
            1 / (1 + sympy.exp(inner)),
            sympy.sin(inner) ** 2,
            sympy.cos(inner),
            sympy.tanh(inner),
            sympy.log(1 + inner),
        ]
    )


def disguised(generator):
    """The coefficients of the equation of g(x) Y(z(x)), for a standard Y and a random z and g."""
    z = change_of_variable(generator)
    p, q = standard_equation(generator, z)
    p, q = p * z.diff(x) - z.diff(x, 2) / z.diff(x), q * z.diff(x) ** 2
    rate = fraction(generator) * generator.choice([0, 1, x, 1 / (x + 2), 1 / (x**2 + 1)])
    return [q - p * rate + rate**2 - rate.diff(x), p - 2 * rate, sympy.S.One]
