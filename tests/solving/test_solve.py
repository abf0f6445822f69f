import json

import numpy as np
import pytest
import sympy
from sympy.parsing.sympy_parser import implicit_multiplication, parse_expr, standard_transformations

from codegen import cli, harness
from codegen.harness.problem import read_problem
from derive import Error

SQUARE = {"x": [0, 1], "y": [0, 1]}
STRIP = {"x": [0, 1], "t": [0, 1]}
ROD = ["u = sin(pi x) at t = 0", "u = 0 on boundary"]


def problem_of(equation, domain, *conditions, **more):
    return {"equation": equation, "domain": domain, "conditions": list(conditions), **more}


def truth(solution, coords, points):
    """By SymPy's own parser and mpmath, so that no code of the product gives the expected values."""
    names = {"i": sympy.I, "min": sympy.Min}
    formula = parse_expr(solution.replace("^", "**"), names, (*standard_transformations, implicit_multiplication))
    function = sympy.lambdify(sympy.symbols(coords), formula, "mpmath")
    return np.real_if_close([complex(function(*point)) for point in points])


def error_of(fit, problem, solution):
    points = read_problem(problem).domain.sample(300, np.random.default_rng(7))
    meant = truth(solution, fit.operator.coords, points)
    return np.linalg.norm(fit.predict(points)[:, 0] - meant) / np.linalg.norm(meant)


@pytest.mark.parametrize(
    ("equation", "domain", "conditions", "solution"),
    [
        ("u_xx = 1", {"x": [1000, 1001]}, ["u = 0 on boundary"], "(x - 1000) (x - 1001)/2"),
        ("u_xx + 1e-13 u = x^2", {"x": [0, 1]}, ["u = 0 on boundary"], "(x^4 - x)/12"),
        ("u_t = u", {"t": [0, 40]}, ["u = 1 at t = 0"], "exp(t)"),
        ("u_tt + u = cos(t)", {"t": [0, 9]}, ["u = 0 at t = 0", "u_t = 0 at t = 0"], "t sin(t)/2"),
        ("u_xx + 9 u_yy", {"polygon": [[0, 0], [2, 0], [0, 3]]}, ["u = {} on boundary"], "exp(3 x) cos(y)"),
        ("u_xx + u_yy + 25 u", SQUARE, ["u = {} on boundary"], "exp(3 i x + 4 i y)"),
        ("u_t + 3 u_x", STRIP, ["u = {} at t = 0", "periodic in x"], "cos(2 pi (x - 3 t))"),
        ("i u_t + u_xx", STRIP, ROD, "sin(pi x) exp(-i pi^2 t)"),
        (
            "u_tt + u_t = u_xx",
            STRIP,
            ["u = {} on boundary", "u = {} at t = 0", "u_t = exp(sqrt(2) x) at t = 0"],
            "exp(t + sqrt(2) x)",
        ),
        ("u_xx + u_yy = (4 x^2 - 2) exp(-x^2)", SQUARE, ["u = {} on boundary"], "exp(-x^2)"),
    ],
)
def test_ten_digits_with_an_honest_report(equation, domain, conditions, solution):
    problem = problem_of(equation, domain, *(condition.format(solution) for condition in conditions))
    fit = harness.solve(problem)
    assert error_of(fit, problem, solution) < min(1e-10, 10 * max(fit.report.error, 1e-14))
    assert fit.report.exact and fit.report.explains_data and fit.report.error < 1e-8


@pytest.mark.parametrize("seed", range(8))
def test_the_reported_error_is_never_under_a_tenth_of_the_true_one(seed):
    generator = np.random.default_rng(seed)
    a, b, gap = np.round(generator.uniform([0.3, 0.3, 0.02], [3, 3, 0.5]), 2)
    if seed % 2:
        solution = f"exp(-(x - {b / 3:.2f})^2/(4*{a} (t + {gap})))/sqrt(t + {gap})"
        problem = problem_of(f"u_t = {a} u_xx", STRIP, f"u = {solution} at t = 0", f"u = {solution} on boundary")
    else:
        solution = f"log((x + {gap})^2 + (y - 0.2)^2)"
        problem = problem_of("u_xx + u_yy", {"x": [0, a], "y": [0, b]}, f"u = {solution} on boundary")
    tolerance = 10 ** -generator.uniform(2, 7)
    fit = harness.solve(problem, tolerance=tolerance)
    assert error_of(fit, problem, solution) / 10 < fit.report.error <= tolerance


