"""GPyTorch: an exact GP with an RBF kernel, one length for each coordinate, tuned by marginal likelihood."""

import gpytorch
import torch

STEPS = 25
LEAST_NOISE = 1e-10
"""The samples are exact. GPyTorch's default floor of 1e-4 would cost it digits."""


class Regression(gpytorch.models.ExactGP):
    def __init__(self, points, values):
        floor = gpytorch.constraints.GreaterThan(LEAST_NOISE)
        super().__init__(points, values, gpytorch.likelihoods.GaussianLikelihood(noise_constraint=floor))
        self.mean = gpytorch.means.ConstantMean()
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=points.shape[1]))
        self.double()
        self.likelihood.noise = torch.tensor(100 * LEAST_NOISE, dtype=torch.float64)

    def forward(self, points):
        return gpytorch.distributions.MultivariateNormal(self.mean(points), self.kernel(points))


def fit(points, values):
    points, values = torch.tensor(points), torch.tensor(values)
    model = Regression(points, values)
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(STEPS):
        optimiser.zero_grad()
        with gpytorch.settings.max_cholesky_size(len(points)):  # Its iterative solver is too coarse for exact samples.
            (-evidence(model(points), values)).backward()
        optimiser.step()
    model.eval()

    def predict(new):
        with torch.no_grad(), gpytorch.settings.max_cholesky_size(len(points)):
            return model(torch.tensor(new)).mean.numpy()

    return predict
