"""With python-flint installed, SymPy does its arithmetic in flint's numbers and polynomials."""

import json

import numpy as np
import pytest
import sympy
from sympy.external.gmpy import GROUND_TYPES

import codegen
import derive
from codegen import harness
from derive import display

pytestmark = pytest.mark.skipif(GROUND_TYPES != "flint", reason="python-flint is not installed")


@pytest.mark.parametrize(
    "equation",
    [
        "u_xxx + u_x + u",
        "u_t = 0.1 u_xx",
        "x^2 u_xx + x u_x + (x^2 - 1/9) u",
        "u_t = u_rr + u_r/r",
        "u_xx + u_yy = p_x; v_xx + v_yy = p_y; u_x + v_y",
        "a_t = b; b_t = -a; c_t = 2 c",
    ],
)
def test_each_kind_is_proved_recorded_and_written(equation):
    derivation = derive.activations(equation)
    assert json.loads(json.dumps(display.record(derivation)))["status"] == "proved"
    assert "fmp" not in str(derivation) + codegen.source(derivation)


def test_a_source_in_one_equation_of_two():
    """flint gives the other source, the zero polynomial, the degree -inf."""
    derivation = derive.activations("a_t = b + t^2; b_t = -a", unknowns=["a", "b"])
    (t,), (a, b) = derivation.operator.variables, derivation.particular
    assert sympy.expand(a.diff(t) - b - t**2) == sympy.expand(b.diff(t) + a) == 0


def test_a_system_with_zero_entries_is_fitted():
    t = np.linspace(0, 2, 20)
    fit = harness.fit("a_t = b; b_t = 0; c_t = c", {"t": t, "a": 1 + 2 * t, "c": np.exp(t)}, unknowns=["a", "b", "c"])
    assert fit.predict([[1.0]])[0] == pytest.approx([3, 2, np.e])


def test_verdicts():
    assert derive.verify("u_xx + 4 u", kernel="cos(2 (x - x'))").status == "proved"
    assert derive.verify("u_xx + 4 u", kernel="cos(k (x - x'))").remedies == ("k = -2", "k = 2")
