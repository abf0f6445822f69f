"""The problems that every contender gets, on the unit square, and the samples of a wave."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import y0


@dataclass(frozen=True)
class Case:
    name: str
    problem: dict
    """As the product reads it."""
    terms: dict[tuple[int, int], float]
    """The same equation for the peers: the coefficient of each derivative."""
    solution: Callable[[np.ndarray], np.ndarray]

    @property
    def is_evolution(self):
        return "t" in self.problem["domain"]

    def boundary(self, count):
        """`count` points, denser near the corners, on each side that has a condition."""
        along = (1 - np.cos(np.pi * (np.arange(count) + 0.5) / count)) / 2
        sides = [(0, along), (1, along), (along, 0), (along, 1)][: 3 if self.is_evolution else 4]
        return np.concatenate([np.stack(np.broadcast_arrays(*side), 1) for side in sides])


def _dirichlet(equation, formula):
    """The added term vanishes on the boundary, so that the condition does not spell out the solution."""
    condition = f"u = {formula} + x (1 - x) y (1 - y) on boundary"
    return {"equation": equation, "domain": {"x": [0, 1], "y": [0, 1]}, "conditions": [condition]}


def _cooling(points):
    x, t = points.T
    return sum(np.sin(k * np.pi * x) * np.exp(-0.4 * (k * np.pi) ** 2 * t) * size for k, size in ((1, 1), (3, 0.5)))


LAPLACE = Case(
    "laplace",
    _dirichlet("u_xx + u_yy", "log((x - 1.3)^2 + (y - 1.2)^2)"),
    {(2, 0): 1, (0, 2): 1},
    lambda points: 2 * np.log(np.hypot(*(points - [1.3, 1.2]).T)),
)
HELMHOLTZ = Case(
    "helmholtz",
    _dirichlet("u_xx + u_yy + 400 u", "bessely(0, 20 sqrt((x + 0.4)^2 + (y - 0.3)^2))"),
    {(2, 0): 1, (0, 2): 1, (0, 0): 400},
    lambda points: y0(20 * np.hypot(*(points - [-0.4, 0.3]).T)),
)
HEAT = Case(
    "heat",
    {
        "equation": "u_t = 0.4 u_xx",
        "domain": {"x": [0, 1], "t": [0, 1]},
        "conditions": ["u = sin(pi x) + sin(3 pi x)/2 at t = 0", "u = 0 on boundary"],
    },
    {(0, 1): 1, (2, 0): -0.4},
    _cooling,
)
WAVE_EQUATION = "u_tt = u_xx + u_yy"


def wave_samples(count, seed):
    """Points (x, y, t), and there two plane waves and a pulse."""
    points = np.random.default_rng(seed).uniform([-1, -1, 0], 1, (count, 3))
    x, y, t = points.T
    return points, np.cos(2 * (x - t)) + np.cos(3 * (y + t)) + np.exp(-2 * (0.6 * x + 0.8 * y - t) ** 2)
