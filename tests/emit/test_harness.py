import runpy
import subprocess
import sys

import numpy as np
import pytest
import torch

from codegen.cli import main

HEAT = ["u_t = 0.1 u_xx", "--domain", "x=0:1,t=0:1"]


@pytest.fixture
def generate(tmp_path):
    def written(arguments):
        (tmp_path / "models").mkdir()
        network, script = tmp_path / "models" / "network.py", tmp_path / "train.py"
        assert main(["generate", *arguments, "-o", str(network), "--harness", str(script)]) == 0
        return network, script

    return written


def harness_of(script):
    return runpy.run_path(str(script))["HARNESS"]


@pytest.mark.parametrize("arguments", [["i u_t + a u_xx = x"], ["u_x + v_y"]])
def test_every_check_passes_on_a_manufactured_solution(arguments, generate, capsys):
    assert harness_of(generate(arguments)[1]).main(["--steps", "20"]) == 0
    assert capsys.readouterr().out.count("\nok ") == 5


def test_the_harness_keeps_to_where_the_derivation_holds(generate):
    assert abs(harness_of(generate(["u_x = a tan(a x) u", "--domain", "x=0:3"])[1]).given["a"]) < np.pi / 6


def test_a_kernel_is_not_compared_outside_its_region(generate):
    assert harness_of(generate(["u_t = u_xx - x u_x", "--domain", "x=0:1,t=0:1"])[1]).kernel is None


def test_the_script_stands_alone_and_pytest_collects_it(generate, tmp_path):
    _, script = generate(["u_xx + nu^2 u"])
    assert "codegen" not in script.read_text()
    for tool, expected in (
        (["ruff", "check", "--isolated"], "passed"),
        (["pytest", "--collect-only"], "2 tests collected"),
    ):
        run = subprocess.run([sys.executable, "-m", *tool, script.name], cwd=tmp_path, capture_output=True, text=True)
        assert expected in run.stdout
    for name, function in runpy.run_path(str(script)).items():
        if name.startswith("test_"):
            function()


def test_it_trains_on_a_table_in_any_units(generate, tmp_path):
    network, script = generate(HEAT)
    x, t = np.random.default_rng(0).random((2, 200))
    u = 1e7 * np.exp(-0.4 * t) * np.sin(2 * x)
    np.savetxt(table := tmp_path / "data.csv", np.c_[u, t, x], delimiter=",", header="u,t,x", comments="")
    assert all(step.passed for step in harness_of(script).training(table, save=tmp_path / "weights.pt"))
    model = runpy.run_path(str(network))["Network"]()
    model.load_state_dict(torch.load(tmp_path / "weights.pt"))
    value = model(torch.tensor([[0.5, 0.5]], dtype=torch.float64)).item()
    assert value == pytest.approx(1e7 * np.exp(-0.2) * np.sin(1), rel=1e-3)


def test_the_network_of_another_equation_fails(generate, capsys):
    network, script = generate(HEAT)
    main(["generate", "u_t = 0.1001 u_xx", *HEAT[1:], "-o", str(network)])
    assert harness_of(script).main(["--steps", "1"]) == 1
    assert "FAIL  residual before training" in capsys.readouterr().out


def test_a_wrong_prior_fails_only_the_covariance(generate, capsys):
    network, script = generate(HEAT)
    network.write_text(network.read_text().replace("self.weights.copy_(standard)", "self.weights.copy_(2 * standard)"))
    assert harness_of(script).main(["--steps", "1"]) == 1
    assert [line[6:16] for line in capsys.readouterr().out.splitlines() if line.startswith("FAIL")] == ["covariance"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "needs one column"), ("x,t,u\n1,2,3\n", "has 1 rows"), ("x,t,u\n" + "1,2,3\n" * 5 + "1,a,3\n", "row 6")],
)
def test_a_bad_table_is_refused(content, message, generate, tmp_path, capsys):
    (table := tmp_path / "data.csv").write_text(content)
    with pytest.raises(SystemExit, match="2"):
        harness_of(generate(HEAT)[1]).main([str(table)])
    assert message in capsys.readouterr().err


def test_the_harness_needs_a_network_file(tmp_path):
    assert main(["generate", "u_xx + u", "--harness", str(tmp_path / "train.py")]) == 2
    assert not any(tmp_path.iterdir())
