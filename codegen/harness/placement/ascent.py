"""Proposers of designs: a scan of the bandwidth, and an ascent of the evidence by single steps."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from codegen.harness.placement.design import Design
from codegen.harness.placement.trial import DataTrial, Proposer, Stop
from codegen.harness.policy import Policy
from derive.priors import Normal, length
from derive.shapes import BoundaryWaves

_DEEPEST = 36.0
"""A taper of e^-36 reaches rounding error."""

type Move = Callable[[Design], Design]
type Designer = Proposer[Design, DataTrial]


def design_of(trial: DataTrial) -> Design:
    assert isinstance(trial.layout, Design)
    return trial.layout


def bandwidths(design: Design, rows: int) -> Designer:
    """From smooth to rough, until the evidence is past its peak."""
    design = replace(design, width=int(np.clip(rows // 4, design.width, Policy.most_design_width // 4)))
    best = yield replace(design, bandwidth=Policy.bandwidths[0])
    for bandwidth in Policy.bandwidths[1:] if design.has_scale else ():
        if best.misfit < Policy.exact_misfit:
            return Stop("it fits to rounding error")
        trial = yield replace(design, bandwidth=bandwidth)
        if trial.score < best.score and best.misfit < Policy.unexplained_misfit:
            return Stop("the evidence is past its peak")
        best = max(best, trial, key=lambda trial: trial.score)
    return None


def more_rows(trial: DataTrial, rows: int) -> Designer:
    """The same design for more rows. If it used its rows up it gets more width, and without noise finer detail too."""
    design, is_noiseless = design_of(trial), trial.misfit < Policy.noiseless_misfit
    if trial.posterior.freedom > Policy.used_up_share * min(trial.rows, design.width):
        most = min((3 if is_noiseless else 2) * design.width, Policy.most_design_width)
        design = replace(design, width=int(np.clip(0.8 * rows, design.width, most)))
        design = _extended(design) if is_noiseless and design.has_taper and not design.has_sources else design
    yield design
    return None


def ascent(trial: DataTrial, extent: np.ndarray) -> Designer:
    """Take each move for as long as it pays, until none does. `extent` is that of the data along each coordinate."""
    tried, improved = {trial.layout}, not trial.layout.is_finite
    effort = _cost(trial) if trial.misfit < 100 * Policy.exact_misfit else 0.0
    while improved:
        improved = False
        for move in _moves(design_of(trial), extent):
            while (design := move(design_of(trial))) not in tried and (move is not _wider or _is_crowded(trial)):
                if trial.misfit < Policy.exact_misfit:
                    return Stop("it fits to rounding error", trial)
                if effort > _budget(trial):
                    return Stop("the effort is spent", trial)
                tried.add(design)
                rival = yield design
                effort += _cost(rival)
                price = Policy.price_of_width * trial.rows * design.width if move is _wider else 0
                if rival.score - trial.score < Policy.chance_evidence + price:
                    break
                trial, improved = rival, True
    return Stop("no step raises the evidence", trial)


def _moves(design: Design, extent: np.ndarray) -> Iterator[Move]:
    """The likeliest first."""
    faces = [family for family in design.families if isinstance(family.shape, BoundaryWaves)]
    for face in faces if len(faces) > 1 else ():  # Waves that all decay one way, as a field does above the ground.
        yield partial(replace, families=(face, *(family for family in design.families if family.is_finite)))
    axes = _separate_lengths(design, extent)
    level = np.where(axes, extent / np.exp(np.log(extent[axes]).mean()), 1) if axes.any() else np.ones(1)
    if level.max() > 1.1:  # One length in the coordinates' own units, as in an isotropic medium.
        yield partial(_levelled, tuple(level.tolist()))
    if design.has_scale:
        yield _extended
    yield _wider
    if design.has_scale:
        yield lambda d: replace(d, bandwidth=d.bandwidth * Policy.bandwidth_step)
        yield lambda d: replace(d, bandwidth=max(d.bandwidth / Policy.bandwidth_step, 0.5))
    if design.has_taper:
        yield lambda d: replace(d, tail=max(d.tail / 2, 0.5))
        yield lambda d: replace(d, depth=max(d.depth / Policy.depth_step, 1))
        yield lambda d: replace(d, depth=min(d.depth * Policy.depth_step, _DEEPEST))
        yield lambda d: replace(d, tail=min(d.tail * 2, 2))
    for axis, factor in product(np.flatnonzero(axes), (0.5, 2)):
        yield partial(_stretched, np.where(np.arange(len(extent)) == axis, factor, 1.0))


def _extended(design: Design) -> Design:
    """The same taper, followed to higher frequencies."""
    step = Policy.bandwidth_step
    return replace(design, bandwidth=design.bandwidth * step, depth=min(design.depth * step**design.tail, _DEEPEST))


def _wider(design: Design) -> Design:
    return replace(design, width=min(2 * design.width, Policy.most_design_width))


def _levelled(level: tuple[float, ...], design: Design) -> Design:
    """It keeps the highest frequency, or the loss of that would hide what the new proportions gain."""
    factor = max(max(design.stretch, default=1) / max(level), 1)
    return replace(design, stretch=level, bandwidth=design.bandwidth * factor)


def _stretched(factors: np.ndarray, design: Design) -> Design:
    return replace(design, stretch=tuple((factors * (design.stretch or 1)).tolist()))


def _separate_lengths(design: Design, extent: np.ndarray) -> np.ndarray:
    """The coordinates that have a length of their own, if there are several."""
    weights = (weight for family in design.families for weight in family.weights if weight.is_frequency)
    spreads = {weight.prior.std for weight in weights if isinstance(weight.prior, Normal)}
    used = np.array([any(spread.has(length(axis)) for spread in spreads) for axis in range(len(extent))]) & (extent > 0)
    return used & (len(spreads) > 1 and used.sum() > 1)


def _is_crowded(trial: DataTrial) -> bool:
    """Whether more neurons might help: the rows determine a good share of them, or explain little."""
    width = len(trial.basis)
    is_full = trial.posterior.freedom > Policy.crowded_share * width or trial.misfit > Policy.unexplained_misfit
    return is_full and width < (1.2 if trial.misfit < Policy.noiseless_misfit else 2) * trial.rows


def _cost(trial: DataTrial) -> float:
    """In multiplications, with an allowance for building the columns. An SVD costs three Gram matrices."""
    rows, width = trial.matrix.shape
    return rows * width * (min(rows, width) * (3 if trial.posterior.needs_precision else 1) + 200) + 4e7


def _budget(trial: DataTrial) -> float:
    """More rows justify more effort, and so does a misfit that is still far from ten digits."""
    effort_factor = np.clip(np.log10(trial.misfit + 1e-300) + 13, 0.5, 10) / 4
    return effort_factor * Policy.ascent_budget * min(1 + (trial.rows / 500) ** 2, 20)
