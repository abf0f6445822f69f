"""Standard errors of the coefficients, and what the data cannot tell apart."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import scipy.linalg

from codegen.harness.learning.descent import UNSEEN, Point, Slopes
from codegen.harness.learning.wanted import Wanted

_ROUNDING = 4 * np.finfo(float).eps
_CONFOUNDED = 10.0
"""A coefficient is confounded if not knowing the others widens its error so many times.

If one such has an error of half its size, the errors of all of them are too far from linear to be trusted.
"""


@dataclass(frozen=True)
class Findings:
    params: dict[str, float]
    """NaN for a coefficient that the data do not determine."""
    std: dict[str, float]
    spread: np.ndarray
    """(coefficients, modes), in the coefficients' units: the root of their covariance."""
    notes: tuple[str, ...]


def findings(wanted: Wanted, point: Point, slopes: Slopes) -> Findings:
    scales = np.where(slopes.influence > 0, slopes.influence, 1)
    padded = np.vstack([slopes.jacobian, np.zeros((len(scales), len(scales)))])
    _, singular, right = np.linalg.svd(padded / scales, full_matrices=False)
    seen = singular > UNSEEN
    spread = (right[seen] / singular[seen, None] / scales).T
    std = np.maximum(np.linalg.norm(spread, axis=1), _ROUNDING) * point.units
    alone = point.units / np.maximum(np.linalg.norm(slopes.jacobian, axis=0), 1e-300)
    is_lost = np.linalg.norm(right[~seen], axis=0) > 1e-3
    is_confounded = (std > _CONFOUNDED * alone) & (std > 1e-6 * abs(point.first))
    is_vague = is_confounded & (is_confounded & (std > abs(point.numbers) / 2)).any()
    is_open = is_lost | is_vague
    names = np.array(wanted.names)
    notes = (
        [_open_note(names[is_open], point.numbers[is_open], (right[~seen] / scales)[:, is_open])]
        if is_open.any()
        else []
    )
    notes += [
        f"only the square of {name} matters, so its positive value is given"
        for name in names[wanted.even & ~is_open & (point.numbers > 0)]
    ]
    at_bound = (point.numbers == wanted.low) | (point.numbers == wanted.high)
    notes += [f"{name} lies on one of its bounds, so its standard error does not apply" for name in names[at_bound]]
    values, errors = np.where(is_open, np.nan, point.numbers), np.where(is_open, np.inf, std)
    return Findings(wanted.values(values), wanted.values(errors), spread, tuple(notes))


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
    pivots = scipy.linalg.qr(fixed[:, ::-1].round(9), pivoting=True)[2][: len(fixed)]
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
