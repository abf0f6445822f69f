"""Finding the coefficients from no starting values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from codegen.harness.basis import Block
from codegen.harness.fitting import estimate, noise
from codegen.harness.fitting.design import Design
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.selection import FIRST_ROWS, FIRST_WIDTH, MOST_ROWS, UNEXPLAINED, candidates, climb
from codegen.harness.fitting.trial import Task
from codegen.harness.learning.descent import Descent, Point, Slopes, newton_step
from codegen.harness.learning.guesses import FASTEST, guesses, sampling_limit
from codegen.harness.learning.wanted import Wanted
from codegen.runtime.wave_layer import WaveLayer
from derive import Derivation, Error
from derive.family import MERGING

_SMALLEST_WINDOW = 24
_STARTS = 3
_HANDFUL, _MOST_SCANS = 20, 6


def find(
    task: Task, derivation: Derivation, wanted: Wanted, shuffled: Observations, progress: estimate.Progress
) -> tuple[Point, Slopes]:
    """The coefficients and the design of the best evidence, and the problem linearised there."""
    point = scan(task, derivation, wanted, shuffled, progress)
    for turn in range(4):
        progress("refining the coefficients", turn / 4)
        before = point.numbers
        if turn == 0 and not derivation.is_finite:
            trial = estimate.dense(point.task, derivation, shuffled, progress)
        else:
            trial = estimate.reweighted(point.task, climb(point.task, point.trial))
        shuffled = replace(shuffled, scales=trial.observations.scales)
        descent = Descent(task, wanted, shuffled.first(max(trial.observations.size, MOST_ROWS // 4)))
        start = descent.again(replace(point, trial=trial))
        point = descent.run(start, steps=20)
        if (
            point.trial.score - start.trial.score < 5
            or abs(point.numbers / np.where(before, before, 1) - 1).max() < 1e-13
        ):
            break
    return _on_all_rows(descent, _past_merging(descent, point, derivation), shuffled, progress)


def _past_merging(descent: Descent, point: Point, derivation: Derivation) -> Point:
    """Near a double root, as at critical damping, the usual modes are nearly dependent and stop the descent short."""
    merging = tuple(family for family in derivation.families if family.group == MERGING)
    singular = point.trial.posterior.spectrum.singular
    if not merging or singular.min() > 0.1 * singular.max():
        return point
    families = merging if sum(f.size or 0 for f in merging) == len(singular) else point.trial.design.families + merging
    rival = descent.run(descent.point(point.numbers, Design(families), point.first), steps=20)
    return max(point, rival, key=lambda p: p.trial.score)


def scan(
    task: Task, derivation: Derivation, wanted: Wanted, shuffled: Observations, progress: estimate.Progress
) -> Point:
    """A long record has peaks too sharp to scan for, so short windows of it are scanned too, and then widened."""
    windows, best = list(_windows(shuffled)), None
    stages = [_descent(task, wanted, window) for window in windows]
    scanned = range(0, len(stages), 2)
    for k in reversed(scanned) if derivation.is_finite else scanned[:3]:
        progress("scanning for the coefficients", 1 - k / len(stages))
        point = _best_start(stages[k], derivation)
        for wider in reversed(stages[:k]):
            point = wider.run(wider.point(point.numbers, _broad_design(derivation, wider.observations), point.first), 3)
        if _is_admissible(point, shuffled, wanted) and (best is None or point.trial.score > best.trial.score):
            best = point
        if best and _leaves_noise(best):
            break
    if best is None:
        raise Error(f"no values of {', '.join(wanted.names)} give solutions on these points; give bounds in `learn`")
    return best


def _best_start(descent: Descent, derivation: Derivation) -> Point:
    """A handful of rows has many false peaks, so it is scanned again until it is fitted exactly or a peak recurs."""
    best = _one_scan(descent, derivation, descent.task.seed)
    for again in range(1, _MOST_SCANS if descent.observations.size < _HANDFUL else 1):
        if best.trial.misfit < 1e-8:
            break
        point = _one_scan(descent, derivation, descent.task.seed + again)
        has_recurred = abs(point.trial.score - best.trial.score) < 0.1
        best = max(best, point, key=partial(_merit, descent))
        if has_recurred and (best.trial.misfit < 0.05 or (again > 1 and best.trial.misfit < UNEXPLAINED)):
            break
    return best


def _merit(descent: Descent, point: Point) -> tuple[bool, float]:
    return _is_admissible(point, descent.observations, descent.wanted), point.trial.score


def _one_scan(descent: Descent, derivation: Derivation, seed: int) -> Point:
    observations, wanted = descent.observations, descent.wanted
    count = (32 if derivation.is_finite else 20) * (len(wanted.names) + 1)
    design = _broad_design(derivation, observations)
    starts = guesses(derivation.operator, wanted, observations, count, seed)
    ranked = sorted((descent.point(numbers, design) for numbers in starts), key=lambda point: -point.trial.score)
    refined = [descent.run(point, steps=5) for point in ranked[: _STARTS + len(wanted.names) // 2]]
    return descent.run(max(refined, key=partial(_merit, descent)), steps=10)


def _broad_design(derivation: Derivation, observations: Observations) -> Design:
    """A prior that covers all that the points resolve, so that a guess is not judged by a wrong bandwidth."""
    bandwidth = min(float(sampling_limit(observations.points).max()), FASTEST)
    return replace(candidates(derivation)[0], width=FIRST_WIDTH, bandwidth=bandwidth, depth=6.0, tail=1.0)


def _windows(shuffled: Observations) -> Iterator[Observations]:
    """All points, then ever fewer around the strongest signal, halving their extent."""
    yield shuffled
    strength = np.nansum(abs(shuffled.values - np.nanmean(shuffled.values, axis=0)) / shuffled.scales, axis=1)
    extent = np.ptp(shuffled.points, axis=0)
    distances = (abs(shuffled.points - shuffled.points[strength.argmax()]) / np.where(extent > 0, extent, 1)).max(1)
    count = len(shuffled)
    while (count := count // 2 ** int((extent > 0).sum() or 1)) >= _SMALLEST_WINDOW / 2:
        yield shuffled.take(np.sort(np.argpartition(distances, count)[:count]))


def _descent(task: Task, wanted: Wanted, window: Observations) -> Descent:
    return Descent(replace(task, workshop=task.workshop.around(window.points)), wanted, window.first(FIRST_ROWS))


def _leaves_noise(point: Point) -> bool:
    return (
        noise.unexplained(point.trial.observations, point.trial.residuals) <= noise.TOLERATED
        and point.trial.misfit < UNEXPLAINED / 2
    )


def alias_notes(point: Point, observations: Observations, wanted: Wanted) -> tuple[str, ...]:
    step = _grid_step(observations, wanted)
    if step is None or max(map(_fastest, point.trial.basis.blocks)) * np.ptp(observations.points) < 1:
        return ()
    return (f"the samples are {step:.4g} apart, so frequencies are taken below the limit of {np.pi / step:.4g}",)


def _grid_step(observations: Observations, wanted: Wanted) -> float | None:
    """The spacing of a regular grid on one coordinate, whose aliases no bounds of the user's choose between."""
    if ((wanted.low > 0) | (wanted.high < 0)).any() and np.isfinite(wanted.high - wanted.low).any():
        return None
    if observations.points.shape[1] > 1 or len(gaps := np.diff(np.unique(observations.points))) < 2:
        return None
    multiples = gaps / gaps.min()
    return float(gaps.min()) if np.allclose(multiples, multiples.round(), rtol=0, atol=1e-2) else None


