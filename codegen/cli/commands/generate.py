"""nullbasis generate"""

import os
from pathlib import Path
from typing import Annotated

import typer

from codegen.cli import options, output
from codegen.destinations import HARNESS, NETWORK, check_destinations
from derive import Error
lazy import codegen
lazy from codegen.emit.harness import harness_source
lazy from codegen.emit.methods import parameter_names
lazy from codegen.files import write_atomically
lazy from derive.display.records import operator_record
lazy from derive.driver import activations

Destination = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="NETWORK.py", help="The file to write. By default the source is printed."),
]
Width = Annotated[int, typer.Option("--width", min=1, help="The number of neurons. A finite basis may need fewer.")]
Families = Annotated[
    list[str] | None,
    typer.Option("--family", metavar="NAME", help="Use this family or group from `derive --all`. Repeatable."),
]
Harness = Annotated[
    Path | None,
    typer.Option("--harness", metavar="TRAIN.py", help="Also write a script that trains and checks the network."),
]


def generate(
    equation: options.Equation,
    destination: Destination = None,
    harness: Harness = None,
    width: Width = 64,
    domain: options.Domain = None,
    families: Families = None,
    ridge: options.Ridge = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    coords: options.Coords = None,
    unknowns: options.Unknowns = None,
    as_json: options.Json = False,
) -> None:
    """Write a standalone PyTorch network that obeys an equation exactly, whatever its weights.

    Example: `nullbasis generate "u_t = 0.1 u_xx" --domain x=0:1,t=0:1 -o network.py`
    """

    if harness and not destination:
        raise Error("the harness loads the network from its file, so name that too: -o network.py")
    check_destinations((destination, NETWORK), (harness, HARNESS))
    operator = options.read_operator(equation, coords, unknowns, settings, elsewhere=domain)
    spans = options.read_domain(domain)
    derivation = activations(operator, domain=spans, ridge=ridge)
    source = codegen.source(derivation, width=width, domain=spans, seed=seed, families=families or None)
    files = {destination: source} if destination else {}
    if harness and destination:
        way = Path(os.path.relpath(destination.resolve(), harness.resolve().parent)).as_posix()
        files[harness] = harness_source(derivation, way, domain=spans, families=families or None, seed=seed)
    for path, text in files.items():
        write_atomically(path, text)
    if as_json:
        result = {"written": list(files)} if destination else {"source": source}
        output.say_json(operator_record(operator) | {"status": derivation.status} | result)
    elif destination:
        arguments = ", ".join(f"{name}=..." for name in parameter_names(operator).values())
        mapping = f"({', '.join(operator.coords)}) to ({', '.join(operator.unknowns)})"
        output.say(f"wrote {destination}: Network({arguments}) maps {mapping}; {derivation.status} for {operator}")
        if harness:
            output.say(f"wrote {harness}: run `python {harness} [data.csv]`, or `pytest {harness}`")
    else:
        output.say(source.rstrip("\n"))
