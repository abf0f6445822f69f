"""Derivatives of every order, on the blocked path and through torch's transforms."""

import weakref

import pytest
import torch
from oracles import partial
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.func import functional_call, hessian, jacfwd, jacrev, vmap
from torch.testing import assert_close

import codegen


def real(values):
    return torch.view_as_real(values).flatten(-2) if values.is_complex() else values


def by_autograd(network, points, *axes):
    points = points.clone().requires_grad_()
    columns = network(points).unbind(-1)
    for axis in axes:
        columns = [partial(column, points, axis) for column in columns]
    return torch.stack(columns, -1)


def as_function(network, points):
    """A function of the points and all the weights, and copies of those."""
    names = [name for name, _ in network.named_parameters()]
    inputs = [tensor.detach().clone().requires_grad_() for tensor in (points, *network.parameters())]
    return lambda x, *weights: real(functional_call(network, dict(zip(names, weights, strict=True)), x)), inputs


@pytest.mark.parametrize("blocked", [False, True])
def test_gradients_against_differences(subject, shrink_blocks, blocked):
    if blocked:
        shrink_blocks(subject.network)
    function, inputs = as_function(subject.network, subject.points(11))
    assert gradcheck(function, inputs, fast_mode=True, check_forward_ad=True)
    assert gradgradcheck(function, inputs, fast_mode=True)


def test_blocks_change_no_derivative(subject, shrink_blocks):
    network, points = subject.network, subject.points(11)

    def results():
        values = [network(points), by_autograd(network, points, 0, -1, 0), network.derivative(points, "x", "x")]
        return values, torch.autograd.grad(sum(real(v).square().sum() for v in values), list(network.parameters()))

    whole = results()
    shrink_blocks(network)
    assert_close(results(), whole, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("families", ["waves", "sources"])
def test_gradients_in_a_learnt_coefficient(shrink_blocks, families):
    domain = {"x": (0, 1), "t": (0, 1)}
    network = codegen.module("u_t = a u_xx", width=6, domain=domain, families=families, params={"a": 0.7}, learn=["a"])
    shrink_blocks(network)
    function, inputs = as_function(network, torch.linspace(0, 1, 22, dtype=torch.float64).view(11, 2))
    assert gradcheck(function, inputs, fast_mode=True, check_batched_grad=True)
    assert gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_derivative_in_every_mode(subject, shrink_blocks, mode):
    network, last = subject.network, subject.network.coords[-1]
    expected = by_autograd(network, subject.points(11), 0, -1)
    with mode():
        whole = network.derivative(subject.points(11), "x", last)
        shrink_blocks(network)
        blocked = network.derivative(subject.points(11), "x", last)
    for found in (whole, blocked):
        assert_close(found, expected, rtol=1e-9, atol=1e-9)
        assert found.requires_grad == (mode is torch.enable_grad)


def test_torch_func(subject):
    network, points = subject.network, subject.points(3)
    slope, curvature = real(by_autograd(network, points, 0)), real(by_autograd(network, points, 0, -1))

    def field(x):
        return real(network(x))

    assert_close(vmap(network)(points), network(points))
    assert_close(vmap(jacrev(field))(points)[..., 0], slope)
    assert_close(vmap(jacfwd(field))(points)[..., 0], slope)
    assert_close(vmap(hessian(field))(points)[..., 0, -1], curvature)
    assert_close(vmap(jacrev(lambda x: real(network.derivative(x, "x"))))(points)[..., -1], curvature)


def test_an_ensemble_by_vmap(subject):
    network, points = subject.network, subject.points(3)
    members = [{name: scale * weight for name, weight in network.named_parameters()} for scale in (1.0, 0.9)]
    stacked = {name: torch.stack([member[name] for member in members]) for name in members[0]}
    expected = torch.stack([functional_call(network, member, points) for member in members])
    assert_close(vmap(lambda weights: functional_call(network, weights, points))(stacked), expected)


def test_forward_mode_on_many_points(subject_of, shrink_blocks):
    subject = subject_of("waves")
    shrink_blocks(subject.network)
    points = subject.points(11)
    with forward_ad.dual_level():
        values = subject.network(forward_ad.make_dual(points, torch.eye(2).double()[0].repeat(11, 1)))
        assert_close(forward_ad.unpack_dual(values).tangent, by_autograd(subject.network, points, 0))


@pytest.mark.parametrize(
    "kind", ["waves", "multipliers", "sources", "ridges", "chart", "system", "complex", "forced", "ode", "trained"]
)
def test_compiles_without_graph_breaks(subject_of, kind):
    subject = subject_of(kind)
    network, points = subject.network, subject.points(5)
    torch.compiler.reset()
    results = [model(points) for model in (torch.compile(network, fullgraph=True, backend="eager"), network)]
    assert_close(*results)
    assert_close(*(torch.autograd.grad(values.abs().sum(), list(network.parameters())) for values in results))


@pytest.mark.parametrize("kind", ["waves", "system", "sources", "ridges"])
def test_saved_tensors_do_not_grow_with_the_width(subject_of, kind):
    subject, saved = subject_of(kind), weakref.WeakValueDictionary()
    families = kind if kind in ("sources", "ridges") else None
    domain = dict.fromkeys(subject.operator.coords, (0, 1))
    network, points = (
        codegen.module(subject.operator, width=1000, domain=domain, families=families),
        subject.points(1500),
    )

    def note(tensor):
        alias = tensor.detach()
        saved[id(alias)] = alias
        return alias

    with torch.autograd.graph.saved_tensors_hooks(note, lambda alias: alias):
        (slopes,) = torch.autograd.grad(network(points.requires_grad_()).sum(), points, create_graph=True)
    assert slopes.requires_grad
    assert 0 < sum(tensor.numel() for tensor in saved.values()) < 1000 * len(points) / 5
