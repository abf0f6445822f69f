"""A Greek name means the same in either spelling, wherever it is given."""

import json

import numpy as np
import pytest
import torch

import codegen
import derive
from codegen import harness
from codegen.cli import main
from codegen.harness.problem import read_problem

SPELLINGS = [("θ", "λ", "ψ"), ("theta", "lambda", "psi"), (r"\theta", r"\lambda", r"\psi")]
THETA = np.linspace(0, 1, 30)


@pytest.mark.parametrize(("theta", "rate", "psi"), SPELLINGS)
def test_a_problem(theta, rate, psi):
    problem = {
        "equation": "ψ_θθ + λ ψ",
        "coords": [theta],
        "unknowns": [psi],
        "domain": {theta: [0, f"{rate}/4"]},
        "params": {"lambda": 9},
        "conditions": [f"{psi}(0) = 0", f"{psi}_{theta} = {rate}/2 at {theta} = 0"],
    }
    fit = harness.solve(problem, params={rate: 4})
    assert fit.predict({theta: THETA})[:, 0] == pytest.approx(np.sin(2 * THETA), abs=1e-10)
    wanted = read_problem(problem | {"learn": [rate], "data": {}, "domain": {theta: [0, 1]}}).coefficients
    assert wanted.values(wanted.guesses) == {"lambda": 9}


@pytest.mark.parametrize(("theta", "rate", "psi"), SPELLINGS[:2])
def test_a_fit_and_a_module(theta, rate, psi):
    data = {theta: THETA, psi: np.exp(-2 * THETA)}
    assert harness.fit("psi_theta + lambda psi", data, learn=[rate], noise={psi: 1e-6}).params == pytest.approx(
        {"lambda": 2}, rel=1e-4
    )
    network = codegen.module("ψ_θ + λ ψ", domain={theta: [0, 1]}, params={rate: 2}, learn=[rate])
    points = torch.rand(5, 1, dtype=torch.float64)
    assert torch.allclose(network.derivative(points, theta), -2 * network(points))


def test_priors():
    priors = {"ω": "normal(0, σ)", "φ": "uniform(0, 2π)"}
    greek = derive.kernel_of("cos(ω θ + φ)", priors=priors, coords=["θ"], params={"σ": 2})
    priors = {"omega": "normal(0, 2)", "phi": "uniform(0, 2 pi)"}
    assert greek == derive.kernel_of("cos(omega theta + phi)", priors=priors, coords=["theta"])


def test_the_command(capsys):
    options = ["--coords", "ξ,τ", "--unknowns", "ψ", "--set", "ν=2", "--domain", "ξ=0:ν", "--domain", "tau=0:1"]
    assert main(["derive", "psi_tau = nu ψ_ξξ", *options, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["coords"] == ["xi", "tau"]


def test_a_name_is_given_once():
    with pytest.raises(derive.Error, match="twice"):
        derive.parse("u_t = ν u_xx", params={"ν": 1, "nu": 2})


@pytest.mark.parametrize(
    "command", ["\theta", "\tau", "\nu", "\rho", "\beta", "\x1bta", "\alpha", "\varphi", "\frac12"]
)
def test_a_backslash_lost_in_python_is_pointed_out(command):
    with pytest.raises(derive.Error, match="raw string"):
        derive.parse(f"T_t = {command} T_xx")


@pytest.mark.parametrize(
    "line",
    [
        r'equation = "T_t = \eta T_xx"',
        r'equation = "T_t = \epsilon T_xx"',
        r"""conditions = ["T'(0) = 1", "T(1) = \nu"]""",
        'equation = """\nT_t = \\rho T_xx\n"""',
        r'params = { "\beta" = 1 }',
    ],
)
def test_a_backslash_lost_in_toml_is_pointed_out(line, tmp_path):
    (tmp_path / "p.toml").write_text(line)
    with pytest.raises(derive.Error, match="single quotes"):
        read_problem(tmp_path / "p.toml")


def test_escaped_and_literal_backslashes_are_read(tmp_path):
    text = r"""
        equation = "T_{\\eta} = \\beta T"  # not "\beta"
        params = { '\beta' = 1 }
        domain = { "η" = [0, 1] }
    """
    (tmp_path / "p.toml").write_text(text)
    assert read_problem(tmp_path / "p.toml").operator == derive.parse("T_eta = T")
