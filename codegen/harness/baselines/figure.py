"""The paper's Figure 1: convergence on the left, and the solutions on the right."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from codegen.harness.baselines.comparison import Comparison, predict
from codegen.harness.plots.figures import DATA, GUIDE, label, new_figure, save_figure

_STYLES = (("#1f6fb4", "-"), ("#2a9d55", "-"), ("#8e5bb5", "--"), ("#e69f00", "-."), ("#d62728", "-"))
"""Blue for plain, green for informed and red for exact are the paper's colours."""


def plot_comparison(comparison: Comparison, path: Path | str | None = None) -> Figure:
    """Of the first seed. With several coordinates the solutions are shown along the last, through the middle."""
    figure = new_figure(11, 4.6, str(comparison.operator))
    left, right = figure.subplots(1, 2)
    _convergence(left, comparison)
    _solutions(right, comparison)
    figure.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=4, fontsize=9, frameon=False)
    if path:
        save_figure(figure, path)
    return figure


def _convergence(axes: Axes, comparison: Comparison) -> None:
    label(axes, "convergence (the exact network takes one linear solve)", "step", "data loss")
    steps = max(len(runs[0].losses) for runs in comparison.runs.values())
    for runs, (colour, dashes) in zip(comparison.runs.values(), _STYLES, strict=True):
        axes.plot(np.broadcast_to(runs[0].losses, steps), dashes, color=colour, linewidth=1)
    axes.set_yscale("log")
    # A network that interpolates the noise falls to rounding error, and would flatten the other curves.
    finals = [runs[0].losses[-1] for runs in comparison.runs.values()]
    axes.set_ylim(bottom=max(axes.get_ylim()[0], min(finals[-1] / 1e4, np.nanmedian(finals) / 10)))


def _solutions(axes: Axes, comparison: Comparison) -> None:
    operator, task = comparison.operator, comparison.tasks[0]
    unknown = int(np.argmin(np.isnan(task.train.values).all(axis=0)))
    near, far = np.r_[task.train.points, task.inside.points], task.beyond.points[:, -1].max()
    line = np.tile((near.min(axis=0) + near.max(axis=0)) / 2, (400, 1))
    line[:, -1] = along = np.linspace(near[:, -1].min(), far, len(line))
    axes.axvspan(near[:, -1].max(), far, color=GUIDE, alpha=0.15, linewidth=0, label="extrapolation")
    if task.truth:
        axes.plot(along, task.truth(line)[:, unknown].real, ":", color=DATA, label="true solution", zorder=4)
    if len(operator.coords) == 1:
        size = 5 if len(task.train.points) < 50 else 2
        axes.plot(
            task.train.points, task.train.values[:, unknown].real, "o", color=DATA, ms=size, label="samples", zorder=5
        )
        if not task.truth:
            axes.plot(
                task.beyond.points, task.beyond.values[:, unknown].real, "o", color=GUIDE, ms=size, label="held out"
            )
    curves = {name: predict(runs[0].model, line)[:, unknown].real for name, runs in comparison.runs.items()}
    shown = np.concatenate([[*curves.values()][-1], *(np.ravel(drawn.get_ydata()) for drawn in axes.lines)])
    for (name, curve), (colour, dashes) in zip(curves.items(), _STYLES, strict=True):
        axes.plot(along, curve, dashes, color=colour, label=name)
    low, high = np.nanmin(shown), np.nanmax(shown)
    axes.set(xlim=(along[0], far), ylim=(low - (margin := (high - low) / 3 or 1), high + margin))
    fixed = ", ".join(f"{name} = {value:.3g}" for name, value in zip(operator.coords[:-1], line[0], strict=False))
    name = "Re " * np.iscomplexobj(task.train.values) + operator.unknowns[unknown]
    label(axes, f"solutions at {fixed}" if fixed else "solutions", operator.coords[-1], name)
