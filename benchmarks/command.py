"""Parsing, reading tables, and the command from start to exit. Run: python benchmarks/command.py"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import show, show_machine, timed

from codegen.harness.tables import read_table
from derive import parse

EQUATIONS = {
    "oscillator": ("u_xx + nu^2 u = 0", "x"),
    "heat": ("u_t = a u_xx", "x,t"),
    "Helmholtz, in LaTeX": (r"\nabla^2 u + k^2 u = 0", "x,y"),
    "wave": ("∂²u/∂t² = c² (u_xx + u_yy)", "x,y,t"),
}
MAXWELL = "div(E) = 0; div(B) = 0; B_t = -curl(E); E_t = curl(B)", "x,y,z,t"


def command(*arguments):
    subprocess.run([sys.executable, "-m", "codegen.cli", *arguments], check=True, capture_output=True)


def parsing():
    for name, (equation, coords) in {**EQUATIONS, "Maxwell": MAXWELL}.items():
        yield show(f"parse: {name}", timed(partial(parse, equation, coords=coords), repeats=21)[0])


def commands():
    for name, (equation, coords) in EQUATIONS.items():
        yield show(f"nullbasis derive: {name}", timed(partial(command, "derive", equation, "--coords", coords))[0], 1)
    yield show("nullbasis derive: Maxwell", timed(partial(command, "derive", MAXWELL[0], "--coords", MAXWELL[1]))[0])


def tables(folder):
    frame = pd.DataFrame(np.random.default_rng(0).random((1_000_000, 3)).round(9), columns=["x", "y", "u"])
    for name, separator, mark in [("commas", ",", "."), ("decimal commas", ";", ",")]:
        frame.to_csv(path := Path(folder, "table.csv"), index=False, sep=separator, decimal=mark)
        yield show(f"a million rows: {name}", timed(partial(read_table, path, list(frame)), repeats=1)[0])


if __name__ == "__main__":
    show_machine()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all([*parsing(), *commands(), *tables(scratch)]))
