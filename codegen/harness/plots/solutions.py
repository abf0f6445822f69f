"""A solution on its domain, beside the misfit of each condition along the boundary."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from codegen.geometry import Domain, Nodes, Piece
from codegen.harness.plots.figures import DATA, FIELD, GUIDE, MODEL, colour_bar, label, new_figure, save_figure
from codegen.harness.problem import Condition, ProblemSource, read_problem
from codegen.harness.report.result import Fit
from derive.operator import Orders, repeated
from derive.syntax import read_number

_PIXELS = 160
_MISFIT_POINTS = 200
_MOST_PANELS = 6
_LEGEND_CHARACTERS = 44
_PARTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"Re ": np.real, "Im ": np.imag}


def plot_solution(fit: Fit, problem: ProblemSource, path: Path | str | None = None) -> Figure:
    """In more than two coordinates, the picture is a cut through the middle of the domain, at the last time."""
    stated = read_problem(problem).with_values({name: read_number(value) for name, value in fit.params.items()})
    domain = stated.domain
    points, cut = _grid(domain)
    inside = domain.contains(points)
    found = fit.predict(points[inside])
    values = np.full((len(points), found.shape[1]), np.nan * (1 + 1j) if np.iscomplexobj(found) else np.nan)
    values[inside] = found
    parts = _PARTS if np.iscomplexobj(values) else {"": np.real}
    names = fit.operator.unknowns
    panels = [(f"{p}{name}{cut}", part(values[:, k])) for k, name in enumerate(names) for p, part in parts.items()]
    panels = panels[:_MOST_PANELS]
    figure = new_figure(4.2 * len(panels) + 5, 4.4, f"{fit.operator}    (estimated error {fit.report.error:.1e})")
    *fields, misfit = figure.subplots(1, len(panels) + 1, squeeze=False)[0]
    for axes, (title, shown) in zip(fields, panels, strict=True):
        _draw_field(axes, domain, points, shown)
        label(axes, title, domain.coords[0], domain.coords[1] if len(domain.coords) > 1 else "")
    _draw_misfit(misfit, fit, stated.conditions)
    if path is not None:
        save_figure(figure, path)
    return figure


def _grid(domain: Domain) -> tuple[np.ndarray, str]:
    """Over the first two coordinates, and where the others are held."""
    count = _PIXELS if len(domain.coords) > 1 else 12 * _PIXELS
    lines = [np.linspace(*span, count) for span in domain.box[:2]]
    held = {k: span[1] if k == domain.time_axis else np.mean(span) for k, span in enumerate(domain.box) if k > 1}
    grids: tuple[np.ndarray, ...] = np.meshgrid(*lines, *([value] for value in held.values()))
    cut = ", ".join(f"{domain.coords[k]} = {value:g}" for k, value in held.items())
    return np.column_stack([grid.ravel() for grid in grids]), cut and f" at {cut}"


def _draw_field(axes: Axes, domain: Domain, points: np.ndarray, values: np.ndarray) -> None:
    if len(domain.coords) == 1:
        axes.plot(points[:, 0], values, color=MODEL)
        return
    x, y, image = (part.reshape(_PIXELS, _PIXELS) for part in (points[:, 0], points[:, 1], values))
    colour_bar(axes, axes.pcolormesh(x, y, image, cmap=FIELD, rasterized=True))
    if domain.section and domain.section.axes == (0, 1):
        for face in domain.section.faces:
            axes.plot(*face.at(np.linspace(0, 1, _MISFIT_POINTS)).points.T, color=DATA, linewidth=1.6)
    if domain.time_axis not in (0, 1) and 1 / 4 < domain.extent[0] / domain.extent[1] < 4:
        axes.set_aspect("equal")


def _draw_misfit(axes: Axes, fit: Fit, conditions: tuple[Condition, ...]) -> None:
    def jets(points: np.ndarray, orders: Orders) -> np.ndarray:
        path = repeated(fit.operator.coords, orders)
        with torch.no_grad():
            inputs = torch.tensor(points).to(next(fit.model.buffers()))
            return fit.model.derivative(inputs, *path).cpu().numpy()[:, None]

    first = 0
    for condition in conditions:
        misses, places = [], []
        for k, piece in enumerate(condition.pieces, first):
            rows = condition.rows(_along(piece))
            misses.append(abs(rows.apply(jets)[:, 0] - rows.values))
            places.append(k + (np.arange(len(rows)) + 0.5) / len(rows))
            axes.axvline(k, color=GUIDE, linewidth=0.4)
        first += len(condition.pieces)
        text = (
            condition.text
            if len(condition.text) <= _LEGEND_CHARACTERS
            else f"{condition.text[:20]} ... {condition.text[-20:]}"
        )
        shown = np.concatenate(misses)
        shown = np.where(shown > 0, shown, np.nan) if shown.any() else shown + np.finfo(float).eps
        axes.plot(
            np.concatenate(places), shown, ".", markersize=2 if len(shown) > 8 else 8, label=text.replace("$", r"\$")
        )
    label(axes, "misfit of the conditions", "along each piece of the boundary")
    axes.set(yscale="log", xticks=[], xlim=(0, max(first, 1)))
    if conditions:
        axes.legend(fontsize=7, loc="upper center", bbox_to_anchor=(0.5, -0.08), frameon=False)


def _along(piece: Piece) -> Nodes:
    if piece.line:
        return piece.at((np.arange(_MISFIT_POINTS) + 0.5) / _MISFIT_POINTS)
    return piece.sample(_MISFIT_POINTS, np.random.default_rng(0))
