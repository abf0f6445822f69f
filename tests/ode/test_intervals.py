import math

import mpmath as mp
import numpy as np
import pytest
from ode.oracle import assert_real_basis, assert_spans, coefficients_of, neuron_jets, numeric, x

from derive.rules.ode import solve_ode
from derive.rules.proposal import Declined


def inside(span, count=9):
    return np.linspace(*span, count + 2)[1:-1] + 0.01


@pytest.mark.parametrize(
    ("equation", "span", "reference"),
    [
        ("x^2 u_xx + x u_x + 4 u", (-5, -1), lambda t: mp.sin(2 * mp.log(-t) + 1)),
        ("x^2 u_xx + x u_x + (4 x^2 - 1/9) u", (-3, -1), lambda t: mp.besselj(mp.mpf(1) / 3, -2 * t)),
        ("x^2 u_xx + x u_x + (x^2 + 4) u", (1, 5), lambda t: mp.besselj(2j, t)),
        ("(1 - x^2) u_xx - 2 x u_x + 2 u", (1.5, 3), lambda t: t * mp.acoth(t) - 1),
        ("(1 - x^2) u_xx - 2 x u_x + 15 u/4", (2, 4), lambda t: mp.legenp(1.5, 0, t, type=3)),
        ("(1 - x^2) u_xx - 2 x u_x + 930 u", (-0.9, 0.9), lambda t: mp.legendre(30, t)),
        ("u_xx + x^2 u", (-3, 3), lambda t: mp.pcfw(0, mp.sqrt(2) * t)),
        ("u_xx + (2 - x^2) u", (4, 7), lambda t: mp.pcfd(0.5, mp.sqrt(2) * t)),
        ("u_xx + (1 - 2/x - 2/x^2) u", (1, 9), lambda t: mp.coulombg(1, 1, t)),
        ("u_xx + cot(x) u_x + 15 u/4", (3.5, 6), lambda t: mp.legenp(1.5, 0, mp.cos(t))),
        ("u_xx + 2 u_x/x + (9 - 30/x^2) u", (0.05, 1), lambda t: mp.besselj(5.5, 3 * t) / mp.sqrt(t)),
        ("u_x - tan(x) u", (2, 4), mp.sec),
    ],
)
def test_neurons_are_real_and_one_solution_across_the_interval(equation, span, reference):
    coefficients = coefficients_of(equation)
    solutions = solve_ode(coefficients, x, span)
    assert len(solutions.functions) == solutions.order
    assert_real_basis(coefficients, solutions, inside(span, 1))
    assert_spans(solutions, reference, inside(span, 5))


@pytest.mark.parametrize(
    ("equation", "span", "count", "reference"),
    [
        ("u_xx + u_x/x + 9 u", (0, 2), 1, lambda t: mp.besselj(0, 3 * t)),
        ("u_xx + 2 u_x/x + 9 u", (-2, 2), 1, lambda t: mp.sinc(3 * t)),
        ("u_xx + 3 u_x/x - 4 u", (0, 2), 1, lambda t: mp.besseli(1, 2 * t) / t),
        ("u_xx - u_x/x + 4 u", (0, 2), 1, lambda t: t * mp.besselj(1, 2 * t)),
        ("u_xx - 2 u_x/x + u", (0, 2), 2, lambda t: mp.cos(t) + t * mp.sin(t)),
        ("x u_xx + u_x + u", (0, 2), 1, lambda t: mp.besselj(0, 2 * mp.sqrt(t))),
        ("(1 - x^2) u_xx - 2 x u_x + 12 u", (-1, 1), 1, lambda t: mp.legendre(3, t)),
        ("(1 - x^2) u_xx - 2 x u_x + 15 u/4", (0, 1), 1, lambda t: mp.legenp(1.5, 0, t)),
        ("u_xx + cot(x) u_x + (6 - 1/sin(x)^2) u", (0, math.pi), 1, lambda t: mp.sin(2 * t)),
        ("u_xx + (1 - 2/x - 2/x^2) u", (0, 9), 1, lambda t: mp.coulombf(1, 1, t)),
        ("u_xxxx + 2 u_xxx/x - u_xx/x^2 + u_x/x^3 - u", (0, 3), 2, lambda t: mp.besselj(0, t) - mp.besseli(0, t)),
    ],
)
def test_at_a_singular_point_just_the_regular_solutions_are_kept(equation, span, count, reference):
    solutions = solve_ode(coefficients_of(equation), x, span)
    assert len(solutions.functions) == count
    assert_spans(solutions, reference, inside(span, 4))
    for profile in solutions.profiles:
        assert all(mp.isfinite(numeric(f)(mp.mpf(end))) for f in (profile, profile.diff(x)) for end in (0, *span))


def test_a_bounded_power_is_kept_at_an_end_but_not_inside():
    coefficients = coefficients_of("2 x u_xx + u_x + u")
    assert len(solve_ode(coefficients, x, (0, 1)).functions) == 2
    assert len(solve_ode(coefficients, x, (-1, 1)).functions) == 1


def test_neurons_far_from_unit_size_are_scaled():
    solutions = solve_ode(coefficients_of("x^2 u_xx - 12 u"), x, (1e4, 3e4))
    assert all(1e-3 < abs(value) < 1e3 for value in neuron_jets(solutions, 2e4, 0)[:, 0])


@pytest.mark.parametrize(
    ("equation", "span", "reason"),
    [
        ("(1 - x^2) u_xx - 2 x u_x + 5 u", (-1, 1), "regular at x = -1, 1"),
        ("x^2 u_xx + u", (0, 1), "regular at x = 0"),
        ("x^2 u_xx + (2 x - 1) u_x", (0, 1), "irregular singular point"),
        ("u_xx - x u", (1000, 1001), "digits"),
        ("x^2 u_xx + x u_x - u", (1e7, 1e7 + 1), "digits"),
    ],
)
def test_a_closed_form_that_cannot_serve_the_interval_is_declined(equation, span, reason):
    with pytest.raises(Declined, match=reason):
        solve_ode(coefficients_of(equation), x, span)
