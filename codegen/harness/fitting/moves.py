"""The steps from one design to its neighbours."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from codegen.harness.fitting.design import Design
from derive.priors import Normal, length

MOST_WIDTH = 2048
DEEPEST = 36.0
"""A taper of e^-36 reaches rounding error."""
_STEP = 1.35

type Move = Callable[[Design], Design]


def moves(design: Design, extent: np.ndarray) -> Iterator[Move]:
    """The likeliest first. `extent` is that of the data along each coordinate."""
    yield from _single_faces(design)
    axes = _separate_lengths(design, extent)
    level = np.where(axes, extent / np.exp(np.log(extent[axes]).mean()), 1) if axes.any() else np.ones(1)
    if level.max() > 1.1:  # One length in the coordinates' own units, as in an isotropic medium.
        yield partial(replace, stretch=tuple(level.tolist()))
    if design.has_scale:
        yield extended
    yield wider
    if design.has_scale:
        yield lambda d: replace(d, bandwidth=d.bandwidth * _STEP)
        yield lambda d: replace(d, bandwidth=max(d.bandwidth / _STEP, 0.5))
    if design.has_taper:
        yield lambda d: replace(d, tail=max(d.tail / 2, 0.5))
        yield lambda d: replace(d, depth=max(d.depth / 1.5, 1))
        yield lambda d: replace(d, depth=min(d.depth * 1.5, DEEPEST))
        yield lambda d: replace(d, tail=min(d.tail * 2, 2))
    for axis, factor in product(np.flatnonzero(axes), (0.5, 2)):
        yield partial(_stretch, np.where(np.arange(len(extent)) == axis, factor, 1.0))


def extended(design: Design) -> Design:
    """The same taper, followed to higher frequencies."""
    return replace(design, bandwidth=design.bandwidth * _STEP, depth=min(design.depth * _STEP**design.tail, DEEPEST))


def wider(design: Design) -> Design:
    return replace(design, width=min(2 * design.width, MOST_WIDTH))


def _single_faces(design: Design) -> Iterator[Move]:
    """Waves that all decay one way, as a field does above the ground."""
    faces = [family for family in design.families if family.group == "boundary waves"]
    finite = tuple(family for family in design.families if family.is_finite)
    for face in faces if len(faces) > 1 else ():
        yield partial(replace, families=(face, *finite))


def _separate_lengths(design: Design, extent: np.ndarray) -> np.ndarray:
    """The coordinates that have a length of their own, if there are several."""
    spreads = {
        w.prior.std for f in design.families for w in f.weights if w.is_frequency and isinstance(w.prior, Normal)
    }
    used = np.array([any(spread.has(length(axis)) for spread in spreads) for axis in range(len(extent))]) & (extent > 0)
    return used & (len(spreads) > 1 and used.sum() > 1)


def _stretch(factors: np.ndarray, design: Design) -> Design:
    return replace(design, stretch=tuple((factors * (design.stretch or 1)).tolist()))
