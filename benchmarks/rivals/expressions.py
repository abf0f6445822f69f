"""A generated network's neurons, written the usual ways: one broadcast torch expression, and sympytorch."""

import math

import sympy
import torch
from torch import nn

import codegen

WIDTH = 256
NEURONS = {
    "heat": ("u_t = 0.4 u_xx", lambda f, x, t, w, b: f.exp(-2 * w**2 / 5 * t) * f.cos(w * x + b)),
    "wave": (
        "u_tt = u_xx + u_yy",
        lambda f, x, y, t, p, q, b: f.cos(p * x + q * y + f.sqrt(p**2 + q**2) * t + b),
    ),
}
"""An equation, and its neuron in the functions `f` of torch or SymPy."""


class Broadcast(nn.Module):
    """The same function as `network`, with the points down the rows and the neurons along the columns."""

    def __init__(self, network, neuron, points):
        super().__init__()
        weights = [w.detach().repeat_interleave(2) for w in network.layers[0].inner()]
        phases = torch.tensor([0, -math.pi / 2], dtype=torch.float64).repeat(WIDTH // 2)
        self.neuron, self.weights = neuron, nn.ParameterList([*weights, phases])
        self.amplitudes = nn.Parameter(torch.ones_like(phases)[:, None])
        with torch.no_grad():  # The network scales and shifts its neurons, which the amplitudes absorb pair by pair.
            ours, theirs = (values.view(-1, WIDTH // 2, 2).transpose(0, 1) for values in self.both(network, points))
            amplitudes = torch.linalg.pinv(ours) @ theirs @ network.layers[0].amplitudes.view(-1, 2, 1)
            self.amplitudes.copy_(amplitudes.view(-1, 1))

    def both(self, network, points):
        return self.features(points), network.features(points)

    def features(self, points):
        return self.neuron(torch, *points.split(1, dim=1), *self.weights)

    def forward(self, points):
        return self.features(points) @ self.amplitudes


def through_sympytorch(neuron, count):
    """The neuron as one SymPy expression of `count` symbols. Broadcasting it is far faster than a sum of 256 terms."""
    import sympytorch

    symbols = sympy.symbols(f"s:{count}")
    module = sympytorch.SymPyModule(expressions=[neuron(sympy, *symbols)]).double()
    return lambda _, *tensors: module(**dict(zip(map(str, symbols), tensors, strict=True)))[..., 0]


def contenders(name, with_sympytorch=True):
    """The generated network, and its rivals by name."""
    equation, neuron = NEURONS[name]
    network = codegen.module(equation, width=WIDTH)
    points = unit_points(network, 64)
    rivals = {"broadcast": Broadcast(network, neuron, points)}
    if with_sympytorch:
        rivals["sympytorch"] = Broadcast(network, through_sympytorch(neuron, neuron.__code__.co_argcount - 1), points)
    return network, rivals


def unit_points(network, count):
    return torch.rand(count, len(network.coords), dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def training_step(network, points):
    network.zero_grad()
    values = network(points)
    values.square().mean().backward()
    return values.detach()


def second_derivative(network, points):
    """u_xx by autograd."""
    points = points.clone().requires_grad_()
    (slope,) = torch.autograd.grad(network(points).sum(), points, create_graph=True)
    return torch.autograd.grad(slope[:, 0].sum(), points)[0][:, :1]
