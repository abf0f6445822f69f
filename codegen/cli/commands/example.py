"""nullbasis example"""

from pathlib import Path
from typing import Annotated

import typer
lazy import numpy as np

from codegen.cli import options, output
from derive import Error
lazy from codegen.cli.commands.fit import fit
lazy from codegen.files import write_atomically

EQUATION = "u_t = a u_xx"
DIFFUSIVITY, NOISE, SAMPLES = "0.1", 0.01, 300

_PROBLEM = f"""\
# A rod of length 1 whose ends are held at zero. rod.csv holds noisy samples of its solution.
equation = "{EQUATION}"
params = {{ a = {DIFFUSIVITY} }}
conditions = ["u = sin(pi x) + sin(3 pi x)/2 at t = 0", "u = 0 on boundary"]

[domain]
x = [0, 1]
t = [0, 1]
"""

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to put the example's files.")]


def example(
    folder: Folder = Path("nullbasis-example"), settings: options.Settings = None, as_json: options.Json = False
) -> None:
    """Run the main job on synthetic data: find a cooling rod's diffusivity, and save and draw the trained network."""

    data, problem, model, picture = (folder / name for name in ("rod.csv", "rod.toml", "model.py", "fit.png"))
    inputs = {data: _samples(), problem: _PROBLEM}
    if any(path.exists() for path in (*inputs, model, picture)) and not _are_unchanged(inputs):
        raise Error(f"{folder} holds files that the example would overwrite; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in inputs.items():
        write_atomically(path, text)
    learn = [] if settings else ["a"]
    flags = " ".join([*(f"--learn {name}" for name in learn), *(f"--set {setting}" for setting in settings or ())])
    output.remark(f"wrote {data}: {SAMPLES} synthetic samples, made with a = {DIFFUSIVITY} and noise {NOISE}\n")
    output.remark(f'$ nullbasis fit "{EQUATION}" {data} {flags} -o {model} --plot {picture}')
    fit(EQUATION, data, learn, destination=model, plot=picture, settings=settings, as_json=as_json)
    steps = [f'derive "{EQUATION}"', f"predict {model} {data} --std", f"solve {problem}"]
    output.remark("\nTry next:\n" + "\n".join(f"  nullbasis {step}" for step in steps))


def _samples() -> str:

    generator = np.random.default_rng(0)
    x, t = generator.random((2, SAMPLES))
    modes = [np.sin(n * np.pi * x) * np.exp(-float(DIFFUSIVITY) * (n * np.pi) ** 2 * t) for n in (1, 3)]
    u = modes[0] + modes[1] / 2 + generator.normal(0, NOISE, SAMPLES)
    return "x,t,u\n" + "".join("{:.5f},{:.5f},{:.4f}\n".format(*row) for row in zip(x, t, u, strict=True))


def _are_unchanged(files: dict[Path, str]) -> bool:
    return all(path.is_file() and path.read_bytes() == text.encode() for path, text in files.items())
