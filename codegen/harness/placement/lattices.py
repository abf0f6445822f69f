"""Frequencies on a lattice that fits the domain: Fourier series, and their extensions to a longer period."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtri
from sympy import Symbol

from codegen.geometry.mesh import Focus
from codegen.geometry.sampling import in_equal_steps
from codegen.harness.placement.frames import Frame
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.layout import Placement
from codegen.harness.placement.trial import Placer
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from codegen.harness.space import Space
from derive.family import Family
from derive.priors import Normal, Uniform, Weight, length


def widths(problem: Problem) -> Iterator[int]:
    width = Policy.first_width * len(problem.spans) * len(problem.scales.sizes)
    while width < Policy.growth * Policy.most_width:
        yield round(width)
        width *= Policy.growth


def lattices(
    problem: Problem, space: Space, families: Sequence[Family], fixed: tuple[PlacedLayer, ...], stretch: float
) -> Placer:
    """The period is 2 * `stretch` times the domain, so 1 holds the sine and cosine series of a box."""
    for width in widths(problem) if families else ():
        layers = tuple(lattice(problem, space, family, width // len(families), stretch) for family in families)
        yield resolving(problem, (*fixed, *layers))


def resolving(problem: Problem, layers: tuple[PlacedLayer, ...], foci: tuple[Focus, ...] = ()) -> Placement:
    """With nodes enough for the fastest oscillation, and crowded at the corners for the fastest decay."""
    domain = problem.domain
    rates = np.concatenate([np.zeros((1, len(domain.coords))), *(_rates(problem, layer) for layer in layers)])
    decay = (abs(rates.real) * domain.extent)[:, -1].max()
    if not foci and decay > Policy.steep_decay and len(domain.coords) == 2:
        foci = tuple(Focus(corner, 1 / decay, 8) for corner in domain.corners)
    steepness = np.sqrt(abs(rates.real) / domain.extent)
    return Placement(layers, Policy.nodes_per_radian * (abs(rates.imag) + 2 * steepness).max(axis=0), foci)


def lattice(problem: Problem, space: Space, family: Family, width: int, stretch: float) -> PlacedLayer:
    """About `width` neurons: the lowest frequencies of the lattice, and an even spread of any other weight."""
    extent = Frame(family, problem.operator.variables, problem.domain).extent
    lengths = {length(axis): size for axis, size in enumerate(extent)}
    count = max(2, width // (family.neurons_per_draw * family.roots_per_draw))
    frequencies = [weight for weight in family.weights if weight.is_frequency]
    costs = [_cost(problem, weight) for weight in frequencies]
    steps = (
        _lowest_points(np.array(costs), count, _is_mirrored(problem, space, family))
        if frequencies
        else np.empty((count, 0))
    )
    columns = dict(zip(frequencies, (steps * math.pi / stretch).T, strict=True))
    others = [weight for weight in family.weights if not weight.is_frequency]
    columns |= dict(zip(others, in_equal_steps(len(steps), len(others)).T, strict=True))
    return PlacedLayer.of(family, np.column_stack([_weights(w, columns[w], lengths) for w in family.weights]))


def _weights(weight: Weight, column: np.ndarray, lengths: dict[Symbol, float]) -> np.ndarray:
    prior = weight.prior
    if isinstance(prior, Uniform):
        low, high = (float(end.xreplace(lengths)) for end in (prior.low, prior.high))
        return low + (high - low) * column
    assert isinstance(prior, Normal)
    mean, std = (float(moment.xreplace(lengths)) for moment in (prior.mean, prior.std))
    return mean + std * (column if weight.is_frequency else ndtri(column))


def _cost(problem: Problem, weight: Weight) -> float:
    """A step of the lattice in natural units, which is small along a long side."""
    assert isinstance(weight.prior, Normal)
    return 1 / max(span for axis, span in enumerate(problem.spans) if weight.prior.std.has(length(axis)))


def _lowest_points(costs: np.ndarray, count: int, halved: bool) -> np.ndarray:
    """Whole numbers with the smallest weighted norm, in complete shells; `halved` keeps one of n and -n."""
    reach, points = costs.min(), np.zeros((1, 0))
    while len(points) < count * (2 if halved else 1) - halved:
        reach, points = reach * 1.5 ** (1 / len(costs)), np.zeros((1, 0))
        for cost in costs:
            line = np.arange(-int(reach / cost), int(reach / cost) + 1)
            points = np.column_stack([points.repeat(len(line), axis=0), np.tile(line, len(points))])
            points = points[np.linalg.norm(points * costs[: points.shape[1]], axis=1) <= reach]
    points = points[len(points) // 2 :] if halved else points
    norms = np.linalg.norm(points * costs, axis=1)
    return points[norms <= np.sort(norms)[count - 1] * (1 + 1e-12)]


def _is_mirrored(problem: Problem, space: Space, family: Family) -> bool:
    """Whether the opposite frequencies give the same neurons again, as their conjugates or by symmetry."""
    if family.root:
        return family.part == "both"
    signs = np.array([-1 if weight.is_frequency else 1 for weight in family.weights])
    weights = np.random.default_rng(0).uniform(0.5, 1, len(signs)) / problem.domain.extent.max()
    pair = space.placed(family, np.stack([weights, signs * weights])).jets(problem.samples[:8])
    here, there = np.split(abs(pair), 2, axis=1)
    return not np.iscomplexobj(pair) and np.allclose(here, there, rtol=1e-9, atol=0)


def _rates(problem: Problem, layer: PlacedLayer) -> np.ndarray:
    """Along each coordinate, as far as the family's exponents and frequencies tell."""
    family, domain = layer.family, problem.domain
    rates = np.zeros((len(layer.weights), len(domain.coords)), complex)
    if family.rates and family.weights:
        rates += layer.rates
    for weight, column in zip(family.weights, layer.weights.T, strict=True):
        for axis in range(len(domain.coords)):
            if weight.is_frequency and isinstance(weight.prior, Normal) and weight.prior.std == 1 / length(axis):
                rates[:, axis] = np.where(rates[:, axis] == 0, 1j * column, rates[:, axis])
    return np.nan_to_num(rates) * Frame(family, problem.operator.variables, domain).extent / domain.extent
