"""The entry points. A kernel is text, SymPy, a derivation or "exact"; an activation is a neuron or a name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codegen.checks import checked_seed, whole_number
from codegen.diagnostics import candidates, settings
from codegen.diagnostics.diagnosis import Diagnosis
from codegen.diagnostics.exact import EXACT
from codegen.diagnostics.losses import Loss, sampled_rows
from codegen.diagnostics.neurons import NeuronRows
from codegen.diagnostics.priors import FieldPrior
from codegen.diagnostics.ranking import Ranking, ranked
from codegen.diagnostics.refinement import FULL, ROUGH, Effort, converged
from codegen.diagnostics.regression import Regression
from codegen.diagnostics.training import MOST_ENTRIES, Training, trained
from codegen.harness.problem import Problem, ProblemSource
from codegen.harness.report.result import as_points
from codegen.harness.threads import one_thread
from derive.errors import Error

MOST_CANDIDATES = 20
type Table = Mapping[str, Any] | None


@one_thread()
def diagnose(
    problem: ProblemSource,
    *,
    kernel: Any = None,
    activation: Any = None,
    priors: Table = None,
    eta: float,
    eta_boundary: float,
    params: Table = None,
) -> Diagnosis:
    """Solve the neurally informed equation, and find the spectrum that decides what is learnt."""
    known = settings.known_problem(problem, params)
    return _diagnosis(known, candidates.chosen_prior(known, kernel, activation, priors), eta, eta_boundary)


@one_thread()
def rank(
    problem: ProblemSource,
    *,
    kernels: Sequence[Any] = (),
    activations: Sequence[Any] = (),
    priors: Table = None,
    eta: float,
    eta_boundary: float,
    params: Table = None,
) -> Ranking:
    """Diagnose several kernels and activations, which share `priors`, beside the equation's exact kernel."""
    if not isinstance(kernels, list | tuple) or not isinstance(activations, list | tuple):
        raise Error("kernels and activations are lists; put a single one in brackets")
    whole_number("number of kernels and activations", len(kernels) + len(activations), 1, MOST_CANDIDATES)
    known = settings.known_problem(problem, params)
    neurons = [candidates.problem_neuron(known.operator, activation, priors) for activation in activations]
    candidates.check_priors_used(priors, neurons)
    makers = {candidates.label(k): partial(candidates.kernel_prior, known, k) for k in kernels}
    for activation, neuron in zip(activations, neurons, strict=True):
        makers[candidates.label(activation)] = partial(candidates.activation_prior, known, neuron, activation)
    makers[EXACT] = makers.pop(EXACT, partial(candidates.kernel_prior, known, EXACT))
    return ranked(known, makers, lambda prior: _diagnosis(known, prior, eta, eta_boundary))


@one_thread()
def regress(
    problem: ProblemSource,
    *,
    kernel: Any = None,
    activation: Any = None,
    priors: Table = None,
    points: int,
    boundary_points: int | None = None,
    noise: float,
    boundary_noise: float,
    params: Table = None,
    seed: int = 0,
) -> Regression:
    """Regression with K_PINN at uniform random points. The noises are standard deviations."""
    known = settings.known_problem(problem, params)
    groups = sampled_rows(known, points, boundary_points, seed)
    noises = settings.positive("noise", noise), settings.positive("boundary_noise", boundary_noise)
    losses = (Loss([replace(r, weights=1.0) for r in rows], s**-2) for rows, s in zip(groups, noises, strict=True))
    return Regression(known, candidates.chosen_prior(known, kernel, activation, priors), *losses)


@one_thread()
def langevin(
    problem: ProblemSource,
    points: ArrayLike,
    *,
    activation: Any,
    priors: Table = None,
    eta: float,
    eta_boundary: float,
    width: int = 128,
    networks: int = 32,
    duration: float = 40.0,
    params: Table = None,
    seed: int = 0,
) -> Training:
    """Train every weight of finite networks by Langevin dynamics, and compare their outputs at `points` with theory.

    A weight that the loss does not hold forgets its value in about one unit of `duration`.
    """
    known = settings.known_problem(problem, params)
    shape = whole_number("number of networks", networks, 2, MOST_ENTRIES), whole_number("width", width, 1, MOST_ENTRIES)
    table: np.ndarray = as_points(points, known.operator.coords)
    neurons = NeuronRows(candidates.problem_neuron(known.operator, activation, priors), known)
    prior = candidates.chosen_prior(known, None, activation, priors)
    diagnosis = _diagnosis(known, prior, eta, eta_boundary, ROUGH)
    return trained(diagnosis, neurons, table, shape, settings.positive("duration", duration), checked_seed(seed))


def _diagnosis(
    problem: Problem, prior: FieldPrior, eta: float, eta_boundary: float, effort: Effort = FULL
) -> Diagnosis:
    etas = settings.positive("eta", eta), settings.positive("eta_boundary", eta_boundary)
    return Diagnosis(*converged(problem, prior, *etas, effort))
