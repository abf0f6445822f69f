import ast
import sys

import mpmath
import numpy as np
import pytest
import sympy
import torch

import codegen
import derive
from codegen.diagnostics.widths import errors_by_width
from derive.kernels.neuron import read_neuron
from derive.syntax import read_expression

R = "sqrt((x - x')^2 + (y - y')^2)"
NORMAL, TURN = "normal(0, 1)", "uniform(0, 2*pi)"
POINTS = torch.tensor([[0.3, -0.2], [0.3001, -0.2], [0.5, 0.1], [-1.0, 0.9]], dtype=torch.float64)


def derivative(kernel, first, second, order):
    """d/dx and d/dx', `order` times each, by autograd."""
    first, second = first.clone().requires_grad_(), second.clone().requires_grad_()
    value = kernel.diagonal(first, second)
    for points in (first, second) * order:
        value = torch.autograd.grad(value.sum(), points, create_graph=True)[0][:, 0]
    return value.detach().numpy()


@pytest.mark.parametrize(
    ("kernel", "order"),
    [
        (f"besselj(0, 3*{R})", 2),
        (f"besseli(0, {R})", 2),
        (f"sin(2*{R})/(2*{R})", 2),
        (f"(sin({R}) - {R}*cos({R}))/{R}^3", 2),
        (f"(1 + 2*{R} + 4*{R}^2/3)*exp(-2*{R})", 2),
        (f"{R}^(5/2)*besselk(5/2, 2*{R})", 2),
        (f"1/(1 + {R}^3)", 1),
        ("(1 - cos(x - x'))/(x - x')^2*exp(y*y')", 2),
        ("(1 + abs(x - x'))*exp(-abs(x - x'))*sinc(y - y')", 1),
        (derive.kernel_of("relu(w*x + v*y + b)", priors={"w, v, b": NORMAL}), 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_values_and_derivatives_are_right_on_and_near_the_diagonal(kernel, order):
    module, expression = codegen.kernel_module(kernel), read_expression(kernel)
    x, x_, y, y_ = sorted(expression.free_symbols, key=str)
    here = POINTS[:1].expand(4, 2)
    for n in range(order + 1):
        exact = sympy.lambdify(
            [x, y, x_, y_], expression.diff(x, n, x_, n).replace(sympy.DiracDelta, lambda *_: 0), "mpmath", dummify=True
        )
        with mpmath.workdps(150):
            pairs = (
                [*map(mpmath.mpf, a), *(mpmath.mpf(c) + 1e-15 for c in b)]
                for a, b in zip(here.tolist(), POINTS.tolist(), strict=True)
            )
            expected = [float(exact(*pair)) for pair in pairs]
        assert derivative(module, here, POINTS, n) == pytest.approx(expected, rel=1e-6, abs=1e-9)


def test_a_derived_kernel_obeys_its_equation_on_the_diagonal_too():
    kernel = codegen.kernel_module(derive.activations("u_xx + u_yy + k^2 u"), params={"k": 3})
    points = POINTS.clone().requires_grad_()
    values = kernel(points, POINTS)[:, 0]
    (slopes,) = torch.autograd.grad(values.sum(), points, create_graph=True)
    laplacian = sum(torch.autograd.grad(slopes[:, k].sum(), points, retain_graph=True)[0][:, k] for k in range(2))
    assert laplacian.numpy() == pytest.approx(-9 * values.detach().numpy(), abs=1e-12)


def test_the_file_stands_alone_and_takes_its_parameters():
    text = codegen.kernel_source(derive.verify("u_xx + lambda^2 u", kernel="cos(lambda*(x - x'))"))
    imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
    roots = {(getattr(node, "module", None) or node.names[0].name).split(".")[0] for node in imports}
    assert roots <= {"torch", *sys.stdlib_module_names}
    namespace = {"__name__": __name__}
    exec(text, namespace)
    x = torch.linspace(0, 1, 4)
    assert torch.allclose(namespace["Kernel"](2.0)(x), torch.cos(2 * (x[:, None] - x)))


def test_a_refuted_kernel_is_not_written():
    with pytest.raises(derive.Error, match="refuted"):
        codegen.kernel_source(derive.verify("u_xx + u", kernel="cos(2*(x - x'))"))


def test_complex_and_matrix_kernels_have_the_documented_layout():
    x = torch.tensor([[0.0], [0.5], [2.0]], dtype=torch.float64)
    assert torch.allclose(codegen.kernel_module("exp(i*(x - x'))")(x), torch.exp(1j * (x - x.T)))
    kernel = codegen.kernel_module("[[1, x'], [x, x*x']]")
    column = torch.cat([torch.ones_like(x), x], 1).flatten()
    assert torch.equal(kernel(x, x[:2]), torch.outer(column, column[:4]))
    assert torch.equal(kernel.diagonal(x), column**2)
    assert kernel(x.expand(5, 3, 1), x).shape == (5, 6, 6)


@pytest.mark.parametrize(
    ("activation", "priors"),
    [
        ("erf(w*x + b)", {"w": "normal(0, 2)", "b": NORMAL}),
        ("cos(w*x + v*y + q + a)", {"w, v, q": "sphere(2)", "a": TURN}),
        ("[exp(i*w*x), w*y]", {"w": "uniform(1, 3)"}),
    ],
)
def test_quadrature_agrees_with_the_closed_form(activation, priors, monkeypatch):
    closed = derive.kernel_of(activation, priors=priors)
    monkeypatch.setattr("derive.kernels.of_activation.average", give_up)
    integral = derive.kernel_of(activation, priors=priors)
    assert integral.has(sympy.Integral)
    found, expected = (codegen.kernel_module(k, coords=["x", "y"])(POINTS) for k in (integral, closed))
    assert torch.allclose(found, expected, atol=1e-8)


def give_up(*_):
    raise derive.kernels.averages.NoClosedForm


@pytest.mark.parametrize("equation", ["u_t = u_xxx + u_xx", "u_xxxxx + u_yyyyy + u_xy + u", "u_x + v_y"])
def test_a_mercer_integral_is_a_covariance_that_obeys_the_equation(equation):
    derivation = derive.activations(equation)
    kernel, operator = codegen.kernel_module(derivation), derivation.operator
    gram = kernel(POINTS)
    assert torch.linalg.eigvalsh(gram)[0] > -1e-10 * gram.trace()
    points = POINTS.clone().requires_grad_()
    field, terms = kernel(points, POINTS[:1])[:, 0].reshape(4, -1), []
    for term in operator.terms:
        value = field[:, term.unknown]
        for axis in np.repeat([0, 1], term.orders):
            value = torch.autograd.grad(value.sum(), points, create_graph=True)[0][:, axis]
        terms.append(float(term.coefficient) * value)
    assert sum(terms).norm() < 1e-9 * terms[0].norm()


@pytest.mark.parametrize(
    ("activation", "priors"),
    [
        ("cos(w*x)", {"w": "normal(0, 2)"}),
        ("exp(w*x + v*y)", {"w, v": "sphere(1)"}),
        ("exp(-(x - c)^2)", {"c": "uniform(-1, 2)"}),
        ("(w*x + b)^2", {"w": 2, "b": NORMAL}),
        ("erf(w*x + b)", {"w, b": NORMAL}),
        ("relu(w*x + v*y + b)", {"w, v, b": NORMAL}),
        ("tanh(w*x + b)", {"w, b": "uniform(-2, 2)"}),
    ],
)
def test_generated_networks_approach_the_kernel_as_they_widen(activation, priors):
    errors = errors_by_width(read_neuron(activation, priors), derive.kernel_of(activation, priors=priors))
    scaled = np.array([error * width**0.5 for width, error in errors.items()])
    assert scaled.max() < 3 * scaled.min()
    assert errors[max(errors)] < 0.04


def test_random_networks_have_the_kernel_as_their_covariance():
    network = codegen.activation_module("relu(w*x + v*y + b)", priors={"w, v, b": NORMAL}, width=4)
    outputs = torch.cat([type(network)(seed=seed)(POINTS) for seed in range(2000)], 1).detach()
    kernel = codegen.kernel_module(derive.kernel_of("relu(w*x + v*y + b)", priors={"w, v, b": NORMAL}))(POINTS)
    assert (outputs @ outputs.T / 2000 - kernel).norm() < 0.15 * kernel.norm()
