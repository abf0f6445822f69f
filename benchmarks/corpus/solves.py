"""Boundary and initial value problems."""

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt
from scipy.optimize import brentq
from scipy.special import j0, ndtr, y0

from codegen import harness
from corpus.case import Case, uniform

UNIT, BOTH = (0, 1), (-1, 1)
SQUARE, STRIP = {"x": UNIT, "y": UNIT}, {"x": UNIT, "t": UNIT}
CUBE = SQUARE | {"z": UNIT}
ROD = ["u = sin(pi x) at t = 0", "u = 0 on boundary"]
AT_REST = ["u_t = 0 at t = 0", "u = 0 on boundary"]


def solved(equation, domain, conditions, truth, points=None, true_params=None, **more):
    problem = {"equation": equation, "domain": domain, "conditions": conditions, **more}
    points = uniform(*domain.values()) if points is None else points
    return Case(lambda: harness.solve(problem), truth, points, true_params or {})


def dirichlet(equation, domain, text, truth, **more):
    return solved(equation, domain, [f"u = {text} on boundary"], truth, **more)


def ball(radius, *centre):
    return {"ball": {"center": centre, "radius": radius}}


def outside(low, high, dimension):
    return uniform(
        *[(-high, high)] * dimension, where=lambda *x: abs(np.hypot.reduce(x) - (low + high) / 2) < (high - low) / 2
    )


def corner(x, y):
    return np.hypot(x, y) ** (2 / 3) * sin(2 / 3 * (np.arctan2(y, x) % (2 * pi)))


def slab(x, t, biot=2):
    k = np.array([brentq(lambda k: k * sin(k) - biot * cos(k), n * pi, (n + 0.5) * pi) for n in range(400)])
    return (cos(np.outer(x, k)) * exp(-np.outer(t, k**2))) @ (4 * sin(k) / (2 * k + sin(2 * k)))


def tent(x, t):
    k = pi * np.arange(1, 2000, 2)
    return (sin(np.outer(x, k)) * exp(-np.outer(t, k**2))) @ (4 * sin(k / 2) / k**2)


def call(s, t):
    spread = 0.2 * sqrt(1 - t)
    d = (log(s / 100) + 0.12 * (1 - t)) / spread
    return s * ndtr(d) - 100 * exp(-0.1 * (1 - t)) * ndtr(d - spread)


def cooling(x, t, a=0.1):
    return sin(pi * x) * exp(-a * pi**2 * t)


def ringing(t):
    return exp(-t / 4) * sin(17 * t) / 17


def brinkman(x):
    return 1 - np.cosh(20 * (x - 0.5)) / np.cosh(10)


def measured(truth, names, points, noise):
    values = truth(*points.T) + noise * np.random.default_rng(1).normal(size=len(points))
    return dict(zip(names, points.T, strict=True), u=values)


L_SHAPE = {"polygon": [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]}
RING = ball(3, 0, 0) | {"holes": [ball(1, 0, 0)]}
TRACTIONS = [
    "(3 u_x + v_y) n_x + (u_y + v_x) n_y = -2 n_x on holes",
    "(3 v_y + u_x) n_y + (u_y + v_x) n_x = -2 n_y on holes",
]
LATER = uniform(UNIT, (0.001, 1))
NEAR = "log((x - 1.3)^2 + (y - 1.2)^2)", lambda x, y: log((x - 1.3) ** 2 + (y - 1.2) ** 2)

