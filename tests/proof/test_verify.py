import random

import numpy as np
import pytest
import sympy
from proof.kernel_table import R2, R3, RIGHT, VALID

import derive
from derive.operator import symbol
from derive.proof.regions.points import Pair
from derive.proof.regions.region import Region
from derive.syntax import read_matrix
from derive.verification import kernels
from derive.verification.inverse.derived import derived_features

REFUTED = [
    ("u_xx + u", "cos((1 + 1/10^30) (x - x'))", kernels.EQUATION),
    ("u_xx + u", "cos(x - x') + (x - x') sin(x - x')", kernels.EQUATION),
    ("u_xx", "1 + max(0, x - 1000)^2 max(0, x' - 1000)^2", kernels.EQUATION),
    ("i u_t + u_xx", "exp(-(x - x')^2/(2 (1 - 2 i (t - t'))))/sqrt(1 - 2 i (t - t'))", kernels.EQUATION),
    ("u_xx - u", "exp(-abs(x - x'))", kernels.SMOOTH),
    ("u_xx", "min(x, x')", kernels.SMOOTH),
    ("u_xx + u", "cos(x - x') Heaviside(x - x')", kernels.SMOOTH),
    ("u_xx + u", "cos(x - x') + sin(sqrt(x^2 - 2 x x' + x'^2))/10^30", kernels.SMOOTH),
    ("u_xx + u_yy + u", f"bessely(0, sqrt{R2})", kernels.SMOOTH),
    ("u_xx + u_yy + u_zz", f"1/sqrt{R3}", kernels.SMOOTH),
    ("u_tt = 4 u_xx", f"(1 + abs{RIGHT}) exp(-abs{RIGHT})", kernels.SMOOTH),
    ("u_xx + u", "sin(x - x')", kernels.HERMITIAN),
    ("u_xx + u", "sqrt(-a^2 - 1) cos(x - x')", kernels.HERMITIAN),
    ("u_xx + u", "sin(x)^2 + cos(x)^2 - 1", kernels.NONZERO),
    ("u_xx - k u", "cosh(sqrt(k) (x - x'))", kernels.DEFINITE),
    ("u_xxxx + 5 u_xx + 4 u", "cos(x - x') - cos(2 (x - x'))/10^80", kernels.DEFINITE),
    ("u_xx + u", "(pi - 355/113) cos(x - x')", kernels.DEFINITE),
    ("u_xx + u", "cos(x - x') + 2 i sin(x - x')", kernels.DEFINITE),
    ("u_xx + u_yy - u", f"besseli(0, sqrt{R2})", kernels.DEFINITE),
    ("u_xx + u_yy", "exp(x x' + y y') cos(x y' - y x') - 1 - 1/10^9", kernels.DEFINITE),
    ("u_t + 2 u_x", f"exp(-{RIGHT}^4)", kernels.DEFINITE),
    ("u_t + 2 u_x", f"1/(1 - {RIGHT}^2)", kernels.DEFINITE),
]


@pytest.mark.parametrize("name", VALID)
def test_a_valid_kernel_is_proved_and_its_activation_has_that_covariance(name):
    equation, kernel = VALID[name]
    verdict = derive.verify(equation, kernel=kernel)
    assert verdict.status == "proved", verdict.reason
    generator, operator = np.random.default_rng(0), verdict.operator
    subject = sympy.Matrix([verdict.subject])
    values = {s.name: generator.uniform(0.7, 1.2) for s in sorted(subject.free_symbols, key=str)}
    here, there = ({name: generator.uniform(0.2, 0.7) for name in operator.coords} for _ in range(2))
    exact = evaluate(subject, values | here | {name + "'": value for name, value in there.items()})
    values |= draw(verdict.mercer.priors, values, generator)
    left, right = (evaluate(sympy.Matrix([verdict.mercer.activation]), values | point) for point in (here, there))
    products = (left[:, None] * right[None].conj()).reshape(len(exact), -1)
    error = products.std(axis=1) / np.sqrt(products.shape[1])
    assert np.all(abs(products.mean(axis=1) - exact[:, 0]) <= 5 * error + 1e-12)
    assert error.max() < 0.05 * abs(exact).max()


def evaluate(matrix, values):
    function = sympy.lambdify(list(map(symbol, values)), list(matrix), "scipy", dummify=True, docstring_limit=0)
    return np.array(np.broadcast_arrays(*function(*values.values()))).reshape(len(matrix), -1)


