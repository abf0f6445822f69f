"""nullbasis verify"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from codegen.cli import options, output
from codegen.files import read_text
from derive import Error
lazy from derive.verification import records
lazy from derive.verification.verify import verify as judge

LARGEST_PROOF = 10_000_000
"""Bytes in a saved proof."""

Equation = Annotated[
    str | None, typer.Argument(metavar="EQUATION", help="In quotes. Leave it out with `--proof`.", show_default=False)
]
Kernel = Annotated[
    str | None, typer.Option("--kernel", metavar="K", help="k(x, x'), or for a system a matrix `[[a, b], [c, d]]`.")
]
Activation = Annotated[
    str | None, typer.Option("--activation", metavar="H", help="A neuron, which must hold for all its weights.")
]
Proof = Annotated[
    Path | None,
    typer.Option("--proof", metavar="FILE", help="Check again what `verify --json` or `derive --json` printed."),
]
Seconds = Annotated[float, typer.Option("--seconds", help="What is open after this much time stays undecided.")]


def verify(
    equation: Equation = None,
    kernel: Kernel = None,
    activation: Activation = None,
    proof: Proof = None,
    domain: options.Domain = None,
    seconds: Seconds = 10,
    settings: options.Settings = None,
    coords: options.Coords = None,
    unknowns: options.Unknowns = None,
    as_json: options.Json = False,
) -> None:
    """Prove or refute that a kernel or an activation obeys an equation.

    Example: `nullbasis verify "u_xx + nu^2 u = 0" --kernel "cos(nu (x - x'))"`
    """

    result: records.Verdict | records.Recheck
    if proof and not any((equation, kernel, activation, domain, settings, coords, unknowns)):
        result = records.recheck(_load(proof), seconds)
    elif equation is not None and not proof:
        operator = options.read_operator(
            equation, coords, unknowns, settings, elsewhere=[kernel or activation or "", *(domain or ())]
        )
        spans = options.read_domain(domain)
        result = judge(operator, kernel=kernel, activation=activation, domain=spans, seconds=seconds)
    else:
        raise Error("give an equation with --kernel or --activation, or else a saved proof alone with --proof")
    if as_json:
        output.say_json(records.record(result))
    else:
        output.say(str(result))
    raise typer.Exit(0 if result else 1)


def _load(path: Path) -> Any:
    content = read_text(path, LARGEST_PROOF, "that is more than any saved proof, so check the file's name")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as fault:
        raise Error(f"{path} is not JSON ({fault}); save a proof with `nullbasis verify ... --json`") from None
