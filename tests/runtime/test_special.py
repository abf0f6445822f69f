"""Special functions against mpmath, and their derivatives against mpmath's and torch's own checks."""

import importlib
import pkgutil

import mpmath
import numpy as np
import pytest
import sympy
import torch
from sympy import I, Rational

import codegen.runtime
from codegen.emit.functions import SPECIAL, special_call
from derive.functions import damped_limit, hyperu, ultraspherical, whole_power

RUNTIME = {
    name: value
    for module in pkgutil.iter_modules(codegen.runtime.__path__)
    if module.name.startswith("special")
    for name, value in vars(importlib.import_module(f"codegen.runtime.{module.name}")).items()
}
z = sympy.Symbol("z")
third, half = Rational(1, 3), Rational(1, 2)
BESSEL = [sympy.besselj, sympy.bessely, sympy.besseli, sympy.besselk, sympy.hankel1, sympy.hankel2]


def hyper(upper, lower):
    return sympy.hyper([*map(sympy.nsimplify, upper)], [*map(sympy.nsimplify, lower)], z)


ENTIRE = [
    *(f(z) for f in (sympy.airyai, sympy.airybi, sympy.airyaiprime, sympy.airybiprime, sympy.Si, sympy.Shi)),
    *(f(n, z) for f in (sympy.besselj, sympy.besseli) for n in (0, 1, 3)),
    sympy.sinc(z),
    ultraspherical(7, 3 * half, z),
    *(hyper([], [b]) for b in (1, 1.5, 2, third, 12.25, -2.5, 1 + 2 * I)),
    *(
        hyper([a], [b])
        for a, b in [(third, 1.5), (-10.25, half), (7.5, -3.25), (1 + 3 * I, 2 - I), (-25, 1), (4.5, 1.5)]
    ),
    hyper([half], [third, 2.5]),
    hyper([], [third, 2 * third]),
    hyper([1, third], [2.5, 0.75]),
    hyper([-20, 21], [1]),
    hyper([-3, half], []),
    hyper([-2, half], [-5]),
]
GAUSSIAN = [f(z) for f in (sympy.erf, sympy.erfc, sympy.erfi, sympy.fresnels, sympy.fresnelc)]
CUT_BELOW_ZERO = [
    *(f(n, z) for f in BESSEL for n in (0, 1, 2, -2 - third, 5 * half, third + 2 * I)),
    *(f(z) for f in (sympy.Ei, sympy.Ci, sympy.Chi, sympy.li, sympy.LambertW, sympy.gamma, sympy.loggamma)),
    *(f(a, z) for f in (sympy.lowergamma, sympy.uppergamma) for a in (third, 7 + third, -1 - third, 1 + I)),
    *(hyperu(a, b, z) for a, b in [(third, 1), (-4 - third, 2), (1 + I, half), (6, -2), (2, 5)]),
    *(sympy.expint(n, z) for n in (1, 4, third)),
    *(sympy.polygamma(n, z) for n in (0, 2)),
]
CUT_ABOVE_ONE = [
    *(hyper(a, [c]) for a, c in [((third, half), 1.25), ((half, half), 1), ((1, 1), 2), ((-7.25, 8.25), 1)]),
    hyper([half + 2 * I, half - 2 * I], [1]),
    hyper([I, 2 - I], [third + I]),
    hyper([5.5, third], [1.5]),
]


def in_torch(function):
    def number(part):
        if isinstance(part, sympy.Tuple):
            return tuple(map(number, part))
        return float(part) if part.is_real else complex(part)

    name, arguments = special_call(function)
    return lambda points: RUNTIME[name](*map(number, arguments[:-1]), points)


def in_mpmath(function):
    lacking = {
        "airyaiprime": lambda z: mpmath.airyai(z, 1),
        "airybiprime": lambda z: mpmath.airybi(z, 1),
        "ultraspherical": lambda n, alpha, z: mpmath.gegenbauer(n, alpha, z, zeroprec=400),
    }
    if isinstance(function, sympy.lowergamma):  # mpmath's own does not return for some negative arguments.
        function = function.rewrite(sympy.uppergamma)
    return sympy.lambdify(z, function, [lacking, "mpmath"])


