import math

import numpy as np
import pytest
import sympy
from scipy.special import roots_legendre

import derive
from codegen import diagnostics
from codegen.diagnostics import toy

COSINES = "(exp(-(x - x')^2/2) + exp(-(x + x')^2/2))/sqrt(2*pi)"
BELL, BELL_2D = "exp(-(x - x')^2/2)", "exp(-2*(x - x')^2 - 2*(y - y')^2)"
RAMP = {"equation": "u_x = sin(2*x)", "domain": {"x": [0, 4]}, "conditions": ["u = 1 at x = 0"]}
STRING = {"equation": "u_xx = -pi^2 sin(pi x)", "domain": {"x": [0, 1]}, "conditions": ["u = 0 on boundary"]}
LINE = np.linspace(0, 4, 9)[:, None]


def dense_solution(coefficient, source, eta, eta_boundary):
    """u_x + coefficient u = source with u(0) = 1 under the kernel BELL, by the textbook's formulas."""
    x, y = sympy.symbols("x y")
    nodes, weights = roots_legendre(80)
    nodes, weights = 2 * (nodes + 1), 2 * weights
    k = sympy.exp(-((x - y) ** 2) / 2)
    lk = k.diff(x) + coefficient(x) * k
    lkl = (
        lk.diff(y)
        + sympy.conjugate(coefficient(sympy.Symbol("y", real=True))).subs(sympy.Symbol("y", real=True), y) * lk
    )
    k, lk, lkl = (lambda a, b, e=e: sympy.lambdify([x, y], e)(a[:, None], b[None, :]) for e in (k, lk, lkl))
    zero, line = np.zeros(1), LINE[:, 0]
    gram = np.block([[lkl(nodes, nodes), lk(nodes, zero)], [lk(nodes, zero).conj().T, k(zero, zero)]])
    gram += np.diag(np.append(1 / (eta * weights), 1 / eta_boundary))
    cross = np.vstack([lk(nodes, line), k(zero, line)]).conj().T
    variance = 1 - np.einsum("ij,ji->i", cross, np.linalg.solve(gram, cross.conj().T)).real
    hat = lkl(nodes, nodes) - lk(nodes, zero) @ lk(nodes, zero).conj().T / (1 + 1 / eta_boundary)
    spectrum = np.linalg.eigvalsh(np.sqrt(weights)[:, None] * hat * np.sqrt(weights))[::-1]
    return cross @ np.linalg.solve(gram, np.append(source(nodes), 1)), np.sqrt(variance), spectrum


@pytest.mark.parametrize(("text", "coefficient"), [("x", lambda x: x), ("i*x", lambda x: sympy.I * x)])
def test_mean_spread_and_spectrum_agree_with_a_dense_solve(text, coefficient):
    problem = RAMP | {"equation": f"u_x + {text}*u = sin(2*x)"}
    diagnosis = diagnostics.diagnose(problem, kernel=BELL, eta=30, eta_boundary=100)
    mean, std, spectrum = dense_solution(coefficient, lambda x: np.sin(2 * x), 30, 100)
    assert diagnosis.predict(LINE)[:, 0] == pytest.approx(mean, abs=1e-9)
    assert diagnosis.std(LINE)[:, 0] == pytest.approx(std, abs=1e-8)
    assert diagnosis.eigenvalues[:8] == pytest.approx(spectrum[:8], rel=1e-8)


@pytest.fixture(scope="module")
def ramp():
    return diagnostics.diagnose(RAMP, kernel=COSINES, eta=10, eta_boundary=100)


def test_q_is_the_squared_residual_over_the_squared_effective_source(ramp):
    nodes, weights = roots_legendre(60)
    points = 2 * (nodes[:, None] + 1)
    slope = (ramp.predict(points + 1e-5) - ramp.predict(points - 1e-5)) / 2e-5
    residual = slope - np.sin(2 * points)
    assert ramp.residual(points) == pytest.approx(residual, abs=1e-7)
    assert ramp.q == pytest.approx(
        (weights @ residual**2 / (weights @ ramp.effective_source(points) ** 2))[0], rel=1e-6
    )
    modes = np.hstack([ramp.mode(k, points) for k in range(4)])
    assert 2 * modes.T @ (weights[:, None] * modes) == pytest.approx(np.eye(4), abs=1e-8)
    powers = (2 * weights @ (modes * ramp.effective_source(points))) ** 2
    assert ramp.alignment[:4] == pytest.approx(np.cumsum(powers) / ramp.spectrum.source, rel=1e-7)


def test_the_eta_needed_gives_the_wanted_residual(ramp):
    again = diagnostics.diagnose(RAMP, kernel=COSINES, eta=ramp.eta_for(0.01), eta_boundary=100)
    assert math.sqrt(again.q) == pytest.approx(0.01, rel=1e-6)


