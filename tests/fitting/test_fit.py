"""Fits of manufactured solutions, judged at fresh points."""

import runpy

import numpy as np
import pandas as pd
import pytest
import scipy.special
import torch
from oracles import relative_error, residual

import derive
from codegen import harness


def samples(names, field, count, low=0.0, high=1.0, noise=0.0, seed=0):
    generator = np.random.default_rng(seed)
    points = generator.uniform(low, high, (count, len(names)))
    values = field(*points.T)
    return dict(zip(names, points.T, strict=True)) | {"u": values + noise * generator.normal(size=count)}


def error_of(fit, field, low=0.0, high=1.0):
    fresh = np.random.default_rng(99).uniform(low, high, (400, len(fit.operator.coords)))
    return relative_error(fit.predict(fresh)[:, 0], field(*fresh.T))


def harmonic(x, y):
    return np.exp(x) * np.cos(y)


EXACT = {
    "u_tt + 2 u_t + u": ("t", lambda t: (1 + 3 * t) * np.exp(-t)),
    "u_xx + u_yy": ("xy", lambda x, y: np.arctan2(y + 0.7, x + 0.6)),
    "u_xx + u_yy + 144 u": ("xy", lambda x, y: scipy.special.j0(12 * np.hypot(x - 0.2, y))),
    "u_t = 0.1 u_xx": ("xt", lambda x, t: scipy.special.erf(x / np.sqrt(0.4 * (t + 1)))),
    "u_tt = u_xx - 4 u": ("xt", lambda x, t: scipy.special.j0(2 * np.sqrt((t + 2) ** 2 - x**2))),
    "i u_t + u_xx / 2": ("xt", lambda x, t: np.exp(-(x**2) / (2 + 2j * t)) / np.sqrt(1 + 1j * t)),
    "u_xx + u_yy = 2 sin(x)": ("xy", lambda x, y: harmonic(x, y) - 2 * np.sin(x)),
}


@pytest.mark.parametrize("equation", EXACT)
def test_exact_samples_give_nine_digits_and_an_honest_error(equation):
    names, field = EXACT[equation]
    fit = harness.fit(equation, samples(names, field, 200))
    assert error_of(fit, field) < min(1e-9, max(30 * fit.report.error, 1e-13))
    assert fit.report.exact and fit.report.explains_data and fit.report.residual < 1e-10


def test_units_and_origin_do_not_matter():
    low, high = np.array([5000, 1.7e9]), np.array([5000.02, 1.7e9 + 40])

    def field(x, t):
        return 300 + 1e-2 * np.sin(200 * (x - 5000)) * np.exp(-0.04 * (t - 1.7e9))

    fit = harness.fit("u_t = 1e-6 u_xx", samples("xt", field, 150, low, high))
    assert error_of(fit, field, low, high) < 1e-11


def test_a_few_waves_are_recovered_from_few_samples():
    def field(x, y, t):
        return np.cos(3 * x + 4 * y - 5 * t) + 0.5 * np.sin(6 * x - 8 * y + 10 * t + 1)

    fit = harness.fit("u_tt = u_xx + u_yy", samples("xyt", field, 60))
    assert error_of(fit, field, -1, 2) < 1e-12


def test_a_hole_in_the_data_may_hold_singularities():
    generator = np.random.default_rng(0)
    z = generator.uniform(1, 2, 300) * np.exp(2j * np.pi * generator.random(300))
    fit = harness.fit("u_xx + u_yy", {"x": z.real, "y": z.imag, "u": (z + z**-2 + np.log(z)).real})
    ring = 1.5 * np.exp(1j * np.arange(40))
    assert relative_error(fit.predict(np.c_[ring.real, ring.imag])[:, 0], (ring + ring**-2 + np.log(ring)).real) < 1e-10


