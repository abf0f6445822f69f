"""nullbasis solve"""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from codegen.cli import options, output
from codegen.destinations import NETWORK, check_destinations
lazy from codegen import harness
lazy from codegen.cli.reports import show_fit
lazy from codegen.harness.plots.solutions import plot_solution
lazy from codegen.harness.problem import read_problem
lazy from codegen.harness.report.result import FallsShort

ProblemFile = Annotated[
    Path, typer.Argument(metavar="PROBLEM.toml", help="The equation, its domain and its conditions.")
]
Tolerance = Annotated[
    float | None,
    typer.Option("--tolerance", metavar="ERROR", help="Stop at this relative error, and fail if it is not reached."),
]


def solve(
    problem: ProblemFile,
    destination: options.ModelOutput = None,
    plot: options.Plot = None,
    tolerance: Tolerance = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Solve a boundary or initial value problem, and estimate the error. Exits with 1 if the result falls short.

    Example: `nullbasis solve rod.toml -o model.py --plot solution.png`
    """
    params = options.read_assignments(settings)
    check_destinations((destination, NETWORK), inputs=[problem], plot=plot)
    with output.progress("solving") as advance, warnings.catch_warnings(action="ignore", category=FallsShort):
        stated = read_problem(problem, params=params, tolerance=tolerance)
        result = harness.solve(stated, seed=seed, progress=advance)
        if destination:
            result.save(destination)
        if plot:
            advance("drawing", 1)
            plot_solution(result, stated, plot)
    show_fit(result, [destination, plot], as_json, verbose)
    if not result.report.explains_data:
        raise typer.Exit(1)
