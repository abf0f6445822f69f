"""nullbasis fit"""

import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

import typer

from codegen.cli import options, output
from codegen.destinations import NETWORK, check_destinations
from derive import Error, Operator
from derive.box import real_number
from derive.syntax.names import declared_name
lazy from codegen import harness
lazy from codegen.cli.reports import show_fit
lazy from codegen.harness.plots.fits import plot_fit
lazy from codegen.harness.report.result import FallsShort

Data = Annotated[
    Path,
    typer.Argument(metavar="DATA.csv", help="A table whose columns are named after the coordinates and unknowns."),
]
Learn = Annotated[
    list[str] | None,
    typer.Option("--learn", metavar="NAME[=LOW:HIGH]", help="Find a parameter from the data, within optional bounds."),
]
type Bounds = dict[str, tuple[float | None, float | None]]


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
    verbose: options.Verbose = False,
) -> None:
    """Fit a network that obeys an equation exactly to measurements, and say how far to trust it.

    Example: `nullbasis fit "u_t = a u_xx" rod.csv --learn a -o model.py --plot fit.png`
    """
    bounds = _read_learn(learn)
    operator = options.read_operator(equation, coords, unknowns, settings, learn=bounds)
    _check_values(operator, bounds)
    check_destinations((destination, NETWORK), inputs=[data], plot=plot)
    with output.progress("fitting") as advance, warnings.catch_warnings(action="ignore", category=FallsShort):
        result = harness.fit(operator, data, learn=bounds, seed=seed, progress=advance)
        if destination:
            result.save(destination)
        if plot:
            advance("drawing", 1)
            plot_fit(result, plot)
    show_fit(result, [destination, plot], as_json, verbose)
    if result.report.falls_short:
        raise typer.Exit(1)


def _read_learn(entries: Sequence[str] | None) -> Bounds:
    """From `k`, `k=1:100`, or `k=0:` with one end open."""
    bounds: Bounds = {}
    for entry in options.items(entries):
        name, sign, interval = entry.partition("=")
        ends = options.read_interval(name, interval if sign else ":", "--learn")
        low, high = (real_number(end) if end.strip() else None for end in ends)
        bounds[declared_name(name.strip())] = low, high
    return bounds


def _check_values(operator: Operator, learnt: Collection[str]) -> None:
    """The commonest slip, refused in the command's own terms and before torch is loaded."""
    free = [parameter.name for parameter in operator.parameters]
    if set(learnt) < set(free):
        name = next(name for name in free if name not in learnt)
        raise Error(f"{name} has no value; give one with --set {name}=..., or find it with --learn {name}")
