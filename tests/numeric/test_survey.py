"""The survey's samples integrate narrow features, against integrals in closed form."""

import math

import numpy as np
import pytest

from derive.numeric.survey import survey
from derive.numeric.values import evaluate
from derive.operator import symbol
from derive.syntax import read_expression

VARIABLES = [symbol(name) for name in "xyz"]


def surveyed(text, dimension):
    formula = read_expression(text)
    cells = survey([formula], VARIABLES[:dimension], lambda unit: unit, dimension)
    points, shares = cells.samples()
    assert shares.sum() == pytest.approx(1)
    return cells, evaluate(formula, VARIABLES[:dimension], points) @ shares


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("text", "dimension", "area"),
    [
        ("exp(-((x - {a})/{w})^2)", 1, math.sqrt(math.pi)),
        ("exp(-(x^2 - 2*{a} x + {a}^2)/{w}^2)", 1, math.sqrt(math.pi)),
        ("2^(-((x - {a})/{w})^2)", 1, math.sqrt(math.pi / math.log(2))),
        ("1/cosh((x - {a})/{w})^2", 1, 2),
        ("tanh((x - {a})/{w} + 1) - tanh((x - {a})/{w} - 1)", 1, 4),
        ("1/(1 + ((x - {a})/{w})^4)", 1, math.pi / math.sqrt(2)),
        ("Piecewise((1, abs(x - {a}) < {w}), (0, True))", 1, 2),
        ("Heaviside(x - {a}) Heaviside({a} + {w} - x)", 1, 1),
        ("max(0, 1 - abs(x - {a})/{w})", 1, 1),
        ("exp(-((x - {a})^2 + (y - {b})^2)/{w}^2)", 2, math.pi),
        ("Heaviside({w}^2 - (x - {a})^2 - (y - {b})^2)", 2, math.pi),
        ("exp(-((x - {a})^2 + (y - {b})^2 + (z - {a})^2)/{w}^2)", 3, math.pi**1.5),
    ],
)
def test_a_narrow_feature_is_found(text, dimension, area, seed):
    generator = np.random.default_rng(seed)
    (a, b), width = generator.uniform(0.1, 0.9, 2).round(3), float(f"{10 ** generator.uniform(-5, -2):.1e}")
    cells, integral = surveyed(text.format(a=a, b=b, w=f"({width})"), dimension)
    assert integral == pytest.approx(area * width**dimension, rel=0.05 * dimension)
    assert not len(cells.unseen)


@pytest.mark.parametrize(
    ("text", "dimension"),
    [("exp(-(x/1e-15)^2)", 1), ("exp(-((x - y - 0.1)/1e-9)^2)", 2), ("sign(abs(x - y) - 1e-9)", 2)],
)
def test_what_is_too_narrow_is_named(text, dimension):
    assert len(surveyed(text, dimension)[0].unseen)


@pytest.mark.parametrize(
    ("text", "dimension"),
    [("1/x", 1), ("Heaviside(x)", 1), ("exp(-1/x)", 1), ("exp(-(x - 0.5)^2/y)/sqrt(y)", 2), ("sign(x + y - 1)", 2)],
)
def test_singular_ends_and_plain_jumps_raise_no_alarm(text, dimension):
    assert not len(surveyed(text, dimension)[0].unseen)


def test_a_smooth_formula_needs_one_cell():
    assert len(surveyed("exp(x) cos(y) + x^2", 2)[0].low) == 1
