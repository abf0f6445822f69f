"""Every kernel in x and y obeys u_t = 0, so random formulas test the certificate alone, against NumPy's eigenvalues."""

import random

import numpy as np
import pytest
import sympy
from sympy import Abs, I, Rational, besseli, besselj, cos, cosh, exp, log, sin, sqrt

import derive
from derive.operator import symbol

x, y, a, x2, y2 = map(symbol, ["x", "y", "a", "x'", "y'"])
FEATURES = [x, x, y, x + y, 2 * x - 1, a * x, x**2, sin(x), Abs(x), sqrt(x), log(y), 1 / x, x + I * y, exp(I * x)]
FEATURES += [sympy.S.One, sqrt(x * y), sqrt(a) * x, sqrt(1 + I * x), (-x) ** Rational(1, 3)]
NUMBERS = [1, 1, 1, 2, Rational(1, 3), -1, a, a**2, 1 + a**2, sqrt(a)]
POWERS = [-1, -1, Rational(-1, 2), Rational(-3, 2), -2, Rational(1, 2), -a]


def random_kernel(generator, depth):
    f, g, c, d, p = map(generator.choice, (FEATURES, FEATURES, NUMBERS, NUMBERS, POWERS))
    f2, g2 = (e.xreplace({x: x2, y: y2, I: -I}) for e in (f, g))
    side = generator.choice([1, -1, -1])
    square = (f + side * f2) ** 2 + generator.choice([0, 1, 1, -1]) * (g + generator.choice([1, -1]) * g2) ** 2
    r, width = sqrt(c * square), d + g + g2
    if depth:
        k, other = (random_kernel(generator, depth - 1) for _ in range(2))
        return generator.choice([k + c * other, k * other, c * f * f2 * k, k + side * k.xreplace({x: -x}), k - c])
    return generator.choice(
        [
            *(c * f * f2 + d * g * g2, f * g2 + g * f2 + c * f * f2 + 2 * g * g2, cos(c * (f + side * f2))),
            *(exp(-c * square), exp(c * f * f2), (d + c * square) ** p, (d - c * f * f2) ** p, width**p),
            *(besselj(0, r), besseli(0, r), sin(r) / r, cos(r), cosh(r), besselj(1, r) / r, (1 + r) * exp(-r)),
            *(exp(-c * (f + side * f2) ** 2 / width) * width**p, (d - square) * exp(-square), (g + g2) * square**p),
        ]
    )


def is_inside(conditions, *arguments):
    try:
        return bool(conditions(*map(float, arguments)))
    except ValueError, TypeError:
        return False


def check_on_region(verdict, generator):
    """The lowest eigenvalue, relative to the highest, at points all over the stated region."""
    kernel = sympy.lambdify([x, y, x2, y2, a], verdict.subject, "scipy", dummify=True)
    inside = sympy.lambdify([x, y, a], sympy.And(*verdict.region), "math", dummify=True)
    for value in generator.uniform(-2, 2, 6):
        points = generator.uniform(-2, 2, (2, 400))
        here = points[:, [is_inside(inside, *point, value) for point in points.T]][:, :25]
        there = here * (1 + 1e-7 * generator.normal(size=here.shape))
        gram = kernel(*here[:, :, None] + 0j, *there[:, None] + 0j, value + 0j) + np.zeros((here.shape[1],) * 2)
        if gram.size and np.isfinite(gram).all():
            scale = np.sqrt(abs(gram.diagonal())) + 1e-100
            gram = gram / scale / scale[:, None]
            assert abs(gram - gram.conj().T).max() < 0.01
            assert np.linalg.eigvalsh((gram + gram.conj().T) / 2)[0] > -0.01


@pytest.mark.parametrize("seed", range(2))
def test_what_is_proved_is_a_covariance_throughout_its_region(seed):
    generator, operator, proved = random.Random(seed), derive.parse("u_t", coords=["x", "y", "t"]), 0
    while proved < 3:
        kernel = random_kernel(generator, generator.choice([0, 0, 1]))
        if not kernel.has(sympy.nan, sympy.zoo) and (verdict := derive.verify(operator, kernel=kernel, seconds=0.3)):
            proved += 1
            with np.errstate(all="ignore"):
                check_on_region(verdict, np.random.default_rng(seed))
