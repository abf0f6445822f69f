"""Pictures of spectra, and of trained networks beside their prediction."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from codegen.diagnostics.advice import WANTED
from codegen.diagnostics.diagnosis import Diagnosis
from codegen.diagnostics.spectrum import RESOLUTION, Spectrum
from codegen.diagnostics.training import Training
from codegen.harness.plots.figures import DATA, GUIDE, MODEL, label, new_figure

_LONGEST_LABEL = 48
_SMALLEST_SHARE = 1e-10
_ETA_FACTORS = np.geomspace(1e-3, 1e7, 101)


def plot_spectra(diagnoses: Sequence[Diagnosis]) -> Figure:
    """For each kernel: how far each mode is learnt, where the source lies among them, and what eta would change."""
    figure = new_figure(12, 4 + 0.1 * len(diagnoses), str(diagnoses[0].regression.problem.operator))
    eigenvalues, alignment, residual = figure.subplots(1, 3)
    for k, diagnosis in enumerate(diagnoses):
        style = {"color": DATA if diagnosis.is_exact else f"C{k}", "linestyle": "--" if diagnosis.is_exact else "-"}
        _draw_modes(eigenvalues, alignment, diagnosis.spectrum, style | {"label": _legend(diagnosis)})
        _draw_residuals(residual, diagnosis.spectrum, style)
    _finish(eigenvalues, "Spectrum: modes above the line are learnt", "mode", "eta × eigenvalue", 1)
    _finish(alignment, "Alignment: the source beyond each mode", "mode", "share of the squared source", WANTED**2)
    _finish(residual, "Residual: the dot is this eta, the line 1%", "eta (exact kernel: eta_boundary)", "√Q", WANTED)
    residual.set_ylim(WANTED**2 / 2, 2)
    for text in figure.legend(loc="outside lower center", ncols=3, fontsize=9, frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def _draw_modes(eigenvalues: Axes, alignment: Axes, spectrum: Spectrum, style: dict) -> None:
    resolved = spectrum.eigenvalues > RESOLUTION * spectrum.eigenvalues.max(initial=0)
    modes = np.flatnonzero(resolved) + 1
    (line,) = eigenvalues.plot(modes, spectrum.eta * spectrum.eigenvalues[resolved], marker=".", markersize=4, **style)
    beyond = np.maximum(1 - spectrum.alignment[resolved], _SMALLEST_SHARE)
    alignment.plot(modes, beyond, marker=".", markersize=4, color=line.get_color(), linestyle=line.get_linestyle())


def _draw_residuals(axes: Axes, spectrum: Spectrum, style: dict) -> None:
    etas = spectrum.eta * _ETA_FACTORS
    axes.plot(etas, np.sqrt([spectrum.q_at(eta) for eta in etas]), **style)
    axes.plot(spectrum.eta, np.sqrt(spectrum.q), "o", color=style["color"])


def _finish(axes: Axes, title: str, horizontal: str, vertical: str, level: float) -> None:
    label(axes, title, horizontal, vertical)
    axes.axhline(level, color=GUIDE, linewidth=1, zorder=0)
    axes.set(xscale="log", yscale="log")


def _legend(diagnosis: Diagnosis) -> str:
    name = diagnosis.label if len(diagnosis.label) <= _LONGEST_LABEL else diagnosis.label[: _LONGEST_LABEL - 3] + "..."
    return name + " (on the conditions)" * diagnosis.is_exact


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