def draw(priors, values, generator, count=60_000):
    weights = {}
    for names, prior in priors.items():
        law, _, arguments = prior.partition("(")
        arguments = evaluate(read_matrix(f"[{arguments[:-1]}]"), values)[:, 0]
        if law == "sphere":
            normal = generator.normal(size=(len(names.split(", ")), count))
            weights |= dict(zip(names.split(", "), normal / np.linalg.norm(normal, axis=0), strict=True))
        else:
            weights[names] = getattr(generator, law)(*arguments, size=count)
    return weights


@pytest.mark.parametrize(("equation", "kernel", "claim"), REFUTED)
def test_a_faulty_kernel_is_refuted_for_the_right_reason(equation, kernel, claim):
    verdict = derive.verify(equation, kernel=kernel)
    assert verdict.status == "refuted"
    assert verdict.reason.startswith(claim)
    assert verdict.witness is not None and verdict.mercer is None


PERTURBATIONS = [
    lambda k, x, y, tiny: -k,
    lambda k, x, y, tiny: k * (1 + tiny * x * y),
    lambda k, x, y, tiny: k * (1 + sympy.I * tiny),
    lambda k, x, y, tiny: k * (1 + tiny * sympy.sign(x - y)),
    lambda k, x, y, tiny: k * sympy.sign(1 / tiny - (x - y) ** 2),
    lambda k, x, y, tiny: k * (symbol("weight") + 1 / tiny),
    lambda k, x, y, tiny: k.xreplace({y: y + tiny * y**3}),
    lambda k, x, y, tiny: k + tiny * sympy.exp(-((x - y) ** 2)) * sympy.eye(k.rows),
]


@pytest.mark.parametrize("seed", range(16))
def test_no_perturbed_kernel_is_proved(seed):
    generator = random.Random(seed)
    equation, kernel = generator.choice(list(VALID.values()))
    operator, tiny = derive.parse(equation), sympy.Rational(1, 10 ** generator.randint(1, 40))
    perturb = PERTURBATIONS[seed % len(PERTURBATIONS)]
    perturbed = perturb(read_matrix(kernel), operator.variables[0], operator.primed[0], tiny)
    assert derive.verify(operator, kernel=perturbed, seconds=0.5).status != "proved"


