"""What importing nullbasis may not do. Each check needs an interpreter that has imported nothing yet."""

import subprocess
import sys
from pathlib import Path

import pytest


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=True)


def test_importing_changes_no_global_state():
    assert python(Path(__file__).with_name("global_state.py")).stdout.strip() == "[]"


@pytest.mark.parametrize("equation", ["u_t = a u_xx", "u_x + v_y = 0", "x^2 y'' + x y' + x^2 y = 0"])
def test_the_derive_command_imports_no_torch(equation):
    log = python("-X", "utf8", "-X", "importtime", "-m", "codegen.cli", "derive", equation).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sympy" in imported
    assert "torch" not in imported
