"""What the prover makes of a rule's families on a domain. Where each singularity lies is known from the formula."""

import json
from itertools import product
from unittest.mock import patch

import pytest
import sympy
import torch
from sympy import Abs, I, Rational, atan, besselj, bessely, cos, exp, log, sin, sqrt

import codegen
import derive
from codegen import harness
from derive import display
from derive.operator import symbol
from derive.priors import Normal, Position, Weight
from derive.rules.proposal import Proposal
from derive.verification.records import recheck

x, y, w, s, v = map(symbol, "xywsv")
NORMAL = Normal(sympy.S.Zero, sympy.S.One)
SQUARE, CORNER, APART = ({"x": span, "y": span} for span in ([-1, 1], [0, 1], [1, 2]))
RING = {"ball": {"center": [0, 0], "radius": 2}, "holes": [{"ball": {"center": [0, 0], "radius": 1}}]}
ELL = {"polygon": [[-1, -1], [1, -1], [1, -0.01], [-0.01, -0.01], [-0.01, 1], [-1, 1]]}
POLE = log(x**2 + y**2)


def proposing(neuron, weights=(), **fields):
    def rule(request):
        part = "both" if neuron.has(I) else "whole"
        family = derive.Family(
            "mine", "finite", request.operator.variables, ((neuron,),), None, weights, part, **fields
        )
        return Proposal((family,))

    return patch("derive.rules.STAGES", ((rule,),))


def derived(neuron, domain, equation="u_xx + u_yy", weights=(), **fields):
    with proposing(neuron, weights, **fields):
        return derive.activations(equation, domain=domain)


@pytest.mark.parametrize(
    ("neuron", "domain"),
    [
        (POLE, SQUARE),
        (POLE, CORNER),
        (POLE, {"ball": {"center": [0.6, 0.8], "radius": 1}}),
        (log(sympy.expand((x - Rational(1, 3)) ** 2 + (y - 1 / sympy.pi) ** 2)), SQUARE),
        (sqrt(x + I * y), {"x": [-2, -1], "y": [-1, 1]}),
        (sympy.atan2(y, x), RING),
        (atan(y / x), {"x": [-1, 1], "y": [1, 2]}),
        (sympy.tan(x + I * y), {"x": [0, 2], "y": [-1, 1]}),
    ],
)
def test_a_singularity_in_the_domain_leaves_the_family_out(neuron, domain):
    with pytest.raises(derive.Error, match=r"left out: it may have a .* in the domain"):
        derived(neuron, domain)


@pytest.mark.parametrize(
    ("neuron", "domain"),
    [
        (POLE, APART),
        (POLE, RING),
        (POLE, ELL),
        (POLE, SQUARE | {"holes": [{"polygon": [[-0.1, -0.1], [0.1, -0.1], [0, 0.1]]}]}),
        (POLE, {"x": [1e-9, 2e-9], "y": [-1e-9, 1e-9]}),
        (sqrt(x + I * y), {"x": [0, 1], "y": [-1, 1]}),
        (sympy.tan(x + I * y), SQUARE),
    ],
)
def test_a_singularity_outside_the_domain_does_not(neuron, domain):
    assert "the domain" in derived(neuron, domain).families[0].region


def test_every_value_of_a_weight_counts():
    weights = (Weight(w, NORMAL),)
    with pytest.raises(derive.Error, match="left out"):
        derived(log((x - w) ** 2 + y**2), {"x": [50, 51], "y": [-1, 1]}, weights=weights)
    assert derived(log((x - w) ** 2 + y**2), APART, weights=weights).status == "proved"
    assert derived(log((x + exp(w) + 2) ** 2 + y**2), SQUARE, weights=weights).status == "proved"


