"""Standard errors of the coefficients, and what the data cannot tell apart."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import scipy.linalg

from codegen.harness.outer.likelihood import Estimate, Likelihood, Slopes
from codegen.harness.policy import Policy
from codegen.harness.report.finish import Learnt

_ROUNDING = 4 * np.finfo(float).eps
_NOTICEABLE = 1e-3
"""A smaller effect of a unit change may be the error of the differences that gave the slopes."""


def learnt_from(likelihood: Likelihood, estimate: Estimate, slopes: Slopes) -> Learnt:
    """The coefficients, their standard errors, and the error that those cause in the field.

    If a confounded coefficient has an error of half its size, those of all such are too far from linear to trust.
    """
    wanted, rows = likelihood.coefficients, likelihood.observations
    if rows.stated is not None and slopes.noise < 1:  # Residuals may be smaller than the noise by luck.
        slopes = replace(slopes, jacobian=slopes.jacobian * slopes.noise, influence=slopes.influence * slopes.noise)
    root, unseen = slopes.decomposed()
    std = np.maximum(np.linalg.norm(root, axis=1), _ROUNDING) * estimate.units
    alone = estimate.units / np.maximum(np.linalg.norm(slopes.jacobian, axis=0), 1e-300)
    is_lost = np.linalg.norm(unseen, axis=0) > _NOTICEABLE
    is_confounded = (std > Policy.confounded * alone) & (std > 1e-6 * abs(estimate.first))
    is_vague = is_confounded & (is_confounded & (std > abs(estimate.numbers) / 2)).any()
    is_open = is_lost | is_vague
    names = np.array(wanted.names)
    directions = unseen / np.where(slopes.influence > 0, slopes.influence, 1)
    notes = [_open_note(names[is_open], estimate.numbers[is_open], directions[:, is_open])] if is_open.any() else []
    notes += [
        f"only the square of {name} matters, so its positive value is given"
        for name in names[wanted.even & ~is_open & (estimate.numbers > 0)]
    ]
    at_bound = (estimate.numbers == wanted.low) | (estimate.numbers == wanted.high)
    notes += [f"{name} lies on one of its bounds, so its standard error does not apply" for name in names[at_bound]]
    is_unchecked = rows.stated is None and rows.size <= len(wanted)
    values, errors = np.where(is_open, np.nan, estimate.numbers), np.where(is_open | is_unchecked, np.inf, std)
    found = Learnt(wanted.values(values), wanted.values(errors), tuple(notes))
    if slopes.field is not None:  # What the data do not see may still change the field elsewhere.
        hidden = np.linalg.norm(slopes.field @ np.linalg.qr(directions.T)[0])
        error = np.hypot(np.linalg.norm(slopes.field @ root), hidden * (hidden > _NOTICEABLE))
        return replace(found, error=min(float(error), 1.0))
    if slopes.amplitudes is None or not estimate.solution or not root.size:
        return found
    order = [wanted.names.index(parameter.name) for parameter in estimate.solution.judge.space.operator.parameters]
    return replace(found, modes=((estimate.units[:, None] * root)[order], slopes.amplitudes @ root))


def _open_note(names: np.ndarray, numbers: np.ndarray, unseen: np.ndarray) -> str:
    if len(names) == 1:
        return f"the data do not determine {names[0]}"
    listed = f"the data cannot tell {', '.join(names[:-1])} and {names[-1]} apart"
    products = _products(names, numbers, unseen) if len(unseen) else None
    return (
        f"{listed}; they determine only {', '.join(products)}"
        if products
        else f"{listed}: only a combination of them matters"
    )


def _products(names: np.ndarray, numbers: np.ndarray, unseen: np.ndarray) -> list[str] | None:
    """The products of powers that no unseen change of the logarithms affects, if their exponents are simple."""
    fixed = scipy.linalg.null_space(unseen * np.sign(numbers), rcond=1e-6).T
    if not len(fixed):
        return None
    pivots = scipy.linalg.qr(fixed[:, ::-1].round(4), pivoting=True)[2][: len(fixed)]
    exponents = np.linalg.solve(fixed[:, ::-1][:, pivots], fixed)
    simple = [[Fraction(exponent).limit_denominator(4) for exponent in row] for row in exponents]
    if not np.allclose(np.array(simple, float), exponents, atol=1e-5):
        return None
    return [f"{_product(names, row)} = {np.prod((numbers + 0j) ** np.array(row, float)).real:.6g}" for row in simple]


def _product(names: np.ndarray, exponents: list[Fraction]) -> str:
    powers = [
        (e > 0, name if abs(e) == 1 else f"{name}^({abs(e)})") for name, e in zip(names, exponents, strict=True) if e
    ]
    return ("*".join(text for up, text in powers if up) or "1") + "".join(f"/{text}" for up, text in powers if not up)
