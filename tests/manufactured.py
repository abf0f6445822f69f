"""Seeded problems with known solutions: narrow features, steep coefficients, and the units of a laboratory.

Each is built in scaled coordinates, where SymPy differentiates its solution for the source and the conditions. The
product sees only text, and NumPy evaluates the truth.
"""

import warnings
from dataclasses import dataclass

import mpmath
import numpy as np
import sympy
from sympy import Rational, cos, erf, exp, log, sin, sqrt, tanh

from codegen import harness
from derive import Error

x, y, t = sympy.symbols("x y t", real=True)


@dataclass(frozen=True)
class Case:
    kind: str
    problem: dict
    solution: sympy.Expr
    variables: tuple


@dataclass(frozen=True)
class Outcome:
    error: float
    reported: float
    is_flagged: bool

    @property
    def is_honest(self):
        """Rounding sets a floor under both errors, and an error of one leaves no digit to understate."""
        return min(self.error, 1) <= 10 * max(self.reported, 1e-13) and (self.is_flagged or self.error < 0.1)


class Draw:
    """Numbers of two digits, as people type them."""

    def __init__(self, seed):
        self.generator = np.random.default_rng(seed)

    def between(self, low, high):
        return Rational(f"{self.generator.uniform(low, high):.2g}")

    def decades(self, low, high):
        return Rational(f"{10 ** self.generator.uniform(low, high):.1e}")

    def choice(self, *options):
        return options[self.generator.integers(len(options))]

    def width(self):
        return self.decades(-4.5, -1)

    def feature(self, s):
        """A pulse, a step or a rounded kink, somewhere in 0 < s < 1."""
        width = self.width()
        z = (s - self.between(0.15, 0.85)) / width
        return self.choice(exp(-(z**2)), erf(z), tanh(z), 1 / (1 + z**2), width * sqrt(1 + z**2))


def forced_ode(draw):
    damping, stiffness = draw.between(0, 3), draw.between(1, 60)
    terms = {(t, t): 1, (t,): damping, (): stiffness}
    return terms, cos(3 * t) + draw.feature(t), [((), t, 0), ((t,), t, 0)]


def layered_wall(draw):
    """The flux k u' is smooth, so the layer shows in the coefficient alone."""
    width = draw.width()
    z = (x - draw.between(0.15, 0.85)) / width
    solution = x + draw.between(0.1, 0.9) * draw.choice(erf(z), width * sqrt(1 + z**2))
    k = 1 / solution.diff(x)
    return {(x, x): k, (x,): k.diff(x)}, solution, [((), x, 0), ((), x, 1)]


def travelling_pulse(draw):
    speed = draw.between(0.3, 1.5)
    solution = draw.feature(x - speed * t) + sin(2 * x) * cos(2 * speed * t)
    return {(t, t): 1, (x, x): -(speed**2)}, solution, [((), t, 0), ((t,), t, 0), ((), x, 0), ((), x, 1)]


def advected_pulse(draw):
    speed = draw.between(0.3, 3)
    return {(t,): 1, (x,): speed}, draw.feature(x - speed * t) + cos(x - speed * t), [((), t, 0), ((), x, 0)]


def hot_spot(draw):
    a, width = draw.decades(-2, 0), draw.width()
    spread = width**2 + 4 * a * t
    spot = draw.choice(1, width) * exp(-((x - draw.between(0.2, 0.8)) ** 2) / spread) / sqrt(spread)
    return {(t,): 1, (x, x): -a}, spot + exp(-a * t) * cos(x), [((), t, 0), ((), x, 0), ((x,), x, 1)]


def brief_heater(draw):
    a = draw.decades(-2, 0)
    solution = draw.feature(t) * cos(x) + exp(-a * t) * sin(x)
    return {(t,): 1, (x, x): -a}, solution, [((), t, 0), ((x,), x, 0), ((), x, 1)]


