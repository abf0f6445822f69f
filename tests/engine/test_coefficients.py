"""One search for coefficients serves `fit` and `solve`."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from codegen import harness
from derive import Error

T = np.linspace(0, 5, 40)
SWING = {"t": T, "u": np.cos(3 * T) + 1e-3 * np.random.default_rng(0).normal(size=40)}
RELEASED = {"domain": {"t": [0, 5]}, "conditions": ["u = 1 at t = 0", "u_t = 0 at t = 0"], "data": SWING}


def both(equation, learn):
    return harness.fit(equation, SWING, learn=learn), harness.solve(RELEASED | {"equation": equation, "learn": learn})


def test_both_say_what_the_data_leave_free():
    for fit in both("m u_tt + k u", ["m", "k"]):
        assert np.isnan(fit.params["m"]) and np.isinf(fit.params_std["k"])
        note = fit.report.notes[0]
        assert float(note.partition("only k/m = ")[2]) == pytest.approx(9, rel=1e-3)


def test_both_keep_to_bounds():
    for fit in both("u_tt + b u_t + k u", {"k": (1, 8.9), "b": (0, None)}):
        assert fit.params["k"] == 8.9 and fit.params["b"] >= 0
        assert any("k lies on one of its bounds" in note for note in fit.report.notes)


def test_the_error_bar_is_that_of_least_squares():
    fit = harness.solve(RELEASED | {"equation": "u_tt + w^2 u", "learn": ["w"]})
    (w,), covariance = curve_fit(lambda t, w: np.cos(w * t), T, SWING["u"], [3.0])
    assert fit.params["w"] == pytest.approx(w, abs=1e-6)
    assert fit.params_std["w"] == pytest.approx(covariance[0, 0] ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("v", "k", "more"),
    [(3.6e-4, 3.3e-4, {}), (2.1e-3, 8e-3, {"params": {"v": 0.1, "K": 0.1}})],
)
def test_brinkman_flow_from_far_away(v, k, more):
    x, rate = np.arange(1, 6) / 6, np.sqrt(4e-4 / (v * k))
    data = {"x": x, "u": 1000 * k * (1 - np.cosh(rate * (x - 0.5)) / np.cosh(rate / 2))}
    problem = {"equation": "-v/0.4 u_xx + 0.001 u/K = 1", "domain": {"x": [0, 1]}, "conditions": ["u = 0 on boundary"]}
    assert harness.solve(problem | more | {"data": data, "learn": ["v", "K"]}).params == pytest.approx({"v": v, "K": k})


def test_freeing_a_coefficient_does_not_worsen_the_fit():
    """No value explains these data, so the search cannot tell by the residuals that it is done."""
    data = {"t": T, "u": np.cos(3 * T) + 0.6 * np.cos(7 * T)}
    problem = RELEASED | {"equation": "u_tt + b u_t + k u", "data": data, "params": {"b": 0.01, "k": 50}}
    held, free = (harness.solve(problem | {"learn": learn}).report.noise["u"] for learn in (["k"], ["k", "b"]))
    assert free <= held


def test_a_coefficient_of_a_condition():
    x, t = np.random.default_rng(1).random((2, 3000))
    data = {"x": x, "t": t, "u": -40 * np.sin(np.pi * x) * np.exp(-0.3 * np.pi**2 * t)}
    data["u"] += np.random.default_rng(2).normal(0, 0.1, 3000)
    conditions = ["u = A sin(pi x) at t = 0", "u = 0 on boundary"]
    problem = {"equation": "u_t = a u_xx", "domain": {"x": [0, 1], "t": [0, 1]}, "conditions": conditions}
    fit = harness.solve(problem | {"data": data, "learn": ["a", "A"]})
    for name, value in (("a", 0.3), ("A", -40)):
        assert abs(fit.params[name] - value) < 4 * fit.params_std[name] < 0.01 * abs(value)


def test_bounds_in_a_problem_file(tmp_path):
    np.savetxt(tmp_path / "swing.csv", np.c_[T, SWING["u"]], delimiter=",", header="t,u", comments="")
    text = 'equation = "u_tt + k u"\nconditions = ["u(0) = 1", "u_t(0) = 0"]\n'
    text += 'data = "swing.csv"\ndomain = { t = [0, 5] }\n'
    (path := tmp_path / "swing.toml").write_text(text + "learn = { k = [0, inf] }")
    assert harness.solve(path).params["k"] == pytest.approx(9, rel=1e-3)
    path.write_text(text + "learn = { k = [3, 1] }")
    with pytest.raises(Error, match="bounds of k must rise"):
        harness.solve(path)


def test_the_error_covers_the_field_beyond_the_data():
    early = {name: column[:3] for name, column in SWING.items()} | {"u_std": [1e-3] * 3}
    problem = {"equation": "u_tt + k u", "domain": {"t": [0, 20]}, "data": early, "learn": {"k": (1, 20)}}
    fit, t = harness.solve(RELEASED | problem), np.linspace(0, 20, 400)
    slope = np.linalg.norm(t * np.sin(3 * t) / 6) / np.linalg.norm(np.cos(3 * t))
    assert fit.report.error == pytest.approx(slope * fit.params_std["k"], rel=0.3)


def test_stated_noise_sets_the_error_bars():
    t, decay = np.array([0, 0.5, 1]), {"equation": "u_t + k u", "domain": {"t": [0, 1]}, "learn": ["k"]}
    data = {"t": t, "u": np.exp(-t), "u_std": [0.05] * 3}
    _, free = curve_fit(lambda t, k, a: a * np.exp(-k * t), t, data["u"], sigma=data["u_std"], absolute_sigma=True)
    assert harness.fit("u_t + k u", data, learn="k").params_std["k"] == pytest.approx(free[0, 0] ** 0.5, rel=0.01)
    held = harness.solve(decay | {"conditions": ["u(0) = 1"], "data": data})
    assert held.params_std["k"] == pytest.approx(0.05 / np.linalg.norm(t * np.exp(-t)), rel=0.01)


def test_one_value_gives_a_coefficient_but_no_error_bar():
    problem = {"equation": "u_t + k u", "domain": {"t": [0, 1]}, "conditions": ["u(0) = 1"], "learn": ["k"]}
    fit = harness.solve(problem | {"data": {"t": [1], "u": [0.37]}})
    assert fit.params["k"] == pytest.approx(-np.log(0.37)) and fit.params_std["k"] == np.inf
    assert fit.report.error == pytest.approx(1) and "too few values" in fit.report.notes[0]


def test_a_flux_in_large_units():
    problem = {"equation": "u_xx", "domain": {"x": [0, 5]}, "conditions": ["u(0) = 0", "u_x(0) = q"], "learn": ["q"]}
    assert harness.solve(problem | {"data": {"x": T, "u": -3e20 * T}}).params["q"] == pytest.approx(-3e20)


def test_a_coefficient_of_a_source_outside_the_data():
    fit = harness.fit("u_tt + k u = a DiracDelta(t - 10)", SWING, learn=["k", "a"])
    assert fit.params["k"] == pytest.approx(9, rel=1e-3) and np.isnan(fit.params["a"])


@pytest.mark.parametrize("learn", [3, [["k"]], {"k": "12"}, {"k": (0, 10**400)}])
def test_bad_learn(learn):
    with pytest.raises(Error, match="low, high"):
        harness.fit("u_tt + k u", SWING, learn=learn)


def test_a_damping_near_zero():
    """The discriminant is then close to a square, on which SymPy's own factoring fails."""
    fit = harness.solve(RELEASED | {"equation": "u_tt + 1e-20 u_t + 9 u"})
    assert fit.predict([1.0]) == pytest.approx(np.cos(3))