SOLVES = {
    "laplace": dirichlet("u_xx + u_yy", SQUARE, *NEAR),
    "laplace-to-1e-6": dirichlet("u_xx + u_yy", SQUARE, *NEAR, tolerance=1e-6),
    **{
        f"helmholtz-{k}": dirichlet(
            f"u_xx + u_yy + {k}^2 u",
            SQUARE,
            f"bessely(0, {k} sqrt((x + 0.4)^2 + (y - 0.3)^2))",
            lambda x, y, k=k: y0(k * np.hypot(x + 0.4, y - 0.3)),
        )
        for k in (20, 100)
    },
    "anisotropic-triangle": dirichlet(
        "u_xx + 9 u_yy",
        {"polygon": [[0, 0], [2, 0], [0, 3]]},
        "exp(3 x) cos(y)",
        lambda x, y: exp(3 * x) * cos(y),
        points=uniform((0, 2), (0, 3), where=lambda x, y: x / 2 + y / 3 < 1),
    ),
    "l-shape": solved(
        "u_xx + u_yy",
        L_SHAPE,
        ["u = 0 on edges 1, 6", "u = (x^2 + y^2)^(1/3) sin(2 (atan2(-x - y, y - x) + 3 pi/4)/3) on edges 2, 3, 4, 5"],
        corner,
        uniform(BOTH, BOTH, where=lambda x, y: (x < 0) | (y > 0)),
    ),
    "cylinder": solved(
        "u_xx + u_yy",
        RING,
        ["u = 10 x/9 on outer", "u_n = 0 on holes"],
        lambda x, y: x + x / (x**2 + y**2),
        outside(1, 3, 2),
    ),
    "weak-cooling": solved("u_xx + u_yy", SQUARE, ["u_n + 1e-8 u = 1e-8 on boundary"], lambda x, y: 1 + 0 * x),
    "thick-ring": solved(
        "3 u_xx + u_yy + 2 v_xy; 3 v_yy + v_xx + 2 u_xy",
        RING,
        [*TRACTIONS, "u = x/9 on outer", "v = y/9 on outer"],
        lambda x, y: [x / (x**2 + y**2), y / (x**2 + y**2)],
        outside(1, 3, 2),
    ),
    "channel": solved(
        "u_xx + u_yy - p_x; v_xx + v_yy - p_y; u_x + v_y",
        {"x": (-2, 2), "y": BOTH},
        ["v = 0 on boundary", "u = 2 (1 - y^2) at x = -2", "u = 0 at y = -1, y = 1", "p = 0 at x = 2"],
        lambda x, y: [2 * (1 - y**2), 0 * x, 4 * (2 - x)],
        unknowns=["u", "v", "p"],
    ),
    "cube": dirichlet(
        "u_xx + u_yy + u_zz",
        CUBE,
        "1/sqrt((x - 1.7)^2 + (y - 1.5)^2 + (z + 0.4)^2)",
        lambda x, y, z: 1 / np.hypot.reduce([x - 1.7, y - 1.5, z + 0.4]),
    ),
    "helmholtz-cube": dirichlet(
        "laplace(u) + 49 u", CUBE, "cos(2 x + 3 y + 6 z)", lambda x, y, z: cos(2 * x + 3 * y + 6 * z), tolerance=1e-7
    ),
    "hollow-ball": solved(
        "u_xx + u_yy + u_zz",
        ball(2, 0, 0, 0) | {"holes": [ball(1, 0, 0, 0)]},
        ["u = 1/2 + z/8 on outer", "u = 1 + z on holes"],
        lambda x, y, z: (r := np.hypot.reduce([x, y, z])) ** -1 + z / r**3,
        outside(1, 2, 3),
        tolerance=1e-7,
    ),
    "heat": solved("u_t = 0.1 u_xx", STRIP, ROD, cooling),
    "heated-plate": solved(
        "u_t = 0.1 (u_xx + u_yy)",
        SQUARE | {"t": UNIT},
        ["u = sin(pi x) sin(pi y) at t = 0", "u = 0 on boundary"],
        lambda x, y, t: cooling(x, t) * cooling(y, t),
    ),
    "slab": solved("u_t = u_xx", STRIP, ["u = 1 at t = 0", "u_x = 0 at x = 0", "u_x + 2 u = 0 at x = 1"], slab, LATER),
    "tent": solved("u_t = u_xx", STRIP, ["u = min(x, 1 - x) at t = 0", ROD[1]], tent, LATER, tolerance=1e-7),
    "call-option": solved(
        "V_t + 0.02 S^2 V_SS + 0.1 S V_S - 0.1 V",
        {"S": (10, 400), "t": UNIT},
        ["V = max(S - 100, 0) at t = 1", "V = 0 at S = 10", "V = 400 - 100 exp(-0.1 (1 - t)) at S = 400"],
        call,
    ),
    "string": solved(
        "u_tt = 4 u_xx", STRIP, ["u = sin(4 pi x) at t = 0", *AT_REST], lambda x, t: sin(4 * pi * x) * cos(8 * pi * t)
    ),
    "damped-string": solved(
        "u_tt + u_t = u_xx",
        {"x": UNIT, "t": (0, 10)},
        ["u = 0 at t = 0", "u_t = sin(pi x/2) at t = 0", "u = 0 at x = 0", "u_x = 0 at x = 1"],
        lambda x, t: sin(pi * x / 2) * exp(-t / 2) * sin((w := sqrt(pi**2 - 1) / 2) * t) / w,
    ),
    "plucked-string": solved(
        "u_tt = u_xx",
        STRIP,
        ["u = min(x, 1 - x) at t = 0", *AT_REST],
        lambda x, t: np.sign(0.5 - t) * np.minimum.reduce([x, 1 - x, abs(0.5 - t)]),
        tolerance=1e-5,
    ),
    "pulse": solved(
        "u_t + 0.5 u_x",
        STRIP,
        ["u = 1 + exp(-((x - 0.3)/0.004)^2) at t = 0", "u = 1 at x = 0"],
        lambda x, t: 1 + exp(-(((x - t / 2 - 0.3) / 0.004) ** 2)),
        tolerance=1e-7,
    ),
    "advection": solved(
        "u_t + 40 u_x", {"x": (0, 2), "t": UNIT}, [ROD[0], "periodic in x"], lambda x, t: sin(pi * (x - 40 * t))
    ),
    "drum": solved(
        "u_tt = u_rr + u_r/r",
        {"r": UNIT, "t": (0, 20)},
        ["u = besselj(0, 5.520078110286311 r) at t = 0", "u_t = 0 at t = 0", "u = 0 at r = 1"],
        lambda r, t: j0(5.520078110286311 * r) * cos(5.520078110286311 * t),
    ),
    "beam": solved(
        "u_xxxx = -1", {"x": UNIT}, ["u = 0 on boundary", "u_x = 0 on boundary"], lambda x: -((x * (1 - x)) ** 2) / 24
    ),
    "computed": solved(
        "u_xx + (sin(x) - cos(x)^2) u + x^3 (u_x - cos(x) u)",
        {"x": (0, 3)},
        ["u(0) = 1", "u_x(0) = 1"],
        lambda x: exp(sin(x)),
    ),
    "expanded-source": dirichlet("u_xx + u_yy = (4 x^2 - 2) exp(-x^2)", SQUARE, "exp(-x^2)", lambda x, y: exp(-(x**2))),
    "collocation": dirichlet(
        "u_xx + u_yy + (1 + sin(x y)) u = (sin(x y) - 2) exp(x) cos(2 y)",
        SQUARE,
        "exp(x) cos(2 y)",
        lambda x, y: exp(x) * cos(2 * y),
    ),
    "data-for-a-start": solved(
        "u_t = 0.1 u_xx", STRIP, ROD[1:], cooling, data=measured(cooling, "xt", uniform(UNIT, UNIT, count=40), 1e-3)
    ),
    "solve-for-diffusivity": solved(
        "u_t = a u_xx",
        STRIP,
        ROD,
        cooling,
        true_params={"a": 0.1},
        data=measured(cooling, "xt", uniform(UNIT, UNIT, count=40, seed=2), 1e-3),
        learn=["a"],
    ),
    "solve-for-frequency": solved(
        "u_tt + b u_t + k u",
        {"t": (0, 3)},
        ["u(0) = 0", "u_t = 1 at t = 0"],
        ringing,
        true_params={"b": 0.5, "k": 289.0625},
        data=measured(ringing, "t", np.linspace(0.05, 3, 40)[:, None], 0),
        learn=["b", "k"],
    ),
    "brinkman": solved(
        "-v/0.4 u_xx + 0.001 u/K = 1",
        {"x": UNIT},
        ["u = 0 on boundary"],
        brinkman,
        true_params={"v": 1e-3, "K": 1e-3},
        data=measured(brinkman, "x", np.arange(1, 6)[:, None] / 6, 0),
        learn=["v", "K"],
        params={"v": 0.1, "K": 0.1},
    ),
}
