"""Unknown coefficients, with no starting values."""

import numpy as np
import pytest
import scipy.optimize
from oracles import residual

import derive
from codegen import harness

OSCILLATOR = "u_tt + b u_t + k u"


def ringing(t, b, k, cosine=1.0, sine=0.3):
    frequency = np.sqrt(k - b**2 / 4)
    return np.exp(-b * t / 2) * (cosine * np.cos(frequency * t) + sine * np.sin(frequency * t))


def jitter(count, level, seed=0):
    return level * np.random.default_rng(seed).normal(size=count)


@pytest.mark.parametrize("seed", range(3))
def test_ten_samples_give_damping_and_stiffness_in_any_units(seed):
    generator = np.random.default_rng(seed)
    span = 10 ** generator.uniform(-6, 6)
    b, k, t = 1.5 / span, (generator.uniform(4, 9) / span) ** 2, span * generator.random(10)
    fit = harness.fit(OSCILLATOR, {"t": t, "u": 1e5 * ringing(t, b, k)}, learn=["b", "k"])
    assert fit.params == pytest.approx({"b": b, "k": k}, rel=1e-10)
    assert residual(fit.model, derive.parse(OSCILLATOR, params=fit.params), t[:, None]) < 1e-12


def test_critical_damping_is_found():
    t = np.linspace(0, 5, 30)
    fit = harness.fit(OSCILLATOR, {"t": t, "u": (1 + t) * np.exp(-t)}, learn=["b", "k"])
    assert fit.params == pytest.approx({"b": 2, "k": 1}, rel=1e-10)


def test_errors_and_bands_agree_with_nonlinear_least_squares():
    t, later = np.linspace(0, 4, 200), np.array([6.0])
    u = ringing(t, 0.4, 30) + jitter(200, 0.02)
    fit = harness.fit(OSCILLATOR, {"t": t, "u": u}, learn=["b", "k"])
    best, covariance = scipy.optimize.curve_fit(ringing, t, u, [0.4, 30, 1, 0.3])
    slope = scipy.optimize.approx_fprime(best, lambda numbers: ringing(later, *numbers)[0])
    assert list(fit.params.values()) == pytest.approx(best[:2], rel=1e-3)
    assert list(fit.params_std.values()) == pytest.approx(np.sqrt(np.diag(covariance))[:2], rel=0.05)
    assert fit.std(later)[0, 0] == pytest.approx(np.sqrt(slope @ covariance @ slope), rel=0.05)


def test_a_record_of_hundreds_of_periods():
    t = np.linspace(0, 1, 4000)
    fit = harness.fit("u_tt + w^2 u", {"t": t, "u": np.sin(1900 * t) + jitter(4000, 0.2)}, learn="w")
    assert abs(fit.params["w"] - 1900) < 4 * fit.params_std["w"] < 0.1


def test_drift_and_diffusion_together():
    x, t = np.random.default_rng(0).random((2, 250)) * [[10], [2]]
    u = np.exp(-((x - 7 + 1.5 * t) ** 2) / (1.2 * (t + 1))) / np.sqrt(t + 1) + jitter(250, 0.002)
    fit = harness.fit("u_t + v u_x = D u_xx", {"x": x, "t": t, "u": u}, learn=["v", "D"])
    for name, value in {"v": -1.5, "D": 0.3}.items():
        assert abs(fit.params[name] - value) < 4 * fit.params_std[name] < 0.05 * abs(value)


def test_an_alias_is_taken_below_the_sampling_limit_unless_bounds_say_otherwise():
    t = np.arange(40) / 10
    data = {"t": t, "u": np.cos(50 * t)}
    fit = harness.fit("u_tt + w^2 u", data, learn="w")
    assert fit.params["w"] == pytest.approx(20 * np.pi - 50)
    assert any("below the limit" in note for note in fit.report.notes)
    assert any("positive" in note for note in fit.report.notes)
    assert harness.fit("u_tt + w^2 u", data, learn={"w": (45, 55)}).params["w"] == pytest.approx(50)


def test_a_ratio_is_reported_instead_of_two_numbers():
    t = np.linspace(0, 5, 40)
    fit = harness.fit("m u_tt + k u", {"t": t, "u": np.cos(3 * t)}, learn=["m", "k"])
    assert np.isnan(list(fit.params.values())).all()
    assert any("k/m = 9" in note for note in fit.report.notes)
