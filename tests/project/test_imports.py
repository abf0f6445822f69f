"""What importing nullbasis may not do. Each check needs an interpreter that has imported nothing yet."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import codegen
import derive


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=True)


def top_level_names(path):
    statements = ast.parse(path.read_text(encoding="utf-8")).body
    defined = {node.name for node in statements if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assignments = [node for node in statements if isinstance(node, ast.Assign | ast.AnnAssign)]
    targets = [target for node in assignments for target in getattr(node, "targets", None) or [node.target]]
    return defined | {name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)}


def test_importing_changes_no_global_state():
    assert python(Path(__file__).with_name("global_state.py")).stdout.strip() == "[]"


@pytest.mark.parametrize("equation", ["u_t = a u_xx", "u_x + v_y = 0", "x^2 y'' + x y' + x^2 y = 0"])
def test_the_derive_command_imports_no_torch(equation):
    log = python("-X", "utf8", "-X", "importtime", "-m", "codegen.cli", "derive", equation).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sympy" in imported
    assert "torch" not in imported


def test_definitions_that_are_copied_into_one_file_have_distinct_names():
    folders = [Path(codegen.__file__).parent / "runtime", Path(derive.__file__).parent / "standalone"]
    counts = Counter(name for folder in folders for path in folder.glob("*.py") for name in top_level_names(path))
    assert counts
    assert [name for name, count in counts.items() if count > 1] == []