@pytest.mark.parametrize("equation", ["u_xx + u_yy + 144 u", "u_t = 0.1 u_xx", "u_tt + 2 u_t + u"])
def test_bands_cover_within_and_beyond_the_data(equation):
    names, field = EXACT[equation]
    inside = np.random.default_rng(1).random((200, len(names)))
    beyond, scores = inside + np.eye(len(names))[-1] * 0.5, []
    for seed in range(5):
        fit = harness.fit(equation, samples(names, field, 120, noise=0.01, seed=seed))
        assert fit.report.noise["u"] == pytest.approx(0.01, rel=0.3) and fit.report.explains_data
        scores.append([abs(fit.predict(p)[:, 0] - field(*p.T)) / fit.std(p)[:, 0] for p in (inside, beyond)])
    assert (np.mean(np.array(scores) < 1.96, axis=(0, 2)) > 0.8).all()
    assert np.mean(scores) > 0.3


def test_posterior_samples_have_the_stated_spread_and_obey_the_equation():
    fit = harness.fit("u_xx + u_yy", samples("xy", harmonic, 60, noise=0.05))
    stencil = 0.5 + 1e-3 * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    draws = fit.sample(stencil, 2000)[..., 0]
    assert draws[:, 0].std() == pytest.approx(fit.std(stencil)[0, 0], rel=0.1)
    assert abs(draws @ [-4, 1, 1, 1, 1]).max() / 1e-6 < 1e-3


def test_stated_noise_weights_the_rows():
    data = samples("xy", harmonic, 150)
    level = np.where(data["x"] < 0.5, 1e-4, 0.3)
    data["u"] = data["u"] + level * np.random.default_rng(1).normal(size=150)
    assert error_of(harness.fit("u_xx + u_yy", data | {"u_std": level}), harmonic) < 2e-3


def test_each_unknown_gets_its_own_noise():
    data, jitter = samples("xy", harmonic, 120, noise=0.1), np.random.default_rng(1).normal(size=120)
    data["v"] = np.exp(data["x"]) * np.sin(data["y"]) + 1e-3 * jitter
    assert harness.fit("u_x = v_y; u_y = -v_x", data).report.noise == pytest.approx({"u": 0.1, "v": 1e-3}, rel=0.25)


def test_derivative_columns_empty_cells_and_repeated_points():
    table = pd.DataFrame(samples("xy", harmonic, 80))
    table["u_x"] = table.u.where(table.x > 0.2)
    table["u"] = table.u.where(table.x <= 0.2)
    assert error_of(harness.fit("u_xx + u_yy", pd.concat([table, table])), harmonic) < 1e-10


def test_data_on_a_line_carry_an_evolution_forward():
    x = np.linspace(-6, 6, 150)
    fit = harness.fit("u_t = 0.1 u_xx", {"x": x, "t": 0 * x, "u": np.exp(-(x**2))})
    assert error_of(fit, lambda x, t: np.exp(-(x**2) / (1 + 0.4 * t)) / np.sqrt(1 + 0.4 * t)) < 1e-8


def test_complex_values_of_a_real_equation():
    def field(x, y):
        return scipy.special.hankel1(0, 5 * np.hypot(x + 1, y))

    assert error_of(harness.fit("u_xx + u_yy + 25 u", samples("xy", field, 100)), field) < 1e-9


def test_tracks_are_seen_from_the_points_alone():
    generator = np.random.default_rng(0)
    x, y = np.tile(np.linspace(0, 1, 60), 8), np.repeat(np.linspace(0, 1, 8), 60)
    drift = 0.05 * np.repeat(generator.normal(size=8), 60)  # Each track has an offset of its own.
    fit = harness.fit("u_xx + u_yy", {"x": x, "y": y, "u": harmonic(x, y) + drift + 0.01 * generator.normal(size=480)})
    assert any("tracks" in note for note in fit.report.notes)
    assert error_of(fit, harmonic) < 0.03


@pytest.mark.parametrize(("equation", "names"), [("u_xx + u_yy", "xy"), ("u_tt + 30 u", "t")])
def test_a_wrong_law_is_noticed(equation, names):
    fit = harness.fit(equation, samples(names, lambda *x: np.cos(9 * sum(x)), 150, noise=0.01))
    assert not fit.report.explains_data and fit.report.error > 0.1


