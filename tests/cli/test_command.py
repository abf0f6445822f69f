"""derive, generate, fit, predict and example, and what surrounds every command."""

import io
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from codegen.cli import main
from codegen.cli.app import COMMANDS
from codegen.cli.reports import with_error
from codegen.destinations import PICTURES, check_destinations
from codegen.harness.plots.figures import new_figure, save_figure
from derive import Error


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        found = main(arguments)
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run


@pytest.fixture
def swing(tmp_path):
    t = np.linspace(0, 3, 120)
    u = np.cos(5 * t) + np.random.default_rng(0).normal(0, 0.01, len(t))
    rows = "".join(f"{a};{b}\n" for a, b in zip(t, u, strict=True)).replace(".", ",")
    (tmp_path / "swing.csv").write_text("Time [s];u [m]\n" + rows)
    return "swing.csv"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.__name__)
def test_every_command_has_help_json_and_set(run, command):
    assert command.__name__ in run().out
    text = run(command.__name__, "-h").out
    assert "--json" in text and "--set" in text


def test_derive_starts_without_torch_or_numpy():
    script = "import sys; from codegen.cli import main; main(); print({'torch', 'numpy'} & set(sys.modules))"
    printed = subprocess.run([sys.executable, "-c", script, "derive", "u_t = u_xx"], capture_output=True, check=True)
    assert b"Kernel" in printed.stdout and printed.stdout.strip().endswith(b"set()")


def test_derive_with_a_leading_minus_and_options(run):
    record = json.loads(run("derive", "-Δu=k^2u", "--set", "k=2", "--coords", "x", "--json").out)
    assert (record["status"], sorted(record["basis"])) == ("proved", ["cos(2*x)", "sin(2*x)"])
    assert r"\begin{aligned}" in run("derive", "-u_xx", "--latex").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["derive", "u_t + u u_x"], "not linear"),
        (["derive", "u_t = kappa u_xx", "--set", "k=1"], "no parameter k; its parameters are: kappa"),
        (["derive", "u_t = k u_xx", "--set", "k"], "--set k=2"),
        (["derive", "u_t = k u_xx", "--set", "k=0,5"], "decimal"),
        (["derive", "u_t = k u_xx", "--set", "k=1,k=2"], "twice"),
        (["derive", "u_x = u", "--domain", "x=1"], "both ends"),
        (["generate", "u_x = u", "-o", "no/net.py"], "does not exist"),
        (["generate", "u_x = u", "-o", "."], "is a folder"),
        (["fit", "u_tt + k u", "swing.csv"], "--learn k"),
        (["fit", "u_tt + k u", "swing.csv", "--learn", "m"], "no parameter m"),
        (["fit", "u_tt + k u", "swing.csv", "--learn", "k", "--set", "k=1"], "keep one"),
        (["fit", "u_tt + u", "swing.csv", "-o", "./swing.csv"], "is an input"),
        (["fit", "u_tt + u", "swing.csv", "-o", "a.png", "--plot", "a.png"], "two outputs"),
        (["fit", "u_tt + u", "swing.csv", "--plot", "fit.txt"], "format"),
        (["fit", "u_tt + u", "none.csv"], "cannot read none.csv"),
        (["fit", "v_tt + v", "swing.csv"], "'Time [s]', 'u [m]'"),
        (["predict", "swing.csv", "swing.csv"], "is not a model"),
        (["predict", "none.py", "swing.csv"], "none.py"),
    ],
)
def test_refusals(run, swing, arguments, message):
    assert message in run(*arguments, status=2).err
    assert message in json.loads(run(*arguments, "--json", status=2).out)["error"]
    assert [path.name for path in Path().iterdir()] == [swing]


def test_a_generated_network_predicts_what_its_file_computes(run):
    run("generate", "i u_t + lambda u_xx", "--width", "4", "--domain", "x=-1:1,t=0:2pi", "-o", "net.py")
    Path("points.csv").write_text("t,x,note\n0.5,-1,=1+1\n1,0.25,b\n")
    assert "--set lambda=" in run("predict", "net.py", "points.csv", status=2).err
    assert "no uncertainty" in run("predict", "net.py", "points.csv", "--set", "λ=2", "--std", status=2).err
    text = run("predict", "net.py", "points.csv", "--set", "λ=2").out
    network = runpy.run_path("net.py")["Network"](lambda_=2.0)
    meant = network(torch.tensor([[-1, 0.5], [0.25, 1]], dtype=torch.float64)).detach()
    assert np.loadtxt(io.StringIO(text), complex, delimiter=",", skiprows=1)[:, 2].tolist() == meant[:, 0].tolist()
    assert "=" not in text


def test_fit_learns_saves_draws_and_predicts(run, swing):
    arguments = "--learn", "k=1:", "-o", "model.py", "--plot", "fit.png", "--json"
    report = json.loads(run("fit", "u_tt + k u", swing, *arguments).out)
    assert report["explains_data"] and abs(report["params"]["k"] - 25) < 5 * report["params_std"]["k"] < 0.5
    assert Path("fit.png").read_bytes().startswith(b"\x89PNG")
    run("predict", "model.py", swing, "--std", "-o", "values.csv")
    table = np.genfromtxt("values.csv", delimiter=",", names=True)
    assert (abs(table["u"] - np.cos(5 * table["t"])) < 5 * table["u_std"]).all() and table["u_std"].max() < 0.01


