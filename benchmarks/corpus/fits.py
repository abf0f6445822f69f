"""Fits to samples."""

import numpy as np
from numpy import cos, exp, log, sin
from scipy.special import j0, y0

from codegen import harness
from corpus.case import Case, columns, uniform

UNIT, BOTH = (0, 1), (-1, 1)


def fitted(equation, names, truth, spans, count, noise=0.0, where=None, points=None, true_params=None, **options):
    """`names` are those of the coordinates and then of the unknowns."""

    def run():
        at = uniform(*spans, count=count, seed=0, where=where) if points is None else points
        values = columns(truth(*at.T))
        values = values + noise * np.random.default_rng(1).normal(size=values.shape)
        data = dict(zip(names, np.hstack([at, values]).T, strict=True))
        coords, unknowns = list(names[: len(spans)]), list(names[len(spans) :])
        return harness.fit(equation, data, coords=coords, unknowns=unknowns, learn=list(true_params or ()), **options)

    return Case(run, truth, uniform(*spans, where=where), true_params or {})


def rod(x, t):
    return sin(5 * x) * exp(-2.5 * t) + exp(-((x - 0.3) ** 2) / (0.4 * (t + 0.2))) / np.sqrt(t + 0.2) / 3


def scattered(x, y):
    return y0(12 * np.hypot(x + 0.4, y - 0.3))


def membrane(x, y, t):
    return j0(6 * np.hypot(x - 0.2, y)) * cos(6 * t) + j0(9 * np.hypot(x, y - 1)) * sin(9 * t)


def buried(x, y, z):
    return sum(
        m / np.hypot.reduce([x - a, y - b, z + c]) for m, a, b, c in np.random.default_rng(3).uniform(0.3, 1, (12, 4))
    )


def eddies(x, y):
    """From the stream function sin(3 x) cos(2 y) + exp(x y)."""
    return [-2 * sin(3 * x) * sin(2 * y) + x * exp(x * y), -3 * cos(3 * x) * cos(2 * y) - y * exp(x * y)]


def relief(x, y):
    return sum(
        m * log((x - a) ** 2 + (y + b / 5) ** 2) for m, a, b in np.random.default_rng(4).uniform(0.3, 1, (20, 3))
    )


PLANE, SPACE = (UNIT, UNIT), (UNIT, UNIT, UNIT)
TRACKS = np.column_stack([np.tile(np.linspace(0, 1, 150), 9), np.repeat(np.linspace(0, 1, 9), 150)])

FITS = {
    "noisy-rod": fitted("u_t = 0.1 u_xx", "xtu", rod, PLANE, 300, 0.01),
    "exact-rod": fitted("u_t = 0.1 u_xx", "xtu", rod, PLANE, 300),
    "long-record": fitted("u_t = 0.1 u_xx", "xtu", rod, PLANE, 100_000, 0.01),
    "scattered": fitted("u_xx + u_yy + 144 u", "xyu", scattered, PLANE, 200),
    "three-waves": fitted(
        "u_xx + u_yy + 2500 u", "xyu", lambda x, y: cos(30 * x + 40 * y) + sin(48 * x - 14 * y) + cos(50 * y), PLANE, 60
    ),
    "harmonic-polynomial": fitted("u_xx + u_yy", "xyu", lambda x, y: 300 + x * y + x**2 - y**2, PLANE, 50),
    "around-a-hole": fitted(
        "u_xx + u_yy",
        "xyu",
        lambda x, y: x + x / (x**2 + y**2) + log(x**2 + y**2),
        (BOTH, BOTH),
        400,
        1e-4,
        where=lambda x, y: np.hypot(x, y) > 0.4,
    ),
    "tracks": fitted("u_xx + u_yy", "xyu", relief, PLANE, 0, 0.02, points=TRACKS),
    "membrane": fitted("u_tt = u_xx + u_yy", "xytu", membrane, SPACE, 1000),
    "gravity": fitted("u_xx + u_yy + u_zz", "xyzu", buried, SPACE, 500, 1e-3),
    "room": fitted("laplace(u) + 49 u", "xyzu", lambda *x: np.sinc(7 / np.pi * np.hypot.reduce(x)), SPACE, 300, 1e-3),
    "eddies": fitted("u_x + v_y", "xyuv", eddies, PLANE, 200, np.array([1e-4, 1e-2])),
    "pipe": fitted(
        "u_t = 0.1 (u_rr + u_r/r)", "rtu", lambda r, t: j0(3 * r) * exp(-0.9 * t) + r**2 + 0.4 * t, PLANE, 200, 1e-3
    ),
    "fit-with-source": fitted(
        "u_xx + u_yy = (4 x^2 - 2) exp(-x^2)", "xyu", lambda x, y: exp(-(x**2)) + x * y, PLANE, 120
    ),
    "fit-by-collocation": fitted(
        "u_xx + u_yy + sin(x y) u = (sin(x y) - 3) exp(x) cos(2 y)", "xyu", lambda x, y: exp(x) * cos(2 * y), PLANE, 120
    ),
    "diffusivity": fitted("u_t = a u_xx", "xtu", rod, PLANE, 300, 0.01, true_params={"a": 0.1}),
    "wavenumber": fitted("u_xx + u_yy + k^2 u", "xyu", scattered, PLANE, 100, 0.003, true_params={"k": 12}),
    "pendulum": fitted(
        "u_tt + b u_t + k u",
        "tu",
        lambda t: exp(-0.05 * t) * cos(8 * t),
        [(0, 40)],
        3000,
        0.02,
        true_params={"b": 0.1, "k": 64.0025},
    ),
    "critical-damping": fitted(
        "u_tt + b u_t + k u", "tu", lambda t: (1 + t) * exp(-2 * t), [(0, 4)], 30, true_params={"b": 4, "k": 4}
    ),
}
