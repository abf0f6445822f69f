"""Matrix kernels against the textbook forms and against Monte Carlo."""

import numpy as np
import pytest
import sympy

import derive
from derive.kernels.mercer import unit_lengths
from derive.priors import Normal


def gaussian_hessian(operator):
    lag = sympy.Matrix(operator.variables) - sympy.Matrix(operator.primed)
    return (sympy.eye(len(lag)) - lag * lag.T) * sympy.exp(-lag.dot(lag) / 2)


def test_the_curl_free_kernel_is_the_hessian_of_a_gaussian(named):
    derivation = named("curl-free")
    assert (derivation.kernel - gaussian_hessian(derivation.operator)).expand().is_zero_matrix


def test_the_divergence_free_kernel_is_its_complement(named):
    derivation = named("divergence-free")
    hessian = gaussian_hessian(derivation.operator)
    assert (derivation.kernel - hessian.trace() * sympy.eye(3) + hessian).expand().is_zero_matrix


def draw(prior, rng, count):
    lengths = unit_lengths(4)
    if isinstance(prior, Normal):
        return rng.normal(float(prior.mean), float(prior.std.xreplace(lengths)), count)
    return rng.uniform(float(prior.low), float(prior.high), count)


def sampled_kernel(family, operator, here, there, rng, count=200_000):
    weights = [draw(weight.prior, rng, count) + 0j for weight in family.weights]
    neurons = sympy.lambdify([*operator.variables, *(weight.symbol for weight in family.weights)], family.neurons)
    first, second = ([[e + np.zeros(count) for e in n] for n in neurons(*point, *weights)] for point in (here, there))
    kernel = np.einsum("pin,pjn->ij", first, np.conj(second)) / count
    return kernel if operator.is_complex else kernel.real


@pytest.mark.parametrize(
    "text",
    [
        "u_xx + u_yy = p_x; v_xx + v_yy = p_y; u_x + v_y = 0",
        "a_x + b_y = 0; b_x + c_y = 0",
        "a_t + a = c_t; b_t + b = c_t",
        "a_tt + 2 a = b; b_tt + 2 b = a",
        "u_x + i v_y + u = 0",
        "u_x + v_y = 2 p; p_x = -2 u; p_y = -2 v",
    ],
)
def test_the_kernel_is_the_covariance_of_the_neurons(text):
    derivation, rng = derive.activations(text), np.random.default_rng(0)
    operator = derivation.operator
    here, there = rng.uniform(-0.4, 0.4, (2, len(operator.coords)))
    closed = [family for family in derivation.primary if family.closed_kernel]
    point = dict(zip((*operator.variables, *operator.primed), (*here, *there), strict=True)) | unit_lengths(4)
    assert closed
    for family in closed:
        meant = sampled_kernel(family, operator, here, there, rng)
        found = np.array(family.closed_kernel().xreplace(point).evalf(), complex)
        assert np.linalg.norm(found - meant) < 0.03 * np.linalg.norm(meant)


def test_a_kernel_says_which_signs_it_was_derived_for():
    (note,) = derive.activations("u_t = a v_x; v_t = u_x").notes
    assert "positive a" in note
