from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import I, Rational

from derive import Error
from derive.operator import symbol
from derive.syntax import read_expression, read_matrix, read_number
from derive.syntax.printing import expression_text

x, x2, k = symbol("x"), symbol("x'"), symbol("k")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("cos(k (x - x'))", sympy.cos(k * (x - x2))),
        ("x x' + x'^2", x * x2 + x2**2),
        (r"e^{-\frac{(x - x^\prime)^2}{2k^2}}", sympy.exp(-((x - x2) ** 2) / (2 * k**2))),
        ("exp(-|x - x’|)", sympy.exp(-abs(x - x2))),
        ("||x| - 2*|k||", abs(abs(x) - 2 * abs(k))),
        ("gamma(k) + gamma", sympy.gamma(k) + symbol("gamma")),
        ("diff(x^3, x)", 3 * x**2),
        ("Piecewise((x, x ≤ 1), (1, True))", sympy.Piecewise((x, x <= 1), (1, True))),
        (
            "hyper([k], [1/2, 2], x) + hyper([], [k], i)",
            sympy.hyper([k], [Rational(1, 2), 2], x) + sympy.hyper([], [k], I),
        ),
    ],
)
def test_expressions_read_and_print_back(text, meant):
    assert read_expression(text) == meant
    assert read_expression(expression_text(meant)) == meant


def test_coordinates_that_run_together_are_refused():
    with pytest.raises(Error, match="write `x x'`"):
        read_expression("exp(xx')")


def test_declared_names_are_not_constants():
    assert read_expression("e + i k", names=["e"], params={"k": 2}) == symbol("e") + 2 * I


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        (0.1, Rational(1, 10)),
        (np.float32(0.1), Rational(1, 10)),
        (np.int64(-3), -3),
        (-2.5e-30, Rational(-25, 10**31)),
        (0.5 - 0.1j, Rational(1, 2) - I / 10),
        (Fraction(1, 3), Rational(1, 3)),
        (Decimal("0.3"), Rational(3, 10)),
        (sympy.Float(0.1), Rational(1, 10)),
        ("2pi", 2 * sympy.pi),
    ],
)
def test_numbers_are_exact(value, meant):
    assert read_number(value) == meant


@pytest.mark.parametrize("value", [float("nan"), float("inf"), True, None, "k", "", "1/0", "[1, 2]", "1 = 1", "1,5"])
def test_what_is_not_a_finite_number_is_refused(value):
    with pytest.raises(Error):
        read_number(value)


def test_matrices():
    assert read_matrix("[[1, x], [x', k]]") == sympy.Matrix([[1, x], [x2, k]])
    assert read_matrix("[1, x]") == read_matrix(sympy.Matrix([1, sympy.Symbol("x")])) == sympy.Matrix([1, x])
    assert read_matrix("x") == sympy.Matrix([[x]])
    with pytest.raises(Error, match="rows of one length"):
        read_matrix("[[1, 2], [3]]")
