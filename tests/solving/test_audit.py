"""Nothing wrong is silent: the reported error covers what samples miss, and a failure says where and why."""

import warnings

import mpmath
import numpy as np
import pytest
import torch
from manufactured import manufacture, outcome

import codegen
from codegen import cli, harness
from derive import Error

SQUARE = {"x": [0, 1], "y": [0, 1]}
STRIP = {"x": [0, 1], "t": [0, 1]}
LINE = {"x": [0, 1]}
KICK = "u_t + u = exp(-((t - 4)/0.0001)^2)/(0.0001 sqrt(pi))"


def solve(equation, domain, *conditions, **options):
    return harness.solve({"equation": equation, "domain": domain, "conditions": list(conditions)}, **options)


@pytest.mark.parametrize("seed", [1, 6, 10, 12, 13, 15, 21])
def test_manufactured_problems_are_reported_honestly(seed):
    assert outcome(manufacture(seed), points=4000).is_honest


def test_a_narrow_source_is_flagged_with_its_place():
    with pytest.warns(RuntimeWarning, match="equation is missed most near t = 4,.*source"):
        report = solve(KICK, {"t": [0, 10]}, "u = 1 at t = 0", tolerance=0.05).report
    assert report.falls_short and not report.explains_data and not report.exact
    assert report.error > 0.1 and report.residual > 0.5


def test_a_fit_that_misses_its_source_says_so(tmp_path, capsys):
    t = np.linspace(0, 10, 50)
    np.savetxt(tmp_path / "decay.csv", np.c_[t, np.exp(-t)], delimiter=",", header="t,u", comments="")
    assert cli.main(["fit", KICK, str(tmp_path / "decay.csv")]) == 1
    assert "The equation is missed most near t = 4" in " ".join(capsys.readouterr().out.split())


def test_a_weak_pulse_that_is_lost_is_flagged_though_the_mean_error_is_small():
    start = "u = 1 + exp(-((x - 0.3)^2 + (y - 0.4)^2)/1e-5) at t = 0"
    with pytest.warns(RuntimeWarning, match=r"near x = 0\.(29|30)\d*, y = 0\.(39|40)"):
        fit = solve("u_t = u_xx + u_yy", SQUARE | {"t": [0, 0.1]}, "u = 1 on boundary", start)
    assert fit.report.error < 1e-2 and not fit.report.explains_data


def test_a_feature_below_the_finest_cell_is_not_passed():
    with pytest.warns(RuntimeWarning, match="too narrow to sample"):
        fit = solve("u_t + u = 1e16 exp(-(t/1e-16)^2)", {"t": [0, 1]}, "u(0) = 1", tolerance=0.05)
    assert not fit.report.explains_data


def test_a_narrow_pulse_travels():
    start = "u = exp(-((x - 0.3)/0.002)^2) at t = 0"
    fit = solve("u_t + 0.5 u_x", STRIP, start, "u = 0 at x = 0", tolerance=1e-6)
    offsets = np.linspace(-0.01, 0.01, 41)
    found = fit.predict(np.c_[0.7 + offsets, np.full(41, 0.8)])[:, 0]
    np.testing.assert_allclose(found, np.exp(-((offsets / 0.002) ** 2)), atol=1e-5)


def test_a_computed_basis_resolves_a_thin_layer():
    """A skin of low conductivity, which takes a third of the drop. Generated networks see it too."""
    equation = "(u_x/(1 + 5e4 exp(-((x - 0.37)/1e-5)^2)/sqrt(pi) + sin(x)/7))_x"
    drop = mpmath.quad(lambda x: 1 + mpmath.sin(x) / 7, [0, 0.8]) + 0.5
    whole = mpmath.quad(lambda x: 1 + mpmath.sin(x) / 7, [0, 1]) + 0.5
    fit = solve(equation, LINE, "u = 0 at x = 0", "u = 1 at x = 1")
    assert fit.predict([[0.8]])[0, 0] == pytest.approx(float(drop / whole), rel=1e-9)
    points = torch.tensor([[0], [0.8], [1]], dtype=torch.float64)
    start, middle, end = codegen.module(equation, domain=LINE)(points)[:, 0].tolist()
    assert (middle - start) / (end - start) == pytest.approx(float(drop / whole), rel=1e-9)


@pytest.mark.parametrize("k", ["Piecewise((1, x < 0.4), (4, True))", "(1 + Heaviside(x - 0.4))", "(2 + sign(x - 0.4))"])
def test_two_materials_are_not_solved_as_one(k):
    with pytest.raises(Error, match="near x = 0.4.*two materials"):
        solve(f"({k} u_x)_x", LINE, "u = x on boundary")
    with pytest.raises(Error, match="two materials"):
        harness.fit(f"({k} u_x)_x", {"x": np.linspace(0, 1, 9), "u": np.linspace(0, 1, 9)})


@pytest.mark.parametrize("source", ["DiracDelta(x - 0.3) DiracDelta(y - 0.4)", "d/dx(Heaviside(x + y - 1))"])
def test_point_and_line_sources_are_not_dropped(source):
    with pytest.raises(Error, match="point or line source"):
        solve(f"u_xx + u_yy = {source}", SQUARE, "u = 1 on boundary")