def test_streamed_rows_give_the_least_squares_answer():
    data = samples("t", lambda t: np.cos(2 * t + 1), 30_000, high=9, noise=0.1)
    columns = np.c_[np.cos(2 * data["t"]), np.sin(2 * data["t"])]
    expected = columns @ np.linalg.lstsq(columns, data["u"])[0]
    fit = harness.fit("u_tt + 4 u", data)
    assert relative_error(fit.predict(data["t"])[:, 0], expected) < 1e-5
    assert fit.std([1.0])[0, 0] == pytest.approx(0.1 * np.sqrt(2 / 30_000), rel=0.05)


def test_a_saved_model_is_the_same_model(tmp_path):
    fit = harness.fit("u_xx + u_yy", samples("xy", harmonic, 60, noise=0.01))
    network = runpy.run_path(str(fit.save(tmp_path / "model.py")))["Network"]()
    points = np.random.default_rng(1).random((20, 2))
    np.testing.assert_array_equal(network(torch.tensor(points)).detach(), fit.predict(points))
    np.testing.assert_array_equal(network.std(torch.tensor(points)), fit.std(points))
    assert residual(network, fit.operator, points) < 1e-12


def test_saving_writes_the_source_and_replaces_only_a_network(tmp_path):
    times = [f"2024-03-01 12:00:0{second}" for second in range(10)]
    fit, path = harness.fit("u_t + u", {"t": times, "u": np.exp(-np.arange(10))}), tmp_path / "model.py"
    assert fit.save(fit.save(path)).read_text() == fit.source and "TIME_ORIGINS" in fit.source
    path.write_text("t,u\n0,1\n")
    with pytest.raises(derive.Error, match="would be lost"):
        fit.save(path)
    assert path.read_text() == "t,u\n0,1\n"


def test_a_learnt_name_is_no_slip():
    t = np.linspace(0, 2, 30)
    data = {"t": t, "T": 3 - 2 * np.exp(-t)}
    assert harness.fit("T_t = T2 - T", data, learn="T2").params["T2"] == pytest.approx(3)
    problem = {"equation": "T_t = T2 - T", "domain": {"t": [0, 2]}, "conditions": ["T(0) = 1"]}
    assert harness.solve(problem | {"data": data, "learn": ["T2"]}).params["T2"] == pytest.approx(3)


def test_too_few_values_claim_no_accuracy():
    assert harness.fit("u_xx + u", {"x": [0, 1], "u": [1, 2]}).report.error == 1


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"equation": "u_xx + k u"}, "k has no value"),
        ({"learn": ["k"]}, "no parameter k"),
        ({"data": {"x": [0, 1], "v": [1, 2]}}, "no column of values for u"),
        ({"noise": -1}, "must be positive"),
        ({"seed": 1.5}, "whole number"),
        ({"equation": "u_xx + k u", "learn": {"k": (2, 1)}}, "must rise"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, reason):
    with pytest.raises(derive.Error, match=reason):
        harness.fit(**{"equation": "u_xx + u", "data": {"x": [0, 1, 2, 3], "u": [1, 2, 3, 4]}} | options)


def test_thread_counts_are_restored():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        during = []
        harness.fit("u_xx + u", samples("x", np.sin, 9), progress=lambda *_: during.append(torch.get_num_threads()))
        assert set(during) == {1} and torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


def test_a_wrong_law_is_noticed_in_thirty_values():
    x = np.linspace(0, 3, 30)
    assert not harness.fit("u_xx + 4 u", {"x": x, "u": np.sin(3 * x)}).report.explains_data


def test_a_static_magnetic_field_is_left_free_by_electric_measurements():
    x, y, t = np.random.default_rng(0).random((3, 60))
    data = {"x": x, "y": y, "t": t, "E": np.cos(6 * x + 8 * y - 10 * t)}
    fit = harness.fit("E_t = C_x - B_y; B_t = -E_y; C_t = E_x; B_x + C_y = 0", data, unknowns=["E", "B", "C"])
    assert any("leave B free" in note for note in fit.report.notes)
    assert fit.std([[0.5, 0.5, 0.5]])[0, 1] > 0.1 and fit.report.error < 1e-10
