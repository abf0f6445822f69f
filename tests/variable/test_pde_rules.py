"""PDEs with variable coefficients: residuals by autograd, and spans that hold known solutions."""

import numpy as np
import pytest
import torch
from oracles import evaluate, relative_error, residual

import codegen
import derive
from derive.hull import reaching_singular_points
from derive.syntax import read_expression

POLAR = "u_rr + u_r/r + u_aa/r^2"
SPHERICAL = "u_rr + 2u_r/r + (u_aa + cot(a) u_a + u_bb/sin(a)^2)/r^2"
TURN, HALF_TURN = (0, 2 * np.pi), (0, np.pi)

CHARTED = [
    ("u_t + x^2 u_xx/8 + x u_x/20 - u/20", {"x": (50, 90), "t": (0, 1)}, "x + exp(t/20)"),
    ("u_t = x^2 u_xx", {"x": (-3, -1), "t": (0, 0.1)}, "x^2 exp(2t)"),
    ("u_t = (2 + sin(t)) u_xx + t u_x", {"x": (0, 3), "t": (0, 1)}, "exp(cos(t) - 2t) sin(x + t^2/2)"),
    ("u_t = u_xx + x u_x + u", {"x": (-0.5, 0.5), "t": (0, 0.1)}, "exp(-x^2/2)"),
    ("u_tt = u_rr + 2u_r/r", {"r": (1, 2), "t": (0, 1)}, "sin(r - t)/r"),
    (POLAR, {"r": (1, 2), "a": (0, 1)}, "log(r) + sin(a)/r"),
    ("i u_t + u_xx + sin(t) u", {"x": (0, 1), "t": (0, 0.2)}, "exp(i (x - t - cos(t)))"),
    ("x u_y - y u_x", {"x": (-1, 1), "y": (-1, 1)}, "cos(x^2 + y^2)"),
    ("x u_x + y u_y = 2u", {"x": (1, 2), "y": (-1, 1)}, "x y"),
    ("u_t + (1 + x^2) u_x + x u", {"x": (-1, 1), "t": (0, 1)}, "(t - atan(x))/sqrt(1 + x^2)"),
    ("u_t + u_x + x t u", {"x": (0, 1), "t": (0, 1)}, "exp(x^3/6 - t x^2/2)"),
    ("u_x + (y + x y^2) u_y", {"x": (0, 1), "y": (1, 2)}, "exp(x) (1/y + x - 1)"),
    ("y u_x - x u_y + u", {"x": (1, 2), "y": (1, 2)}, "exp(atan(y/x))"),
    ("u_t + x (1 - x) u_x", {"x": (-0.5, 0.5), "t": (0, 1)}, "x exp(-t)/(1 - x)"),
    ("u_t + x u_y - y u_x", {"x": (0, 1), "y": (0, 1), "t": (0, 1)}, "x cos(t) + y sin(t)"),
]
SEPARABLE = [
    ("u_t = u_rr + u_r/r", {"r": (0, 2), "t": (0, 0.2)}, "exp(-r^2/(4t + 4))/(t + 1)"),
    ("u_tt = u_rr + 2u_r/r", {"r": (0, 2), "t": (0, 1)}, "sin(r) cos(t)/r"),
    ("u_rr + u_r/r + u_zz", {"r": (0, 1), "z": (0, 1)}, "2z^2 - r^2"),
    ("u_yy = y u_xx", {"x": (-1, 1), "y": (-1, 1)}, "3x^2 + y^3"),
    ("u_t = u_xx + t u_yy", {"x": (0, 1), "y": (0, 1), "t": (0, 0.05)}, "exp(-t - t^2/2) sin(x + y)"),
    ("i u_t + u_xx = x^2 u", {"x": (-1, 1), "t": (0, 0.5)}, "x exp(-x^2/2 - 3i t)"),
    ("u_xx + u_yy + (4 - x^2 - y^2) u", {"x": (-1, 1), "y": (-1, 1)}, "(x + 2y) exp(-x^2/2 - y^2/2)"),
    ("u_t = sqrt(t) u_xx", {"x": (0, 1), "t": (0, 0.1)}, "exp(-2t^(3/2)/3) cos(x)"),
    ("u_t + x^2 u_xx/50 + x u_x/10 - u/10", {"x": (0, 200), "t": (0, 1)}, "x + x^2 exp(-0.14t)/100"),
    (POLAR + " + u", {"r": (1, 2), "a": (0, 1)}, "cos(r cos(a))"),
]
QUANTISED = [
    (POLAR, {"r": (0, 1), "a": TURN}),
    (POLAR + " + 4u", {"r": (0, 1), "a": TURN}),
    (SPHERICAL + " + 4u", {"r": (0, 1), "a": HALF_TURN, "b": TURN}),
    ("u_t = u_aa + cot(a) u_a", {"a": HALF_TURN, "t": (0, 1)}),
]


