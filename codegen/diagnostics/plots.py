"""Pictures of spectra, and of trained networks beside their prediction."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from codegen.diagnostics.advice import WANTED
from codegen.diagnostics.diagnosis import Diagnosis
from codegen.diagnostics.spectrum import RESOLUTION, Spectrum
from codegen.diagnostics.training import Training
from codegen.harness.plots.figures import DATA, GUIDE, MODEL, label, new_figure

_LONGEST_LABEL = 48
_SMALLEST_SHARE = 1e-10
_ETA_FACTORS = np.geomspace(1e-3, 1e7, 101)


def plot_spectra(diagnoses: Sequence[Diagnosis]) -> Figure:
    """How far each mode is learnt, where the target lies among the modes, and what another eta would change.

    The upper row is the equation's, and the lower the conditions'.
    """
    figure = new_figure(12, 7 + 0.1 * len(diagnoses), str(diagnoses[0].regression.problem.operator))
    upper, lower = figure.subplots(2, 3)
    lines = []
    for k, diagnosis in enumerate(diagnoses):
        colour = DATA if diagnosis.is_exact else f"C{k}"
        _draw(upper, diagnosis.interior, colour)
        _draw(lower, diagnosis.boundary, colour)
        lines.append(Line2D([], [], color=colour, label=_legend(diagnosis)))
    _finish(upper, "The equation", "eta", "source")
    _finish(lower, "The conditions", "eta_boundary", "boundary data")
    for text in figure.legend(handles=lines, loc="outside lower center", ncols=3, frameon=False).get_texts():
        text.set(parse_math=False, fontsize=9)
    return figure


def _draw(row: Sequence[Axes], spectrum: Spectrum, colour: str) -> None:
    resolved = spectrum.eigenvalues > RESOLUTION * spectrum.eigenvalues.max(initial=0)
    if not resolved.any():
        return
    modes, etas = np.flatnonzero(resolved) + 1, spectrum.eta * _ETA_FACTORS
    row[0].plot(modes, spectrum.eta * spectrum.eigenvalues[resolved], ".-", markersize=4, color=colour)
    beyond = np.maximum(1 - spectrum.alignment[resolved], _SMALLEST_SHARE)
    row[1].plot(modes, _above(beyond, _SMALLEST_SHARE), ".-", markersize=4, color=colour)
    shares = np.array([spectrum.q_at(eta) for eta in etas])
    row[2].plot(etas, np.sqrt(_above(shares, min(_SMALLEST_SHARE, spectrum.q / 2))), color=colour)
    row[2].plot(spectrum.eta, np.sqrt(spectrum.q), "o", color=colour)


def _above(values: np.ndarray, floor: float) -> np.ndarray:
    """The curve ends where it first reaches the floor."""
    return np.where(np.append(True, values[:-1] > floor), values, np.nan)


def _finish(row: Sequence[Axes], part: str, eta: str, target: str) -> None:
    label(row[0], f"{part}: modes above the line are learnt", "mode", f"{eta} × eigenvalue")
    label(row[1], f"Alignment: {target} beyond each mode", "mode", "share of the squared norm")
    label(row[2], "Residual: now (dot), and at 1% (line)", eta, "√Q")
    for axes, level in zip(row, (1, WANTED**2, WANTED), strict=True):
        axes.axhline(level, color=GUIDE, linewidth=1, zorder=0)
        axes.set(xscale="log", yscale="log")
    for axes in row[:2]:
        axes.set_xlim(0.8, max(12, axes.get_xlim()[1]))
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())


def _legend(diagnosis: Diagnosis) -> str:
    return diagnosis.label if len(diagnosis.label) <= _LONGEST_LABEL else diagnosis.label[: _LONGEST_LABEL - 3] + "..."


def plot_training(training: Training) -> Figure:
    """The first unknown, against the coordinate along which the points spread most."""
    diagnosis, points = training.diagnosis, training.points
    operator = diagnosis.regression.problem.operator
    axis = int((np.ptp(points, axis=0) / diagnosis.regression.problem.domain.extent).argmax())
    order = points[:, axis].argsort()
    parts = points[:, axis:], diagnosis.predict(points), diagnosis.std(points), training.mean, training.std
    x, predicted, spread, measured, scatter = (part[order, 0] for part in parts)
    figure = new_figure(10, 3.8, f"{operator}, learnt by {diagnosis.label}")
    means, spreads = figure.subplots(1, 2)
    means.plot(x, predicted, color=MODEL, label="predicted")
    means.errorbar(x, measured, 2 * training.standard_error[order, 0], fmt=".", color=DATA, label="trained, ± 2 s.e.")
    spreads.plot(x, spread, color=MODEL)
    spreads.plot(x, scatter, ".", color=DATA)
    agreement = f"Average: {training.disagreement:.1%} apart, with a sampling error of {training.sampling_error:.1%}"
    label(means, agreement, operator.coords[axis], operator.unknowns[0])
    label(spreads, "Spread between networks", operator.coords[axis], "standard deviation")
    means.legend(fontsize=9, frameon=False)
    return figure
