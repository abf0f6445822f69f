"""Generated files are ordinary Python, which passes the linters whatever the user's names are."""

import ast
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from oracles import residual

import codegen
import derive
from codegen import harness
from codegen.emit import bundle
from codegen.emit.methods import parameter_names
from codegen.emit.names import identifier
from codegen.loading import run

NAMES = ["lambda", "I", "E", "seed", "x_1", "type", "self", "layers", "domain", "growth", "frequency", "holds", "given"]
NAMES += ["state_dict", "children", "Network", "Any", "Sequence", "waves", "w_x", "length_x", "l", "T_destination"]
EQUATIONS = {
    "names": (f"u_t = ({' + '.join(NAMES)}) u_xx", ["waves", "sources"]),
    "conditions": ("layers u_xx + holds u_x + domain u", None),
    "roots": ("u_xxxxx + u_yyyyy + u_xy - seed u", None),
    "bessel": ("u_xx + u_yy + E^2 u = 1", ["waves", "sources"]),
    "ridges": ("u_tt = I^2 u_xx", ["ridges", "polynomials"]),
    "chart": ("u_t + type x u_x = u", None),
    "system": ("u_xx + u_yy = self p_x; v_xx + v_yy = self p_y; u_x + v_y = 0", None),
    "complex": ("i u_t + lambda u_xx", None),
    "airy": ("u_xx = x u", None),
    "computed": ("u_xx + (x_1 - cos(2 x) + x^3) u", None),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    for name, (equation, families) in EQUATIONS.items():
        domain = dict.fromkeys(derive.parse(equation).coords, (0, 1))
        (folder / f"{name}_net.py").write_text(codegen.source(equation, width=8, domain=domain, families=families))
    x = np.linspace(0, 3, 30)
    harness.fit("u_xx + lambda u", {"x": x, "u": np.sin(2 * x)}, learn=["lambda"]).save(folder / "trained_net.py")
    return folder


@pytest.mark.parametrize("name", EQUATIONS)
def test_awkward_names_keep_their_meaning(folder, name):
    equation = EQUATIONS[name][0]
    names = parameter_names(derive.parse(equation))
    values = {symbol: 0.5 + k / 8 for k, symbol in enumerate(names)}
    network = runpy.run_path(folder / f"{name}_net.py")["Network"](**{names[s]: v for s, v in values.items()})
    operator = derive.parse(equation, params={symbol.name: value for symbol, value in values.items()})
    assert residual(network, operator, np.random.default_rng(0).random((9, len(operator.coords)))) < 1e-10


def test_parameters_keep_the_names_typed():
    network = run(codegen.source("l u_t + I u_xx + O u", width=4)).Network(l=2, I=-1, O=3)
    assert residual(network, derive.parse("2 u_t - u_xx + 3 u"), np.random.default_rng(0).random((9, 2))) < 1e-12


def passes(*command):
    answer = subprocess.run([sys.executable, "-m", *map(str, command)], capture_output=True, text=True)
    assert answer.returncode == 0, answer.stdout + answer.stderr


@pytest.mark.parametrize("settings", [["--isolated"], ["--config", Path(__file__).parents[2] / "pyproject.toml"]])
def test_ruff_accepts_them(folder, settings):
    passes("ruff", "check", "--no-cache", "--output-format=concise", "--target-version=py311", *settings, folder)


def test_mypy_accepts_them(folder):
    pytest.importorskip("mypy")
    passes("mypy", "--disallow-untyped-defs", "--ignore-missing-imports", folder)


def test_no_parameter_takes_the_name_of_a_module_attribute():
    module = torch.nn.Module()
    assert [name for name in dir(module) if hasattr(module, identifier(name))] == []


def test_the_whole_runtime_is_bundled_in_the_syntax_of_python_3_11(tmp_path):
    path = tmp_path / "runtime.py"
    path.write_text(bundle.standalone('"""All."""', f"print({', '.join(bundle.homes())})"), encoding="utf-8")
    passes("ruff", "check", "--no-cache", "--isolated", "--target-version=py311", "--select=F821", path)


def test_no_two_runtime_modules_define_one_name():
    """They are copied into one file."""
    paths = [path for package in bundle.PACKAGES for path in bundle.ROOT.joinpath(*package.split(".")).glob("*.py")]
    names = Counter(n for path in paths for node in ast.parse(path.read_text()).body for n in bundle._defined(node))
    assert [name for name, count in names.items() if count > 1] == []