def test_k_hat_and_its_expansion():
    diagnosis = diagnostics.diagnose(RAMP, kernel=BELL, eta=1, eta_boundary=0.1)
    k, edge = np.exp(-((LINE - LINE.T) ** 2) / 2), np.exp(-(LINE**2) / 2)
    assert diagnosis.k_hat(LINE, LINE) == pytest.approx(k - edge @ edge.T / (1 + 10), abs=1e-10)
    assert diagnosis.k_hat(LINE, LINE, order=2) == pytest.approx(k - (0.1 - 0.01) * edge @ edge.T, abs=1e-10)


def test_regression_on_random_points_approaches_the_limit(ramp):
    def distance(count):
        return np.mean(
            [np.linalg.norm(ramp.sampled(count, seed=s).predict(LINE) - ramp.predict(LINE)) for s in range(6)]
        )

    assert distance(1000) < distance(30) / 3


def test_noise_and_eta_say_the_same(ramp):
    regression = diagnostics.regress(RAMP, kernel=COSINES, points=40, noise=1, boundary_noise=0.1)
    assert regression.predict(LINE) == pytest.approx(ramp.sampled(40).predict(LINE), abs=1e-9)


@pytest.mark.parametrize(
    ("x", "source", "length", "eta", "expected"),
    [
        (0, 0, 1, 1, 0.6120697400),
        (1, 0.5, 1, 1, 0.4057037932),
        (1, 0.5, 1, 10, 0.2309736035),
        (2, 1, 0.5, 100, 0.08226760899),
    ],
)
def test_the_toy_models_greens_function(x, source, length, eta, expected):
    assert toy.green(x, source, length=length, eta=eta) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("eta", "error"), [(1, 0.33), (10, 0.078), (100, 0.018)])
def test_the_single_pole_improves_with_eta(eta, error):
    ratio = toy.single_pole(0, 0, length=1, eta=eta) / toy.green(0, 0, length=1, eta=eta)
    assert ratio - 1 == pytest.approx(error, rel=0.03)


def test_a_long_interval_gives_the_half_lines_solution():
    problem = {"equation": "u_x = 0", "domain": {"x": [0, 40]}, "conditions": ["u = 2 at x = 0"]}
    found = diagnostics.diagnose(problem, kernel=COSINES, eta=2, eta_boundary=50).predict(LINE)
    assert found == pytest.approx(toy.solution(LINE, length=1, eta=2, eta_boundary=50, value=2), rel=1e-8)


def test_a_change_of_units_changes_nothing(ramp):
    problem = {
        "equation": "u_x = 1e6 sin(2e6 (x - 3))",
        "domain": {"x": [3, 3.000004]},
        "conditions": ["u = 1 at x = 3"],
    }
    kernel = "(exp(-1e12 (x - x')^2/2) + exp(-1e12 (x + x' - 6)^2/2))/sqrt(2*pi)"
    assert diagnostics.diagnose(problem, kernel=kernel, eta=1e-5, eta_boundary=100).q == pytest.approx(ramp.q, rel=1e-6)


@pytest.mark.parametrize(
    ("problem", "kernel", "solution"),
    [
        (
            {
                "equation": "u_x = v; v_x = -u",
                "domain": {"x": [0, 2]},
                "conditions": ["u = 0 at x = 0", "v = 1 at x = 0"],
            },
            BELL,
            lambda x: [np.sin(x), np.cos(x)],
        ),
        (
            {"equation": "u_xx - u = -2 cos(x)", "domain": {"x": [0, "2*pi"]}, "conditions": ["periodic in x"]},
            "sin(3*(x - x'))/(x - x')",
            lambda x: [np.cos(x)],
        ),
        (
            {
                "equation": "u_xx + u_yy = 0",
                "domain": {"ball": {"center": [0, 0], "radius": 0.5}},
                "conditions": ["u_n + u = 5 x y on boundary"],
            },
            BELL_2D,
            lambda x, y: [x * y],
        ),
    ],
)
def test_a_large_eta_gives_the_solution(problem, kernel, solution):
    diagnosis = diagnostics.diagnose(problem, kernel=kernel, eta=1e9, eta_boundary=1e9)
    points = diagnosis.regression.problem.domain.sample(20, np.random.default_rng(1))
    assert diagnosis.predict(points) == pytest.approx(np.transpose(solution(*points.T)), abs=1e-4)
    assert diagnosis.advice.startswith("Change nothing")


