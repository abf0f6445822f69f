"""A derivative keeps its jumps. The oracle is the definition: ∫ F' φ = -∫ F φ' for a smooth φ that decays."""

import mpmath
import pytest
import sympy

import derive
from derive.operator import symbol
from derive.syntax import read_condition, read_expression

x, y = symbol("x"), symbol("y")
PROBE = sympy.exp(-((x - sympy.Rational(3, 10)) ** 2) * 2)
BREAKS = [-6, -1, 0, 0.5, 1, 2, 6]
WALL = "Piecewise((1, x < 1), (4, True))"


def paired(distribution):
    """∫ distribution * PROBE."""
    total = 0
    for delta in distribution.atoms(sympy.DiracDelta):
        (level, *order), weight = delta.args, sympy.expand(distribution).coeff(delta)
        count = order[0] if order else 0
        for root in sympy.solve(level, x):
            slope = level.diff(x).subs(x, root)
            total += (-1) ** count * (weight * PROBE).diff(x, count).subs(x, root) / (abs(slope) * slope**count)
    return float(total) + integral(distribution.replace(sympy.DiracDelta, lambda *_: 0) * PROBE)


def integral(function):
    return float(mpmath.quad(sympy.lambdify(x, function, "mpmath"), BREAKS, method="gauss-legendre", maxdegree=5))


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    "formula",
    [
        WALL,
        "Piecewise((x^2, 2 x < 1), (sin(x), x <= 2), (3, True))",
        "Piecewise((cos(x), abs(x) < 1), (0, True))",
        "Piecewise((1, x > 1), (0, True)) Piecewise((2, x^2 > 1), (0, True))",
        "exp(Heaviside(1 - x)) + Heaviside(x)^2",
        "1/(2 + sign(x - 1))",
        "abs(x)/x + abs(x^2 - 1)",
        "max(x, 1) min(x, 0.5)",
        "acot(x) + atan(1/(x - 1))",
        "atan2(x, -1) + arg(x - 1)",
    ],
)
def test_the_derivative_is_that_of_a_distribution(formula, order):
    (source,) = derive.parse(f"u_x = diff({formula}, x, {order})").sources
    assert paired(source) == pytest.approx((-1) ** order * integral(read_expression(formula) * PROBE.diff(x, order)))


@pytest.mark.parametrize(
    "text",
    [
        f"({WALL} u_x)_x",
        f"({WALL} u')'",
        f"d/dx({WALL} du/dx)",
        f"diff({WALL} diff(u, x), x)",
        f"div({WALL} grad(u))",
        f"Dx {WALL} Dx",
        "((1 + 3 Heaviside(x - 1)) u_x)_x",
        sympy.Derivative(sympy.Piecewise((1, x < 1), (4, True)) * sympy.Function("u")(x).diff(x), x),
    ],
)
def test_every_notation_keeps_the_jump_of_a_coefficient(text):
    operator = derive.parse(text, coords=["x"])
    assert operator.coefficients[1] == 3 * sympy.DiracDelta(x - 1)
    assert derive.parse(str(operator)) == operator


@pytest.mark.parametrize(
    "text",
    [
        "d/dx(Piecewise((x, x < 1), (2 - x, x < 2), (0, True)))",
        "d/dx(Piecewise((cos(pi x/2), abs(x) < 1), (0, True)))",
        "d/dx(Piecewise((1 - x^2 - y^2, x^2 + y^2 < 1), (0, True)))",
        "d/dx(Piecewise((x/a, x < a), (1, True)))",
        "d/dx(x Heaviside(x) + abs(sin(x)) + max(0, sin(x)) + sqrt(abs(x)) + log(abs(x)))",
        "diff(abs(x)^3 + relu(x)^2, x, 2)",
        "d/dx(x Heaviside(y) + floor(y) x + erf(y/sqrt(x)) + tanh(1/(1 + x^2)))",
    ],
)
def test_what_is_continuous_has_no_delta(text):
    assert not derive.parse(f"u_x + u_y = {text}").sources[0].has(sympy.DiracDelta)


def test_a_curved_interface_has_its_delta():
    operator = derive.parse("div(Piecewise((5, x^2 + y^2 < 1), (1, True)) grad(u))", coords="x y")
    slopes = {term.orders: term.coefficient for term in operator.terms}
    assert slopes[0, 1] == -8 * y * sympy.DiracDelta(x**2 + y**2 - 1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("(floor(x) u_x)_x", "endlessly many"),
        ("u_x = d/dx(Mod(x, 1))", "endlessly many"),
        (f"({WALL} ({WALL} u)_x)_x", "no meaning"),
        ("u_x = d/dx(Heaviside(x) Heaviside(exp(x) - 1))", "in two ways"),
    ],
)
def test_what_has_no_such_derivative_is_refused(text, reason):
    with pytest.raises(derive.Error, match=reason):
        derive.parse(text)


def test_only_an_equation_holds_a_delta():
    with pytest.raises(derive.Error, match="Dirac delta"):
        read_condition("u = d/dx(Heaviside(x))", derive.parse("u_t = u_xx"))
    with pytest.raises(derive.Error, match="Dirac delta"):
        read_expression("DiracDelta(x)")