def assert_matches_mpmath(function, points):
    """To 1e-13 of the value. Beside a zero, what a relative change of 0.5% in the argument makes of it."""
    exact = in_mpmath(function)
    with mpmath.workdps(40):
        meant, beside = (np.array([complex(exact(mpmath.mpmathify(p))) for p in ps]) for ps in (points, 1.005 * points))
    found = in_torch(function)(torch.tensor(points)).numpy()
    errors = abs(found - meant) / np.maximum(abs(meant), abs(beside))
    assert errors.max() < 1e-13, f"{errors.max():.2g} at {points[errors.argmax()]}"


def scattered(largest, count=6):
    generator = np.random.default_rng(0)
    radii = np.geomspace(0.02, largest, count)
    return radii, radii * np.exp(1j * generator.uniform(-np.pi, np.pi, count))


@pytest.mark.parametrize("function", ENTIRE + GAUSSIAN, ids=str)
def test_entire_functions(function):
    radii, plane = scattered(6 if function in GAUSSIAN else 90 if function.has(sympy.hyper) else 25)
    assert_matches_mpmath(function, np.r_[radii, -radii])
    assert_matches_mpmath(function, plane)


@pytest.mark.parametrize("function", CUT_BELOW_ZERO, ids=str)
def test_functions_cut_along_the_negative_axis(function):
    radii, plane = scattered(30)
    assert_matches_mpmath(function, radii)
    assert_matches_mpmath(function, np.r_[plane, -2.3])


@pytest.mark.parametrize("function", CUT_ABOVE_ONE, ids=str)
def test_hypergeometric_functions_outside_the_unit_disc(function):
    radii, plane = scattered(300, 6)
    assert_matches_mpmath(function, np.r_[-radii, 0.5, 0.9, 0.99])
    assert_matches_mpmath(function, np.r_[plane, np.exp(1j * np.pi / 3), 3 + 1e-9j, 3 - 1e-9j, 3, 1.01])


@pytest.mark.parametrize("point", [-40, 0.97, 2 + 3j])
def test_3f2_against_eulers_integral(point):
    meant = 1.5 * mpmath.quad(
        lambda t: mpmath.sqrt(1 - t) * mpmath.hyp2f1(0.5, 0.25, 1.375, point * t), [0, 0.1, 0.5, 1]
    )
    assert RUNTIME["hyper"]((0.5, 0.25, 1), (1.375, 2.5), point).item() == pytest.approx(complex(meant), rel=1e-13)


def test_every_function_of_the_table_is_tested():
    apart = {damped_limit, whole_power}
    assert {type(function) for function in ENTIRE + GAUSSIAN + CUT_BELOW_ZERO} >= set(SPECIAL) - apart


@pytest.mark.parametrize("root", [0, 0.3, 4, 50, 3e3])
def test_damped_limit_where_its_factors_overflow(root):
    found = derivatives(lambda z: RUNTIME["damped_limit"](1.5, z, 2 * root + 1), root**2, 2)
    with mpmath.workdps(30):
        meant = [mpmath.hyp0f1(1.5 + k, root**2) / mpmath.rf(1.5, k) * mpmath.exp(-2 * root - 1) for k in range(3)]
    np.testing.assert_allclose(found, np.array(meant, float), rtol=1e-13)


def test_whole_powers_are_smooth_at_zero():
    assert derivatives(lambda x: RUNTIME["whole_power"](x, torch.tensor(2.0)), 0.0, 4).tolist() == [0, 0, 2, 0, 0]
    assert RUNTIME["whole_power"](torch.zeros(1), -1).isfinite()


