import mpmath
import numpy as np
import pytest
import sympy
import torch
from ode.oracle import operator_of, x

import codegen
import derive
from derive.operator import symbol
from derive.rules.ode import closed_form_ode
from derive.rules.proposal import Declined, Request


def test_a_derivation_is_proved_complete_and_spelled_out():
    derivation = derive.activations("u_xx - x u")
    assert derivation.status == "proved"
    assert derivation.basis == (sympy.airyai(x), sympy.airybi(x))
    assert derivation.completeness.holds


def test_a_domain_with_the_axis_keeps_the_regular_solution():
    derivation = derive.activations("x u_xx + u_x + x u", domain={"x": [0, 5]})
    assert derivation.basis == (sympy.besselj(0, x),)
    assert "regular" in derivation.completeness.evidence


def test_a_conjugate_pair_is_two_neurons():
    (family,) = closed_form_ode(Request(operator_of("x^2 u_xx + x u_x + (x^2 + 4) u"), ((1.0, 5.0),))).families
    assert (family.kind, family.size) == ("finite", 2)


@pytest.mark.parametrize("equation", ["u_t = x u_xx", "u_x = x v; v_x = u"])
def test_other_kinds_of_equation_are_declined(equation):
    with pytest.raises(Declined, match="single ordinary"):
        closed_form_ode(Request(derive.parse(equation)))


@pytest.mark.parametrize(
    ("equation", "span", "reference"),
    [
        ("u_xx + 2 u_x/x + 9 u", [0, 2], lambda t: mpmath.sinc(3 * t)),
        ("x^2 u_xx + x u_x + (x^2 + 4) u", [1, 5], lambda t: mpmath.besselj(2j, t).imag),
        ("x^2 u_xx + x u_x + (x^2 - 1/9) u", [-4, -1], lambda t: mpmath.besselj(mpmath.mpf(1) / 3, -t)),
        ("u_xx + (4 - x^2) u", [-3, 3], lambda t: mpmath.pcfd(1.5, mpmath.sqrt(2) * t)),
    ],
)
def test_the_network_is_real_and_spans_the_solution_up_to_the_ends(equation, span, reference):
    network = codegen.module(derive.activations(equation, domain={"x": span}))
    points = np.linspace(*span, 13)
    features = network.features(torch.tensor(points[:, None])).detach().numpy()
    target = np.array([float(reference(mpmath.mpf(point))) for point in points])
    assert features.dtype == np.float64
    assert features.shape[1] <= 2
    np.testing.assert_allclose(features @ np.linalg.lstsq(features, target, rcond=None)[0], target, atol=1e-12)


def test_a_product_of_parameters_in_an_exponent_takes_exact_values():
    basis = derive.activations("x^2 u_xx + x u_x - a^2 b^2 u").basis
    assert sorted(map(str, basis)) == ["x**(-a*b)", "x**(a*b)"]
    values = {symbol("a"): sympy.Rational(701, 1009), symbol("b"): sympy.Rational(709, 1013), x: 12}
    rate = 701 / 1009 * 709 / 1013
    slopes = sorted(float(y.diff(x).subs(values)) for y in basis)
    assert slopes == pytest.approx([-rate * 12 ** (-rate - 1), rate * 12 ** (rate - 1)], rel=1e-13)


def test_the_kernel_of_a_complex_formula_is_the_covariance_of_its_real_neurons():
    derivation = derive.activations("u_xx + (1 + 3/cosh(x)^2) u", domain={"x": [-1, 1]})
    (family,) = derivation.families
    assert family.part == "real"
    first, second = ([complex(y.subs(x, point)).real for (y,) in family.profiles] for point in (0.2, -0.7))
    kernel = derivation.kernel.subs({x: 0.2, symbol("x'"): -0.7})
    assert complex(kernel) == pytest.approx(np.dot(first, second), rel=1e-12)


def test_a_refusal_lists_only_the_rules_for_its_kind_of_equation():
    with pytest.raises(derive.Error, match="give a domain") as refusal:
        derive.activations("y'' + (2 - cos(2 x)) y")
    assert "constant" not in str(refusal.value)