def test_a_jump_outside_the_domain_does_no_harm():
    fit = solve("(Piecewise((1, x < 2), (4, True)) u_x)_x", LINE, "u = x on boundary")
    assert fit.predict([[0.3]])[0, 0] == pytest.approx(0.3, rel=1e-12)


@pytest.mark.parametrize("domain", [LINE, SQUARE])
def test_weak_cooling_has_one_solution(domain):
    fit = solve("laplace(u)", domain, "u_n + 1e-8 u = 1e-8 on boundary")
    assert abs(fit.predict([[0.3] * len(domain)])[0, 0] - 1) < fit.report.error < 1e-5
    assert fit.report.explains_data and "barely" in fit.report.notes[0]


def test_the_error_near_a_resonance_includes_the_amplified_rounding():
    fit = solve("u_xx + 9.8696044 u", LINE, "u(0) = 0", "u(1) = 1")
    with mpmath.workdps(40):
        k = mpmath.sqrt(mpmath.mpf("9.8696044"))
        truth = float(mpmath.sin(k / 2) / mpmath.sin(k))
    assert abs(fit.predict([[0.5]])[0, 0] / truth - 1) < fit.report.error < 1e-4


@pytest.mark.parametrize(
    ("equation", "domain", "conditions"),
    [
        ("u_xx + 1e6 pi^2 u", LINE, ["u = 0 on boundary"]),
        ("laplace(u) + 2.404825557695773^2 u", {"ball": {"center": [0, 0], "radius": 1}}, ["u = 0 on boundary"]),
        ("u_xx + (4.371300982735086 - 2 cos(2 x)) u", {"x": [0, "pi"]}, ["u_x = 0 on boundary"]),
        ("u_t = u_xx", STRIP, ["u = 0 on boundary", "u = sin(pi x) at t = 1"]),
        ("u_xx + u_yy + sin(x y) u_x", SQUARE, ["u = 1 at x = 0", "u = 1 at y = 0"]),
    ],
)
def test_free_fields_are_refused(equation, domain, conditions):
    with pytest.raises(Error, match="no unique solution"):
        solve(equation, domain, *conditions)


def test_a_kink_on_some_sides_only():
    fit = solve("u_xx + u_yy", {"x": [-1, 1], "y": [-1, 1]}, "u = abs(x) on boundary", tolerance=1e-8)
    k = np.pi * (np.arange(200) + 0.5)  # 1 - |x| in cosines.
    assert fit.predict([[0, 0]])[0, 0] == pytest.approx(1 - np.sum(2 / k**2 / np.cosh(k)), abs=1e-8)


def test_a_long_column_is_answered():
    ends = ["u = 1 at x = 0", "u = 0 at t = 0", "u_x = 0 at x = 50"]
    fit = solve("u_t + u_x = u_xx", {"x": [0, 50], "t": [0, 6]}, *ends)
    ogata_banks = (mpmath.erfc((5 - 4) / 4) + mpmath.exp(5) * mpmath.erfc((5 + 4) / 4)) / 2
    assert fit.predict([[5, 4]])[0, 0] == pytest.approx(float(ogata_banks), abs=1e-6)


@pytest.mark.parametrize(
    ("domain", "value", "words"),
    [
        ({"x": [0, 1e300], "y": [0, 1]}, "1", "along x has the size 1e.300"),
        ({"x": [0, 1], "y": [0, 1e-100]}, "1", "measure y in another unit"),
        ({"polygon": [[0, 0], [1e-200, 0], [0, 1e-200]]}, "1", "polygon has the size 1e-200"),
        ({"ball": {"center": [0, 0], "radius": 1e200}}, "1", "ball has the size"),
        ({"x": [1e16, "1e16 + 2"], "y": [0, 1]}, "1", "lost in rounding"),
        (SQUARE, "1e-300 x", "other units"),
        (SQUARE, "li(x + 2)", "cannot evaluate li"),
    ],
)
def test_what_double_precision_cannot_hold_is_refused(domain, value, words):
    with warnings.catch_warnings(action="error"), pytest.raises(Error, match=words):
        solve("u_xx + u_yy", domain, f"u = {value} on boundary")


@pytest.mark.parametrize(
    ("conditions", "tolerance", "words"),
    [
        (["u = 0 on boundary", "u = 1 at x = 0.5"], 0.01, "more conditions than"),
        (["u = exp(x) cos(y) on boundary"], 1e-17, "double precision allows no better"),
        (["u_n + 1e-9 u = 1e-9 on boundary"], 1e-9, "amplifies that 5e.09 times"),
    ],
)
def test_a_shortfall_names_its_cause(conditions, tolerance, words):
    with pytest.warns(RuntimeWarning, match=words):
        solve("u_xx + u_yy", SQUARE, *conditions, tolerance=tolerance)


def test_the_residual_of_a_flat_field_is_not_one():
    x, y = np.random.default_rng(0).random((2, 100))
    with torch.inference_mode():
        assert harness.fit("u_xx + u_yy - u_x", {"x": x, "y": y, "u": 3 + y}).report.residual < 1e-12


def test_a_singular_point_of_the_equation_is_named():
    x = np.r_[np.linspace(0, 0.4, 20), np.linspace(0.6, 1, 20)]
    with pytest.warns(RuntimeWarning, match=r"equation is singular near x = 0\.(49|5)"):
        harness.fit("(x - 0.5) u_x + u = 0", {"x": x, "u": 1 / (x - 0.5)})
