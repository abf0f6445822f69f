import numpy as np
import pytest
import sympy
from scipy.stats import norm, qmc

import derive
from derive.kernels.neuron import read_neuron
from derive.operator import symbol
from derive.syntax import read_expression

NORMAL, TURN = "normal(0, 1)", "uniform(0, 2*pi)"

CLOSED = [
    ("cos(w*x + a)", {"w": "normal(m, s)", "a": TURN}),
    ("cos(w*x + a)", {"w": "uniform(1, 3)", "a": "uniform(0, 1)"}),
    ("w*sin(w*x + a)", {"w": "uniform(0, 1)", "a": TURN}),
    ("sin(w*x + v*y + a)^2", {"w, v, a": NORMAL}),
    ("cos(k*(x*cos(b) + y*sin(b)) + a)", {"a": TURN, "b": "uniform(0, pi)"}),
    ("cos(w*(x*cos(b) + y*sin(b)) + a)", {"w": NORMAL, "a, b": TURN}),
    ("cos(w*x + v*y + q*z + p*t + a)", {"w, v, q, p": "sphere(2)", "a": TURN}),
    ("exp(w*x + v*y)", {"w, v": "sphere(1)"}),
    ("exp(w*x)", {"w": "uniform(0, 1)"}),
    ("exp(i*w*x)", {"w": "normal(1, 2)"}),
    ("exp(-w^2*t)*cos(w*x + a)", {"w": NORMAL, "a": TURN}),
    ("exp(-(x - c)^2 - (y - d)^2)", {"c, d": "normal(1, s)"}),
    ("exp(-(w*x + v*y + b)^2/2)", {"w, v, b": "normal(1/2, 1)"}),
    ("c*exp(-(x - c)^2)", {"c": "uniform(-1, 2)"}),
    ("(w*x + v*y + b)^3", {"w, v": "sphere(1)", "b": "uniform(-1, 1)"}),
    ("erf(w*x + v*y + b)", {"w, v": "normal(0, s)", "b": NORMAL}),
    ("relu(w*x + v*y + b)", {"w, v": "normal(0, s)", "b": NORMAL}),
    ("relu(w*x + b)^2", {"w, b": NORMAL}),
    ("relu(w*x + v*y)", {"w, v": "sphere(2)"}),
    ("relu(w*x)", {"w": "uniform(-1, 2)"}),
    ("relu(w*x - b)", {"w": 2, "b": "uniform(0, 1)"}),
    ("Piecewise((w*x + b, w*x + b > 0), ((w*x + b)/10, True))", {"w, b": NORMAL}),
    ("exp(-(x - w)^2 - (y - v)^2)", {"w, v": "sphere(1)"}),
    ("relu(x + b)", {"b": NORMAL}),
    ("gelu(w*x + b)", {"w, b": NORMAL}),
    ("cos(w*x + b) + abs(w*x + b)", {"w, b": NORMAL}),
]


@pytest.mark.parametrize(("activation", "priors"), CLOSED)
def test_a_closed_form_is_the_average_over_the_weights(activation, priors):
    kernel, neuron = derive.kernel_of(activation, priors=priors), read_neuron(activation, priors)
    assert not kernel.has(sympy.Integral)
    (here,) = neuron.standardised()
    there = here.xreplace({x: symbol(x.name + "'") for x in neuron.variables})
    generator = np.random.default_rng(0)
    names = sorted((here.free_symbols | there.free_symbols) - set(neuron.weights), key=str)
    point = {name: generator.uniform(0.2, 1.1) for name in names}
    draws = norm.ppf(qmc.Sobol(len(neuron.weights), seed=0).random(2**15)).T
    first, second = (sympy.lambdify(neuron.weights, h.xreplace(point), "scipy")(*draws) for h in (here, there))
    assert complex(kernel.subs(point)) == pytest.approx(np.mean(first * second.conj()), rel=5e-3, abs=5e-4)


@pytest.mark.parametrize(
    ("activation", "priors", "expected"),
    [
        ("cos(w*x)", {"w": "normal(0, 1/l)"}, "(exp(-(x - x')^2/(2*l^2)) + exp(-(x + x')^2/(2*l^2)))/2"),
        ("sin(ν x + a)", {"a": TURN}, "cos(nu*(x - x'))/2"),
        ("cos(w*x + v*y + a)", {"w, v": "sphere(k)", "a": TURN}, "besselj(0, k*sqrt((x - x')^2 + (y - y')^2))/2"),
        ("cos(w*x + a)", {"w": "fixed(3)", "a": 0}, "cos(3*x)*cos(3*x')"),
    ],
)
def test_well_known_kernels_come_out_as_they_are_written(activation, priors, expected):
    assert sympy.expand_mul(derive.kernel_of(activation, priors=priors)) == sympy.expand_mul(read_expression(expected))


def test_a_divergence_free_neuron_gives_a_divergence_free_matrix_kernel():
    field = "[-v*sin(w*x + v*y + a), w*sin(w*x + v*y + a)]"
    kernel = derive.kernel_of(field, priors={"w, v": NORMAL, "a": TURN})
    assert kernel[0, 1] != 0
    assert sympy.expand(kernel[0, 1].diff(symbol("x")) + kernel[1, 1].diff(symbol("y"))) == 0


def test_what_has_no_closed_form_stays_an_integral():
    assert isinstance(derive.kernel_of("tanh(w*x + b)", priors={"w, b": NORMAL}), sympy.Integral)


@pytest.mark.parametrize(
    ("activation", "priors", "message"),
    [
        ("cos(w*x)", {"w": "cauchy(0, 1)"}, "is not normal"),
        ("cos(w*x)", {"w": "normal(0)"}, "does not take 1"),
        ("cos(w*x)", {"w": "normal(0, -1)"}, "negative"),
        ("cos(w*x)", {"w": "uniform(1, 1)"}, "below"),
        ("cos(w*x)", {"w": "sphere(1)"}, "two weights"),
        ("cos(w*x)", {"w": "normal(0, x)"}, "depends on x"),
        ("cos(w*x)", {"w": NORMAL, "w, v": NORMAL}, "twice"),
        ("cos(w*x)", {"v": NORMAL}, "has no v"),
        ("cos(w*r)", {"w": NORMAL}, "coordinates"),
        ("cos(w*(x - x'))", {"w": NORMAL}, "second point"),
        ("x*exp(w^2)", {"w": NORMAL}, "grows too fast"),
    ],
)
def test_bad_input_is_refused_with_its_cause(activation, priors, message):
    with pytest.raises(derive.Error, match=message):
        derive.kernel_of(activation, priors=priors)
