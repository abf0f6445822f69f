import json
import warnings

import numpy as np
import pytest

import derive
from codegen import diagnostics, harness
from codegen.cli import main
from codegen.diagnostics.plots import plot_training
from codegen.harness.report.result import FallsShort

STRING = {"equation": "u_xx = sin(12 x)", "domain": {"x": [0, 2]}, "conditions": ["u = 0 on boundary"]}
RAMP = {"equation": "u_x = sin(2*x)", "domain": {"x": [0, 4]}, "conditions": ["u = 1 at x = 0"]}
WIDE, NARROW = "exp(-(x - x')^2/2)", "exp(-30*(x - x')^2)"
ETAS = {"eta": 1e3, "eta_boundary": 1e7}


def test_kernels_are_ranked_beside_the_exact_one():
    ranking = diagnostics.rank(STRING, kernels=[WIDE, NARROW], activations=["relu"], **ETAS)
    assert [entry.diagnosis.label for entry in ranking.entries] == ["exact", NARROW, WIDE]
    assert ranking.entries[0].diagnosis.is_exact
    assert "too rough" in ranking.refused["relu"]
    x = np.linspace(0, 2, 2000)[:, None]
    truth = (x * np.sin(24) / 2 - np.sin(12 * x)) / 144
    error = np.linalg.norm(ranking.entries[2].diagnosis.predict(x) - truth) / np.linalg.norm(truth)
    assert ranking.entries[2].error == pytest.approx(error, rel=0.1)


def test_following_the_advice_helps():
    diagnosis = diagnostics.diagnose(STRING, kernel=WIDE, **ETAS)
    assert "3 times shorter" in diagnosis.advice
    assert diagnostics.diagnose(STRING, kernel="exp(-9*(x - x')^2/2)", **ETAS).q < 1e-4 * diagnosis.q


def test_the_exact_kernel_of_a_partial_differential_equation_solves_it():
    problem = {"equation": "u_t = u_xx", "domain": {"x": [0, 1], "t": [0, 0.1]}}
    problem["conditions"] = ["u = sin(pi x) at t = 0", "u = 0 on boundary"]
    diagnosis = diagnostics.diagnose(problem, kernel="exact", eta=1, eta_boundary=1e10)
    assert diagnosis.is_exact
    assert diagnosis.predict([[0.5, 0.05]])[0, 0] == pytest.approx(np.exp(-(np.pi**2) / 20), abs=1e-4)


def test_measured_values_count_as_conditions():
    measured = diagnostics.diagnose(RAMP | {"conditions": [], "data": {"x": [0.0], "u": [1.0]}}, kernel=WIDE, **ETAS)
    assert measured.q == pytest.approx(diagnostics.diagnose(RAMP, kernel=WIDE, **ETAS).q)


def test_langevin_training_agrees_with_the_prediction():
    x, cosines = np.linspace(0, 4, 9)[:, None], {"activation": "cos(w*x)", "priors": {"w": "normal(0, 1)"}}
    training = diagnostics.langevin(RAMP, x, **cosines, eta=2, eta_boundary=10, width=64, networks=24)
    assert training.disagreement < 0.1
    assert training.std == pytest.approx(training.diagnosis.std(x), rel=0.15)
    assert len(plot_training(training).axes) == 2
    with pytest.raises(derive.Error, match="steps"):
        diagnostics.langevin(RAMP, x, **cosines, eta=2, eta_boundary=1e12, width=8, networks=2)


@pytest.fixture
def problem(tmp_path):
    path = tmp_path / "string.toml"
    path.write_text('equation = "u_xx = sin(k x)"\nconditions = ["u = 0 on boundary"]\ndomain = { x = [0, 2] }\n')
    return str(path)


def test_the_diagnose_command_ranks_and_draws(problem, tmp_path, capsys):
    picture = tmp_path / "spectrum.png"
    arguments = ["diagnose", problem, "--set", "k=3", "--activation", "sin", "--prior", "w=normal(0,3)"]
    assert main([*arguments, "--kernel", WIDE, "--json", "--plot", str(picture)]) == 0
    record = json.loads(capsys.readouterr().out)
    assert {entry["kernel"] for entry in record["ranking"]} == {"exact", "sin", WIDE}
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "name what"), (["--activation", "relu"], "too rough"), (["--kernel", WIDE, "--eta", "0"], "positive")],
)
def test_the_diagnose_command_refuses(problem, arguments, message, capsys):
    assert main(["diagnose", problem, "--set", "k=3", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_the_kernel_command_labels_quadrature_and_writes_a_module(tmp_path, capsys):
    assert main(["kernel", "sin(nu*x + a)", "--prior", "a=uniform(0, 2pi)", "--set", "nu=2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["method"] == "closed form"
    path = tmp_path / "kernel.py"
    assert main(["kernel", "tanh(w*x + b)", "--prior", "w,b=normal(0,1)", "--check", "-o", str(path)]) == 0
    assert "quadrature" in "".join(capsys.readouterr())
    assert "class Kernel(" in path.read_text()
    assert main(["kernel", "cos(w*x)", "--prior", "w"]) == 2


def test_only_the_warning_of_the_reference_solution_is_hidden():
    problem = RAMP | {"equation": "u_x = sqrt(1 + x)", "tolerance": 1e-20}
    with warnings.catch_warnings(action="error", category=FallsShort):
        assert diagnostics.rank(problem, kernels=[WIDE], **ETAS).entries
        with pytest.raises(FallsShort):
            harness.solve(problem)
