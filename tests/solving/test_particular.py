import pytest
import sympy

from derive.particular import particular_solution
from derive.syntax import parse


@pytest.mark.parametrize(
    "equation",
    [
        "u_xx + u = x cos(x)",
        "u_xxxx + 2 u_xx + u = sin(x + 1)^3",
        "u_tt - u_xx = x sin(x - t)",
        "u_t - u_xx = exp(-t) sin(x) + x^2 t + 2^x",
        "u_xx + u_yy = x^2 y + exp(x) cos(y)",
        "i u_t + u_xx = exp(i x - i t)",
        "u_xx + k^2 u = cosh(w x)",
        "u_xx + u_yy - p_x = sin(y); v_xx + v_yy - p_y = x; u_x + v_y",
        "u_t = v; v_t = -u + cos(t)",
        "u_rr + u_r/r = r^2",
    ],
)
@pytest.mark.parametrize("offset", [0, 3])
def test_the_solution_gives_back_the_source(equation, offset):
    operator = parse(equation)
    solution = particular_solution(operator, [sympy.Integer(offset)] * len(operator.coords))
    point = {s: sympy.Rational(3 + 2 * k, 7) for k, s in enumerate((*operator.variables, *operator.parameters))}
    for left, source in zip(operator.apply(solution), operator.sources, strict=True):
        assert abs(complex((left - source).subs(point).evalf(30))) < 1e-20


@pytest.mark.parametrize("equation", ["u_xx = exp(-x^2)", "u_xx = 1/x", "u_x = y; u_y = 0", "u_x = sin(x)^500"])
def test_other_sources_have_none(equation):
    assert particular_solution(parse(equation)) is None