def test_a_jump_at_corners():
    sides = ["u = 1 at y = 1", "u = 0 at y = 0", "u = 0 at x = 0, x = 1"]
    fit = harness.solve(problem_of("u_xx + u_yy", SQUARE, *sides), tolerance=1e-4)
    assert fit.predict([[0.5, 0.5]])[0, 0] == pytest.approx(1 / 4, abs=1e-5)  # Four such fields add up to one.


def test_a_kink_and_a_jump_at_the_start():
    fit = harness.solve(problem_of("u_t = u_xx", STRIP, "u = abs(2 x - 1) at t = 0", ROD[1]), tolerance=1e-4)
    k = np.pi * np.arange(1, 99, 2)
    series = (4 / k - 8 * np.sin(k / 2) / k**2) * np.sin(0.3 * k) * np.exp(-0.01 * k**2)
    assert fit.predict([[0.3, 0.01]])[0, 0] == pytest.approx(series.sum(), abs=1e-5)


def test_a_drum_rings_for_a_long_time():
    shape = "besselj(0, 5.520078110286311 r)"
    start = [f"u = {shape} at t = 0", "u_t = 0 at t = 0"]
    problem = problem_of("u_tt = u_rr + u_r/r", {"r": [0, 1], "t": [0, 20]}, *start, "u = 0 at r = 1")
    assert error_of(harness.solve(problem), problem, f"{shape} cos(5.520078110286311 t)") < 1e-10


def test_pressure_in_a_thick_ring():
    ring = {"ball": {"center": [0, 0], "radius": 3}, "holes": [{"ball": {"center": [0, 0], "radius": 1}}]}
    tractions = [
        "(3 u_x + v_y) n_x + (u_y + v_x) n_y = -2 n_x on holes",
        "(3 v_y + u_x) n_y + (u_y + v_x) n_x = -2 n_y on holes",
    ]
    equation = "3 u_xx + u_yy + 2 v_xy; 3 v_yy + v_xx + 2 u_xy"
    problem = problem_of(equation, ring, *tractions, "u = x/9 on outer", "v = y/9 on outer")
    assert error_of(harness.solve(problem), problem, "x/(x^2 + y^2)") < 1e-10


def test_collocation_is_not_called_exact():
    equation = "u_xx + u_yy + sin(x y) u = (sin(x y) + 1) exp(x)"
    problem = problem_of(equation, SQUARE, "u = exp(x) on boundary")
    fit = harness.solve(problem)
    assert not fit.report.exact and fit.report.residual < 1e-8
    assert error_of(fit, problem, "exp(x)") < 1e-9


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (problem_of("u_xx + u_yy", SQUARE, "u_n = 0 on boundary"), "unique.*constant"),
        (problem_of("u_xx + u_yy + 5 pi^2 u", SQUARE, "u = 0 on boundary"), "unique.*resonance"),
        (problem_of("u_tt = u_xx", STRIP, *ROD), "unique.*u_t = 0 at t = 0"),
        (problem_of("u_t = u_xx", STRIP, ROD[0], "u = 0 at x = 0"), "unique.*at x = 1"),
        (problem_of("u_xx + u", {"x": [0, 1]}), "unique"),
        (problem_of("u_xx + u_yy", SQUARE, "u = 0 on boundary", "2 u = 1 at x = 0"), "conflict"),
        (problem_of("u_x", {"x": [0, 1]}, "u = x on boundary"), "conflict"),
    ],
)
def test_ill_posed_problems_are_refused(problem, words):
    with pytest.raises(Error, match=words):
        harness.solve(problem)