def test_a_source_that_coarse_rules_step_over_is_found():
    problem = RAMP | {"equation": "u_x = exp(-(200*(x - 1.93))^2)", "conditions": ["u = 0 at x = 0"]}
    diagnosis = diagnostics.diagnose(problem, kernel=BELL, eta=1, eta_boundary=1)
    assert diagnosis.spectrum.source == pytest.approx(math.sqrt(math.pi / 2) / 200, rel=1e-3)


def test_quadrature_over_weights_agrees_with_the_closed_form():
    settings = {"eta": 100, "eta_boundary": 100, "priors": {"w, b": "normal(0, 1)"}}
    closed = diagnostics.diagnose(STRING, activation="erf(w*x + b)", **settings)
    averaged = diagnostics.diagnose(STRING, activation="erf(w*x + b) + tanh(w*x)/10^12", **settings)
    assert averaged.q == pytest.approx(closed.q, rel=1e-6)


def test_an_exact_kernel_is_judged_on_the_conditions():
    problem = {
        "equation": "u_xx + 4 u = 0",
        "domain": {"x": [0, 1]},
        "conditions": ["u = 1 at x = 0", "u_x = 2 at x = 0"],
    }
    diagnosis = diagnostics.diagnose(problem, kernel="cos(2*(x - x'))", eta=1, eta_boundary=3)
    assert diagnosis.is_exact
    assert diagnosis.eigenvalues[:2] == pytest.approx([4, 1])
    assert diagnosis.q == pytest.approx((1 / (1 + 3) ** 2 + 4 / (1 + 12) ** 2) / 5)


def test_an_exact_kernel_cannot_learn_a_source():
    diagnosis = diagnostics.diagnose(STRING, kernel="1 + x*x'", eta=1e6, eta_boundary=1)
    assert (diagnosis.q, diagnosis.eta_for(0.5)) == (pytest.approx(1), math.inf)
    assert "particular solution" in diagnosis.advice


@pytest.mark.parametrize(
    "prior",
    [
        {"kernel": "(1 + abs(x - x'))*exp(-abs(x - x'))"},
        {"kernel": "min(x, x')"},
        {"activation": "relu"},
        {"activation": "relu", "priors": {"w, b": "uniform(-1, 1)"}},
    ],
)
def test_a_kernel_too_rough_for_the_operator_is_refused(prior):
    with pytest.raises(derive.Error, match="too rough"):
        diagnostics.diagnose(STRING, **prior, eta=1, eta_boundary=1)


def test_a_kernel_just_smooth_enough_converges_at_a_kink():
    diagnosis = diagnostics.diagnose(RAMP, kernel="(1 + abs(x - x'))*exp(-abs(x - x'))", eta=1, eta_boundary=1e-9)
    x = (np.arange(1000) + 0.5) * 0.004
    gap = abs(x[:, None] - x)
    residual = np.linalg.solve(np.eye(1000) + 0.004 * (1 - gap) * np.exp(-gap), np.sin(2 * x))
    assert diagnosis.q == pytest.approx(np.sum(residual**2) / np.sum(np.sin(2 * x) ** 2), rel=2e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kernel": "cosh(x - x')"}, "not positive semidefinite"),
        ({"kernel": "exp(-(x - 2*x')^2)"}, "not symmetric"),
        ({"kernel": "exp(-(x - x')^2/l)"}, "l .*no value"),
        ({"kernel": "exp(-(y - y')^2)"}, "coordinates are x"),
        ({"kernel": "[[1, 0], [0, x*x']]"}, "2 by 2"),
        ({"kernel": "sqrt(1 - x*x')"}, "no finite value"),
        ({"kernel": None}, "either a kernel or an activation"),
        ({"kernel": None, "activation": "tanh(w*x)"}, "no prior"),
        ({"kernel": None, "activation": "tanh", "priors": {"v": 1}}, "no activation has"),
        ({"eta": 0}, "eta must be a positive"),
        ({"eta_boundary": math.nan}, "eta_boundary must be a positive"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, message):
    with pytest.raises(derive.Error, match=message):
        diagnostics.diagnose(RAMP, **{"kernel": BELL, "eta": 1, "eta_boundary": 1} | changes)


def test_too_many_points_are_refused_before_any_is_made():
    with pytest.raises(derive.Error, match="6,000"):
        diagnostics.regress(RAMP, kernel=BELL, points=10**12, noise=1, boundary_noise=1)
    coords = list("abcdfghjklmn")
    problem = {"equation": " + ".join(f"u_{c}" for c in coords), "domain": {c: [0, 1] for c in coords}}
    with pytest.raises(derive.Error, match="limit of 6,000"):
        diagnostics.diagnose(problem, kernel="exp(-(a - a')^2)", eta=1, eta_boundary=1)
