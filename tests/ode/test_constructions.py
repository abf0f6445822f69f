import random

import pytest
import sympy
from ode.oracle import assert_real_basis, coefficients_of, disguised, is_proved, x

from derive.functions import hyperu
from derive.rules.ode import solve_ode
from derive.rules.proposal import Declined

SPECIAL = (
    sympy.hyper,
    hyperu,
    sympy.besselj,
    sympy.besseli,
    sympy.airyai,
    sympy.airyaiprime,
    sympy.Ei,
    sympy.erf,
    sympy.erfi,
)
ELEMENTARY = set()

EQUATIONS = [
    # first order
    ("(1 + x^2) u_x - (3 x + 2) u", ELEMENTARY),
    ("u_x + (tan(x) + 1/x + exp(2 x)) u", ELEMENTARY),
    ("u_x + log(x) u", ELEMENTARY),
    ("u_x + exp(-x^2) u", {sympy.erf}),
    # Euler, at a shifted point, between two points, and with every kind of root
    ("(2 x + 1)^2 u_xx + 3 (2 x + 1) u_x + 7 u", ELEMENTARY),
    ("x^2 (x - 2)^2 u_xx - 5 u", ELEMENTARY),
    ("x^3 u_xxx + x u_x - u", ELEMENTARY),
    ("x^3 u_xxx + 2 x u_x + u", ELEMENTARY),
    ("(x + 1)^4 u_xx + 4 u", ELEMENTARY),
    # exponential solutions, and reduction of order
    ("x u_xx - (x + 3) u_x + 3 u", ELEMENTARY),
    ("(1 - x^2) u_xx - 2 x u_x + 12 u", ELEMENTARY),
    ("(1 - x^2) u_xx + x u_x - u", ELEMENTARY),
    ("u_xx - 2 x u_x + 6 u", {sympy.erfi}),
    ("x u_xx + (1 - x) u_x + 2 u", {sympy.Ei}),
    ("u_xx + x^3 u_x - x^2 u", {sympy.hyper}),
    ("(x + 2) u_xxx - (x + 3) u_xx + u_x", ELEMENTARY),
    # Kovacic's second case
    ("(4 - x^2) u_xx - x u_x + 3 u", ELEMENTARY),
    ("(x^2 + 2)^2 u_xx + 5 u", ELEMENTARY),
    # Airy, Bessel, Kummer and Gauss
    ("u_xx + (3 - 2 x) u", {sympy.airyai}),
    ("x u_xx - u_x - x^2 u", {sympy.airyaiprime}),
    ("u_xx + 2 u_x/x + (5 - 6/x^2) u", ELEMENTARY),
    ("u_xx - 3 x^(5/2) u", {sympy.besseli}),
    ("u_xx + (2^x - 1/5) u", {sympy.besselj}),
    ("x^2 u_xx + x u_x + log(x) u", {sympy.airyai}),
    ("u_xx + (3/2 - x^2 + x) u", {sympy.hyper}),
    ("x u_xx + (3 - x) u_x - u/3", {sympy.hyper, hyperu}),
    ("x (1 - x) u_xx + (1 - 2 x) u_x - u/4", {sympy.hyper}),
    ("(1 + x^2) u_xx + (x + 1) u_x + 3 u", {sympy.hyper}),
    ("u_xx + (3 - 1/sin(x)^2 - 1/cos(x)^2) u", {sympy.hyper}),
    ("u_xx + (1 + 3/cosh(2 x)^2) u", {sympy.hyper}),
    ("u_xx + (1 + 2/(1 + exp(x))) u", {sympy.hyper}),
    # higher orders: a symmetric square, a product of operators, a first integral, and a series
    ("u_xxx - 4 x u_x - 2 u", {sympy.airyai}),
    ("u_xxxx + 2 u_xxx/x - u_xx/x^2 + u_x/x^3 - 16 u", {sympy.besselj, sympy.besseli}),
    ("x u_xxx + 3 u_xx - 8 x u", ELEMENTARY),
    ("x u_xxx - u_xx - x^2 u_x", {sympy.airyai}),
    ("u_xxx + x^2 u", {sympy.hyper}),
]


@pytest.mark.parametrize(("equation", "functions"), EQUATIONS)
def test_basis_is_proved_real_independent_and_as_familiar_as_can_be(equation, functions):
    coefficients = coefficients_of(equation)
    solutions = solve_ode(coefficients, x, (0.3, 0.9))
    assert len(solutions.functions) == len(coefficients) - 1
    assert len(solutions.profiles) * (2 if solutions.part == "both" else 1) == len(coefficients) - 1
    assert {kind for kind in SPECIAL if any(y.has(kind) for y in solutions.functions)} == functions
    assert is_proved(equation, solutions.profiles)
    assert_real_basis(coefficients, solutions, [0.35, 0.85])


@pytest.mark.parametrize("seed", range(24))
def test_a_random_change_of_variable_and_gauge_is_seen_through(seed):
    coefficients = disguised(random.Random(seed))
    assert_real_basis(coefficients, solve_ode(coefficients, x, (0.3, 0.9)), [0.5])


@pytest.mark.parametrize(
    ("equation", "reason"),
    [
        ("u_xx + (2 - cos(2 x)) u", "no basis was found"),
        ("u_xx + (x^4 + x + 1) u", "no basis was found"),
        ("u_xx + x^2 u_x + (x^2 - 1) u", "no basis was found"),
        ("u_xx + (x + sin(x)) u", "makes the coefficients rational"),
        ("u_xx + erf(x) u", "erf"),
        ("u_xx + abs(x) u", "holds a function"),
        ("u_x + sin(sin(x)) u", "integral of"),
    ],
)
def test_what_has_no_closed_form_is_declined_with_the_reason(equation, reason):
    with pytest.raises(Declined, match=reason):
        solve_ode(coefficients_of(equation), x)


def test_a_complex_equation_keeps_complex_neurons():
    solutions = solve_ode(coefficients_of("u_xx + i x u"), x, (-2.0, 2.0))
    assert solutions.part == "whole"
    assert is_proved("u_xx + i x u", solutions.profiles)