def test_falling_short_is_no_success():
    problem = problem_of("u_xx + u_yy", SQUARE, "u = 0 on boundary", "u = 1 at x = 0.5")
    with pytest.warns(RuntimeWarning, match="falls short"):
        assert not harness.solve(problem, tolerance=0.01).report.explains_data


def cooling(rate, count=40, noise=1e-3):
    generator = np.random.default_rng(0)
    x, t = generator.random((2, count))
    return {
        "x": x,
        "t": t,
        "u": np.sin(np.pi * x) * np.exp(-rate * np.pi**2 * t) + noise * generator.normal(size=count),
    }


def test_data_stand_in_for_a_missing_condition():
    problem = problem_of("u_t = 0.1 u_xx", STRIP, ROD[1], data=cooling(0.1))
    fit = harness.solve(problem)
    assert error_of(fit, problem, "sin(pi x) exp(-0.1 pi^2 t)") < min(0.01, 10 * fit.report.error)


def test_a_parameter_is_learnt():
    fit = harness.solve(problem_of("u_t = a u_xx", STRIP, *ROD, data=cooling(0.037), learn=["a"]))
    assert abs(fit.params["a"] - 0.037) < 4 * fit.params_std["a"] < 1e-3


def test_the_command_writes_a_model_and_a_picture(tmp_path, capsys):
    path, model, picture = (tmp_path / name for name in ("rod.toml", "model.py", "rod.png"))
    path.write_text(f"equation = 'u_t = a u_xx'\nconditions = {ROD}\ndomain = {{ x = [0, 1], t = [0, 1] }}")
    assert cli.main(["solve", str(path), "--set", "a=0.2", "-o", str(model), "--plot", str(picture), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["error"] < 1e-11
    assert "class Network" in model.read_text() and picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("equation", "solution", "exact"),
    [
        ("u_xx + u_yy = (4 x^2 - 2) exp(-x^2)", "exp(-x^2) + x y", True),
        ("u_xx + u_yy + sin(x y) u = (sin(x y) - 3) exp(x) cos(2 y)", "exp(x) cos(2 y)", False),
    ],
)
def test_fit_expands_sources_and_collocates(equation, solution, exact):
    problem = problem_of(equation, SQUARE)
    points = np.random.default_rng(0).random((120, 2))
    values = truth(solution, ["x", "y"], points)
    fit = harness.fit(equation, {"x": points[:, 0], "y": points[:, 1], "u": values})
    assert error_of(fit, problem, solution) < 1e-7
    assert fit.report.exact == exact and fit.report.residual < 1e-7


def test_a_kink_travels_and_reflects():
    problem = problem_of("u_tt = u_xx", STRIP, "u = min(x, 1 - x) at t = 0", "u_t = 0 at t = 0", "u = 0 on boundary")
    fit = harness.solve(problem, tolerance=1e-5)
    assert error_of(fit, problem, "sign(1/2 - t) min(x, 1 - x, abs(1/2 - t))") < 1e-5


def test_a_polynomial_solution_has_no_other_neurons():
    fit = harness.solve(problem_of("u_xx + u_yy", SQUARE, "u = 1 + x y on boundary"))
    assert list(fit.report.families) == ["polynomials"] and fit.report.residual < 1e-12


def test_the_model_keeps_slow_waves_with_large_amplitudes_on_many_points():
    t = np.linspace(0, 1, 200_000)
    fit = harness.solve(problem_of("u_tt + 1e-40 u", {"t": [0, 1]}, "u = 0 at t = 0", "u_t = 1 at t = 0"))
    np.testing.assert_allclose(fit.predict(t)[:, 0], t, atol=1e-12)


def test_a_frequency_is_learnt_without_a_first_guess():
    t = np.linspace(0.05, 3, 40)
    data = {"t": t, "u": np.exp(-t / 4) * np.sin(17 * t) / 17}
    problem = problem_of(
        "u_tt + b u_t + k u", {"t": [0, 3]}, "u(0) = 0", "u_t = 1 at t = 0", data=data, learn=["b", "k"]
    )
    assert harness.solve(problem).params == pytest.approx({"b": 0.5, "k": 289.0625}, rel=1e-7)
