"""Roles of names, SymPy objects, conditions, places and limits."""

import random
from contextlib import suppress

import pytest
import sympy
from sympy import Eq, Function, Rational

from derive import Error
from derive.operator import Equation, Operator, symbol
from derive.syntax import limits, normal_symbols, parse, read_condition

MAXWELL = (
    "Ex_x + Ey_y + Ez_z; Bx_x + By_y + Bz_z; Bx_t + Ez_y - Ey_z; By_t + Ex_z - Ez_x; Bz_t + Ey_x - Ex_y; "
    "Ex_t - Bz_y + By_z; Ey_t - Bx_z + Bz_x; Ez_t - By_x + Bx_y"
)


def refusal(*arguments, **keywords):
    with pytest.raises(Error) as caught:
        parse(*arguments, **keywords)
    return str(caught.value)


def test_coordinates_are_in_customary_order():
    assert parse("u_t + u_zz + u_bb + u_aa + u_x").coords == ("x", "z", "a", "b", "t")
    assert parse("u_t + u_x", coords="t, x").coords == ("t", "x")


def test_components_are_in_order_however_they_first_appear():
    assert parse("Bz_y - By_z; Bx_z - Bz_x").unknowns == ("Bx", "By", "Bz")
    assert parse("w_y - p_z; u_z - w_x").unknowns == ("u", "w", "p")


@pytest.mark.parametrize(
    "text",
    [
        "div(E) = 0; div(B) = 0; B_t = -curl(E); E_t = curl(B)",
        "∇·E = 0\n∇·B = 0\n\n∂B/∂t = −∇×E\n∂E/∂t = ∇×B\n",
        r"""\begin{align} \nabla\cdot\mathbf{E} &= 0 \\ \nabla\cdot\mathbf{B} &= 0 \\
        \frac{\partial\mathbf{B}}{\partial t} &= -\nabla\times\mathbf{E} \\
        \mathbf{E}_t &= \nabla\times\mathbf{B} \end{align}""",
    ],
)
def test_maxwell_in_four_lines(text):
    assert parse(text, coords=["x", "y", "z", "t"]) == parse(MAXWELL)


def test_a_line_that_breaks_at_an_operator_goes_on():
    assert parse("u_t = u_xx +\n u_yy\n + (u\n- 1)") == parse("u_t = u_xx + u_yy + u - 1")
    assert len(parse("u_x - v_y\n-u_y - v_x").rows) == 2


def test_values_are_exact_and_may_name_each_other():
    operator = parse(r"u_t = \nu u_xx + b u", params={"ν": 0.1, "b": "2 c", "c": "1e-8/3"})
    assert [term.coefficient for term in operator.terms] == [Rational(-1, 10), 1, Rational(-2, 3 * 10**8)]
    assert "no value" in refusal("u_x = a u", params={"a": "b", "b": "a"})


def test_an_operator_passes_through_and_takes_values():
    operator = parse("u_t = a u_xx")
    assert parse(operator) is operator
    assert parse(operator, params={"a": 2}, coords=["t", "x"]) == parse("u_t = 2 u_xx", coords=["t", "x"])
    assert "already has the value 2" in refusal(parse(operator, params={"a": 2}), params={"a": 3})
    assert "undefined" in refusal(parse("u_x = u/a"), params={"a": 0})


def test_sympy_objects_read_as_their_text_does():
    x, t, nu = sympy.symbols("x t ν")
    u, v = Function("u")(x, t), Function("v")(x, t)
    equations = [Eq(u.diff(t), 0.1 * sympy.Derivative(x * v, x, 2)), v.diff(t) + sympy.I * nu * u - sympy.sin(x)]
    assert parse(equations) == parse("u_t = 0.1 (x v)_xx; v_t + i nu u = sin(x)")
    assert parse(parse(equations).equations) == parse(equations)
    assert "not linear" in refusal(u.diff(t) + u * u.diff(x))
    assert "not a known function" in refusal(u.diff(t) + Function("f")(x))
    assert "not the coordinates" in refusal(u.diff(t) + u.subs(x, x - 1))
    assert "an equation is text" in refusal(3)


def test_a_parameter_with_a_reserved_name_prints_back():
    x, e, i = sympy.symbols("x e i")
    u = Function("u")(x)
    operator = parse(u.diff(x) + (e + sympy.E + i * sympy.I) * u)
    assert parse(str(operator)) == operator


def test_the_caret_stands_under_the_place():
    *_, line, carets = refusal("u_t = u_xx\nv_t + ν·sin(v) = 0").splitlines()
    assert "".join(character for character, mark in zip(line, carets, strict=False) if mark == "^") == "sin(v)"


