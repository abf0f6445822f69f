"""Checks that judge a network without using the product's own machinery."""

import numpy as np
import sympy
import torch


def partial(values, points, axis):
    if values.is_complex():
        return torch.complex(partial(values.real, points, axis), partial(values.imag, points, axis))
    if not values.requires_grad:
        return torch.zeros_like(values)
    return torch.autograd.grad(values.sum(), points, create_graph=True, materialize_grads=True)[0][:, axis]


def evaluate(expression, operator, points):
    """An expression in the operator's coordinates, at each point."""
    function = sympy.lambdify(operator.variables, expression, ["scipy", "numpy"], dummify=True)
    return function(*points.T) * np.ones(len(points))


def residual(network, operator, points):
    """|O u - f| by autograd, relative to the size of its terms. Every parameter must have a value."""
    inputs = torch.tensor(points, requires_grad=True)
    outputs, total, size = network(inputs), 0.0, 0.0
    for row in operator.rows:
        terms = [-evaluate(row.source, operator, points)]
        for term in row.terms:
            value = outputs[:, term.unknown]
            for axis in np.repeat(range(len(term.orders)), term.orders):
                value = partial(value, inputs, axis)
            terms.append(evaluate(term.coefficient, operator, points) * value.detach().numpy())
        total += np.linalg.norm(sum(terms)) ** 2
        size += np.linalg.norm(sum(map(abs, terms))) ** 2
    return float(np.sqrt(total / size)) if size else 0.0


def relative_error(found, expected):
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
