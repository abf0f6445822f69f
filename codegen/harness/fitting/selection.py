"""Choosing a design by its evidence: a coarse scan on a few rows, then climbs on more and more of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from codegen.harness.fitting.design import Design
from codegen.harness.fitting.layout import Layout
from codegen.harness.fitting.moves import MOST_WIDTH, extended, moves, wider
from codegen.harness.fitting.observations import Observations
from codegen.harness.fitting.trial import Task, Trial
from derive import Derivation, Family
from derive.family import MERGING

FIRST_ROWS, MOST_ROWS, GROWTH = 256, 8000, 4
FIRST_WIDTH = 160
BANDWIDTHS = (2.5, 6.0, 15.0, 40.0, 100.0, 250.0)
ROUNDING = 2e-14
"""A misfit this small cannot be improved."""
UNEXPLAINED = 0.6
"""With a misfit this large, the rows may be too few to show the field at all."""
_MANY_ROWS = 100_000
"""Beyond this, special functions would dominate the time, and the complex exponentials serve as well."""
_NOISELESS = 1e-4
_CHANCE = 3.0
"""A smaller gain in log evidence may be luck in the draws."""

type Judge = Callable[[Trial], Trial]


def select(
    task: Task,
    derivation: Derivation,
    shuffled: Observations,
    advance: Callable[[float], None],
    judge: Judge | None = None,
) -> Trial:
    """The best trial, on as many of the first points as the choice needs. `judge` may rescore the last climb."""
    designs = candidates(derivation)
    contenders: list[Trial] = []
    if polynomial := _if_polynomial(task, designs[0], shuffled):
        return polynomial
    if shuffled.size > _MANY_ROWS:
        designs[1:] = [design for design in designs[1:] if design.families[0].kind == "exponential"]
    around = [design for design in designs if design.can_fill_hollows]
    if around and (hollows := Layout(shuffled.points).hollows()):
        designs += [replace(design, hollows=hollows) for design in around]
    levels = list(_levels(shuffled))
    for k, observations in enumerate(levels):
        advance(k / len(levels))
        if not contenders or contenders[0].misfit > UNEXPLAINED:
            starts = _leaders([scan(task, design, observations) for design in designs], margin=0.5)
        else:
            starts = _leaders([_carry(task, trial, observations) for trial in contenders], margin=0)
        if judge and observations is levels[-1] and starts[0].misfit > _NOISELESS:
            return climb(task, judge(starts[0]), judge)
        first = climb(task, starts[0])
        others = [climb(task, trial) for trial in _leaders([first, *starts[1:]], margin=0.5)[1:]]
        contenders = _leaders([first, *others], margin=0.1)
        if _is_settled(contenders[0]) and not judge:
            break
    return contenders[0]


def _if_polynomial(task: Task, design: Design, shuffled: Observations) -> Trial | None:
    """Data that the finite families fit exactly need no waves."""
    finite = tuple(family for family in design.families if family.is_finite)
    if design.is_finite or not finite or shuffled.size < 2 * sum(family.size or 0 for family in finite):
        return None
    trial = task.attempt(Design(finite), shuffled.first(MOST_ROWS // 4))
    return trial if trial.misfit < ROUNDING and trial.posterior.freedom > len(trial.basis) - 0.5 else None


def candidates(derivation: Derivation) -> list[Design]:
    """The primary families alone, and with each other group. Dipoles and complex ridges span nothing new."""
    always = tuple(family for family in derivation.families if family.is_finite and family.group != MERGING)
    primary = tuple(family for family in derivation.primary if not family.is_finite)
    groups: dict[str, tuple[Family, ...]] = {}
    for family in derivation.families:
        if not family.primary and not family.is_finite and family.group not in ("dipoles", "complex ridges"):
            groups[family.group] = (*groups.get(family.group, ()), family)
    return [Design((*group, *primary, *always), FIRST_WIDTH) for group in ((), *groups.values())]


def scan(task: Task, design: Design, observations: Observations) -> Trial:
    """The best bandwidth, from smooth to rough, stopping once the evidence is past its peak."""
    design = replace(design, width=int(np.clip(observations.size // 4, design.width, MOST_WIDTH // 4)))
    best = task.attempt(replace(design, bandwidth=BANDWIDTHS[0]), observations)
    for bandwidth in BANDWIDTHS[1:] if design.has_scale else ():
        if best.misfit < ROUNDING:
            break
        trial = task.attempt(replace(design, bandwidth=bandwidth), observations, best.posterior.is_blurred)
        if trial.score < best.score and best.misfit < UNEXPLAINED:
            break
        best = max(best, trial, key=lambda t: t.score)
    return best


def climb(task: Task, trial: Trial, judge: Judge | None = None) -> Trial:
    """Take each move for as long as it pays, until none does or the effort is spent."""
    tried, rows = {trial.design}, trial.observations.size
    effort = _cost(trial) if trial.misfit < 100 * ROUNDING else 0.0
    improved = not trial.design.is_finite
    while improved:
        improved = False
        for move in moves(trial.design, np.ptp(task.workshop.probes.cpu().numpy(), axis=0)):
            while (design := move(trial.design)) not in tried and (move is not wider or _is_crowded(trial)):
                if trial.misfit < ROUNDING or effort > _budget(trial):
                    return trial
                tried.add(design)
                rival = task.attempt(design, trial.observations, trial.posterior.is_blurred)
                rival = judge(rival) if judge else rival
                effort, gain = effort + _cost(rival), rival.score - trial.score
                if gain < (_CHANCE + 0.01 * rows * design.width / MOST_WIDTH if move is wider else _CHANCE):
                    break
                trial, improved = rival, True
    return trial


def _cost(trial: Trial) -> float:
    """In multiplications, with an allowance for building the columns. An SVD costs three Gram matrices."""
    rows, width = trial.matrix.shape
    return rows * width * (min(rows, width) * (3 if trial.posterior.is_blurred else 1) + 200) + 4e7


def _budget(trial: Trial) -> float:
    """More rows justify more effort, and so does a misfit that is still far from ten digits."""
    hunger = np.clip(np.log10(trial.misfit + 1e-300) + 13, 0.5, 10) / 4
    return hunger * min(1e9 + 4e3 * trial.observations.size**2, 2e10)


def _carry(task: Task, trial: Trial, observations: Observations) -> Trial:
    """The same design on more rows. If it used its rows up it gets more width, and without noise finer detail too."""
    design, is_noiseless = trial.design, trial.misfit < _NOISELESS
    if trial.posterior.freedom > 0.4 * min(trial.observations.size, design.width):
        most = min((3 if is_noiseless else 2) * design.width, MOST_WIDTH)
        design = replace(design, width=int(np.clip(0.8 * observations.size, design.width, most)))
        design = extended(design) if is_noiseless and design.has_taper and not design.has_sources else design
    return task.attempt(design, observations, trial.posterior.is_blurred)


def _is_crowded(trial: Trial) -> bool:
    """Whether more neurons might help: the rows determine a good share of them, or explain little."""
    is_full = trial.posterior.freedom > 0.2 * len(trial.basis) or trial.misfit > UNEXPLAINED
    return is_full and len(trial.basis) < (1.2 if trial.misfit < _NOISELESS else 2) * trial.observations.size


def _is_settled(trial: Trial) -> bool:
    """Whether more rows would only confirm the design."""
    enough = trial.observations.size >= 2 * FIRST_ROWS and trial.posterior.freedom < 0.1 * trial.observations.size
    return trial.misfit < 10 * ROUNDING or trial.design.is_finite or (enough and trial.misfit < UNEXPLAINED / 2)


def _levels(shuffled: Observations) -> Iterator[Observations]:
    rows = FIRST_ROWS
    while rows * 1.6 < min(shuffled.size, MOST_ROWS):
        yield shuffled.first(rows)
        rows *= GROWTH
    yield shuffled.first(MOST_ROWS)


def _leaders(trials: Sequence[Trial], margin: float) -> list[Trial]:
    """The best, and the second if it is within `margin` of log evidence for each row."""
    best, *others = sorted(trials, key=lambda trial: -trial.score)
    margin *= 3 if best.misfit < _NOISELESS else 1  # Without noise, a few rows say less about more of them.
    return [best, *(t for t in others[:1] if t.score > best.score - margin * t.observations.size)]
