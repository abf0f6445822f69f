"""What a derivation shows besides its neurons: the kernel, the basis, and the conditions on parameters."""

from dataclasses import replace
from unittest.mock import patch

import pytest
import sympy
import torch

import codegen
import derive
from derive import display
from derive.operator import primed, symbol
from derive.priors import Normal, Weight
from derive.rules.proposal import Proposal

x, y, w = symbol("x"), primed("x"), symbol("w")
t, s = symbol("t"), primed("t")
MODES = derive.Family("modes", "finite", (x,), ((sympy.cos(x),), (sympy.sin(x),)))
WAVES = derive.Family(
    "waves",
    "exponential",
    (x, t),
    ((sympy.cos(w * (x - t)),),),
    weights=(Weight(w, Normal(sympy.S.Zero, sympy.S.One)),),
)
TRUE_MEAN = (sympy.exp(-((x - t - y + s) ** 2) / 2) + sympy.exp(-((x - t + y - s) ** 2) / 2)) / 2


def by_rule(equation, family):
    with patch("derive.rules.STAGES", ((lambda request: Proposal((family,)),),)):
        return derive.activations(equation)


def points(count, dimension):
    return torch.rand(count, dimension, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("wrong", [-((x * y) ** 2), -sympy.cos(x - y), sympy.cos(x + y), 2 * sympy.cos(x - y)])
def test_a_wrong_closed_kernel_is_left_out(wrong):
    derivation = by_rule("u_xx + u", replace(MODES, closed_kernel=lambda: wrong))
    assert sympy.simplify(derivation.kernel - sympy.cos(x - y)) == 0
    assert "was not proved" in " ".join(str(derivation).split())


def test_a_closed_mean_is_kept_only_if_it_is_the_mean():
    assert by_rule("u_t + u_x", replace(WAVES, closed_kernel=lambda: TRUE_MEAN)).kernel == TRUE_MEAN
    assert by_rule("u_t + u_x", replace(WAVES, closed_kernel=lambda: TRUE_MEAN.args[0])).kernel.has(sympy.Integral)


def test_a_complex_neuron_of_a_real_equation_has_the_kernel_of_its_real_part():
    family = replace(MODES, profiles=((sympy.exp(sympy.I * x),),))
    assert by_rule("u_xx + u", family).kernel == sympy.cos(x) * sympy.cos(y)


@pytest.mark.parametrize(
    ("spelling", "is_kept"),
    [
        ([sympy.cos(x + 1), sympy.sin(x)], True),
        ([sympy.cos(2 * x), sympy.sin(x)], False),
        ([sympy.cos(x + 1), 2 * sympy.cos(x + 1)], False),
        ([sympy.sin(x)], False),
    ],
)
def test_a_spelling_is_kept_only_if_it_is_a_basis(spelling, is_kept):
    basis = by_rule("u_xx + u", replace(MODES, spelling=lambda: tuple((f,) for f in spelling))).basis
    assert list(basis) == (spelling if is_kept else [sympy.cos(x), sympy.sin(x)])


@pytest.mark.parametrize(
    "equation",
    [
        "a u_xx + b u_yy",
        "u_xx + u_yy + u_zz",
        "u_xx + u_yy + i k u",
        "u_xxx + u_x + a u",
        "u_t = a x^2 u_xx",
        "u_x = v_y; u_y = -v_x",
    ],
)
def test_the_rules_closed_kernels_are_proved(equation):
    derivation = derive.activations(equation)
    assert not derivation.kernel.has(sympy.Integral)
    assert not any("not proved" in step.reason for step in derivation.proof)


@pytest.mark.parametrize(
    ("equation", "good", "bad"),
    [
        ("u_xx + u_yy + (1 - M^2) u", {"M": 0.5}, {"M": 2}),
        ("u_tt = k u_xx", {"k": 2}, {"k": -1}),
        ("u_xx + u_yy + k u = 0; p = u_x for u(x, y), p(x, y)", {"k": 2}, {"k": -1}),
    ],
)
def test_a_kernel_refuses_values_for_which_it_is_no_covariance(equation, good, bad):
    derivation = derive.activations(equation)
    assert torch.linalg.eigvalsh(codegen.kernel_module(derivation, params=good)(points(6, 2)))[0] > -1e-10
    assert display.record(derivation)["kernel_conditions"]
    with pytest.raises(derive.Error, match="holds only if .* derive it again"):
        codegen.kernel_module(derivation, params=bad)


def test_a_kernel_has_no_value_where_its_mean_does_not_exist():
    kernel = codegen.kernel_module(derive.activations("u_t = u_xx + u_yy"))
    both = torch.tensor([[0, 0, 1.0], [0, 0, -2.0]])
    with pytest.raises(ValueError, match=r"only where 4\*t \+ 1 > 0, and \[0.0, 0.0, -2.0\] is outside"):
        kernel(both)
    assert torch.vmap(kernel)(both[None])[0].isfinite().tolist() == [[True, False], [False, False]]


def test_a_kernel_has_its_limit_on_the_edge_of_its_region():
    derivation = derive.activations("u_t + 2 sqrt(x) u_x", domain={"x": [0, 1], "t": [0, 1]})
    gram = codegen.kernel_module(derivation)(torch.tensor([[0, 0], [1, 1.0]]))
    assert gram[0, 1] == pytest.approx(gram[0, 0])  # They lie on one characteristic.


def test_a_kernel_refuses_a_parameter_that_was_trained_past_its_condition():
    kernel = codegen.kernel_module(derive.activations("u_xx + u_yy + (1 - M^2) u"), params={"M": 0.5}, learn=["M"])
    assert kernel(points(6, 2)).requires_grad
    kernel.given.M.data += 1.5
    with pytest.raises(ValueError, match=r"holds only if 1 - M\^2 > 0"):
        kernel(points(6, 2))


def test_a_kernel_of_complex_waves_in_a_logarithm_is_a_covariance():
    kernel = codegen.kernel_module(derive.activations("u_tt = (1 + x)^2 u_xx", domain={"x": [0, 1], "t": [0, 1]}))
    kernel.nodes = 64
    assert torch.linalg.eigvalsh(kernel(points(6, 2).abs()))[0] > -1e-10


def test_a_kernel_with_a_true_pole_on_a_line_is_written():
    kernel = codegen.kernel_module(derive.activations("u_t = u_xx + 2 u_x/(x + a)"), params={"a": 2})
    assert kernel(torch.zeros(1, 2, dtype=torch.float64)).item() == pytest.approx(1 / 4)


@pytest.mark.parametrize(
    ("equation", "bad", "shown"),
    [
        ("u_x + a u = 1", {"a": 0}, "a != 0"),
        ("u_xx + k^2 u = cos(x)", {"k": 1}, "k - 1 != 0"),
        ("u_t = a v; v_t = -u + sin(t)", {"a": 1}, "a - 1 != 0"),
        ("u_t + sqrt(a) u_x", {"a": -1}, "a >= 0"),
    ],
)
def test_a_network_states_and_checks_its_conditions(equation, bad, shown):
    derivation = derive.activations(equation)
    assert shown in str(derivation) and shown in display.record(derivation)["conditions"]
    with pytest.raises(derive.Error, match=shown):
        codegen.module(derivation, params=bad)


def divergence_free(profile):
    first, second = (x, symbol("y")), (y, primed("y"))
    k = profile(sympy.sqrt(sum((a - b) ** 2 for a, b in zip(first, second, strict=True))))
    return sympy.Matrix(2, 2, lambda i, j: (-1) ** (i + j) * k.diff(first[1 - i], second[1 - j]))


@pytest.mark.parametrize(
    "kernel",
    [
        lambda: derive.activations("u_xx + u_yy = 4 u; p = u_xx for u(x, y), p(x, y)").kernel,
        lambda: derive.activations("u_xx + 3 u_yy + u_xy + u_x + 4 u = 0; p = u_y for u(x, y), p(x, y)").kernel,
        lambda: divergence_free(lambda r: sympy.sin(3 * r) / r),
        lambda: divergence_free(lambda r: r**3 * sympy.besselk(3, 2 * r)),
        lambda: divergence_free(lambda r: (1 + 3 * r + 3 * r**2) * sympy.exp(-3 * r)),
        lambda: divergence_free(lambda r: (15 + 15 * r + 6 * r**2 + r**3) * sympy.exp(-r)),
    ],
)
def test_matrix_kernels_keep_their_digits_near_the_diagonal(kernel):
    matrix = kernel()
    module, here = codegen.kernel_module(matrix), torch.tensor([[0.25, 0.5]], dtype=torch.float64)
    for there in (here + 2.0**-24, -here + 2.0**-24, here + 0.25):
        values = zip((x, symbol("y"), y, primed("y")), [*here[0], *there[0]], strict=True)
        exact = matrix.xreplace({name: sympy.Float(float(value), 80) for name, value in values})
        assert module(here, there).flatten().tolist() == pytest.approx([float(e) for e in exact], abs=1e-11)
    both = torch.cat([here, -here]).requires_grad_()
    assert torch.autograd.grad(module(both).sum(), both)[0].isfinite().all()


def test_a_matern_matrix_written_with_exp_has_its_curvature_on_the_diagonal():
    """The profile is 1 - r²/6 + r⁴/24 + O(r⁵), and this entry is minus its second derivative along y."""
    module = codegen.kernel_module(divergence_free(lambda r: (1 + r + r**2 / 3) * sympy.exp(-r)))
    here = torch.tensor([[0.25, 0.5]], dtype=torch.float64)
    curvature = torch.autograd.functional.hessian(lambda there: module(here, there[None])[0, 0], here[0])
    assert module(here)[0, 0] == pytest.approx(1 / 3)
    assert curvature.flatten().tolist() == pytest.approx([-1 / 3, 0, 0, -1])


def test_an_unbounded_kernel_is_not_given_a_value_on_the_diagonal():
    assert not codegen.kernel_module("besselk(0, sqrt((x - x')^2 + (y - y')^2))")(points(1, 2)).isfinite().any()