def _is_admissible(point: Point, observations: Observations, wanted: Wanted) -> bool:
    """On a grid, a frequency above the sampling limit fits exactly as well as its alias below."""
    if not np.isfinite(point.trial.score):
        return False
    step = _grid_step(observations, wanted)
    return step is None or all(_fastest(block) <= np.pi / step for block in point.trial.basis.blocks)


def _fastest(block: Block) -> float:
    """The highest frequency of a finite family of exponentials."""
    if not block.family.is_finite or not isinstance(block.layer, WaveLayer):
        return 0.0
    return float(block.layer.exponents((), block.given)[: block.layer.dimension].abs().max())


def _on_all_rows(
    descent: Descent, point: Point, shuffled: Observations, progress: estimate.Progress
) -> tuple[Point, Slopes]:
    """One more step, from the rows that the descent has not seen."""
    if point.trial.observations.size == shuffled.size or point.trial.misfit < 1e-12:
        return point, descent.slopes(point)
    progress("refining the coefficients on all rows", 0.5)
    slopes = descent.slopes(point, shuffled)
    numbers = descent.wanted.confine(point.numbers + newton_step(slopes) * point.units)
    moved = descent.again(replace(point, numbers=numbers))
    return moved, replace(slopes, amplitudes=descent.slopes(moved).amplitudes)
