"""nullbasis compare"""

from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from codegen.cli import options, output
from codegen.destinations import check_destinations
lazy from codegen.harness import baselines
lazy from codegen.harness.baselines.figure import plot_comparison
lazy from codegen.harness.tables import read_table
lazy from derive.display.records import operator_record

Data = Annotated[
    Path | None,
    typer.Argument(metavar="[DATA.csv]", help="Without it, noisy samples of a solution are made.", show_default=False),
]
Solution = Annotated[str | None, typer.Option("--solution", help="The solution to sample. By default a random one.")]
Count = Annotated[int | None, typer.Option("--samples", help="By default 11 on a line, and otherwise 100.")]
Noise = Annotated[float, typer.Option("--noise", help="The samples' noise, as a share of the solution's peak.")]
Seeds = Annotated[int, typer.Option("--seeds", help="How many seeds to run, from --seed on.")]
Steps = Annotated[int, typer.Option("--steps", help="Steps of Adam for each baseline.")]
Width = Annotated[int, typer.Option("--width", help="Neurons of each baseline.")]
Rate = Annotated[float, typer.Option("--rate", help="Adam's learning rate.")]
PhysicsWeight = Annotated[float, typer.Option("--physics-weight", help="λ, the weight of the physics loss.")]


def compare(
    equation: options.Equation,
    data: Data = None,
    plot: options.Plot = None,
    solution: Solution = None,
    domain: options.Domain = None,
    count: Count = None,
    noise: Noise = 0.2,
    seeds: Seeds = 3,
    seed: options.Seed = 0,
    steps: Steps = 1000,
    width: Width = 64,
    rate: Rate = 0.02,
    physics_weight: PhysicsWeight = 0.1,
    settings: options.Settings = None,
    coords: options.Coords = None,
    unknowns: options.Unknowns = None,
    as_json: options.Json = False,
) -> None:
    """Train plain, physics-informed, sine and exact networks on the same samples, and tabulate their errors.

    Example: `nullbasis compare "u_xx + 0.51^2 u = 0" --plot compare.png`
    """
    check_destinations(inputs=[data], plot=plot)
    operator = options.read_operator(equation, coords, unknowns, settings, elsewhere=[solution or "", *(domain or ())])
    table = (
        read_table(data, operator.coords, lambda name: name if name in operator.unknowns else None) if data else None
    )
    for note in table.notes if table else ():
        output.remark(f"note: {note}")
    with output.progress("starting") as advance:
        comparison = baselines.compare(
            operator,
            table,
            sampling=baselines.Sampling(solution, options.read_domain(domain), count, noise),
            training=baselines.Training(width, steps, rate, physics_weight),
            seeds=range(seed, seed + seeds),
            progress=advance,
        )
    if plot:
        plot_comparison(comparison, plot)
    if as_json:
        output.say_json(operator_record(operator) | {"methods": comparison.scores(), "written": [plot] if plot else []})
    else:
        against = "held-out data" if data else "the true solution"
        spread = f"median (range) over seeds {seed} to {seed + seeds - 1}" if seeds > 1 else f"seed {seed}"
        output.say(f"{operator}\nrelative errors against {against}; {spread}\n")
        output.say(_table(comparison.scores()) + (f"\n\nwrote {plot}" if plot else ""))


def _table(scores: dict[str, dict[str, list[float]]]) -> str:
    header = ["method", *next(iter(scores.values()))]
    return output.aligned([header, *([name, *map(_cell, row.values())] for name, row in scores.items())])


def _cell(values: list[float]) -> str:
    return f"{median(values):.2g}" + (f" ({min(values):.2g} to {max(values):.2g})" if len(values) > 1 else "")