def test_text_is_never_run(tmp_path):
    refusal(f"u_x + __import__('pathlib').Path('{tmp_path}/ran').touch()")
    refusal("u_x = k u", params={"k": f"open('{tmp_path}/ran', 'w')"})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("u_x" + " + u" * limits.LENGTH, "limit is 20,000"),
        ("(" * 500 + "u_x" + ")" * 500, "nested"),
        ("u_x + " + "2^" * 500 + "2", "nested"),
        ("u_x + " + "√" * 500 + "2", "nested"),
        ("u_x + " + "sin " * 500 + "x", "nested"),
        ("div grad " * 500 + "u_x", "nested"),
        ("u_" + "x" * 33, "limit is 32"),
        ("(Dx + Dy + Dz + Dt + Dr + 1)^30", "2000"),
    ],
    ids=range(8),
)
def test_limits(text, limit):
    assert limit in refusal(text)


def test_long_and_deep_equations_within_the_limits_are_read():
    assert parse("u_x" + " + u" * 3000).terms[1].coefficient == 3000
    assert parse("(1 + 2 " * 30 + "u_x" + ")" * 30).terms[0].coefficient == 2**30


def test_the_normal_derivative_in_a_condition():
    operator = parse("u_t = a (u_xx + u_yy)", params={"a": 3})
    nx, ny = normal_symbols(operator)
    robin = Equation.of({(0, (1, 0, 0)): 3 * nx, (0, (0, 1, 0)): 3 * ny, (0, (0, 0, 0)): sympy.S(2)}, symbol("t"))
    for text in ("a u_n + 2u = t", "a ∂u/∂n + 2u = t", "a (n_x u_x + ny u_y) + 2u = t", "a n·∇u + 2u = t"):
        assert read_condition(text, operator) == (robin,)


def test_a_condition_on_a_vector_holds_for_each_component():
    operator = parse("laplace(v) = grad(p); div(v) = 0", coords=["x", "y"])
    assert read_condition("v = [y, 0]", operator) == read_condition("vx = y; vy = 0", operator)
    with pytest.raises(Error, match="none of the unknowns"):
        read_condition("w = 0", operator)


def random_operator(generator):
    coords = generator.sample(["x", "y", "t", "r", "S", "theta", "x_1", "x2", "i"], generator.randint(1, 3))
    unknowns = generator.sample(["u", "psi", "Bx", "y_1", "T", "d", "v_x"], generator.randint(1, 2))
    atoms = [*map(symbol, [*coords, "k", "c_p", "E", "lambda", "gamma", "e", "Dx", "rho"]), sympy.I, sympy.pi]

    def expression(depth):
        if not depth:
            return generator.choice([*atoms, Rational(generator.randint(-9, 9) or 1, generator.randint(1, 4))])
        a, b = expression(depth - 1), expression(generator.randrange(depth))
        shapes = [a + b, a - 2 * b, a * b, a / (b**2 + 3), sympy.exp(a) * b, sympy.sin(a), sympy.besselj(1, a), a**3]
        return generator.choice(shapes)

    def key():
        return generator.randrange(len(unknowns)), tuple(generator.randint(0, 2) for _ in coords)

    leading = {(0, (3,) + (0,) * (len(coords) - 1)): sympy.S.One}
    rows = [{**leading, **{key(): expression(generator.randint(0, 2)) for _ in range(3)}} for _ in unknowns]
    return Operator(tuple(coords), tuple(unknowns), tuple(Equation.of(row, expression(1)) for row in rows))


@pytest.mark.parametrize("seed", range(60))
def test_printing_and_parsing_give_the_same_operator(seed):
    operator = random_operator(random.Random(seed))
    assert parse(str(operator)) == operator


def test_token_soup_is_read_or_refused_and_never_crashes():
    words = (
        r"u u_x u_t y' x t 2 0 k e i d dx du ∂ ∇ Δ Dx sin div curl grad diff ( ) [ ] { } | + - * / / ^ = , ; · × ' _"
    )
    words += r" \frac \dot \sqrt _x ² (x) (u) .diff $ max Eq vec gamma . < Piecewise \over"
    generator, read = random.Random(0), 0
    for _ in range(1500):
        soup = "".join(word + generator.choice(["", " "]) for word in generator.choices(words.split(), k=4))
        with suppress(Error):
            read += parse(f"u_x + {soup}", coords=generator.choice([None, ["x", "y", "t"]])).order > 0
    assert read > 10
