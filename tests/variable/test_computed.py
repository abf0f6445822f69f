"""The computed basis against manufactured solutions, SciPy's integrator and autograd."""

import numpy as np
import pytest
import scipy.integrate
import scipy.special
import torch
from oracles import evaluate, relative_error, residual

import codegen
import derive
from derive.derivation import Derivation
from derive.rules.computed import computed_basis
from derive.rules.proposal import Declined, Request
from derive.syntax import read_expression

MATHIEU = "u_xx + (2 - 2q cos(2x)) u"


def computed(equation, span, **params):
    """Straight from the rule, so that equations with a known closed form can be used."""
    operator = derive.parse(equation, params=params)
    return Derivation.of(operator, (span,), [computed_basis(Request(operator, (span,)))], [])


def features(network, points):
    values = network.features(torch.tensor(points)[:, None]).detach().numpy()
    return values.reshape(len(points), values.shape[1], -1).swapaxes(1, 2).reshape(-1, values.shape[1])


@pytest.mark.parametrize(
    ("equation", "span", "count", "solution"),
    [
        ("u_xx + (sin(x) - cos(x)^2) u", (0, 30), 2, ["exp(sin(x))"]),
        ("u_x = cos(x) u", (1000, 1010), 1, ["exp(sin(x))"]),
        ("u_xx + u_x/x + (1 - 4/x^2) u", (0, 40), 1, ["besselj(2, x)"]),
        ("u_xx + u_x/x + u", (1e-6, 5), 2, ["bessely(0, x)"]),
        ("(1 - x^2) u_xx - 2x u_x + 12u", (-0.5, 1), 1, ["5x^3 - 3x"]),
        ("u_xx + (1 - x^2) u", (-30, 30), 2, None),
        ("u_xx = 1e6 x u", (-1, 0.5), 2, ["airyai(100x)"]),
        ("1e-7 u_xx + (1 + x) u_x - u", (0, 1), 2, ["1 + x"]),
        ("x^4 u_xxxx = 24u", (1, 9), 4, ["x^4 + 100/x"]),
        ("u_xx + 9 Heaviside(x - 0.305) u", (-1, 2), 2, ["cos(3 max(x - 0.305, 0))"]),
        ("u_x = 1e-6 x v; v_x = -1e6 x u", (0, 6), 2, ["sin(x^2/2)", "1e6 cos(x^2/2)"]),
        ("i u_x = x u", (-5, 5), 1, ["exp(-i x^2/2)"]),
    ],
)
def test_the_basis_holds_a_known_solution(equation, span, count, solution):
    derivation, points = computed(equation, span), np.linspace(*span, 301)
    network = codegen.module(derivation)
    matrix = features(network, points)
    assert matrix.shape[1] == count
    assert residual(network, derivation.operator, points[1:-1, None]) < 1e-10
    if solution:
        meant = np.stack([evaluate(read_expression(s), derivation.operator, points[:, None]) for s in solution], 1)
        found = (matrix @ np.linalg.lstsq(matrix, meant.ravel())[0]).reshape(meant.shape)
        assert max(map(relative_error, found.T, meant.T, strict=True)) < 1e-10


def test_it_is_numerical_and_needs_an_interval():
    derivation = derive.activations(MATHIEU, params={"q": 0.7}, domain={"x": [0, 20]})
    assert derivation.status == "numerical"
    assert 0 < derivation.residual < 1e-12
    assert not any(step.holds for step in derivation.proof)
    with pytest.raises(derive.Error, match="needs an interval"):
        derive.activations(MATHIEU, params={"q": 0.7})


def test_solutions_continue_beyond_the_interval():
    points = np.linspace(-4, 9, 131)
    steps = scipy.integrate.solve_ivp(
        lambda x, y: [y[1], (np.cos(2 * x) - 2) * y[0]], (-4, 9), [1, 0], "DOP853", points, rtol=1e-13, atol=1e-14
    )
    matrix, known = features(codegen.module(computed(MATHIEU, (1, 3), q=0.5)), points), slice(50, 70)
    assert relative_error(matrix @ np.linalg.lstsq(matrix[known], steps.y[0, known])[0], steps.y[0]) < 1e-11


def test_nothing_is_made_up_past_a_singular_point():
    values = features(codegen.module(computed("u_xx + u_x/x + u", (1, 3))), np.array([-0.5, 1e-3, 2]))
    assert np.isfinite(values).all(1).tolist() == [False, True, True]


def test_a_parameter_is_given_later_and_has_a_gradient():
    derivation, points = computed(MATHIEU, (0, 5)), torch.linspace(0, 5, 9, dtype=torch.float64)[:, None]
    network = codegen.module(derivation, params={"q": 0.3}, learn=["q"])
    assert residual(network, derive.parse(MATHIEU, params={"q": 0.3}), points.numpy()) < 1e-13
    (slope,) = torch.autograd.grad(network(points).sum(), network.given.q)
    with torch.no_grad():
        network.given.q += 1e-4
        above = network(points).sum()
        network.given.q -= 2e-4
        assert slope.item() == pytest.approx((above - network(points).sum()).item() / 2e-4, rel=1e-6)


def test_function_transforms_and_higher_derivatives():
    network = codegen.module(computed("u_x = cos(x) u", (0, 4)))
    x = torch.linspace(0.1, 3.9, 7, dtype=torch.float64)[:, None]
    slopes = torch.vmap(torch.func.jacrev(network))(x)[..., 0]
    torch.testing.assert_close(slopes, x.cos() * network(x))
    third = (x.cos() ** 3 - 3 * x.sin() * x.cos() - x.cos()) * network(x)
    torch.testing.assert_close(network.derivative(x, "x", "x", "x"), third, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize(
    ("equation", "span", "reason"),
    [
        ("(x - 1) u_xx + sin(x) u", (0, 3), "singular at x = 1"),
        ("u_xx + u_x/x - u/(9x^2)", (0, 1), "no solution is smooth"),
        ("u_xx + 1e14 (2 + sin(x)) u", (0, 3), "too many"),
        ("u_x + v_x + x u; u_x + v_x - v", (0, 1), "highest derivative"),
        ("u_xx + sqrt(x) u", (-1, 1), "not real"),
    ],
)
def test_refusals(equation, span, reason):
    with pytest.raises(Declined, match=reason):
        computed(equation, span)
