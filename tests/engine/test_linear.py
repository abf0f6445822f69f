"""The linear core against the textbook formulas."""

import numpy as np
import pytest
import scipy.linalg
import scipy.stats

from codegen.harness.linear import DampedQr, Gaussian, Svd, compressed

SHAPES = [(30, 8), (9, 8), (8, 30)]
FACTORISATIONS = {
    "svd": Svd.of,
    "gram": Svd.rough,
    "qr": lambda matrix: DampedQr.of(matrix, np.linalg.norm(matrix, axis=0)),
}


def normal(*shape, is_complex=False, seed=0):
    real, imaginary = np.random.default_rng([seed, *shape]).normal(size=(2, *shape))
    return real + 1j * imaginary if is_complex else real


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("factorise", [Svd.of, Svd.rough])
def test_posterior_and_evidence(shape, factorise):
    matrix, values, noise, evidences = normal(*shape), normal(shape[0]), 0.3, []
    for ratio in (0.1, 2.0):
        posterior = factorise(matrix).condition(values).at(ratio, noise)
        covariance = noise**2 * np.linalg.inv(matrix.T @ matrix + ratio**2 * np.eye(shape[1]))
        modes = posterior.error_modes(0)
        np.testing.assert_allclose(posterior.mean, covariance @ matrix.T @ values / noise**2, atol=1e-9)
        np.testing.assert_allclose(modes @ modes.T, covariance, atol=1e-9)
        marginal = noise**2 * (matrix @ matrix.T / ratio**2 + np.eye(shape[0]))
        evidences.append(scipy.stats.multivariate_normal(cov=marginal).logpdf(values) - posterior.evidence)
    assert evidences[0] == pytest.approx(evidences[1])


@pytest.mark.parametrize("name", FACTORISATIONS)
@pytest.mark.parametrize(("complex_matrix", "complex_values"), [(False, False), (False, True), (True, True)])
def test_one_factorisation_solves_many_right_hand_sides(name, complex_matrix, complex_values):
    matrix, amplitudes = normal(40, 12, is_complex=complex_matrix), normal(12, 5, is_complex=complex_values)
    factorisation = FACTORISATIONS[name](matrix)
    np.testing.assert_allclose(factorisation.condition(matrix @ amplitudes).mean, amplitudes, atol=1e-9)
    np.testing.assert_allclose(factorisation.condition(matrix @ amplitudes[:, 2]).mean, amplitudes[:, 2], atol=1e-9)


def test_cases_share_their_noise_and_add_their_evidence():
    matrix = normal(60, 6)
    values = matrix @ normal(6, 200) + 0.05 * normal(60, 200)
    svd = Svd.of(matrix)
    assert svd.condition(values).noise == pytest.approx(0.05, rel=0.02)
    apart = sum(svd.condition(case).at(0.1, 0.05).evidence for case in values.T)
    assert svd.condition(values).at(0.1, 0.05).evidence == pytest.approx(apart)


@pytest.mark.parametrize("name", FACTORISATIONS)
def test_the_weakest_mode_is_the_top_generalised_eigenvector(name):
    matrix, inside = normal(40, 6) * [1, 1, 1, 1e-2, 1, 1] @ normal(6, 6), normal(20, 6)
    weakest = FACTORISATIONS[name](matrix).weakest(inside)
    largest = scipy.linalg.eigh(inside.T @ inside, matrix.T @ matrix, eigvals_only=True)[-1]
    assert np.linalg.norm(inside @ weakest) / np.linalg.norm(matrix @ weakest) == pytest.approx(largest**0.5, rel=1e-6)


def test_dependent_columns_keep_tame_amplitudes():
    x = np.linspace(0, 1, 200)
    matrix = np.exp(np.outer(x, np.linspace(-3, 3, 60)))
    amplitudes = FACTORISATIONS["qr"](matrix).condition(np.cos(x)).mean
    assert abs(matrix @ amplitudes - np.cos(x)).max() < 1e-13 and abs(amplitudes).max() < 1e3


@pytest.mark.parametrize("rows", [3, 20])
def test_updating_a_prior_is_gaussian_conditioning(rows):
    prior, matrix, values = Gaussian(normal(7), normal(7, 7)), normal(rows, 7), normal(rows)
    found = Svd.of(matrix @ prior.root).condition(values - matrix @ prior.mean).at(0.2).updated(prior)
    covariance = prior.root @ prior.root.T
    gain = covariance @ matrix.T @ np.linalg.inv(matrix @ covariance @ matrix.T + 0.04 * np.eye(rows))
    np.testing.assert_allclose(found.mean, prior.mean + gain @ (values - matrix @ prior.mean), atol=1e-9)
    np.testing.assert_allclose(found.root @ found.root.T, covariance - gain @ matrix @ covariance, atol=1e-9)


def test_compressed_rows_give_the_same_posterior():
    matrix, values = normal(100, 9), normal(100)
    upper, along = compressed(zip(np.split(matrix, 20), np.split(values, 20), strict=True))
    found, meant = Svd.of(upper).condition(along, rows=100), Svd.of(matrix).condition(values)
    np.testing.assert_allclose(found.mean, meant.mean, atol=1e-12)
    assert (found.noise, found.evidence) == pytest.approx((meant.noise, meant.evidence))
