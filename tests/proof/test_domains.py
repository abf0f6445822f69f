"""`verify` on a domain, and kernels that are valid on part of space. Each status is known from the formula."""

import json

import pytest

import derive
from codegen.cli import main
from derive.verification.records import recheck, record

LAPLACE, TRANSPORT, HEAT = "u_xx + u_yy", "u_t + u_x", "u_t = u_xx"
LAYERS = "(Piecewise((1, x < 0.5), (10, True)) u_x)_x = 0"
UNIT, BOTH = {"x": [0, 1]}, {"x": [-1, 1]}
PLATE, STRIP = UNIT | {"y": [0, 1]}, UNIT | {"t": [0, 1]}
DOT, NORMS = "(x x' + y y')", "(x^2 + y^2) (x'^2 + y'^2)"
POISSON = f"(1 - {NORMS})/(1 - 2 {DOT} + {NORMS})"
BALL = "1/sqrt(1 - 2 (x x' + y y' + z z') + (x^2 + y^2 + z^2) (x'^2 + y'^2 + z'^2))"
SPREADING = "exp(-(x - x')^2/(2 + 4 (t + t')))/sqrt(1 + 2 (t + t'))"


def disc(radius, centre=(0, 0)):
    return {"ball": {"center": list(centre), "radius": radius}}


RING = disc(2) | {"holes": [disc(1)]}


@pytest.mark.parametrize(
    ("equation", "activation", "domain", "status"),
    [
        (LAPLACE, "log(x^2 - x + y^2 - y + 1/2)", PLATE, "refuted"),
        (LAPLACE, "log((x - 1.000001)^2 + (y - 0.5)^2)", PLATE, "proved"),
        (LAPLACE, "log(x^2 + y^2)", RING, "proved"),
        ("u_x + u_y", "1/(x - y - a)", {"x": [10, 11], "y": [3, 4]}, "refuted"),
        (LAPLACE, "atan2(y, x)", RING, "refuted"),
        (LAPLACE, "atan2(y, x)", {"x": [1, 2], "y": [-1, 1]}, "proved"),
        ("u_xx", "abs(x)", UNIT, "proved"),
        ("u_xx", "abs(x - 0.999)", UNIT, "refuted"),
        ("u_xx", "Heaviside(x - 3)", UNIT, "refuted"),
        ("u_xx", "(x^2 - 1)/(x - 1)", {"x": [0, 2]}, "undecided"),
        ("u_x - u", "exp(abs(x))", UNIT, "proved"),
        ("u_xx + 2 u_x/x + u", "sin(x)/x", BOTH, "proved"),
        ("2 x u_x = u", "sqrt(x)", UNIT, "proved"),
        ("2 x u_x = u", "sqrt(x)", BOTH, "refuted"),
        ("cos(x)^2 u_xx = 2 u", "tan(x)", {"x": [0, "pi/2"]}, "refuted"),
        ("(x - 1.5e-9) u_x + u", "1/(x - 1.5e-9)", {"x": [1e-9, 2e-9]}, "refuted"),
        (TRANSPORT, "max(0, w (x - t))", STRIP, "proved"),
        (TRANSPORT, "sign(x - t)", STRIP, "refuted"),
        (TRANSPORT, "tan(x - t)", STRIP, "proved"),
        (TRANSPORT, "tan(w (x - t))", STRIP, "refuted"),
        (TRANSPORT, "gamma(x - t + 2)", STRIP, "proved"),
        (TRANSPORT, "gamma((x - t)/2 - 1)", STRIP, "refuted"),
        ("y u_x = x u_y", "sqrt(x^2 + y^2 - 1) sqrt(4 - x^2 - y^2)", RING, "proved"),
        ("y u_x = x u_y", "sqrt(x^2 + y^2)", disc(1), "refuted"),
        (LAYERS, "x", UNIT, "refuted"),
        (LAYERS, "x", None, "refuted"),
        (LAYERS, "x", {"x": [0, 0.5]}, "proved"),
        (LAYERS, "1", UNIT, "undecided"),
        ("u_xx + DiracDelta(x) u", "1", BOTH, "refuted"),
    ],
)
def test_an_activation_is_judged_on_all_of_the_domain(equation, activation, domain, status):
    assert derive.verify(equation, activation=activation, domain=domain).status == status


