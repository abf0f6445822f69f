import pytest

import derive
from derive.syntax.pointwise import unchained, with_place_last

HEAT = "u_t = u_xx"


@pytest.mark.parametrize(
    ("equation", "text", "meant"),
    [
        ("y'' + y", "y'(0) + 2 y(0) = 1", "y' + 2 y = 1 at x = 0"),
        ("θ'' + θ", "θ(sqrt(2)) = sin(1)", "θ = sin(1) at x = sqrt(2)"),
        (HEAT, "u(x, 0) = x(1 - x)", "u = x(1 - x) at t = 0"),
        (HEAT, "u(0, x) = 1", "u = 1 at t = 0"),
        (HEAT, "u_{x}(L, t) = 2u(L,t)", "u_{x} = 2u at x = L"),
        (HEAT, "u(0, 1) = 1", "u = 1 at x = 0, t = 1"),
        (HEAT, "u(x, t) = 1", "u(x, t) = 1"),
        (HEAT, "u = nu(0)", "u = nu(0)"),
    ],
)
def test_arguments_become_the_place(equation, text, meant):
    assert with_place_last(text, derive.parse(equation)) == meant


@pytest.mark.parametrize(("text", "reason"), [("u(0, t) = u(1, t)", "periodic in x"), ("u(0) = 1", "each of x, t")])
def test_unclear_places_are_refused(text, reason):
    with pytest.raises(derive.Error, match=reason):
        with_place_last(text, derive.parse(HEAT))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("u(0, t) = u(1, t) = 0", ["u(0, t) = 0", "u(1, t) = 0"]),
        ("u = v == 0, p = max(x, 1)", ["u = 0", "v = 0", "p = max(x, 1)"]),
        ("[u, v] = [1, 0]", ["[u, v] = [1, 0]"]),
        ("u = Piecewise((x, x <= 1), (1, True))", ["u = Piecewise((x, x <= 1), (1, True))"]),
        ("u = 1,5", ["u = 1,5"]),
    ],
)
def test_chains_come_apart(text, meant):
    assert unchained(text) == meant