def derivatives(function, point, count):
    points = torch.tensor([point], dtype=torch.float64, requires_grad=True)
    found = [function(points).real]
    for _ in range(count):
        found.append(torch.autograd.grad(found[-1].sum(), points, create_graph=True)[0])
    return torch.cat(found).detach().numpy()


ONE_OF_EACH = list({special_call(f)[0]: f for f in CUT_ABOVE_ONE + ENTIRE + GAUSSIAN + CUT_BELOW_ZERO}.values())
ORDER_ZERO = [f(0, z) for f in BESSEL]


@pytest.mark.parametrize(
    ("function", "point"),
    [(f, 0.625) for f in ONE_OF_EACH + ORDER_ZERO + CUT_ABOVE_ONE] + [(f, 0) for f in ENTIRE],
    ids=str,
)
def test_four_derivatives(function, point):
    with mpmath.workdps(30):
        meant = [complex(d).real for d in mpmath.diffs(in_mpmath(function), point, 4)]
    np.testing.assert_allclose(derivatives(in_torch(function), point, 4), meant, rtol=1e-11, atol=1e-14)


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
def test_gradients_in_parameters_and_argument(dtype):
    def both(a, points):
        return RUNTIME["hyper"]((a,), (a + 1.25,), points) + RUNTIME["besselj"](a, points)

    a = torch.tensor([0.3, 1.0], dtype=torch.float64, requires_grad=True)
    points = torch.tensor([[0.7], [2.5]], dtype=dtype).mul(1 + 0.5j if dtype.is_complex else 1).requires_grad_()
    assert torch.autograd.gradcheck(both, (a, points), check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(both, (a, points), fast_mode=True)


def test_gradient_in_an_order_that_is_zero():
    order = torch.zeros((), dtype=torch.float64, requires_grad=True)
    point = torch.tensor(1.5, dtype=torch.float64, requires_grad=True)
    (slope,) = torch.autograd.grad(RUNTIME["besselj"](order, point), point, create_graph=True)
    meant = float(mpmath.diff(mpmath.besselj, (0, 1.5), (1, 1)))
    assert torch.autograd.grad(slope, order)[0].item() == pytest.approx(meant, rel=1e-11)


@pytest.mark.parametrize("outer", [torch.func.jacfwd, torch.func.jacrev])
@pytest.mark.parametrize("inner", [torch.func.jacfwd, torch.func.jacrev])
def test_function_transforms(outer, inner):
    points = torch.linspace(-3, 1, 5, dtype=torch.float64)
    airyai, besselj = RUNTIME["airyai"], RUNTIME["besselj"]
    torch.testing.assert_close(torch.vmap(outer(inner(airyai)))(points), points * airyai(points))
    curvature = torch.vmap(outer(inner(lambda x: besselj(0, x))))(points)
    torch.testing.assert_close(curvature, (besselj(2, points) - besselj(0, points)) / 2)


def test_vmap_over_a_parameter():
    orders, points = torch.tensor([0.5, 1.5, 2.5]), torch.rand(2, 4, generator=torch.Generator().manual_seed(0))
    besselk = RUNTIME["besselk"]
    torch.testing.assert_close(torch.vmap(besselk, (0, None))(orders, points), besselk(orders[:, None, None], points))


def test_precision_and_shape_are_kept():
    single = torch.ones(2, 0, 3)
    assert RUNTIME["hyper"]((0.5,), (1.5,), single).shape == single.shape
    assert RUNTIME["besselj"](1 / 3, single).dtype == torch.float32
    assert RUNTIME["hankel1"](0, single).dtype == torch.complex64
    assert RUNTIME["airyai"](1).dtype == torch.float64


def test_real_arguments_on_a_cut_give_nan_and_one_gives_gauss_sum():
    found = RUNTIME["hyper"]((0.5, 0.25), (2,), torch.tensor([1.0, 2.0], dtype=torch.float64))
    assert found[0].item() == pytest.approx(float(mpmath.hyp2f1(0.5, 0.25, 2, 1)), rel=1e-14)
    assert found[1].isnan()