def charge_near_a_wall(draw):
    z = x - draw.between(0.1, 0.9), y + draw.width()
    squared = z[0] ** 2 + z[1] ** 2
    solution = draw.choice(log(squared), z[1].subs(y, 0) * z[1] / squared) + x * y
    sides = [(draw.choice((), (y,)), y, 0), ((), y, 1), ((), x, 0), ((), x, 1)]
    return {(x, x): 1, (y, y): 1}, solution, sides


def charge_inside(draw):
    squared = ((x - draw.between(0.2, 0.8)) ** 2 + (y - draw.between(0.2, 0.8)) ** 2) / draw.decades(-3.5, -0.3) ** 2
    solution = draw.choice(log(1 + squared), exp(-squared)) + exp(x) * cos(y)
    return {(x, x): 1, (y, y): 1}, solution, [((), axis, end) for axis in (x, y) for end in (0, 1)]


def layered_plate(draw):
    terms, solution, ends = layered_wall(draw)
    return {**terms, (y, y): 1}, solution + y * (1 + y), [*ends, ((), y, 0), ((), y, 1)]


KINDS = (
    forced_ode,
    layered_wall,
    travelling_pulse,
    advected_pulse,
    hot_spot,
    brief_heater,
    charge_near_a_wall,
    charge_inside,
    layered_plate,
)


def manufacture(seed):
    """The kinds take turns. Every other round is in SI units, from nanometres to kilometres."""
    kind, draw = KINDS[seed % len(KINDS)], Draw(seed)
    terms, solution, places = kind(draw)
    variables = tuple(v for v in (x, y, t) if solution.has(v))
    source = sympy.Add(*(c * (solution.diff(*path) if path else solution) for path, c in terms.items()))
    source = 0 if _vanishes(source, variables) else source
    is_scaled = seed // len(KINDS) % 2
    length, time, size = (draw.decades(*span) if is_scaled else 1 for span in ((-9, 3), (-9, 7), (-9, 9)))
    units = {v: time if v is t else length for v in variables}

    def physical(formula):
        return sympy.sympify(formula).xreplace({v: v / unit for v, unit in units.items()})

    def text(formula):
        return str(size * physical(formula)).replace("E", "exp(1)")

    def term(path, coefficient=1):
        factor = physical(coefficient) * sympy.prod(units[v] for v in path)
        return f"({factor})*u" + ("_" + "".join(map(str, path)) if path else "")

    problem = {
        "equation": " + ".join(term(path, c) for path, c in terms.items()) + f" = {text(source)}",
        "coords": [str(v) for v in variables],
        "unknowns": ["u"],
        "domain": {str(v): [0, str(unit)] for v, unit in units.items()},
        "conditions": [
            f"{term(path)} = {text((solution.diff(*path) if path else solution).subs(axis, end))}"
            f" at {axis} = {end * units[axis]}"
            for path, axis, end in places
        ],
    }
    return Case(kind.__name__, problem, size * physical(solution), variables)


def _vanishes(formula, variables):
    """Sampled first, at a fixed precision: `evalf` can take minutes to resolve the far tail of a narrow pulse."""
    value = sympy.lambdify(variables, formula, "mpmath")
    with mpmath.workdps(60):
        points = [[mpmath.mpf(k + 2 * j + 1) / 11 for j in range(len(variables))] for k in range(3)]
        is_small = all(abs(value(*point)) < 1e-20 for point in points)
    return is_small and sympy.cancel(formula) == 0


def outcome(case, points=20_000):
    """None for a refusal."""
    try:
        with warnings.catch_warnings(action="ignore"):
            fit = harness.solve(case.problem)
    except Error:
        return None
    ends = [float(Rational(high)) for _, high in case.problem["domain"].values()]
    at = np.random.default_rng(0).random((points, len(ends))) * ends
    truth = sympy.lambdify(case.variables, case.solution.evalf(20), "scipy")(*at.T)
    error = np.linalg.norm(fit.predict(at)[:, 0] - truth) / np.linalg.norm(truth)
    return Outcome(float(np.nan_to_num(error, nan=np.inf)), fit.report.error, not fit.report.explains_data)
