"""The product beside its peers, in one run and on the same threads: python benchmarks/peers.py [ROW ...]

Needs the extra `peers`. The product runs on its defaults, from the equation's text, with no cached answer.
The peers are imported row by row, since some of them set torch's default dtype.
"""

import argparse
import sys
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module

import numpy as np
from rivals import cases, expressions
from timing import show_machine, timed

from codegen import harness

TEST_POINTS = np.random.default_rng(1).random((2000, 2))
ROUNDS = 3
SQUARES = (cases.LAPLACE, cases.HELMHOLTZ, cases.HEAT)


@dataclass(frozen=True)
class Result:
    seconds: float
    error: float


def relative_error(found, expected):
    return float(np.linalg.norm(np.ravel(found) - np.ravel(expected)) / np.linalg.norm(expected))


def measure(train, points, expected, repeats=3):
    """The time to train; predicting is not timed, for anyone."""
    seconds, predict = timed(train, repeats)
    return Result(seconds, relative_error(predict(points), expected))


def compare(work, peer, ours, theirs, faster=None, closer=None):
    """Print one line, and return whether the product is `faster` and `closer` by these factors."""
    speed, accuracy = theirs.seconds / ours.seconds, theirs.error / max(ours.error, 1e-16)
    met = speed >= (faster or 0) and accuracy >= (closer or 0)
    times = f"{1e3 * ours.seconds:10.2f} {1e3 * theirs.seconds:10.2f} {speed:7.3g} {faster or '':>6}"
    errors = f"{ours.error:9.0e} {theirs.error:9.0e} {accuracy:7.0e} {f'{closer:g}' if closer else '':>6}"
    print(f"{work:28} {peer:11} {times} {errors if theirs.error else '':34} {'' if met else 'MISSED'}".rstrip())
    sys.stdout.flush()
    return met


@cache
def solved(name):
    (case,) = (case for case in SQUARES if case.name == name)
    return measure(lambda: harness.solve(case.problem).predict, TEST_POINTS, case.solution(TEST_POINTS), 5)


def against_solver(peer, module, targets, repeats=3):
    """`targets` are the factors in speed and accuracy, for the first cases."""
    solve = import_module(f"rivals.{module}").solve
    for case, target in zip(SQUARES, targets, strict=False):
        theirs = measure(partial(solve, case), TEST_POINTS, case.solution(TEST_POINTS), repeats)
        yield compare(case.name, peer, solved(case.name), theirs, *target)


def against_regression():
    (points, values), test = cases.wave_samples(1000, seed=0), cases.wave_samples(2000, seed=1)
    data = dict(zip("xyt", points.T, strict=True), u=values)
    ours = measure(lambda: harness.fit(cases.WAVE_EQUATION, data).predict, *test)
    theirs = measure(partial(import_module("rivals.gaussian_process").fit, points, values), *test, repeats=1)
    yield compare("2-D wave, 1,000 samples", "GPyTorch", ours, theirs, 3, 100)


def against_expression(work, peer, ours, theirs, faster, repeats):
    """The two take turns, so that a change in the machine's speed hits both."""
    rounds = [[timed(call, repeats, forget=False) for call in (ours, theirs)] for _ in range(ROUNDS)]
    seconds, rival_seconds = np.median([[seconds for seconds, _ in pair] for pair in rounds], axis=0)
    (_, found), (_, expected) = rounds[-1]
    if relative_error(found.detach().numpy(), expected.numpy()) > 1e-10:
        raise AssertionError(f"{peer} does not compute the same function")
    return compare(work, peer, Result(seconds, 0), Result(rival_seconds, 0), faster)


def against_training_steps():
    for name in expressions.NEURONS:
        network, rivals = expressions.contenders(name)
        for count, faster, repeats in ((20_000, 3, 1), (100, 1, 100)):
            step = partial(expressions.training_step, points=expressions.unit_points(network, count))
            for peer, rival in rivals.items():
                work = f"{name} step, {count:,} points"
                yield against_expression(work, peer, partial(step, network), partial(step, rival), faster, repeats)


def against_autograd():
    for name in expressions.NEURONS:
        network, rivals = expressions.contenders(name, with_sympytorch=False)
        points = expressions.unit_points(network, 20_000)
        ours = partial(network.derivative, points, "x", "x")
        theirs = partial(expressions.second_derivative, rivals["broadcast"], points)
        yield against_expression(f"{name} u_xx, 20,000 points", "autograd", ours, theirs, 10, 1)


ROWS = {
    "by-hand": partial(against_solver, "by hand", "by_hand", [(), (), ()]),
    "fastlsq": partial(against_solver, "FastLSQ", "random_features", [(2, 1), (2, 100), (2, 100)]),
    "scikit-fem": partial(against_solver, "scikit-fem", "finite_elements", [(5, 1)] * 2, repeats=1),
    "gpytorch": against_regression,
    "training": against_training_steps,
    "derivative": against_autograd,
    "deepxde": partial(against_solver, "DeepXDE", "pinn", [(100, 1e5)] * 3, repeats=0),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    rows = parser.parse_args().rows or list(ROWS)
    if strangers := set(rows) - set(ROWS):
        parser.error(f"no row {', '.join(sorted(strangers))}: choose from {', '.join(ROWS)}")
    show_machine()
    times = f"{'ours, ms':>10} {'peer, ms':>10} {'ratio':>7} {'target':>6}"
    print(f"{'work':28} {'peer':11} {times} {'our error':>9} {'peer':>9} {'ratio':>7} {'target':>6}")
    met = [line for row in rows for line in ROWS[row]()]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
