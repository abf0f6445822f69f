"""Choosing a design by its evidence: a coarse scan on a few rows, then climbs on more and more of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from codegen.harness.fitting.design import Design
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.trial import Task, Trial
from derive import Derivation, Family

FIRST_ROWS, MOST_ROWS, GROWTH = 256, 8000, 4
FIRST_WIDTH, MOST_WIDTH = 160, 2560
BANDWIDTHS = (2.5, 6.0, 15.0, 40.0, 100.0, 250.0)
ROUNDING = 2e-14
"""A misfit this small cannot be improved."""
EFFORT = 6e8
"""What one climb may spend before it stops trying small gains, in rows times width times the lesser of them."""

Move = Callable[[Design], Design]
Judge = Callable[[Trial], Trial]


def select(task: Task, derivation: Derivation, shuffled: Observations, judge: Judge | None = None) -> Trial:
    """The best trial, on as many of the first points as the choice needs. `judge` may rescore the last climb."""
    designs, contenders = candidates(derivation), []
    for observations in _levels(shuffled):
        if not contenders or contenders[0].misfit > 0.6:
            scanned = _ranked([scan(task, design, observations) for design in designs])
            contenders = [climb(task, trial) for trial in _close(scanned, 2, 0.5)]
        else:
            carried = _ranked([_carry(task, trial, observations) for trial in _close(contenders, 2, 0.1)])
            contenders = [climb(task, carried[0])]
        contenders = _ranked(contenders)
        if _is_settled(contenders[0]) and not judge:
            break
    return climb(task, judge(contenders[0]), judge) if judge else contenders[0]


def candidates(derivation: Derivation) -> list[Design]:
    """The primary families alone, with each other group, and with each single face's boundary waves."""
    always = tuple(family for family in derivation.families if family.is_finite)
    primary = tuple(family for family in derivation.primary if not family.is_finite)
    groups: dict[str, tuple[Family, ...]] = {}
    for family in derivation.families:
        if not family.primary and not family.is_finite and family.group not in ("dipoles", "complex ridges"):
            groups[family.group] = (*groups.get(family.group, ()), family)
    return [Design((*group, *primary, *always), FIRST_WIDTH) for group in ((), *groups.values())]


def scan(task: Task, design: Design, observations: Observations) -> Trial:
    """The best bandwidth, from smooth to rough, stopping once the evidence is past its peak."""
    best = task.attempt(replace(design, bandwidth=BANDWIDTHS[0]), observations)
    for bandwidth in BANDWIDTHS[1:] if design.has_scale else ():
        if best.misfit < ROUNDING:
            break
        trial = task.attempt(replace(design, bandwidth=bandwidth), observations, best.posterior.is_blurred)
        if trial.score < best.score and best.misfit < 0.6:
            break
        best = max(best, trial, key=lambda t: t.score)
    return best


def climb(task: Task, trial: Trial, judge: Judge | None = None) -> Trial:
    """Take each move for as long as it pays, until none does or the effort is spent."""
    assert trial.design is not None
    tried, effort, improved = {trial.design}, 0.0, not trial.design.is_finite
    while improved:
        improved = False
        for move in _moves(trial):
            while trial.design and trial.misfit > ROUNDING and effort < EFFORT and (design := move(trial.design)) not in tried:
                if move is _wider and not _is_crowded(trial):
                    break
                tried.add(design)
                rival = task.attempt(design, trial.observations, trial.posterior.is_blurred)
                rival, rows = judge(rival) if judge else rival, trial.observations.size
                gain = rival.score - trial.score
                effort += 0 if gain > 0.1 * rows else min(rows * design.width * min(rows, design.width), EFFORT / 5) + EFFORT / 40
                if gain < 1:
                    break
                trial, improved = rival, improved or gain > 3
    return trial


def _moves(trial: Trial) -> Iterator[Move]:
    design = trial.design
    assert design is not None
    yield _wider
    if design.has_taper:
        yield lambda d: replace(d, bandwidth=d.bandwidth * 1.35, depth=min(d.depth * 1.35**d.tail, 36))
    if design.has_scale:
        yield lambda d: replace(d, bandwidth=d.bandwidth * 1.35)
        yield lambda d: replace(d, bandwidth=max(d.bandwidth / 1.35, 0.5))
    if design.has_taper:
        yield lambda d: replace(d, tail=max(d.tail / 2, 0.5))
        yield lambda d: replace(d, depth=min(d.depth * 1.5, 36))
        yield lambda d: replace(d, depth=max(d.depth / 1.5, 1))
        yield from _stretches(design, trial.observations.points.shape[1])
    yield from _single_faces(design)


def _wider(design: Design) -> Design:
    return replace(design, width=min(2 * design.width, MOST_WIDTH))


def _stretches(design: Design, dimension: int) -> Iterator[Move]:
    """One length for each coordinate, where the families have more than one."""
    spreads = {w.prior.std for f in design.families if f.primary for w in f.weights if w.is_frequency}  # type: ignore[union-attr]
    for axis in range(dimension if len(spreads) > 1 else 0):
        for factor in (0.5, 2):
            yield partial(_stretch, np.where(np.arange(dimension) == axis, factor, 1.0))


def _stretch(factors: np.ndarray, design: Design) -> Design:
    return replace(design, stretch=tuple(np.clip(factors * (design.stretch or 1), 1 / 64, 64)))


def _single_faces(design: Design) -> Iterator[Move]:
    faces = [family for family in design.families if family.group == "boundary waves"]
    finite = tuple(family for family in design.families if family.is_finite)
    for face in faces if len(faces) > 1 else ():
        yield partial(replace, families=(face, *finite))


def _carry(task: Task, trial: Trial, observations: Observations) -> Trial:
    """The same design on more rows, which a model that used its rows up will need more width for."""
    assert trial.design is not None
    design = _wider(trial.design) if _is_crowded(trial) and trial.design.width < observations.size / 2 else trial.design
    return task.attempt(design, observations, trial.posterior.is_blurred)


def _is_crowded(trial: Trial) -> bool:
    """Whether more neurons might help: the rows determine a good share of them, or explain little."""
    return trial.posterior.freedom > 0.15 * len(trial.basis) or trial.misfit > 0.6


def _is_settled(trial: Trial) -> bool:
    """Whether more rows would only confirm the design."""
    enough = trial.observations.size >= 2 * FIRST_ROWS and trial.posterior.freedom < 0.1 * trial.observations.size
    return trial.misfit < ROUNDING * 10 or trial.design.is_finite or (enough and trial.misfit < 0.3)  # type: ignore[union-attr]


def _levels(shuffled: Observations) -> Iterator[Observations]:
    rows_up_to, rows = np.cumsum(shuffled.present.sum(1)), FIRST_ROWS
    while rows * 1.6 < shuffled.size and rows < MOST_ROWS:
        yield shuffled.take(slice(np.searchsorted(rows_up_to, rows) + 1))
        rows *= GROWTH
    yield shuffled.take(slice(np.searchsorted(rows_up_to, MOST_ROWS) + 1))


def _ranked(trials: Sequence[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: -trial.score)


def _close(ranked: Sequence[Trial], most: int, margin: float) -> list[Trial]:
    """The leaders: within `margin` of the best for each row."""
    return [t for t in ranked[:most] if t is ranked[0] or t.score >= ranked[0].score - margin * t.observations.size]
