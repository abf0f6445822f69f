"""One table of equations drives every check of the constant-coefficient rules."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import sympy
import torch
from oracles import partial, relative_error, residual

import codegen
import derive
from codegen.harness.space import Space
from derive.display.neurons import readable_neurons
from derive.proof.families import prove

ORDINARY = [
    "u_xx + 4 u",
    "u_tt + 0.2 u_t + 0.01 u",
    "u_xxxx + 8 u_xx + 16 u",
    "u_xxxxx - u_x - u",
    "u_xx + 2 sqrt(2) u_x + 2 u",
    "u_xxx + pi u_x + u",
    "i u_xx + u_x - u",
]
CLOSED_KERNELS = [
    "u_xx + u_yy",
    "u_xx + u_yy + u_zz",
    "u_xx + u_yy + 9 u",
    "u_xx + u_yy + u_zz - u",
    "3 u_xx + 2 u_xy + u_yy + u_x + 4 u",
    "u_xxxx + 2 u_xxyy + u_yyyy",
    "u_t + u_x = 0.3 u_xx - u",
    "u_t = 2 u_xx + u_xy + u_yy",
    "i u_t + u_xx / 2",
    "u_t + 3 u_x",
    "u_tt = 2 u_xx",
    "u_tt + u_xxxx",
    "u_xx + u_yy + (1 + i) u",
]
OTHERS = [
    "u_tt = u_xx + u_yy",
    "u_tt + u_t = u_xx",
    "u_t + u_xxx",
    "u_xt = u",
    "u_xxxxx + u_yyyyy + u_xy - 3 u",
    "(Dt - Dx^2) (Dx^2 + Dt^2 + 4)",
    "(Dx^2 + Dy^2 + Dz^2 + 1)^2",
]
ALL = ORDINARY + CLOSED_KERNELS + OTHERS

derived = cache(derive.activations)


def points_for(operator, count=12):
    return np.random.default_rng(0).random((count, len(operator.coords)))


@pytest.mark.parametrize("equation", ALL)
def test_every_group_stays_a_solution_when_its_weights_are_shaken(equation):
    derivation = derived(equation)
    operator, generator = derivation.operator, torch.Generator().manual_seed(0)
    assert derivation.status == "proved" and derivation.completeness.holds and not derivation.notes
    for group in derivation.groups:
        network = codegen.module(derivation, width=8, domain=dict.fromkeys(operator.coords, (0, 1)), families=group)
        with torch.no_grad():
            for weights in network.parameters():
                weights += torch.randn(weights.shape, generator=generator)
        assert residual(network, operator, points_for(operator)) < 1e-11, group


@pytest.mark.parametrize("equation", ALL)
def test_a_corrupted_neuron_is_not_proved(equation):
    derivation = derived(equation)
    slip = sympy.exp(derivation.operator.variables[0] / 10**20)
    for family in derivation.primary:
        corrupted = replace(family, profiles=tuple((entry * slip,) for (entry,) in family.profiles))
        assert not prove(derivation.operator, corrupted).holds


@pytest.mark.parametrize("equation", ALL)
def test_closed_form_derivative_agrees_with_autograd(equation):
    derivation = derived(equation)
    coords = derivation.operator.coords
    network = codegen.module(derivation, width=6, domain=dict.fromkeys(coords, (0, 1)), families=derivation.groups)
    inputs = torch.tensor(points_for(derivation.operator), requires_grad=True)
    expected = partial(partial(network(inputs)[:, 0], inputs, 0), inputs, len(coords) - 1)
    torch.testing.assert_close(network.derivative(inputs, coords[0], coords[-1])[:, 0], expected)


@pytest.mark.parametrize("equation", ORDINARY + CLOSED_KERNELS)
def test_the_kernel_is_the_covariance_of_the_neurons(equation):
    derivation = derived(equation)
    operator = derivation.operator
    points = 0.6 * points_for(operator, 4)
    network = codegen.module(derivation, width=60_000)
    features = network.features(torch.tensor(points)).detach().numpy()
    shares = np.concatenate([np.full(k.neurons, 1 / k.draws if k.laws else 1) for k in network.layers])
    kernel = derivation.kernel.xreplace({r: r.eval_approx(15) for r in derivation.kernel.atoms(sympy.CRootOf)})
    symbols = (*operator.variables, *operator.primed)
    pairs = [(a, b + 1e-6) for a in points for b in points]
    expected = [complex(kernel.xreplace(dict(zip(symbols, map(sympy.Float, [*a, *b]), strict=True)))) for a, b in pairs]
    assert relative_error((features * shares @ features.conj().T).ravel(), np.array(expected)) < 0.04


@pytest.mark.parametrize("equation", ["u_xx + u_yy + 9 u", "u_xx + u_yy - 4 u", "u_t = u_xx", "u_xx + u_yy + u_zz"])
def test_source_neurons_match_mpmath(equation):
    derivation = derived(equation)
    (family,) = derivation.select("sources")
    points = points_for(derivation.operator, 5)
    space = Space(derivation.operator, points)
    position = np.full((1, points.shape[1]), -1.3)
    found = space.placed(family, position - space.frame(family)[0]).jets(points)[:, 0, 0]
    symbols = (*family.variables, *(weight.symbol for weight in family.weights))
    formula = sympy.lambdify(symbols, family.neurons[0][0], "mpmath")
    np.testing.assert_allclose(found, [float(formula(*point, *position[0])) for point in points], rtol=1e-13)


@pytest.mark.parametrize("equation", ORDINARY)
def test_an_ordinary_equation_gets_a_full_real_basis(equation):
    derivation = derived(equation)
    operator, (x,) = derivation.operator, derivation.operator.variables
    roots = {root: root.eval_approx(20) for b in derivation.basis for root in b.atoms(sympy.CRootOf)}
    basis = [solution.xreplace(roots) for solution in derivation.basis]
    jets = np.array([[complex(b.diff(x, k).subs(x, 0.7).evalf()) for k in range(operator.order + 1)] for b in basis])
    coefficients = {term.orders[0]: complex(term.coefficient) for term in operator.terms}
    assert len(jets) == operator.order == codegen.module(derivation).features(torch.zeros(1, 1)).shape[1]
    assert abs(sum(c * jets[:, k] for k, c in coefficients.items())).max() < 1e-12
    assert np.linalg.matrix_rank(jets) == operator.order
    assert operator.is_complex or not jets.imag.any()


def test_symbolic_results_state_their_conditions():
    nu = sympy.Symbol("nu", real=True)
    assert derived("u_xx + nu^2 u").conditions == (sympy.Ne(nu, 0),)
    with pytest.raises(derive.Error, match="4\\*k != 0"):
        codegen.module(derived("u_tt + b u_t + k u"), params={"b": 0.2, "k": 0.01})


@pytest.mark.parametrize("stiffness", [9, 0.1, -2])
def test_one_symbolic_network_serves_every_kind_of_damping(stiffness):
    values = {"b": 1, "k": stiffness}
    network = codegen.module(derived("u_tt + b u_t + k u"), params=values)
    points = np.linspace(0, 1, 9)[:, None]
    assert residual(network, derive.parse("u_tt + b u_t + k u", params=values), points) < 1e-13
    assert np.linalg.matrix_rank(network.features(torch.tensor(points)).detach().numpy()) == 2


def test_the_activations_have_the_kernel():
    derivation = derived("u_xx + nu^2 u")
    neurons = readable_neurons(derivation.operator, derivation.families[0])
    (x,), (y,) = derivation.operator.variables, derivation.operator.primed
    assert sympy.simplify(sum(h * h.subs(x, y) for (h,) in neurons.fields) - derivation.kernel) == 0


@pytest.mark.parametrize("shape", ["tanh", "exp(-s^2)", "1/(1 + s^2)"])
def test_a_users_ridge_follows_real_characteristics(shape):
    derivation = derive.activations("u_tt = 4 (u_xx + u_yy)", ridge=shape)
    assert {family.kind for family in derivation.primary} == {"ridge"}
    assert residual(codegen.module(derivation, width=5), derivation.operator, points_for(derivation.operator)) < 1e-13


@pytest.mark.parametrize(
    ("equation", "shape", "reason"),
    [("u_xx + u_yy", "tanh", "entire"), ("u_t = u_xx", "tanh", "same order"), ("u_t + u_x", "abs(s)", "smooth")],
)
def test_a_ridge_that_would_not_be_a_solution_is_refused(equation, shape, reason):
    with pytest.raises(derive.Error, match=reason):
        derive.activations(equation, ridge=shape)


@pytest.mark.parametrize("seed", range(12))
def test_random_symbols_give_exact_networks(seed):
    generator = np.random.default_rng(seed)
    subscripts = generator.choice(["x", "y", "xx", "xy", "yy", "xxx", "xyy", "yyyy", "xxyy"], 3, replace=False)
    terms = [f"({generator.integers(1, 9) * generator.choice([-1, 1])}/3) u_{s}" for s in subscripts]
    derivation = derive.activations(" + ".join([*terms, f"{generator.integers(0, 2)} u"]), coords=["x", "y"])
    network = codegen.module(derivation, width=24, domain={"x": [0, 1], "y": [0, 1]}, families=derivation.groups)
    assert not derivation.notes
    assert residual(network, derivation.operator, points_for(derivation.operator)) < 1e-11
