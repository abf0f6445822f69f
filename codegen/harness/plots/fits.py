"""The data, fit, uncertainty and residuals: as curves in one coordinate, maps in two, and slices in more."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from codegen.harness.plots import figures
from codegen.harness.plots.figures import DATA, FIELD, GUIDE, MODEL, SIGNED, SPREAD, colour_bar, label
from codegen.harness.plots.scene import Channel, Grid, Scene
from codegen.harness.report.result import Fit
from derive import Error

_CURVE_POINTS, _MAP_POINTS, _SLICE_POINTS = 1500, 120, 70
_PANEL_WIDTH, _PANEL_HEIGHT = 3.6, 2.9
_BAND = 1.96


def plot_fit(fit: Fit, path: Path | str | None = None) -> Figure:
    """Draw a fit with its data, and save the picture if there is a `path`."""
    if fit.data is None or not len(fit.data.points):
        raise Error("this model was not fitted to data, so there is nothing to draw it against")
    learnt = [f"{name} = {value:.5g}" for name, value in fit.params.items() if np.isfinite(value)]
    title = ",  ".join([str(fit.operator), *learnt]) + (
        "" if fit.report.explains_data else "  (does not explain the data)"
    )
    names = fit.operator.coords, fit.operator.unknowns
    figure = draw_fit(Scene(title, *names, fit.data.points, fit.data.values, fit.predict, fit.std))
    if path is not None:
        figures.save_figure(figure, path)
    return figure


def draw_fit(scene: Scene) -> Figure:
    return {1: _curves, 2: _maps}.get(len(scene.varying), _slices)(scene)


def _curves(scene: Scene) -> Figure:
    grid, count = scene.grid(scene.varying, _CURVE_POINTS), len(scene.channels)
    columns = 1 if count == 1 else 2 if count in (2, 4) else 3
    rows = math.ceil(count / columns)
    figure = figures.new_figure(max(8, 5 * columns), 0.4 + 4.4 * rows, scene.title)
    cells = figure.add_gridspec(2 * rows, columns, height_ratios=[3, 1] * rows)
    for k, channel in enumerate(scene.channels):
        row, column = divmod(k, columns)
        above = figure.add_subplot(cells[2 * row, column])
        _curve(above, scene, grid, channel)
        below = figure.add_subplot(cells[2 * row + 1, column], sharex=above)
        _residuals(below, scene.points[:, grid.axes[0]], channel.of(scene.residuals))
        label(below, "", scene.coords[grid.axes[0]], "data − fit")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _curve(axes: Axes, scene: Scene, grid: Grid, channel: Channel) -> None:
    mean, half = channel.of(grid.mean), _BAND * _spread(grid, channel)
    _dots(axes, scene.points[:, grid.axes[0]], channel.of(scene.values), scene.data_label)
    axes.plot(grid.ticks[0], mean, color=MODEL, linewidth=1.4, label="fit")
    axes.fill_between(grid.ticks[0], mean - half, mean + half, color=MODEL, alpha=0.25, linewidth=0, label="95% band")
    label(axes, channel.name + grid.place if grid.place else "", "", channel.name)
    axes.tick_params(labelbottom=False)


def _maps(scene: Scene) -> Figure:
    grid = scene.grid(scene.varying, _MAP_POINTS)
    figure, rows = _panels(scene, 4)
    for (data, fit, spread, misfit), channel in zip(rows, scene.channels, strict=True):
        scale, residuals = _scale(scene, channel), channel.of(scene.residuals)
        _samples(data, scene, grid, channel.of(scene.values), FIELD, scale, f"{channel.name}: {scene.data_label}")
        _map(fit, scene, grid, channel.of(grid.mean), FIELD, scale, "fit")
        _uncertainty(spread, scene, grid, channel)
        _samples(misfit, scene, grid, residuals, SIGNED, figures.around_zero(residuals), "data − fit")
    return figure


def _slices(scene: Scene) -> Figure:
    first, second, *_, last = scene.varying
    grids = scene.grid((first, second), _SLICE_POINTS), scene.grid((first, last), _SLICE_POINTS)
    figure, rows = _panels(scene, 5)
    for (*slices, spread, parity, misfit), channel in zip(rows, scene.channels, strict=True):
        for axes, grid in zip(slices, grids, strict=True):
            _map(axes, scene, grid, channel.of(grid.mean), FIELD, _scale(scene, channel), channel.name)
        _uncertainty(spread, scene, grids[0], channel)
        fitted = channel.of(scene.fitted)
        if not _marked_unmeasured(parity, channel.of(scene.values)):
            _dots(parity, fitted, channel.of(scene.values))
            parity.plot(ends := [np.nanmin(fitted), np.nanmax(fitted)], ends, color=MODEL, linewidth=1)
        label(parity, f"{channel.name}: {scene.data_label}", "fit", "data")
        _residuals(misfit, fitted, channel.of(scene.residuals))
        label(misfit, "data − fit", "fit")
    return figure


def _panels(scene: Scene, columns: int) -> tuple[Figure, Sequence[Sequence[Axes]]]:
    rows = len(scene.channels)
    figure = figures.new_figure(_PANEL_WIDTH * columns, 0.5 + _PANEL_HEIGHT * rows, scene.title)
    return figure, figure.subplots(rows, columns, squeeze=False, gridspec_kw={"wspace": 0.07}).tolist()


def _scale(scene: Scene, channel: Channel) -> Normalize:
    """From the samples alone: far from them, a fit may grow so much that it would hide everything else."""
    return figures.spanning(np.concatenate([channel.of(scene.values), channel.of(scene.fitted)]))


def _spread(grid: Grid, channel: Channel) -> np.ndarray:
    """The variance of a complex field is shared between its two parts."""
    return np.abs(grid.std[:, channel.unknown]) / math.sqrt(2 if np.iscomplexobj(grid.mean) else 1)


def _uncertainty(axes: Axes, scene: Scene, grid: Grid, channel: Channel) -> None:
    spread = _spread(grid, channel)
    top = np.quantile(np.nan_to_num(spread, posinf=0), 0.98)
    _map(axes, scene, grid, spread, SPREAD, Normalize(0, top or 1), "standard deviation")


def _map(axes: Axes, scene: Scene, grid: Grid, values: np.ndarray, colours: str, scale: Normalize, title: str) -> None:
    image = np.ma.masked_invalid(values.reshape(len(grid.ticks[1]), -1))
    colour_bar(axes, axes.pcolormesh(*grid.ticks, image, cmap=colours, norm=scale, shading="auto", rasterized=True))
    _frame(axes, scene, grid, title + grid.place)


def _samples(
    axes: Axes, scene: Scene, grid: Grid, values: np.ndarray, colours: str, scale: Normalize, title: str
) -> None:
    across, up = scene.points[:, grid.axes].T
    size = np.clip(12_000 / len(values), 3, 30)
    if not _marked_unmeasured(axes, values):
        dots = axes.scatter(across, up, size, values, cmap=colours, norm=scale, linewidths=0, rasterized=True)
        colour_bar(axes, dots)
    axes.set_facecolor("#e4e4e4")  # so that a residual of zero, which is white, shows
    _frame(axes, scene, grid, title)


def _frame(axes: Axes, scene: Scene, grid: Grid, title: str) -> None:
    across, up = grid.ticks
    axes.set(xlim=(across[0], across[-1]), ylim=(up[0], up[-1]))
    label(axes, title, *(scene.coords[k] for k in grid.axes))


def _dots(axes: Axes, across: np.ndarray, up: np.ndarray, name: str = "") -> None:
    is_crowded = np.isfinite(up).sum() > 500
    size, alpha = (3, 0.5) if is_crowded else (12, 0.9)
    axes.scatter(across, up, size, color=DATA, alpha=alpha, linewidths=0, label=name, rasterized=bool(is_crowded))


def _residuals(axes: Axes, across: np.ndarray, residuals: np.ndarray) -> None:
    if _marked_unmeasured(axes, residuals):
        axes.set_yticks([])
    else:
        axes.axhline(0, color=GUIDE, linewidth=0.8)
        _dots(axes, across, residuals)


def _marked_unmeasured(axes: Axes, values: np.ndarray) -> bool:
    """Say in a panel that it has nothing to show, if so."""
    if is_empty := bool(np.isnan(values).all()):
        axes.text(0.5, 0.5, "not measured", color=DATA, ha="center", va="center", transform=axes.transAxes)
    return is_empty
