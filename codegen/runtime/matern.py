"""Matérn's kernel as a function of r^2, in which its derivatives neither cancel nor blow up at r = 0."""

import numpy as np
import scipy.special
from torch import Tensor

from codegen.runtime.special import Argument, analytic


def matern(order: Argument, square: Argument) -> Tensor:
    """r^order K_order(r), for r^2 = `square`."""
    return analytic(matern_values, lambda nu, s: -matern(nu - 1, s) / 2, order, square)


def matern_values(order: np.ndarray, square: np.ndarray) -> np.ndarray:
    """Where the limit at 0 is infinite it is given as 0, since every derivative that exists multiplies it by 0."""
    limit = np.where(order > 0, 2 ** (order - 1) * scipy.special.gamma(order), 0)
    return np.where(square > 0, square ** (order / 2) * scipy.special.kv(order, np.sqrt(square)), limit)
