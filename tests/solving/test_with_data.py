"""Data that fill in what the conditions leave free are assessed as those of `fit` are."""

import numpy as np
import pytest

from codegen import harness

SWING = {"equation": "u_tt + u = 0", "domain": {"t": [0, "2*pi"]}, "conditions": ["u = 0 at t = 0"]}
T = np.array([1.0, 2.0])


def test_stated_noise_sets_the_error():
    fit = harness.solve(SWING | {"data": {"t": T, "u": np.sin(T), "u_std": [0.05, 0.05]}})
    assert fit.report.error == pytest.approx(0.05 / np.linalg.norm(np.sin(T)), rel=0.1)


def test_too_few_values_are_flagged():
    report = harness.solve(SWING | {"data": {"t": [1], "u": [0.8]}}).report
    assert report.error == pytest.approx(1) and "too few values" in report.notes[-1]


def test_structure_in_the_residuals_counts_as_error():
    t = np.linspace(0, 6, 200)
    report = harness.solve(SWING | {"data": {"t": t, "u": np.sin(t) + 0.3 * np.sin(3 * t)}}).report
    assert not report.explains_data and report.error == pytest.approx(0.3, rel=0.2)


@pytest.mark.filterwarnings("error")
def test_no_conditions():
    t = np.linspace(0, 6, 20)
    fit = harness.solve(SWING | {"conditions": [], "data": {"t": t, "u": np.sin(t + 1)}})
    assert fit.predict([0.5]) == pytest.approx(np.sin(1.5))


def test_fluxes_that_do_not_balance_are_not_blamed_on_a_corner():
    problem = {"equation": "u_xx + u_yy = 1", "domain": {"x": [0, 1], "y": [0, 1]}, "tolerance": 0.01}
    with pytest.warns(RuntimeWarning, match="may not balance the source"):
        harness.solve(problem | {"conditions": ["u_n = 0 on boundary", "u = 0 at x = 0.5, y = 0.5"]})
