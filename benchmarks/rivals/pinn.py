"""DeepXDE: a physics-informed network in double precision, trained by Adam and then L-BFGS."""

import contextlib
import io
import os

os.environ["DDE_BACKEND"] = "pytorch"  # Read on import.

import deepxde as dde

ADAM_STEPS, LBFGS_STEPS = 500, 2000
SETTINGS = {"laplace": ("tanh", 2, 100), "helmholtz": ("sin", 20, 0.1), "heat": ("tanh", 4, 100)}
"""The activation, the scale of the inputs, and the weight of the conditions, from short trials."""


def solve(case):
    with contextlib.redirect_stdout(io.StringIO()):
        model = _model(case)
        weights = [1, SETTINGS[case.name][2]]
        model.compile("adam", lr=2e-3, loss_weights=weights)
        model.train(iterations=ADAM_STEPS)
        dde.optimizers.set_LBFGS_options(maxiter=LBFGS_STEPS, gtol=0)
        model.compile("L-BFGS", loss_weights=[1e4 * weight for weight in weights])  # Torch's stalls on a small loss.
        model.train()
    return lambda points: model.predict(points)[:, 0]


def _model(case):
    dde.config.set_default_float("float64")
    dde.config.set_random_seed(0)
    activation, scale, _ = SETTINGS[case.name]
    largest, boundary = max(map(abs, case.terms.values())), case.boundary(50)

    def residual(x, u):
        return sum(size / largest * _derivative(u, x, orders) for orders, size in case.terms.items())

    condition = dde.icbc.PointSetBC(boundary, case.solution(boundary)[:, None])
    data = dde.data.PDE(dde.geometry.Rectangle([0, 0], [1, 1]), residual, [condition], num_domain=800)
    network = dde.nn.FNN([2, 32, 32, 32, 1], activation, "Glorot normal")
    network.apply_feature_transform(lambda x: scale * (x - 0.5))
    return dde.Model(data, network)


def _derivative(u, x, orders):
    axis = orders.index(max(orders))
    if max(orders) == 2:
        return dde.grad.hessian(u, x, i=axis, j=axis)
    return dde.grad.jacobian(u, x, j=axis) if any(orders) else u
