"""nullbasis fit"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from codegen.cli import options, output
from codegen.cli.destinations import check_destinations
from derive import Error, Operator
from derive.box import real_number
from derive.syntax.names import declared_name

Data = Annotated[
    Path,
    typer.Argument(metavar="DATA.csv", help="A table whose columns are named after the coordinates and unknowns."),
]
Learn = Annotated[
    list[str] | None,
    typer.Option("--learn", metavar="NAME[=LOW:HIGH]", help="Find a parameter from the data, within optional bounds."),
]
Bounds = dict[str, tuple[float, float] | None]


def fit(
    equation: options.Equation,
    data: Data,
    learn: Learn = None,
    destination: options.ModelOutput = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    coords: options.Coords = None,
    unknowns: options.Unknowns = None,
    as_json: options.Json = False,
) -> None:
    """Fit a network that obeys an equation exactly to measurements, and say how far to trust it.

    Example: `nullbasis fit "u_t = a u_xx" rod.csv --learn a -o model.py --plot fit.png`
    """
    operator = options.read_operator(equation, coords, unknowns, settings)
    bounds = _read_learn(learn, operator)
    check_destinations([destination], [data], plot)
    with output.progress("fitting") as advance:
        from codegen import harness
        from codegen.cli.reports import show_fit

        result = harness.fit(operator, data, learn=bounds, seed=seed, progress=advance)
        if destination:
            result.save(destination)
        if plot:
            from codegen.harness.plots.fits import plot_fit

            advance("drawing", 1)
            plot_fit(result, plot)
    show_fit(result, [destination, plot], as_json)


def _read_learn(entries: Sequence[str] | None, operator: Operator) -> Bounds:
    """Checked here too, so that a slip is refused before torch is loaded, and in the command's own terms."""
    bounds: Bounds = {}
    for entry in options.items(entries):
        name, sign, interval = entry.partition("=")
        ends = [real_number(end) for end in options.read_interval(name, interval, "--learn")] if sign else None
        bounds[declared_name(name.strip())] = (ends[0], ends[1]) if ends else None
    free = [parameter.name for parameter in operator.parameters]
    for name in bounds:
        if name in operator.values:
            raise Error(f"{name} is both set and learnt; keep one of --set and --learn")
        if name not in free:
            raise Error(
                f"the equation has no parameter {name} to learn; its free ones are: {', '.join(free) or 'none'}"
            )
    if missing := [name for name in free if name not in bounds]:
        raise Error(
            f"{missing[0]} has no value; give one with --set {missing[0]}=..., or find it with --learn {missing[0]}"
        )
    return bounds