@pytest.mark.parametrize(
    ("equation", "kernel", "domain", "status"),
    [
        (LAPLACE, POISSON, disc(0.999), "proved"),
        (LAPLACE, "1/(R^2 - (x + i y) (x' - i y'))", disc(100), "proved"),
        (LAPLACE, POISSON, disc(1, (3, 0)), "refuted"),
        ("u_t", "1/(1 - x x')", {"x": [-0.9, 0.9], "t": [0, 1]}, "proved"),
        ("u_t", "1/(1 - x x')", {"x": [0, 2], "t": [0, 1]}, "refuted"),
        ("u_t", "1/(x + x')", {"x": [-2, -1], "t": [0, 1]}, "refuted"),
        ("u_t", "1/(R^2 - x x')", {"x": [20, 30], "t": [0, 1]}, "proved"),
        ("u_t", "sqrt(x) sqrt(x')", STRIP, "proved"),
        ("u_xx", "abs(x) abs(x')", BOTH, "refuted"),
        ("u_x + u", "exp(-abs(x) - abs(x'))", UNIT, "proved"),
        ("u_xx - u", "exp(-abs(x - x'))", UNIT, "refuted"),
        (HEAT, SPREADING, STRIP, "proved"),
        (HEAT, SPREADING, UNIT | {"t": [-1, 1]}, "refuted"),
        (LAYERS, "x x'", UNIT, "refuted"),
    ],
)
def test_a_kernel_is_judged_on_all_of_the_domain(equation, kernel, domain, status):
    coords = ["x", "t"] if "t" in domain else None
    assert derive.verify(equation, kernel=kernel, domain=domain, coords=coords).status == status


def test_the_witness_is_the_pole():
    witness = derive.verify(LAPLACE, activation="log((x - 0.5)^2 + (y - 1/3)^2)", domain=PLATE).witness
    assert {name: str(value) for name, value in witness.point.items()} == {"x": "1/2", "y": "1/3"}


def test_a_parameter_may_keep_a_pole_out():
    verdict = derive.verify("u_t", kernel="1/(R^2 - x x')", domain=STRIP, coords=["x", "t"])
    (radius,) = {s for condition in verdict.region for s in condition.free_symbols}
    assert verdict
    assert [all(c.subs(radius, value) for c in verdict.region) for value in (0.5, 1, 1.1)] == [False, False, True]


def test_without_a_domain_the_region_avoids_a_jump_of_a_coefficient():
    assert derive.verify(LAYERS, activation="1").reason == "every check holds where 2*x - 1 != 0"


@pytest.mark.parametrize(
    "kernel",
    [
        BALL,
        f"-log(1 - 200 {DOT} + 10000 {NORMS})",
        "1/(1 - (x + i y - 5 - 5 i) (x' - i y' - 5 + 5 i))",
        "1/sqrt((1 - x x')^2)",
        "atanh(4 x x')",
        "1/cos(9 x x')",
        "1/(exp(x) + exp(x') - 200)",
    ],
)
def test_a_kernel_that_is_valid_on_some_region_is_not_refuted(kernel):
    assert derive.verify("u_t", kernel=kernel, coords=["x", "y", "z", "t"]).status != "refuted"


@pytest.mark.parametrize("kernel", [f"-{BALL}", "-1/(x x')", "-1/((1 + x^2) (1 + x'^2))"])
def test_a_kernel_that_fails_on_every_region_is(kernel):
    assert derive.verify("u_t", kernel=kernel, coords=["x", "y", "z", "t"]).witness.gram_points


def test_a_saved_verdict_keeps_its_domain():
    saved = json.loads(json.dumps(record(derive.verify(LAPLACE, activation="log(x^2 + y^2)", domain=RING))))
    assert recheck(saved)
    assert recheck(saved | {"domain": disc(2)}).status == "refuted"


def test_the_command_takes_a_domain(capsys):
    command = ["verify", "cos(x)^2 u_xx = 2 u", "--activation", "tan(x)", "--domain"]
    assert main([*command, "x=0:pi/3"]) == 0
    assert "domain: x = [0, pi/3]" in capsys.readouterr().out
    assert main([*command, "x=0:2"]) == 1


@pytest.mark.parametrize(
    ("domain", "cause"),
    [
        (UNIT, "no interval for y"),
        (PLATE | {"holes": 3}, "list of shapes"),
        (PLATE | {"holes": [disc(1, (0, 0, 0))]}, "list of shapes"),
        (disc(-1), "must be positive"),
        (disc(1) | {"holes": [disc(2)]}, "no point"),
    ],
)
def test_a_faulty_domain_is_refused(domain, cause):
    with pytest.raises(derive.Error, match=cause):
        derive.verify(LAPLACE, activation="x", domain=domain)
