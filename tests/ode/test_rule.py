import pytest
import sympy
from ode.oracle import operator_of, x

import derive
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