def test_a_coefficient_that_is_zero_is_determined():
    problem = {"equation": "u_tt + b u_t + 9 u", "data": {"t": T, "u": np.cos(3 * T)}, "learn": ["b", "v"]}
    fit = harness.solve(RELEASED | problem | {"conditions": ["u = 1 at t = 0", "u_t = v at t = 0"]})
    assert fit.params == pytest.approx({"b": 0, "v": 0}, abs=1e-12)


def test_the_time_of_a_switch_is_found_between_its_bounds():
    problem = {"equation": "u_t + u = Heaviside(t - a)", "domain": {"t": [0, 5]}, "conditions": ["u(0) = 0"]}
    data = {"t": T, "u": (T > 3.3) * (1 - np.exp(3.3 - T))}
    assert harness.solve(problem | {"data": data, "learn": {"a": (0, 5)}}).params["a"] == pytest.approx(3.3)


def test_fit_refuses_to_learn_the_time_of_a_switch():
    with pytest.raises(Error, match="use `solve`"):
        harness.fit("u_t + u = Max(t - a, 0)", SWING, learn="a")


def test_the_error_bars_beside_an_expanded_source():
    t, noise = T[:24], 2e-3
    data = {"t": t, "u": 1 / (1 + t**2) + np.exp(-2 * t) + noise * np.random.default_rng(1).normal(size=24)}
    fit = harness.fit("u_t + k u = 2/(1 + t^2) - 2 t/(1 + t^2)^2", data, learn="k")
    assert np.linalg.norm(fit.std(t)) == pytest.approx(noise * 2**0.5, rel=0.5)  # Two numbers are fitted.
