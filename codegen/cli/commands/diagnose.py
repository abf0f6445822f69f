"""nullbasis diagnose"""

from pathlib import Path
from typing import Annotated, Any

import typer

from codegen.cli import options, output
from codegen.cli.priors import Priors, read_priors
from codegen.destinations import check_destinations
from derive import Error
lazy from codegen.diagnostics import rank
lazy from codegen.diagnostics import settings as checks
lazy from codegen.diagnostics.advice import WANTED
lazy from codegen.diagnostics.losses import boundary_measure
lazy from codegen.diagnostics.plots import plot_spectra
lazy from codegen.diagnostics.ranking import Entry, Ranking
lazy from codegen.harness.plots.figures import save_figure
lazy from codegen.harness.problem import read_problem

Problem = Annotated[Path, typer.Argument(metavar="PROBLEM.toml", help="As `solve` reads it.", show_default=False)]
Kernels = Annotated[
    list[str] | None, typer.Option("--kernel", metavar="K", help="A kernel, such as `exp(-(x - x')^2)`. Repeatable.")
]
Activations = Annotated[
    list[str] | None,
    typer.Option("--activation", metavar="H", help="A name such as `tanh`, or a neuron with its weights. Repeatable."),
]
Eta = Annotated[
    str | None,
    typer.Option(
        "--eta", metavar="NUMBER", help="The weight of the equation's integral in the loss. By default 10^4 / |domain|."
    ),
]
EtaBoundary = Annotated[
    str | None,
    typer.Option("--eta-boundary", metavar="NUMBER", help="The same for the conditions. By default 10^4 / |boundary|."),
]

_USUAL_WEIGHT = 1e4
"""A hundred points with a noise of 0.1."""


def diagnose(
    problem: Problem,
    kernels: Kernels = None,
    activations: Activations = None,
    priors: Priors = None,
    eta: Eta = None,
    eta_boundary: EtaBoundary = None,
    plot: options.Plot = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Predict what a physics-informed network will learn of a problem, and say what to change.

    Example: `nullbasis diagnose problem.toml --activation tanh --activation sin --plot spectrum.png`
    """
    if not (kernels or activations):
        raise Error('name what to diagnose, such as `--activation tanh` or `--kernel "exp(-(x - x\')^2)"`')
    check_destinations(inputs=[problem], plot=plot)
    laws = read_priors(priors)

    known = read_problem(problem, params=options.read_assignments(settings))
    inside = checks.positive("--eta", eta or _USUAL_WEIGHT / known.domain.measure)
    outside = checks.positive("--eta-boundary", eta_boundary or _USUAL_WEIGHT / boundary_measure(known))
    with output.progress("diagnosing"):
        ranking = rank(
            known, kernels=kernels or [], activations=activations or [], priors=laws, eta=inside, eta_boundary=outside
        )
        advice = ranking.advice
    if plot:
        _draw(ranking, plot)
    if as_json:
        record = {"eta": inside, "eta_boundary": outside, "ranking": list(map(_record, ranking.entries))}
        output.say_json(record | {"refused": ranking.refused, "advice": advice, "plot": plot})
        return
    output.say(f"eta = {inside:.3g}, eta_boundary = {outside:.3g}\n\n{output.aligned(ranking.table())}\n")
    output.say("\n".join([*ranking.omissions, advice]))


def _draw(ranking: Ranking, path: Path) -> None:

    save_figure(plot_spectra([entry.diagnosis for entry in ranking.entries]), path)
    output.remark(f"wrote {path}")


def _record(entry: Entry) -> dict[str, Any]:

    diagnosis = entry.diagnosis
    return {
        "kernel": diagnosis.label,
        "exact": diagnosis.is_exact,
        "error": entry.error,
        "loss_left": diagnosis.loss_left,
        "q": diagnosis.q,
        "q_conditions": diagnosis.boundary.q,
        "modes_learnt": diagnosis.spectrum.modes_learnt,
        "eta_needed": diagnosis.eta_for(WANTED),
        "quadrature_error": diagnosis.quadrature_error,
        "eigenvalues": diagnosis.eigenvalues,
        "alignment": diagnosis.alignment,
    }