def derived(equation, domain):
    return derive.activations(equation, coords=list(domain), domain=domain)


def inside(domain, count):
    return np.random.default_rng(0).uniform(*np.transpose(list(domain.values())), (count, len(domain)))


@pytest.mark.parametrize(("equation", "domain", "solution"), CHARTED + SEPARABLE)
def test_primary_neurons_obey_the_equation_and_span_a_known_solution(equation, domain, solution):
    derivation, points = derived(equation, domain), inside(domain, 400)
    network = codegen.module(derivation, width=128)
    assert derivation.status == "proved"
    assert residual(network, derivation.operator, points[:20]) < 1e-12
    features = network.features(torch.tensor(points)).detach().numpy()
    meant = evaluate(read_expression(solution), derivation.operator, points)
    assert relative_error(features @ np.linalg.lstsq(features, meant, rcond=1e-14)[0], meant) < 1e-6


@pytest.mark.parametrize(("equation", "domain"), [SEPARABLE[0][:2], SEPARABLE[3][:2], CHARTED[0][:2], *QUANTISED])
def test_every_group_obeys_the_equation(equation, domain):
    derivation = derived(equation, domain)
    for group in derivation.groups:
        network = codegen.module(derivation, width=12, families=group)
        assert residual(network, derivation.operator, inside(domain, 10)) < 1e-11, group


@pytest.mark.parametrize(("equation", "domain"), [*(case[:2] for case in SEPARABLE[:3]), *QUANTISED])
def test_values_and_derivatives_are_finite_on_the_axis(equation, domain):
    derivation, name = derived(equation, domain), next(iter(domain))
    corners = torch.tensor(np.stack(np.meshgrid(*domain.values()), -1).reshape(-1, len(domain)), dtype=torch.float64)
    network = codegen.module(derivation, width=60, families=derivation.groups)
    assert all(network.derivative(corners, *[name] * order).isfinite().all() for order in (1, 2))
    network(corners).sum().backward()
    assert all(weights.grad.isfinite().all() for weights in network.parameters())


@pytest.mark.parametrize(("equation", "domain"), QUANTISED[:2])
def test_a_disc_has_one_value_at_its_centre_and_no_seam(equation, domain):
    network = codegen.module(derived(equation, domain), width=64)
    values = network(torch.tensor([[0, 1], [0, 4], [0.7, 0], [0.7, 2 * np.pi]], dtype=torch.float64)).detach()
    torch.testing.assert_close(values[::2], values[1::2], rtol=0, atol=1e-13)


def test_parameters_stay_free_and_weights_avoid_their_names():
    equation = "u_t + w_x^2 x^2 u_xx + b t x u_x"
    network = codegen.module(derive.activations(equation), params={"w_x": 0.3, "b": 2}, width=8)
    operator = derive.parse(equation, params={"w_x": 0.3, "b": 2})
    assert residual(network, operator, inside({"x": (1, 2), "t": (0, 1)}, 10)) < 1e-13


def test_the_kernel_is_carried_through_the_chart():
    derivation = derive.activations("u_t = x^2 u_xx + x u_x + t u")
    assert derive.verify(derivation.operator, kernel=derivation.kernel).proof[0].holds


def test_a_refusal_gives_each_rules_reason():
    with pytest.raises(derive.Error, match=r"(?s)characteristics: .*change of variables: .*separation of variables: "):
        derive.activations("u_xx + u_yy + sin(x y) u")


def test_a_box_reaches_only_for_singular_points_nearby():
    operator = derive.parse(SPHERICAL, coords=["r", "a", "b"])
    assert np.allclose(
        reaching_singular_points(operator, ((0.02, 1), (0.1, 3), (0.1, 6))), ((0, 1), HALF_TURN, (0.1, 6))
    )
    assert reaching_singular_points(operator, ((1, 2), (1, 2), (0, 1))) == ((1, 2), (1, 2), (0, 1))
