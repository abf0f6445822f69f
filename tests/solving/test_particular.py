import numpy as np
import pytest
import sympy
import torch
from scipy.integrate import solve_ivp

from codegen import harness
from derive.particular import particular_solution
from derive.syntax import parse


@pytest.mark.parametrize(
    "equation",
    [
        "u_xx + u = x cos(x)",
        "u_xxxx + 2 u_xx + u = sin(x + 1)^3",
        "u_tt - u_xx = x sin(x - t)",
        "u_t - u_xx = exp(-t) sin(x) + x^2 t + 2^x",
        "u_xx + u_yy = x^2 y + exp(x) cos(y)",
        "i u_t + u_xx = exp(i x - i t)",
        "u_xx + k^2 u = cosh(w x)",
        "u_xx + u_yy - p_x = sin(y); v_xx + v_yy - p_y = x; u_x + v_y",
        "u_t = v; v_t = -u + cos(t)",
        "u_rr + u_r/r = r^2",
    ],
)
@pytest.mark.parametrize("offset", [0, 3])
def test_the_solution_gives_back_the_source(equation, offset):
    operator = parse(equation)
    solution = particular_solution(operator, [sympy.Integer(offset)] * len(operator.coords))
    point = {s: sympy.Rational(3 + 2 * k, 7) for k, s in enumerate((*operator.variables, *operator.parameters))}
    for left, source in zip(operator.apply(solution), operator.sources, strict=True):
        assert abs(complex((left - source).subs(point).evalf(30))) < 1e-20


@pytest.mark.parametrize("equation", ["u_xx = exp(-x^2)", "u_xx = 1/x", "u_x = y; u_y = 0", "u_x = sin(x)^500"])
def test_other_sources_have_none(equation):
    assert particular_solution(parse(equation)) is None


@pytest.mark.parametrize(
    ("source", "force"),
    [
        ("cos(t) Heaviside(t - 1)", lambda t: np.cos(t) * (t > 1)),
        ("Piecewise((t, t < 1), (1, t < pi), (0, True))", lambda t: min(t, 1) * (t < np.pi)),
        ("abs(2 t - 3) + max(0, t - 4)", lambda t: abs(2 * t - 3) + max(0, t - 4)),
    ],
)
def test_a_switched_source_is_answered_exactly(source, force):
    problem = {"equation": f"y_tt + 0.3 y_t + 2 y = {source}", "domain": {"t": [0, 6]}}
    fit, times = harness.solve(problem | {"conditions": ["y(0) = y'(0) = 0"]}), np.linspace(0, 6, 23)
    steps = {"method": "DOP853", "t_eval": times, "rtol": 1e-12, "atol": 1e-13}
    meant = solve_ivp(lambda t, y: [y[1], force(t) - 0.3 * y[1] - 2 * y[0]], (0, 6), [0, 0], **steps).y[0]
    assert fit.report.exact
    np.testing.assert_allclose(fit.predict(times)[:, 0], meant, atol=1e-9)


def test_a_fast_decay_has_a_slope_before_it_is_switched_on():
    problem = {"equation": "y_t + 1000 y = Heaviside(t - 1)", "domain": {"t": [0, 2]}, "conditions": ["y(0) = 0"]}
    slopes = harness.solve(problem).model.derivative(torch.tensor([[0.1], [1.001]], dtype=torch.float64), "t")
    np.testing.assert_allclose(slopes.detach()[:, 0], [0, np.exp(-1)], atol=1e-12)
