from itertools import product

import pytest
import sympy
from ode.oracle import assert_real_basis, coefficients_of, is_proved, x

from derive.operator import symbol
from derive.rules.ode import solve_ode

VALUES = ["-2", "-3/10", "0", "1/4", "1", "7/3"]


def hold(conditions, values):
    known = {symbol(name): sympy.S(value) for name, value in values.items()}
    return all(condition.subs(known).doit() == sympy.true for condition in conditions)


@pytest.mark.parametrize(
    ("equation", "names"),
    [
        ("x^2 u_xx + a u", "a"),
        ("u_xx - a x u", "a"),
        ("u_xx + u_x/x + a^2 u", "a"),
        ("u_xx + a x^b u", "ab"),
        ("x u_xx + (b - x) u_x - a u", "ab"),
        ("x u_xx + (2 - x) u_x - a u", "a"),
        ("(1 - x^2) u_xx - 2 x u_x + a u", "a"),
        ("x (1 - x) u_xx + (a - 3 x) u_x - u/2", "a"),
        ("x (x - 1) u_xx + a u_x - 6 u", "a"),
        ("(x + 3) u_xx - (a x + 3 a + 1) u_x + a u", "a"),
    ],
)
def test_wherever_the_conditions_hold_the_neurons_are_real_and_span_the_solutions(equation, names):
    coefficients = coefficients_of(equation)
    solutions = solve_ode(coefficients, x)
    assert is_proved(equation, solutions.profiles)
    grid = [dict(zip(names, values, strict=True)) for values in product(VALUES, repeat=len(names))]
    admitted = [values for values in grid if hold(solutions.conditions, values)]
    assert len(admitted) >= len(grid) / 3
    for values in admitted[:: len(names) ** 2]:
        assert_real_basis(coefficients, solutions, [0.5], values)


def test_a_value_that_the_conditions_exclude_gets_a_basis_of_its_own():
    assert not hold(solve_ode(coefficients_of("x^2 u_xx + a u"), x).conditions, {"a": "1/4"})
    assert solve_ode(coefficients_of("x^2 u_xx + u/4"), x).functions == (sympy.sqrt(x), sympy.sqrt(x) * sympy.log(x))


def test_a_known_sign_picks_real_bessel_functions():
    k = sympy.Symbol("k", positive=True)
    for sign, function in ((1, sympy.besselj), (-1, sympy.besseli)):
        solutions = solve_ode([sign * k, 1 / x, 1], x, (0, 1))
        assert (solutions.profiles, solutions.part) == ((function(0, sympy.sqrt(k) * x),), "whole")


def test_regularity_on_the_axis_is_a_condition_on_the_order():
    solutions = solve_ode(coefficients_of("u_xx + u_x/x + (1 - n^2/x^2) u"), x, (0, 1))
    assert solutions.functions == (sympy.besselj(symbol("n"), x),)
    assert hold(solutions.conditions, {"n": "1/2"})
    assert not hold(solutions.conditions, {"n": "-1/2"})


@pytest.mark.parametrize(
    "equation",
    [
        "u_xx + (a (3 x + 1)^(2 n) + b (3 x + 1)^(n - 1)) u",
        "u_xx + (a exp(4 x + 1) + b exp(2 x - 3) + c) u",
        "u_xx + (a + 18 cos(6 x - 4)/cos(3 x - 2)^2) u",
        "u_xx + 2 a tan(x/2 + 1) u_x + (a^2 + a/2) tan(x/2 + 1)^2 u",
    ],
)
def test_shifts_and_scales_inside_functions_do_not_matter(equation):
    solutions = solve_ode(coefficients_of(equation), x)
    assert is_proved(equation, solutions.profiles)
    assert_real_basis(coefficients_of(equation), solutions, [0.8], {"a": "3/7", "b": "-2/3", "c": "1/9", "n": "2/5"})
