import random

import pytest
import sympy
from sympy import Abs, I, Rational, besseli, besselj, besselk, bessely, conjugate, cos, exp, hyper, log, pi, sin, sqrt

from derive.family import Root
from derive.functions import hyperu
from derive.operator import Equation, Operator, symbol
from derive.proof.algebra.identities import rewritten
from derive.proof.algebra.ladders import Ladder
from derive.proof.algebra.ring import Ring
from derive.proof.zero import annihilates, is_zero

x, y, t, a, b, c, k, n = map(symbol, "xytabckn")
p, z, h = sympy.Symbol("p", positive=True), sympy.Symbol("z"), sympy.Function("h")
r, half = sqrt(x**2 + y**2), Rational(1, 2)
quintic = sympy.CRootOf(z**5 + z + 3, 1)

ZEROS = [
    1 / (x - 1) - 1 / (x + 1) - 2 / (x**2 - 1),
    cos(x - y) ** 2 - half - cos(2 * x - 2 * y) / 2,
    sympy.tanh(x / 3) - sympy.sinh(2 * x / 3) / (1 + sympy.cosh(2 * x / 3)),
    sin(x + pi / 3) - sin(x) / 2 - sqrt(3) * cos(x) / 2,
    exp(x / (x + 1)) - exp(1 - 1 / (x + 1)),
    exp((x + 3) / (x + 33)) - sympy.E * exp(-30 / (x + 33)),
    x ** (a + 1) - x * exp(a * log(x)),
    log(6 * p * x) - log(2) - log(3) - log(p) - log(x),
    sqrt(k**2 * x**2 + k**2 * y**2) - Abs(k) * r,
    Abs(k) * sympy.sign(k) - k,
    (sqrt(1 + I * sqrt(x)) + 1) * (sqrt(1 + I * sqrt(x)) - 1) - I * sqrt(x),
    x * (sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2)),
    sum(exp(2 * pi * I * j / 5) for j in range(5)),
    quintic**6 + quintic**2 + 3 * quintic,
    conjugate(sqrt(1 + I * t)) - sqrt(1 - I * t),
    conjugate(sqrt(x)) ** 2 - x,
    cos(2 * sympy.acos(x)) - 2 * x**2 + 1,
    besselj(n - 1, x) + besselj(n + 1, x) - 2 * n * besselj(n, x) / x,
    sympy.erf(k * (x - y)) + 1 - sympy.erfc(k * y - k * x),
    sympy.gamma(a + 2) - a * (a + 1) * sympy.gamma(a),
    h(x - c * t).diff(t, 2) - c**2 * h(x - c * t).diff(x, 2),
]

NON_ZEROS = [
    sqrt(x**2) - x,
    sqrt(x * y) - sqrt(x) * sqrt(y),
    sqrt(1 / x) - 1 / sqrt(x),
    sqrt(-x) - I * sqrt(x),
    (x**3) ** Rational(1, 3) - x,
    log(x * y) - log(x) - log(y),
    log(x**2) - 2 * log(x),
    log(exp(I * x)) - I * x,
    sqrt(exp(2 * I * x)) - exp(I * x),
    conjugate(sqrt(x)) - sqrt(x),
    conjugate(z) - z,
    sympy.asin(sin(x)) - x,
    sympy.atan(x) + sympy.atan(1 / x) - pi / 2,
    cos((1 + Rational(1, 10**30)) * x) - cos(x),
    sqrt(3 - 2 * sqrt(2)) - 1 + sqrt(2),
    sqrt(2) - Rational(sqrt(2).evalf(60)),
    (sin(x) ** 2 + cos(x) ** 2 - 1) / (sympy.cosh(x) ** 2 - sympy.sinh(x) ** 2 - 1),
    (Abs(x) + x) * (besselj(1, Abs(x) - x) + besselj(0, Abs(x) - x)),
    Abs(x).diff(x, 2),
    sympy.nan,
    sympy.sign(x) - 1,
]

# A solution, and the coefficients of u, u', ... in its equation.
SOLUTIONS = [
    (besselj(n, k * x), (k**2 * x**2 - n**2, x, x**2)),
    (sympy.hankel1(Rational(1, 3), x), (x**2 - Rational(1, 9), x, x**2)),
    (besseli(n + 2, x) + besselk(n + 2, x), (-(x**2) - (n + 2) ** 2, x, x**2)),
    (besselk(Rational(5, 2), x) + besseli(-Rational(5, 2), x), (-(x**2) - Rational(25, 4), x, x**2)),
    (sqrt(x) * bessely(Rational(1, 4), x**2 / 2), (x**2, 0, 1)),
    (sympy.airyai(x) + sympy.airybi(x), (-x, 0, 1)),
    (sympy.erfi(x), (0, -2 * x, 1)),
    (sympy.Ei(x), (0, 1 - x, x)),
    (sympy.Si(x) + sympy.Ci(x), (0, x, 2, x)),
    (sympy.uppergamma(a, x) + 2 * sympy.lowergamma(a, x), (0, x + 1 - a, x)),
    (sympy.expint(n, x), (1 - n, x - n + 2, x)),
    (hyper([a, b], [c], x), (-a * b, c - (a + b + 1) * x, x * (1 - x))),
    (x ** (1 - c) * hyper([a - c + 1], [2 - c], x), (-a, c - x, x)),
    (x * hyperu(a + 1, 2, x), (-a, -x, x)),
    (x**3 * hyper([Rational(2, 3)], [Rational(5, 3)], x**3 / 3) - 2 * exp(x**3 / 3), (x, -(x**2), 1)),
    (hyper([-3], [c], x), (3, c - x, x)),
    (hyper([], [a, b], x), (-1, a * b, (a + b + 1) * x, x**2)),
    (sympy.legendre(n, x), (n * (n + 1), -2 * x, 1 - x**2)),
    (sympy.assoc_legendre(n, k, x), (n * (n + 1) - k**2 / (1 - x**2), -2 * x, 1 - x**2)),
    (sympy.hermite(n, x), (2 * n, -2 * x, 1)),
    (sympy.laguerre(n, x), (n, 1 - x, x)),
    (sympy.chebyshevt(n, x) + sin(n * sympy.acos(x)), (n**2, -x, 1 - x**2)),
    (sympy.gegenbauer(n, a, x), (n * (n + 2 * a), -(2 * a + 1) * x, 1 - x**2)),
    (sympy.jacobi(n, a, b, x), (n * (n + a + b + 1), b - a - (a + b + 2) * x, 1 - x**2)),
    (sympy.elliptic_k(x), (-Rational(1, 4), 1 - 2 * x, x * (1 - x))),
    (sympy.Integral(exp(x**3), x), (0, -3 * x**2, 1)),
]


