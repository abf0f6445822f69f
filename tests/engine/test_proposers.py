"""Each proposer by itself, on a problem that it suits, against a solution in closed form."""

from itertools import islice

import numpy as np
import pytest
from numpy import cos, exp, log, pi, sin
from scipy.special import erf, j0, jn_zeros

import derive
from codegen.geometry import Domain
from codegen.harness.placement.ascent import ascent, bandwidths
from codegen.harness.placement.choice import proposers_for
from codegen.harness.placement.design import candidates
from codegen.harness.placement.free_waves import collocations
from codegen.harness.placement.pursuit import Pursuit
from codegen.harness.problem import Problem, read_problem
from codegen.harness.problem.observations import read_observations
from codegen.harness.search.evidence import Evidence
from codegen.harness.search.fresh_points import FreshPoints
from codegen.harness.search.grow import grow
from codegen.harness.search.judge import unforced
from codegen.harness.search.left_out import LeftOut, find_tracks
from codegen.harness.search.trace import Trace
from codegen.harness.space import Space

UNIT = [0, 1]
SQUARE, STRIP = {"x": UNIT, "y": UNIT}, {"x": UNIT, "t": UNIT}
SHELL = {"ball": {"center": [0, 0, 0], "radius": 2}, "holes": [{"ball": {"center": [0, 0, 0], "radius": 1}}]}
ZERO = jn_zeros(0, 3)[-1]


def only(name, steps, equation, domain, conditions):
    problem = read_problem({"equation": equation, "domain": domain, "conditions": conditions})
    space = Space(problem.operator, np.vstack([problem.samples, np.transpose(problem.domain.box)]))
    proposers = (
        collocations(problem, space)
        if name == "free_waves"
        else proposers_for(problem, space, problem.derivation().families)
    )
    proposer = next(proposer for proposer in proposers if proposer.__name__ == name)
    judge = FreshPoints(problem, space, Trace(), unforced)
    (run,) = grow([proposer], judge, lambda runs, trials: runs[0] if len(trials) < steps and runs[0].layout else "")
    return problem, run.best


