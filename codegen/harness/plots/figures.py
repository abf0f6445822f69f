"""What every picture shares: the figure, its colours, maps with their colour bars, and saving."""

import io
import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from codegen.files import write_atomically

DATA, MODEL, GUIDE = "#333333", "#1f6fb4", "#999999"
FIELD, SPREAD, SIGNED = "viridis", "magma_r", "RdBu_r"
"""Colour maps for a field, for its uncertainty, and for what scatters around zero."""

_DOTS_PER_INCH = 130
_CHARACTERS_PER_INCH = 11


def new_figure(width: float, height: float, title: str = "") -> Figure:
    """Sizes are in inches. The title is shown as it is, never as mathematics."""
    figure = Figure(figsize=(width, height), layout="constrained")
    if title:
        lines = textwrap.wrap(title, int(width * _CHARACTERS_PER_INCH), max_lines=2, placeholder=" ...")
        figure.suptitle("\n".join(lines), fontsize=11, parse_math=False)
    return figure


def label(axes: Axes, title: str = "", horizontal: str = "", vertical: str = "") -> None:
    axes.set_title(title, fontsize=10, parse_math=False)
    axes.set_xlabel(horizontal, parse_math=False)
    axes.set_ylabel(vertical, parse_math=False)
    axes.tick_params(labelsize=8)
    axes.locator_params(nbins=5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_offset_text().set_fontsize(8)


def colour_bar(axes: Axes, shown: ScalarMappable) -> None:
    bar = axes.figure.colorbar(shown, cax=axes.inset_axes((1.04, 0, 0.05, 1)))
    bar.ax.tick_params(labelsize=8)
    bar.ax.yaxis.get_offset_text().set(fontsize=8, horizontalalignment="left")


def spanning(values: np.ndarray) -> Normalize:
    finite = values[np.isfinite(values)]
    return Normalize(finite.min(), finite.max()) if finite.size else Normalize(0, 1)


def around_zero(values: np.ndarray) -> Normalize:
    size = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    return Normalize(-size, size)


def save_figure(figure: Figure, path: Path | str) -> None:
    """In the format that the name ends in."""
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower() or "png", dpi=_DOTS_PER_INCH)
    write_atomically(Path(path), picture.getvalue())
