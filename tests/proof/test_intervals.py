"""Enclosures against mpmath's values, shapes against matplotlib's, and regions against a flood fill."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from matplotlib.path import Path
from scipy import ndimage
from sympy import I, Rational

from derive.operator import symbol
from derive.proof.regions.decomposition import one_point_in_each
from derive.proof.regions.domain import ExactPolygon
from derive.proof.regions.intervals import Encloser
from derive.proof.regions.loci import Locus
from derive.proof.regions.numerics import Evaluator, NoValue

x, y = symbol("x"), symbol("y")
LEAVES = [x, y, x, y, x - y, I * y, x + I * y, Rational(1, 3), sympy.Integer(-2), sympy.pi]
FUNCTIONS = [sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.Abs, sympy.sqrt, sympy.atan]
POWERS = [2, 3, -1, -2, Rational(1, 3), Rational(-3, 2), y]


def random_formula(generator, depth):
    if not depth:
        return generator.choice(LEAVES)
    a, b = random_formula(generator, depth - 1), random_formula(generator, generator.randrange(depth))
    match generator.randrange(4):
        case 0:
            return a + b
        case 1:
            return a * b
        case 2:
            return sympy.Pow(a, generator.choice(POWERS), evaluate=False)
    return generator.choice(FUNCTIONS)(a, evaluate=False)


def holds(interval, value):
    (low, high), slack = interval.span, 1e-12 * (1 + abs(value))
    return low - slack <= value <= high + slack


@pytest.mark.parametrize("seed", range(3))
def test_an_enclosure_holds_every_value(seed):
    generator, checked = random.Random(seed), 0
    while checked < 300:
        formula = random_formula(generator, 3)
        starts = {s: Fraction(generator.randint(-20, 20), 10) for s in (x, y)}
        width = Fraction(generator.choice([1, 10, 300]), 100)
        enclosure = Encloser({s: (start, start + width) for s, start in starts.items()})(formula)
        point = {s: Rational(start + width * Fraction(generator.randint(1, 96), 97)) for s, start in starts.items()}
        try:
            value = complex(Evaluator([formula])(point, 40)[0])
        except NoValue:
            continue
        if abs(value) < 1e100:
            checked += 1
            assert holds(enclosure.real, value.real), (formula, point)
            assert holds(enclosure.imaginary, value.imag), (formula, point)


def test_a_cell_is_inside_or_outside_a_polygon_only_if_all_its_points_are():
    vertices = [(0, 0), (4, 0), (4, 4), (3, 4), (2, 1), (1, 4), (0, 2)]
    polygon, path = ExactPolygon(tuple(tuple(map(Fraction, v)) for v in vertices)), Path(vertices)
    generator, sides = np.random.default_rng(0), set()
    for _ in range(300):
        corner, size = generator.integers(-4, 20, 2), generator.integers(1, 5, 2)
        side = polygon.side([(Fraction(int(a), 4), Fraction(int(a + h), 4)) for a, h in zip(corner, size, strict=True)])
        inside = path.contains_points((corner + size * generator.random((50, 2))) / 4)
        assert {1: inside.all(), -1: not inside.any(), 0: True}[side]
        sides.add(side)
    assert sides == {1, 0, -1}


@pytest.mark.parametrize(
    "walls",
    [
        [(x - 2) ** 2 + (y + 2) ** 2 - Rational(1, 4)],
        [x * y - 1, x - y],
        [x**2 + y**2 - 4, (x - 1) ** 2 + y**2 - 4, y],
        [sympy.Abs(x) + sympy.Abs(y) - sympy.pi],
    ],
)
def test_every_region_gets_a_point(walls):
    points = one_point_in_each([Locus("pole", wall) for wall in walls], {x: Rational(1), y: Rational(1)}, [x, y])
    axis = np.linspace(-12, 12, 1201) + 1e-4
    signs = sum(
        2**k * (sympy.lambdify([x, y], wall)(axis[:, None], axis + 0 * axis[:, None]) > 0)
        for k, wall in enumerate(walls)
    )
    cells = [tuple(np.abs(axis - float(point[s])).argmin() for s in (x, y)) for point in points]
    for pattern in np.unique(signs):
        labels, count = ndimage.label(signs == pattern)
        large = {k for k in range(1, count + 1) if (labels == k).sum() > 20}
        assert large <= {labels[cell] for cell in cells}
