import math

import numpy as np
import pytest

from codegen.harness.problem import read_problem
from derive import Error

L_SHAPE = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]
SQUARE = {"x": [0, 1], "y": [0, 1]}


def ball(centre, radius):
    return {"ball": {"center": centre, "radius": radius}}


def laplace(domain, *conditions, **more):
    return read_problem({"equation": "laplace(u)", "domain": domain, "conditions": list(conditions), **more})


@pytest.mark.parametrize(
    ("domain", "measure"),
    [
        ({"polygon": L_SHAPE}, 3),
        ({"polygon": L_SHAPE[::-1]}, 3),
        ({**ball([5, -2], 2), "holes": [ball([5.5, -2], 1)]}, 3 * math.pi),
        ({**SQUARE, "holes": [ball([0, 0], 0.5)]}, 1 - math.pi / 16),
        ({**SQUARE, "holes": [{"polygon": [[0.2, 0], [0.4, 0], [0.4, 0.5], [0.2, 0.5]]}]}, 0.9),
        ({**ball([0, 0, 1], 1), "holes": [ball([0, 0, 1], 0.5)]}, 7 * math.pi / 6),
        ({"polygon": L_SHAPE, "z": [0, "pi"]}, 3 * math.pi),
    ],
)
def test_quadrature_and_normals_obey_the_divergence_theorem(domain, measure):
    domain = laplace(domain).domain
    inside = domain.rule(24)
    faces = [face.rule(domain.mesh(24)) for face in domain.faces]
    flux = sum(face.weights @ (np.exp(face.points / 3) * face.normals).sum(axis=1) for face in faces)
    assert inside.weights.sum() == pytest.approx(measure, rel=1e-7)
    assert flux == pytest.approx(inside.weights @ np.exp(inside.points / 3).sum(axis=1) / 3, rel=1e-7)
    assert domain.contains(domain.sample(50, np.random.default_rng(0))).all()


@pytest.mark.parametrize(
    ("place", "measure"),
    [
        ("on boundary", 8 + math.pi / 2),
        ("on outer", 8),
        ("on hole 1", math.pi / 2),
        ("on edge 1", 2),
        ("on edges 2, 3", 2),
        ("at x = 1", 1),
        ("at x = 0.5", 1.5),
        ("at x = 0, x = 2", 3),
        ("at x = 1.5, y = 0.5", 1),
    ],
)
def test_places_have_their_measure(place, measure):
    problem = laplace({"polygon": L_SHAPE, "holes": [ball([0.5, 0.5], 0.25)]}, f"u = 0 {place}")
    (rows,) = (condition.rows(condition.rule(problem.domain.mesh(8))) for condition in problem.conditions)
    assert (rows.weights**2).sum() == pytest.approx(measure)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"conditions": ["u = 0"]}, "where it holds"),
        ({"conditions": ["u = 0 at x = 2"]}, "outside the domain"),
        ({"conditions": ["u = 0 at z = 0"]}, "not a coordinate"),
        ({"conditions": ["u = 0 on edge 1"]}, "only a polygon"),
        ({"conditions": ["u_n = 0 at x = 0.5"]}, "outward normal"),
        ({"conditions": ["u = a on boundary"]}, "no value for a"),
        ({"condition": []}, "did you mean `conditions`"),
        ({"domain": {**SQUARE, "conditions": []}}, "move it above"),
        ({"domain": {"polygon": [[0, 0], [1, 1], [1, 0], [0, 2]]}}, "crosses itself"),
        ({"domain": {**SQUARE, "holes": [ball([3, 3], 1)]}}, "hole 1 lies outside"),
        ({"domain": ball([0, 0], 1), "conditions": ["periodic in x"]}, "opposite faces"),
        ({"tolerance": 2}, "between 0 and 1"),
    ],
)
def test_bad_problems_are_refused(changes, words):
    with pytest.raises(Error, match=words):
        read_problem({"equation": "u_xx + u_yy", "domain": SQUARE, **changes})


def test_a_file_as_windows_saves_it(tmp_path):
    text = (
        "Equation = \"u'' + u\"\r\ndata = 'a.csv'\r\nconditions = 'u = 0 at t = 0'\r\n[Domain]\r\nt = [0, '2 pi']\r\n"
    )
    (tmp_path / "p.toml").write_bytes(text.encode("utf-8-sig"))
    problem = read_problem(tmp_path / "p.toml")
    assert (problem.domain.coords, problem.domain.box) == (("t",), ((0, 2 * math.pi),))
    assert problem.data == tmp_path / "a.csv"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (rb'equation = "u_t = \nu u_xx"', "single quotes"),
        (bytes(range(64)), "not a text file"),
        (b"x = [0, pi]", "line 1"),
    ],
)
def test_unreadable_files_are_refused(tmp_path, content, words):
    (tmp_path / "p.toml").write_bytes(content)
    with pytest.raises(Error, match=words):
        read_problem(tmp_path / "p.toml")


@pytest.mark.parametrize("text", ["u(0, y) = u(x, 1) = 2", "u = u_n = 2 on boundary"])
def test_a_chain_is_several_conditions(text):
    assert [abs(condition.equation.source) for condition in laplace(SQUARE, text).conditions] == [2, 2]


def test_a_place_may_be_given_as_arguments():
    short, long = (laplace(SQUARE, text).conditions[0] for text in ("u_x(1, y) = sin(y)", "u_x = sin(y) at x = 1"))
    assert short.equation == long.equation
    assert [piece.label for piece in short.pieces] == [piece.label for piece in long.pieces]
