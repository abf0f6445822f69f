"""The linear-Gaussian core against the textbook formulas."""

import numpy as np
import pytest
import scipy.stats

from codegen.harness.linear import Spectrum


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
@pytest.mark.parametrize("factorise", [Spectrum.of, Spectrum.rough])
def test_posterior_and_evidence(shape, factorise):
    generator = np.random.default_rng(0)
    matrix, values = generator.normal(size=shape), generator.normal(size=shape[0])
    spectrum, noise, evidences = factorise(matrix, values), 0.3, []
    for ratio in (0.1, 2.0):
        posterior = spectrum.at(ratio, noise)
        covariance = noise**2 * np.linalg.inv(matrix.T @ matrix + ratio**2 * np.eye(shape[1]))
        spread = posterior.uncertainty(generator)
        np.testing.assert_allclose(posterior.mean, covariance @ matrix.T @ values / noise**2, atol=1e-9)
        np.testing.assert_allclose(spread @ spread.T, covariance, atol=1e-9)
        marginal = noise**2 * (matrix @ matrix.T / ratio**2 + np.eye(shape[0]))
        evidences.append(scipy.stats.multivariate_normal(cov=marginal).logpdf(values) - posterior.evidence)
    assert evidences[0] == pytest.approx(evidences[1])
