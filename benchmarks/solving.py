"""From the text of a problem to its trained model, in a warm process: python benchmarks/solving.py"""

import sys

import numpy as np
from timing import show, show_machine, timed

from codegen import harness
from codegen.harness.problem import read_problem
from derive.numeric.values import evaluate
from derive.syntax import read_expression

SQUARE = {"x": [0, 1], "y": [0, 1]}
STRIP = {"x": [0, 1], "t": [0, 1]}
HOLES = [{"ball": {"center": [x, y], "radius": 0.1}} for x in (0.2, 0.8) for y in (0.2, 0.8)]
SMOOTH, ANY = 0.2, 5.0


def given_on_boundary(equation, domain, solution):
    return equation, domain, [f"u = {solution} on boundary"], solution


PROBLEMS = {
    ("Laplace", SMOOTH): given_on_boundary("u_xx + u_yy", SQUARE, "log((x - 1.3)^2 + (y - 1.2)^2)"),
    ("Helmholtz, k = 20", SMOOTH): given_on_boundary(
        "u_xx + u_yy + 400 u", SQUARE, "bessely(0, 20 sqrt((x + 0.4)^2 + (y - 0.3)^2))"
    ),
    ("heat", SMOOTH): (
        "u_t = 0.4 u_xx",
        STRIP,
        ["u = sin(pi x) + sin(3 pi x)/2 at t = 0", "u = 0 on boundary"],
        "sin(pi x) exp(-0.4 pi^2 t) + sin(3 pi x) exp(-3.6 pi^2 t)/2",
    ),
    ("wave", SMOOTH): (
        "u_tt = 4 u_xx",
        STRIP,
        ["u = sin(4 pi x) at t = 0", "u_t = 0 at t = 0", "u = 0 on boundary"],
        "sin(4 pi x) cos(8 pi t)",
    ),
    ("Helmholtz, k = 100", ANY): given_on_boundary(
        "u_xx + u_yy + 10000 u", SQUARE, "bessely(0, 100 sqrt((x + 0.4)^2 + (y - 0.3)^2))"
    ),
    ("Laplace in a cube", ANY): given_on_boundary(
        "u_xx + u_yy + u_zz", {**SQUARE, "z": [0, 1]}, "1/sqrt((x - 1.7)^2 + (y - 1.5)^2 + (z + 0.4)^2)"
    ),
    ("collocation", ANY): given_on_boundary(
        "u_xx + u_yy + (1 + sin(x y)) u = (sin(x y) - 2) exp(x) cos(2 y)", SQUARE, "exp(x) cos(2 y)"
    ),
    ("L-shape", ANY): (
        "u_xx + u_yy",
        {"polygon": [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]},
        ["u = x^2 on boundary"],
        None,
    ),
    ("four holes", ANY): ("u_xx + u_yy", {**SQUARE, "holes": HOLES}, ["u = 1 on outer", "u = 0 on holes"], None),
    ("cooling slab", ANY): (
        "u_t = u_xx",
        STRIP,
        ["u = 1 at t = 0", "u_x = 0 at x = 0", "u_x + 2 u = 0 at x = 1"],
        None,
    ),
    ("forced beam", ANY): (
        "u_tt + 200 u_xxxx = sin(60 t)",
        {"x": [0, 0.5], "t": [0, 0.1]},
        ["u = 0 on boundary", "u_xx = 0 on boundary", "u = 0 at t = 0", "u_t = 0 at t = 0"],
        None,
    ),
    ("call option", ANY): (
        "V_t + 0.02 S^2 V_SS + 0.1 S V_S - 0.1 V",
        {"S": [10, 400], "t": [0, 1]},
        ["V = max(S - 100, 0) at t = 1", "V = 0 at S = 10", "V = 400 - 100 exp(-0.1 (1 - t)) at S = 400"],
        None,
    ),
}


def true_error(fit, problem, solution):
    points = read_problem(problem).domain.sample(1000, np.random.default_rng(1))
    meant = evaluate(read_expression(solution), fit.operator.variables, points)
    return np.linalg.norm(fit.predict(points)[:, 0] - meant) / np.linalg.norm(meant)


def heated_fin(diffusivity=3.4e-5, loss=2e-3):
    """8,000 readings of four thermocouples on a fin whose base is heated at once, from the eigenfunction series."""
    x, t = np.tile([0.02, 0.05, 0.1, 0.15], 2000), np.repeat(np.linspace(1, 600, 2000), 4)
    k, m = (np.arange(600) + 0.5) * np.pi / 0.2, np.sqrt(loss / diffusivity)
    modes = np.sin(np.outer(x, k)) * np.exp(-np.outer(t, diffusivity * k**2 + loss))
    u = 20 + 60 * (np.cosh(m * (0.2 - x)) / np.cosh(m * 0.2) - modes @ (10 * k / (k**2 + m**2)))
    return {
        "equation": "u_t = a u_xx - h (u - 20)",
        "domain": {"x": [0, 0.2], "t": [0, 600]},
        "conditions": ["u = 20 at t = 0", "u = 80 at x = 0", "u_x = 0 at x = 0.2"],
        "data": {"x": x, "t": t, "u": u + np.random.default_rng(0).normal(0, 0.1, len(x))},
        "learn": ["a", "h"],
    }


def main():
    show_machine()
    met = True
    for (name, target), (equation, domain, conditions, solution) in PROBLEMS.items():
        problem = {"equation": equation, "domain": domain, "conditions": conditions}
        seconds, fit = timed(lambda problem=problem: harness.solve(problem), repeats=3 if target == SMOOTH else 1)
        measured = f", true {true_error(fit, problem, solution):.0e}" if solution else ""
        met &= show(name, seconds, target, f"estimated error {fit.report.error:.0e}{measured}")
    fin = heated_fin()
    seconds, fit = timed(lambda: harness.solve(fin), repeats=1)
    return (
        show("two coefficients from 8,000 rows", seconds, 10, f"a = {fit.params['a']:.4g}, h = {fit.params['h']:.4g}")
        and met
    )


if __name__ == "__main__":
    sys.exit(not main())
