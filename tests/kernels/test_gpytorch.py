import pytest
import torch

import codegen
import derive

gpytorch = pytest.importorskip("gpytorch")


class Model(gpytorch.models.ExactGP):
    def __init__(self, points, values, kernel):
        likelihood = gpytorch.likelihoods.GaussianLikelihood()
        likelihood.noise = 1e-3
        super().__init__(points, values, likelihood)
        self.kernel = gpytorch.kernels.ScaleKernel(kernel)

    def forward(self, points):
        return gpytorch.distributions.MultivariateNormal(points.new_zeros(len(points)), self.kernel(points))


def wave(points):
    return torch.sin(3 * points[:, 0] + 4 * points[:, 1]) + torch.cos(5 * points[:, 1])


def test_an_exact_gp_learns_a_wavenumber_and_predicts():
    points = torch.rand(80, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    kernel = codegen.gpytorch_kernel(derive.activations("u_xx + u_yy + k^2 u"), params={"k": 4.6}, learn=["k"])
    model = Model(points[:60], wave(points[:60]), kernel).double()
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.03)
    for _ in range(80):
        optimiser.zero_grad()
        (-evidence(model(points[:60]), wave(points[:60]))).backward()
        optimiser.step()
    assert kernel.generated.given.k.item() == pytest.approx(5, abs=0.03)
    prediction = model.eval()(points[60:])
    assert torch.allclose(prediction.mean, wave(points[60:]), atol=0.03)
    assert (prediction.variance < 0.01).all()


def test_a_matrix_kernel_is_a_multitask_kernel():
    points = torch.rand(3, 6, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    text = "[[exp(x*x'), 0], [0, 2*cos(y - y')]]"
    kernel, dense = codegen.gpytorch_kernel(text), codegen.kernel_module(text)(points)
    prior = gpytorch.distributions.MultitaskMultivariateNormal(torch.zeros_like(points), kernel(points))
    assert torch.allclose(prior.covariance_matrix, dense)
    assert torch.allclose(prior.variance[..., 1], torch.tensor(2.0).double())


def test_a_complex_kernel_is_refused():
    with pytest.raises(derive.Error, match="complex"):
        codegen.gpytorch_kernel("exp(i*(x - x'))")