@pytest.mark.parametrize("seed", range(12))
def test_a_kernel_of_finite_rank_is_proved_exactly_if_its_matrix_is_semidefinite(seed):
    generator, x = np.random.default_rng(seed), symbol("x")
    factor = sympy.Matrix(generator.integers(-3, 4, (4, 4)))
    signs = [1, 1, seed // 2 % 2, sympy.Rational((-1) ** seed, 10**20)]
    weights = factor * sympy.diag(*signs) * factor.T
    basis = sympy.Matrix([sympy.cos(x), sympy.sin(x), sympy.cosh(x), sympy.exp(x)])
    verdict = derive.verify("u_xxxx = u", kernel=basis.dot(weights * basis.xreplace({x: symbol("x'")})))
    assert verdict.status == ("proved" if weights.is_positive_semidefinite else "refuted")
    assert not verdict or len(verdict.mercer.basis) == weights.rank()


def test_the_witnesses_can_be_checked_by_hand():
    witness = derive.verify("u_xx + 4 u", kernel="cos(x - x')").witness
    assert float(witness.value) == pytest.approx(3 * np.cos(float(witness.point["x"] - witness.point["x'"])), rel=1e-5)
    witness = derive.verify("u_xx - u", kernel="cosh(x - x')").witness
    points = np.array(witness.gram_points, float)
    assert float(witness.value) == pytest.approx(np.linalg.eigvalsh(np.cosh(points - points.T))[0], rel=1e-5)


@pytest.mark.parametrize(("kernel", "holds"), [("(x - x')^6", True), ("cos(2 (x - x'))", False)])
def test_van_den_boogaarts_condition_is_reported_though_it_does_not_decide(kernel, holds):
    verdict = derive.verify("u_xx + u", kernel=kernel)
    assert verdict.status == "refuted"
    assert {step.claim: step.holds for step in verdict.proof}[kernels.BOOGAART] is holds


@pytest.mark.parametrize(
    ("equation", "subject", "remedies"),
    [
        ("u_xx + nu^2 u", {"kernel": "cos(alpha (x - x'))"}, {"alpha = nu", "alpha = -nu"}),
        ("u_xx + u", {"kernel": "a cos(x - x') + b"}, {"b = 0 and a > 0"}),
        ("u_xx + u", {"kernel": "cos(x - x') + r cos(x + x')"}, {"r + 1 > 0 and 1 - r > 0"}),
        ("u_xx - u", {"kernel": "cosh(a (x - x'))"}, set()),
        ("u_t = u_xx", {"activation": "exp(-a t) cos(w x + b)"}, {"a = w^2"}),
    ],
)
def test_only_parameters_that_give_a_proof_are_suggested(equation, subject, remedies):
    verdict = derive.verify(equation, **subject)
    assert verdict.status == "refuted"
    assert set(verdict.remedies) == remedies


@pytest.mark.parametrize(
    ("equation", "kernel", "region"),
    [
        ("u_t = u_xx", "exp(-(x - x')^2/(2 (1 + 2 (t + t'))))/sqrt(1 + 2 (t + t'))", "where t > -1/4"),
        ("u_t + u_xx", "exp(-(x - x')^2/(4 (-900 - t - t')))/sqrt(-900 - t - t')", "where t < -450"),
        ("u_xx", "abs(x) abs(x')", "where x > 0"),
        ("u_xx + k u", "cos(sqrt(k) (x - x'))", "where k > 0"),
        ("u_xx + u", "cos(x - x')", "everywhere"),
    ],
)
def test_a_proof_states_its_region(equation, kernel, region):
    assert derive.verify(equation, kernel=kernel).reason == f"every check holds {region}"


@pytest.mark.parametrize(
    ("equation", "activation", "status"),
    [
        ("u_xx + nu^2 u", "sin(nu x + a)", "proved"),
        ("u_tt = u_xx", "tanh(w (x - t) + b)", "proved"),
        ("u_t + u_x", "max(0, w (x - t) + b)", "proved"),
        ("u_xx + u_yy", "log((x - a)^2 + (y - b)^2)", "proved"),
        ("u_x + v_y", "[b cos(a x + b y), -a cos(a x + b y)]", "proved"),
        ("u_xx + nu^2 u", "sin(w x + a)", "refuted"),
        ("u_xx", "max(0, w x + b)", "refuted"),
        ("u_xx + u", "0", "refuted"),
        ("u_xx", "floor(x)", "undecided"),
    ],
)
def test_activations(equation, activation, status):
    assert derive.verify(equation, activation=activation).status == status


@pytest.mark.parametrize(
    "equation",
    [
        "u_xxx + u_x + 3 u",
        "u_t + c u_x = a u_xx",
        "3 u_xx + 2 u_xy + u_yy + u_x + 5 u",
        "u_xx + u_yy = p_x; v_xx + v_yy = p_y; u_x + v_y",
    ],
)
def test_derived_kernels_are_proved(equation):
    assert derive.verify(equation, kernel=derive.activations(equation).kernel).status == "proved"


def test_a_valid_kernel_outside_the_catalogue_is_undecided():
    verdict = derive.verify("u_t + 2 u_x", kernel=f"1/cosh{RIGHT}")
    assert verdict.status == "undecided"
    assert verdict.reason.startswith(kernels.DEFINITE)


def test_the_time_limit_gives_undecided():
    verdict = derive.verify("u_xx + u_yy", kernel="(x + y + x' + y' + a + b + 1)^400", seconds=0.1)
    assert verdict.status == "undecided"
    assert "time limit" in verdict.reason


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ({}, "either a kernel or an activation"),
        ({"kernel": "cos(y - y')"}, "the coordinates are x"),
        ({"activation": "cos(x - x')"}, "only one point"),
        ({"kernel": "u cos(x - x')"}, "unknown u"),
        ({"kernel": "[[1, 0], [0, 1]]"}, "must be 1 by 1"),
        ({"kernel": "1", "seconds": 0}, "positive number"),
    ],
)
def test_refusals(subject, message):
    with pytest.raises(derive.Error, match=message):
        derive.verify("u_xx + u", **subject)


@pytest.mark.parametrize("equation", ["u_tt = a u_xx", "u_t + sqrt(a) u_x", "u_t = a v_x; v_t = u_x"])
def test_a_derived_kernel_is_a_certificate_only_for_the_signs_it_was_derived_for(equation):
    derivation, a = derive.activations(equation), symbol("a")
    operator = derivation.operator
    pair = Pair(operator.variables, operator.primed)
    region = Region(pair, dict.fromkeys([a, *pair.symbols], sympy.S.Half), [a])
    assert derived_features(operator, sympy.Matrix([derivation.kernel]), region)
    assert any(condition.subs(a, -1) == sympy.false for condition in region.conditions)
