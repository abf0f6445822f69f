"""A sentence on what to change. Each change that it names has been computed, not guessed."""

import math

from codegen.diagnostics.priors import Stretched
from codegen.diagnostics.refinement import ROUGH, converged
from codegen.diagnostics.regression import Regression
from codegen.diagnostics.spectrum import Spectrum
from derive.errors import Error

WANTED = 0.01
"""The relative residual at which a problem counts as learnt."""
_STRETCHES = (3.0, 10.0, 1 / 3)
_MODEST_RISE = 100.0
_WORTHWHILE_GAIN = 2.0


def advise(regression: Regression, interior: Spectrum | None, boundary: Spectrum) -> str:
    """`interior` is None for an exact kernel."""
    if not regression.loss_at_zero:
        return "The source and the conditions are all zero, so there is nothing to learn."
    if interior and not interior.eigenvalues.any():
        return "Add a particular solution: this kernel obeys the equation without its source, so cannot learn that."
    if interior and interior.q > max(boundary.q, WANTED**2):
        return _remedy(regression, interior, "eta", "source")
    if boundary.q > WANTED**2:
        return _remedy(regression, boundary, "eta_boundary", "boundary data", may_stretch=interior is not None)
    equation = f"to {_share(interior)}" if interior else "exactly"
    return f"Change nothing: the equation is met {equation} and the conditions to {_share(boundary)}."


def _remedy(regression: Regression, spectrum: Spectrum, weight: str, target: str, may_stretch: bool = True) -> str:
    needed, modes = spectrum.eta_for(WANTED), spectrum.modes_for(WANTED)
    missed = f"{_share(spectrum)} of the {target} is missed"
    is_short = modes is not None and modes > spectrum.modes_learnt
    cause = (
        f"{missed}, as it takes {modes} modes and this {weight} reaches {spectrum.modes_learnt}" if is_short else missed
    )
    rise = f"{weight} from {spectrum.eta:.3g} to {needed:.2g}"
    if needed > _MODEST_RISE * spectrum.eta and may_stretch and (stretch := _best_stretch(regression)):
        otherwise = f", or raise {rise}" if math.isfinite(needed) else ""
        return f"{stretch}{otherwise}: {cause}."
    if math.isfinite(needed):
        return f"Raise {rise} to get within {WANTED:.0%}: {cause}."
    return f"Take another kernel: {missed}, and no {weight} brings that to {WANTED:.0%}."


def _best_stretch(regression: Regression) -> str | None:
    losses = {factor: _loss_when_stretched(regression, factor) for factor in _STRETCHES}
    factor = min(losses, key=lambda key: max(losses[key], WANTED**2))
    if losses[factor] * _WORTHWHILE_GAIN > regression.loss_left:
        return None
    change = f"{factor:.0f} times shorter (larger" if factor > 1 else f"{1 / factor:.0f} times longer (smaller"
    outcome = f"takes the loss left from {regression.loss_left:.2g} to {losses[factor]:.2g}"
    return f"Make the length scale {change} input weights), which {outcome}"


def _loss_when_stretched(regression: Regression, factor: float) -> float:
    etas = regression.equations.eta, regression.conditions.eta
    try:
        return converged(regression.problem, Stretched(regression.prior, factor), *etas, ROUGH)[0].loss_left
    except Error:
        return math.inf


def _share(spectrum: Spectrum) -> str:
    return f"{float(f'{100 * math.sqrt(spectrum.q):.2g}'):g}%"