def test_a_source_may_be_singular_at_its_position_and_nowhere_else():
    weights = (Weight(s, Position(0)), Weight(v, Position(1)))
    assert "outside the domain" in derived(POLE.subs({x: x - s, y: y - v}), SQUARE, weights=weights).families[0].region
    for image in (log((x + s) ** 2 + (y - v) ** 2), atan((y - v) / (x - s))):
        with pytest.raises(derive.Error, match="left out"):
            derived(image, SQUARE, weights=weights)


def test_what_is_regular_on_an_axis_stays():
    helmholtz, r = "u_xx + u_yy + u", sqrt(x**2 + y**2)
    assert derived(besselj(0, r), SQUARE, helmholtz).status == "proved"
    with pytest.raises(derive.Error, match="left out"):
        derived(bessely(0, r), SQUARE, helmholtz)
    bessel = derive.activations("x^2 u_xx + x u_x + (x^2 - 1/9) u", domain={"x": [0, 1]})
    assert bessel.basis == (besselj(Rational(1, 3), x),)
    assert "finite values on its edge" in bessel.families[0].region


def test_a_real_neuron_may_not_lie_on_a_cut():
    with pytest.raises(derive.Error, match="not real"):
        derived(log(x), {"x": [-2, -1]}, "x u_xx + u_x")


@pytest.mark.parametrize("zero", [sympy.S.Zero, sin(x) ** 2 + cos(x) ** 2 - 1, atan(x) + atan(1 / x) - sympy.pi / 2])
def test_zero_is_no_neuron(zero):
    with pytest.raises(derive.Error, match="is zero"):
        derived(zero, APART)


def test_the_region_is_read_from_the_formula():
    assert derived(POLE, None, region="everywhere").families[0].region == "where x^2 + y^2 != 0"
    assert derived(x * y, None, region="on Sundays").families[0].region == "everywhere"
    legendre = derive.activations("(1 - x^2) u_xx - 2 x u_x + 2 u").families[0].region
    assert "x + 1 > 0" in legendre
    assert "1 - x > 0" in legendre


def test_nothing_is_proved_across_a_jump_of_a_coefficient():
    equation, one = "(Piecewise((1, x < 0.5), (10, True)) u_x)_x", sympy.S.One
    with pytest.raises(derive.Error, match="coefficient may jump"):
        derived(one, {"x": [0, 1]}, equation)
    assert derived(one, None, equation).families[0].region == "where 2*x - 1 != 0"
    assert derived(one, {"x": [1, 2]}, equation).status == "proved"
    with pytest.raises(derive.Error, match="not proved"):
        derived(x, None, equation)
    assert derived(x, {"x": [-1, 1]}, "(1 + abs(x)) u_xx").status == "proved"


def test_a_kink_is_left_out_though_the_equation_holds():
    with pytest.raises(derive.Error, match="kink"):
        derived(Abs(x - y), SQUARE, "u_x + u_y")


def test_a_pole_that_moves_with_a_parameter_becomes_a_condition():
    condition = sympy.And(*derive.activations("(x - a) u_x + u", domain={"x": [0, 1]}).conditions)
    assert [bool(condition.subs(symbol("a"), a)) for a in (-0.1, 0, 0.5, 1, 1.1)] == [True, False, False, False, True]


@pytest.mark.parametrize(
    ("inverse", "good", "bad"),
    [
        ("cos(a x)", [-1.5, 0, 1.57], [-4, 1.571, 2]),
        ("exp(a x) - 2", [-3, 0.69], [0.7, 3]),
        ("1 + sin(a x)", [-1.5, 4.7], [-2, 5]),
        ("x^2 + a x + 1/4", [-0.99, 3], [-1, -1.1, -3]),
    ],
)
def test_networks_and_kernels_refuse_values_that_put_a_pole_in_the_domain(inverse, good, bad):
    """The solution is 1 / `inverse`."""
    derivation = derive.activations(f"diff(({inverse}) u, x) = 0", unknowns=["u"], domain={"x": [0, 1]})
    grid = torch.linspace(0, 1, 50, dtype=torch.float64)[:, None]
    for make in (codegen.module, codegen.kernel_module):
        assert all(make(derivation, params={"a": a})(grid).isfinite().all() for a in good)
        for a in bad:
            with pytest.raises(derive.Error, match="holds only if"):
                make(derivation, params={"a": a})


