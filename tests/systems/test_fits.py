"""Fits of systems to manufactured solutions, in awkward units and with unknowns left out."""

import numpy as np
import pytest
from oracles import relative_error

from codegen import harness

STOKES = "mu (u_xx + u_yy) = p_x; mu (v_xx + v_yy) = p_y; u_x + v_y = 0"


def stokes_flow(points, mu, length):
    x, y = points.T / length
    return np.exp(x)[:, None] * np.stack([x * np.cos(y), -(1 + x) * np.sin(y), 2 * mu / length * np.cos(y)], 1)


def fit_stokes(measured, mu, length):
    points, fresh = np.random.default_rng(0).random((2, 100, 2)) * length
    columns = dict(zip("xyuvp", np.hstack([points, stokes_flow(points, mu, length)]).T, strict=True))
    data = {name: columns[name] for name in "xy" + measured}
    return harness.fit(STOKES, data, unknowns=list("uvp"), params={"mu": mu}), fresh, stokes_flow(fresh, mu, length)


def test_unknowns_fourteen_orders_of_magnitude_apart_are_all_fitted():
    fit, fresh, meant = fit_stokes("uvp", 1e11, 1e-3)
    assert max(map(relative_error, fit.predict(fresh).T, meant.T, strict=True)) < 1e-9


@pytest.mark.parametrize(("mu", "length"), [(1, 1), (1e11, 1e-3)])
def test_velocities_give_the_pressure_up_to_a_constant(mu, length):
    fit, fresh, meant = fit_stokes("uv", mu, length)
    assert np.std(fit.predict(fresh)[:, 2] - meant[:, 2]) < 1e-8 * np.std(meant[:, 2])
    assert fit.std(fresh)[:, 2].min() > 0.3 * np.std(meant[:, 2])
    assert any("p only up to a constant" in note for note in fit.report.notes)


def test_pressures_leave_the_vortices_of_acoustics_free():
    x, y, t = np.random.default_rng(0).random((3, 120))
    data = {"x": x, "y": y, "t": t, "p": np.sin(3 * x + 4 * y - 5 * t) + np.random.default_rng(1).normal(0, 1e-3, 120)}
    fit = harness.fit("u_t + p_x = 0; v_t + p_y = 0; p_t + u_x + v_y = 0", data)
    assert any("leave u free" in note for note in fit.report.notes)


def test_one_oscillator_gives_the_other():
    t = np.linspace(0, 10, 30)
    fit = harness.fit("a_tt + 2 a = b; b_tt + 2 b = a", {"t": t, "a": np.cos(t) + np.sin(3**0.5 * t)})
    assert relative_error(fit.predict(t[:, None])[:, 1], np.cos(t) - np.sin(3**0.5 * t)) < 1e-12