@pytest.mark.parametrize(
    "arguments",
    [
        ["generate", "u_tt + u", "-o", "out.py"],
        ["generate", "u_tt + u", "-o", "net.py", "--harness", "out.py"],
        ["kernel", "cos(w t)", "--prior", "w=normal(0, 1)", "-o", "out.py"],
        ["fit", "u_tt + 25 u", "swing.csv", "-o", "out.py"],
        ["predict", "net.py", "swing.csv", "-o", "out.csv"],
    ],
)
def test_an_output_replaces_only_its_own_kind(run, swing, arguments):
    run("generate", "u_tt + u", "-o", "net.py")
    run(*arguments)
    run(*arguments)
    for text in ["t,u\n0.5,0.1234567890123456\n", '"""My analysis."""\nimport numpy\n', 'equation = "u_t"\n']:
        Path(arguments[-1]).write_text(text)
        assert "would be lost" in run(*arguments, status=2).err
        assert Path(arguments[-1]).read_text() == text


def test_predictions_replace_earlier_ones_and_no_measurements(run):
    run("generate", "u_tt + u", "-o", "net.py")
    Path("points.csv").write_text("t\n0.5\n1\n")
    printed = run("predict", "net.py", "points.csv").out
    for rows, status in [
        ("t,u,u_std\n0.5,0.8775825618903728,0.0\n1.0,-5.403023058681398e-05,0.0\n", 0),
        ("t,u\n0.5,0.878\n1.0,0.54\n", 2),
        ("t,u\n0.5,0.8775825618903728\n2.0,0.5403023058681398\n", 2),
        ("t,v\n0.5,0.8775825618903728\n1.0,0.5403023058681398\n", 2),
    ]:
        Path("out.csv").write_text(rows)
        run("predict", "net.py", "points.csv", "-o", "out.csv", status=status)
        assert Path("out.csv").read_text() == (rows if status else printed)


def test_round_predictions_replace_themselves(run):
    Path("line.py").write_text(
        "class Network():\n    coords, unknowns = ('x',), ('u',)\n    def __call__(self, x): return 2j * x\n"
    )
    Path("points.csv").write_text("x\n0.5\n1\n")
    for _ in range(2):
        run("predict", "line.py", "points.csv", "-o", "out.csv")
    assert Path("out.csv").read_text() == "x,u\n0.5,(0.0+1.0j)\n1.0,(0.0+2.0j)\n"


@pytest.mark.parametrize("suffix", PICTURES)
def test_a_plot_replaces_only_a_plot(tmp_path, suffix):
    save_figure(new_figure(1, 1), path := tmp_path / f"fit{suffix}")
    check_destinations(plot=path)
    for content in [b"%PDF-1.5\n%\xd0\xd4\xc5\xd8\nMatplotlib", b"\xff\xd8\xff\xe1\0\0Exif", b"\x89PNG\r\n"]:
        path.write_bytes(content)
        with pytest.raises(Error, match="not a plot"):
            check_destinations(plot=path)


def test_timestamps_count_from_the_fitted_origin(run):
    rows = [f"2024-03-01 12:00:{second:02},{np.exp(-second / 10)}" for second in range(10, 40)]
    Path("log.csv").write_text("\n".join(["Time,θ [K]", *rows]), encoding="utf-16")
    Path("later.csv").write_text("t\n2024-03-01 12:00:30\n")
    report = json.loads(run("fit", "theta_t + theta/10", "log.csv", "-o", "model.py", "--json").out)
    assert "since the first row, 2024-03-01 12:00:10" in report["notes"][-2] and "theta in K" in report["notes"][-1]
    printed = run("predict", "model.py", "later.csv", "--json")
    assert json.loads(printed.out) == {"t": [20], "theta": [pytest.approx(np.exp(-3))]}
    assert "since the model's origin" in printed.err
    run("generate", "u_t + u", "-o", "net.py")
    assert "not fitted to timestamps" in run("predict", "net.py", "later.csv", status=2).err


def test_a_wrong_law_is_said_first(run, swing):
    assert run("fit", "u_tt + 9 u", swing).out.startswith("The equation does not explain the data")


def test_an_interrupt_loses_no_file(run, swing, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("codegen.harness.fit", interrupted)
    run("generate", "u_tt + u", "-o", "model.py")
    earlier = Path("model.py").read_text()
    run("fit", "u_tt + u", swing, "-o", "model.py", status=130)
    assert Path("model.py").read_text() == earlier


def test_the_example_finds_its_diffusivity_and_spares_edited_files(run):
    assert json.loads(run("example", "demo", "--json").out)["params"]["a"] == pytest.approx(0.1, rel=0.05)
    Path("demo/rod.toml").write_text("mine")
    assert "would overwrite" in run("example", "demo", status=2).err


@pytest.mark.parametrize(
    ("value", "std", "text"),
    [(64.5812, 0.0234, "= 64.581 ± 0.023"), (3.7e-5, 1.2e-6, "= 3.70e-05 ± 1.2e-06"), (1, np.inf, "not determined")],
)
def test_a_value_has_the_digits_of_its_error(value, std, text):
    assert text in with_error(value, std)