def test_a_pole_that_moves_may_touch_the_edge_where_the_neuron_is_finite():
    derivation = derived(sqrt(sin(symbol("a") * x)), {"x": [0, 1]}, "2 sin(a x) u_x = a cos(a x) u")
    assert codegen.module(derivation, params={"a": 3})(torch.zeros(1, 1)) == 0
    with pytest.raises(derive.Error, match=r"sin\(a\*x\) has no zero in the domain"):
        codegen.module(derivation, params={"a": 4})


@pytest.mark.parametrize("equation", ["u_t + sqrt(x + a) u_x", "u_x = log(x + a) u", "u_x = sqrt(x + a) u"])
def test_a_network_refuses_values_that_make_a_coefficient_complex(equation):
    derivation = derive.activations(equation, domain=dict.fromkeys(derive.parse(equation).coords, (0, 1)))
    assert codegen.module(derivation, params={"a": 2}).given.a == 2
    with pytest.raises(derive.Error, match="holds only if"):
        codegen.module(derivation, params={"a": -2})


def test_a_derivation_keeps_the_holes_of_its_domain():
    derivation = derived(POLE, RING)
    with proposing(POLE):
        assert recheck(json.loads(json.dumps(display.record(derivation)))).status == "proved"
        with pytest.raises(derive.Error, match="in the domain"):
            codegen.module(derivation, domain={"x": [-2, 2], "y": [-2, 2]})


def test_a_closed_form_with_a_pole_for_every_parameter_is_not_proved():
    """Its solutions are cos(b x) / sin(a x) and sin(b x) / sin(a x)."""
    derivation = derive.activations("u_xx + 2 a cot(a x) u_x + (b^2 - a^2) u", domain={"x": [0, 1]})
    assert derivation.status == "numerical"


def test_the_conditions_on_a_quadratic_are_exact():
    a, b = symbol("a"), symbol("b")
    derivation = derived(1 / (x**2 + a * x + b), {"x": [0, 1]}, "(x^2 + a x + b) u_x + (2 x + a) u")
    for values in product([Rational(k, 3) for k in range(-7, 5)], [Rational(k, 4) for k in range(-5, 6)]):
        setting = dict(zip((a, b), values, strict=True))
        has_pole = sympy.Poly((x**2 + a * x + b).subs(setting), x).count_roots(0, 1) > 0
        assert all(condition.xreplace(setting) for condition in derivation.conditions) != has_pole


def test_a_network_keeps_a_pole_where_it_was_proved_to_be():
    network = codegen.module(derived(POLE, APART), domain=APART)
    points = torch.tensor([[1.5, 1.5], [1.0, 2.0], [2.0, 2.0]], dtype=torch.float64)
    ratios = network(points)[:, 0] / points.square().sum(1).log()
    assert torch.allclose(ratios, ratios[0])


def test_solve_keeps_exact_neurons_whose_pole_is_in_a_hole():
    """The equation is Laplace's for r^2 u, with r measured from the hole's centre."""
    square = "((x - 0.5)^2 + (y - 0.5)^2)"
    problem = {
        "equation": f"{square} (u_xx + u_yy) + 4 (x - 0.5) u_x + 4 (y - 0.5) u_y + 4 u = 0",
        "domain": CORNER | {"holes": [{"ball": {"centre": [0.5, 0.5], "radius": 0.2}}]},
        "conditions": [f"u = x/{square} on boundary"],
    }
    fit = harness.solve(problem)
    assert fit.report.exact
    assert fit.predict([[0.1, 0.2]]).item() == pytest.approx(0.4, rel=1e-9)