def ode(coefficients):
    return Operator(("x",), ("u",), (Equation.of({(0, (j,)): sympy.S(c) for j, c in enumerate(coefficients)}),))


@pytest.mark.parametrize("expression", ZEROS, ids=str)
def test_identities_are_proved_and_their_neighbours_are_not(expression):
    assert is_zero(expression)
    assert not is_zero(expression + x / 10**40)


@pytest.mark.parametrize("expression", NON_ZEROS, ids=str)
def test_what_fails_on_some_branch_is_not_proved(expression):
    assert not is_zero(expression)


@pytest.mark.parametrize(("solution", "coefficients"), SOLUTIONS, ids=str)
def test_special_functions_obey_their_equations_and_no_other(solution, coefficients):
    assert annihilates(ode(coefficients), [solution])
    assert is_zero(ode(coefficients).apply([solution])[0])
    assert not annihilates(ode((coefficients[0] + 1, *coefficients[1:])), [solution])


def test_a_kink_leaves_a_delta():
    assert not annihilates(ode((-1, 0, 1)), [exp(-Abs(x))])
    assert annihilates(ode((-1, x)), [Abs(x)])


def test_roots_are_reduced_by_their_polynomial():
    operator, root = ode((k, 1, 0, 0, 0, a)), Root(z, a * z**5 + z + k)
    assert annihilates(operator, [1], rates=[z], modulo=[root])
    assert annihilates(operator, [sympy.re(exp(z * x), evaluate=False) / (z + 1)], modulo=[root])
    assert not annihilates(operator, [x], rates=[z], modulo=[root])
    assert not annihilates(operator, [1], rates=[z])


LADDERS = sorted({f for s, _ in SOLUTIONS for f in s.atoms(sympy.Function) if Ladder.of(f)}, key=str)
ONE_ARGUMENT = "tan cot csc sinc tanh coth sech csch asin acos atan acot asec acsc asinh acosh atanh acoth erfc erfi"
REWRITTEN = [getattr(sympy, name)(z) for name in ONE_ARGUMENT.split()]
REWRITTEN += [f(Rational(j, 2), z) for f in (besselj, bessely, besseli, besselk) for j in (-3, -1, 1, 3)]
REWRITTEN += [sympy.hankel2(a, z), sympy.lowergamma(a, z), hyper([a], [], z), hyper([-2, a], [half], z)]


@pytest.mark.parametrize("function", REWRITTEN, ids=str)
def test_rewriting_keeps_values_on_every_branch_cut(function):
    for value in (half, -half, 3, -3, I / 2, -I / 2, 3 * I, -3 * I, -2 + I):
        before, after = (complex(e.evalf(subs={z: value, a: Rational(1, 3)})) for e in (function, rewritten(function)))
        assert after == pytest.approx(before, rel=1e-11)


@pytest.mark.parametrize("function", LADDERS, ids=str)
def test_recurrences_hold_numerically(function):
    ladder, point = Ladder.of(function), {x: Rational(2, 7), n: 5, k: 2, a: Rational(4, 3), b: half, c: Rational(7, 5)}
    constant, *coefficients = ladder.recurrence(0)
    terms = [constant, *(factor * ladder.rung(j) for j, factor in enumerate(coefficients))]
    values = [complex(term.subs(point).doit().evalf()) for term in terms]
    assert abs(sum(values)) <= 1e-12 * sum(map(abs, values))


def random_expression(generator, depth):
    if depth == 0:
        return generator.choice([x, y, -x, p, x - 2, I * y, sympy.S(-2), Rational(3, 4)])
    u, v = (random_expression(generator, depth - 1) for _ in range(2))
    builders = [
        *(lambda: u + v, lambda: u * v, lambda: u / (v + 5), lambda: u**v, lambda: u ** Rational(-2, 3)),
        *(lambda: sqrt(u * v), lambda: log(u * v), lambda: exp(u), lambda: sin(u), lambda: conjugate(sqrt(u))),
    ]
    return generator.choice(builders)()


@pytest.mark.parametrize("seed", range(40))
def test_reading_keeps_the_value_at_points_of_either_sign(seed):
    generator, ring = random.Random(seed), Ring()
    expression = random_expression(generator, 2)
    recovered = ring.expression(ring.expanded(ring.read(expression)))
    for signs in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        point = {x: signs[0] * Rational(7, 9), y: signs[1] * Rational(13, 3), p: Rational(5, 7)}
        assert complex(recovered.subs(point)) == pytest.approx(complex(expression.subs(point)), rel=1e-10)