CASES = {
    "rings": (
        3,
        "u_xx + 4 u_yy",
        SQUARE,
        ["u = log(4 (x - 1.2)^2 + y^2) on boundary"],
        lambda x, y: log(4 * (x - 1.2) ** 2 + y**2),
        1e-9,
    ),
    "shells in a cube": (
        4,
        "u_xx + u_yy + 4 u_zz",
        SQUARE | {"z": UNIT},
        ["u = exp(2 x) cos(z) + y on boundary"],
        lambda x, y, z: exp(2 * x) * cos(z) + y,
        1e-8,
    ),
    "shells in a cavity": (
        4,
        "u_xx + u_yy + u_zz = 4 u",
        SHELL,
        ["u = exp(-4)/2 on outer", "u = exp(-2) on holes"],
        lambda *x: exp(-2 * np.hypot.reduce(x)) / np.hypot.reduce(x),
        1e-6,
    ),
    "lattices": (
        3,
        "u_t = u_xx",
        STRIP,
        ["u = cos(x) at t = 0", "u = exp(-t) cos(x) on boundary"],
        lambda x, t: exp(-t) * cos(x),
        1e-9,
    ),
    "modes": (
        1,
        "u_tt + u_t = u_xx",
        {"x": UNIT, "t": [0, 30]},
        ["u = 0 at t = 0", "u_t = sin(pi x/2) at t = 0", "u = 0 at x = 0", "u_x = 0 at x = 1"],
        lambda x, t: sin(pi * x / 2) * exp(-t / 2) * sin((w := (pi**2 - 1) ** 0.5 / 2) * t) / w,
        1e-11,
    ),
    "standing_waves": (
        1,
        "u_tt = u_rr + u_r/r",
        {"r": UNIT, "t": [0, 9]},
        [f"u = besselj(0, {ZERO:.16g} r) at t = 0", "u_t = 0 at t = 0", "u = 0 at r = 1"],
        lambda r, t: j0(ZERO * r) * cos(ZERO * t),
        1e-11,
    ),
    "pulses": (
        3,
        "u_t = 0.01 u_xx",
        {"x": [0, 2], "t": UNIT},
        ["u = 1 at t = 0", "u = 0 at x = 0", "u = 1 at x = 2"],
        lambda x, t: erf(x / (0.04 * t) ** 0.5),
        1e-5,
    ),
    "fronts": (
        3,
        "u_t + 0.5 u_x",
        STRIP,
        ["u = abs(x - 0.3) at t = 0", "u = 0.3 + t/2 at x = 0"],
        lambda x, t: abs(x - t / 2 - 0.3),
        1e-5,
    ),
    "free_waves": (
        5,
        "u_xx + u_yy + x y u = (x y - 3) exp(x) cos(2 y)",
        SQUARE,
        ["u = exp(x) cos(2 y) on boundary"],
        lambda x, y: exp(x) * cos(2 * y),
        1e-9,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_converges_alone(name):
    steps, equation, domain, conditions, solution, bound = CASES[name]
    problem, trial = only(name.split()[0], steps, equation, domain, conditions)
    points = problem.domain.sample(300, np.random.default_rng(5))
    found, meant = trial.basis.jets(points)[:, :, 0] @ trial.posterior.mean, solution(*points.T)
    assert np.linalg.norm(found - meant) / np.linalg.norm(meant) < bound


def test_shells_keep_their_sources_out_of_the_domain():
    problem = read_problem({"equation": "laplace(u)", "domain": SHELL, "conditions": ["u = 1 on boundary"]})
    shells = proposers_for(problem, Space(problem.operator, problem.samples), problem.derivation().families)[0]
    for layout in islice(shells, 4):
        radii = np.linalg.norm(layout.layers[-1].weights, axis=1)
        assert (abs(radii - 1.5) > 0.5).all() and (radii < 1).any() and (radii > 2).any()


def evidence(equation, points, values):
    operator = derive.parse(equation)
    observations = read_observations(operator, dict(zip(operator.coords, points.T, strict=True), u=values))
    problem = Problem(operator, Domain.around(operator.coords, points))
    return Evidence(problem, Space(operator, points), Trace(), unforced, observations), derive.activations(operator)


def test_a_scan_finds_the_bandwidth_and_an_ascent_improves_on_it():
    points = np.random.default_rng(1).random((200, 2))
    judge, derivation = evidence("u_t + u_x", points, sin(20 * (points[:, 0] - points[:, 1])))
    (scan,) = grow([bandwidths(candidates(derivation)[0], 200)], judge)
    assert scan.best.layout.bandwidth in (15, 40) and scan.stop.reason
    (climb,) = grow([ascent(scan.best, np.ones(2))], judge)
    assert climb.best.score >= scan.best.score and climb.best.misfit < 1e-10


def test_the_pursuit_recovers_frequencies():
    points = np.random.default_rng(2).random((60, 2))
    values = sin(31 * (points[:, 0] - points[:, 1])) + 0.3 * cos(7.5 * (points[:, 0] - points[:, 1]))
    judge, derivation = evidence("u_t + u_x", points, values)
    pursuit = Pursuit(judge.space, 0, derivation.primary, [], judge.observations, values)
    (atoms,) = pursuit.run(1.0)
    assert np.sort(abs(atoms.weights[:, 0])) == pytest.approx([7.5, 31], rel=1e-9)


def test_leaving_out_patches_measures_the_error_between_tracks():
    points = np.column_stack([np.tile(np.linspace(0, 1, 100), 6), np.repeat(np.linspace(0, 1, 6), 100)])
    values = exp(points[:, 0]) * cos(points[:, 1]) + np.random.default_rng(3).normal(0, 0.01, 600)
    judge, derivation = evidence("u_xx + u_yy", points, values)
    assert find_tracks(np.random.default_rng(0).random((600, 2))) is None
    tracks = find_tracks(points)
    assert tracks.gap == pytest.approx(0.2, rel=0.1)
    left_out = LeftOut(judge.problem, judge.space, judge.trace, unforced, judge.observations, tracks=tracks)
    (scan,) = grow([bandwidths(candidates(derivation)[0], 600)], left_out)
    assert 0.01 < scan.best.held_out * judge.observations.scales[0] * 1.1 < 0.03
