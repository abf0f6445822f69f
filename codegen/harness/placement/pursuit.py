"""Fit a few neurons with free inner weights: add them one at a time, and move them by variable projection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
import scipy.spatial

from codegen.geometry.sampling import evenly
from codegen.harness.linear import Gaussian, Svd, realified
from codegen.harness.placement.design import spread_weights
from codegen.harness.placement.layout import Layout
from codegen.harness.placement.trial import DataTrial, Proposer
from codegen.harness.policy import Policy
from codegen.harness.problem import Observations
from codegen.harness.space import Basis, Block, Space
from derive import Family

_STEP = 1e-7
_TWIN_STEP = 1e-4
_HUGE = 1e30


@dataclass(frozen=True)
class Atoms:
    """Some draws of one family. `units` is a typical change of each weight."""

    family: Family
    weights: np.ndarray
    units: np.ndarray


@dataclass(frozen=True, eq=False)
class FewNeurons(Layout):
    atoms: tuple[Atoms, ...]
    blocks: tuple[Block, ...]
    jacobian: np.ndarray
    """Of the residuals by the inner weights."""

    @property
    def is_finite(self) -> bool:
        return False

    def basis(self, space: Space, seed: int) -> Basis:
        return Basis(self.blocks)

    def columns(self, space: Space, seed: int, observations: Observations) -> tuple[Basis, np.ndarray]:
        """No columns if a source has moved in among the points."""
        basis, matrix = super().columns(space, seed, observations)
        return (basis, matrix) if abs(matrix).max() < _HUGE else (Basis(()), matrix[:, :0])

    def penalty(self, noise: float) -> float:
        """Laplace's approximation to the integral over the inner weights."""
        jacobian = self.jacobian / noise
        return float(np.linalg.slogdet(np.eye(jacobian.shape[1]) + jacobian.T @ jacobian)[1] / 2)


@dataclass(frozen=True)
class _State:
    atoms: tuple[Atoms, ...]
    residuals: np.ndarray
    span: np.ndarray
    """An orthonormal basis of the columns."""
    slopes: np.ndarray
    """The change of the field with each weight, in its unit."""

    @property
    def misfit(self) -> float:
        return float(np.linalg.norm(self.residuals))

    @property
    def jacobian(self) -> np.ndarray:
        return realified(self.slopes - self.span @ (self.span.conj().T @ self.slopes))


class Pursuit:
    """Greedy pursuit over `families`, beside the `finite` ones, which are always there."""

    def __init__(
        self,
        space: Space,
        seed: int,
        families: Sequence[Family],
        finite: Sequence[Family],
        observations: Observations,
        values: np.ndarray,
    ) -> None:
        self.space, self.seed, self.families = space, seed, families
        self.observations, self.values = observations, values
        self.finite = [space.finite(family) for family in finite]
        self.finite_columns = [Basis((block,)).matrix(observations.rows) for block in self.finite]

    def run(self, rival: float) -> tuple[Atoms, ...]:
        """The draws of the best evidence. `rival` is the misfit, as a share of the values, of the dense design."""
        dictionaries = [self._dictionary(family) for family in self.families]
        state = best = self._state(tuple(replace(atoms, weights=atoms.weights[:0]) for atoms, _ in dictionaries))
        size, failures = np.linalg.norm(self.values), 0
        most = Policy.most_pursued[self.families[0].has_positions]
        for count in range(1, most + 1):
            grown = self._refine(self._state(_with_best(state, dictionaries)), steps=4)
            if grown.misfit < 0.1 * state.misfit:
                grown = self._refine(grown, steps=30)
            if grown.span.shape[1] + grown.slopes.shape[1] > 0.8 * len(self.values):
                break
            failures = failures + 1 if grown.misfit**2 > Policy.slight_gain * state.misfit**2 else 0
            state, best = grown, max(best, grown, key=self._merit)
            is_smooth = count >= 6 and rival < state.misfit / size < 0.02 * 0.5 ** (count - 6) and rival < 1e-4
            if failures == 2 or state.misfit < Policy.exact_misfit / 2 * size or is_smooth:
                break
        return self._refine(best, steps=10).atoms

    def few_neurons(self, atoms: Sequence[Atoms], steps: int) -> Proposer[FewNeurons, DataTrial]:
        """These draws, after at most so many steps of their weights."""
        state = self._refine(self._state(tuple(atoms)), steps)
        blocks = (self._block(some, some.weights) for some in state.atoms if len(some.weights))
        yield FewNeurons(state.atoms, (*self.finite, *blocks), state.jacobian)
        return None

    def _merit(self, state: _State) -> float:
        """The Bayesian information criterion, with the price of a search on each weight."""
        rows, relative = len(self.values), max(state.misfit / np.linalg.norm(self.values), Policy.exact_misfit / 2)
        unknowns = state.span.shape[1] + 2 * state.slopes.shape[1]
        return -rows * np.log(relative) - unknowns * np.log(np.sqrt(rows) / relative)

    def _block(self, atoms: Atoms, weights: np.ndarray) -> Block:
        """A family with roots gets all of them for each draw."""
        repeated = np.repeat(weights, atoms.family.roots_per_draw, axis=0)
        spread = 0.0 if atoms.family.has_positions else atoms.units / 100
        return self.space.placed(atoms.family, repeated, spread, normalise=True)

    def _columns(self, atoms: Atoms, weights: np.ndarray) -> np.ndarray:
        """(rows, draws, neurons of a draw)."""
        matrix = Basis((self._block(atoms, weights),)).matrix(self.observations.rows)
        columns = matrix.reshape(len(matrix), len(weights), -1)
        columns[:, ~(abs(columns).max((0, 2)) < _HUGE)] = 0  # A source may have moved in among the points.
        return columns

    def _dictionary(self, family: Family) -> tuple[Atoms, np.ndarray]:
        """Draws up to the sampling limit, and an orthonormal basis of each one's columns: (draws, neurons, rows)."""
        space, points = self.space, self.observations.points
        per_draw = family.neurons_per_draw * family.roots_per_draw
        count = int(
            np.clip(Policy.dictionary_entries // (len(self.values) * per_draw), 64, 200 * len(family.weights) ** 2)
        )
        reach = space.frame(family)[1]
        if family.has_positions:
            weights, units = _voids(space.chart(family, points), reach, count // 2, self.seed), reach
        else:
            frequencies = max(sum(weight.is_frequency for weight in family.weights), 1)
            limit = min(np.pi / 2 * len(points) ** (1 / frequencies), 3 * count ** (1 / frequencies) / 2)
            block = space.drawn(family, spread_weights(family, count, self.seed)[0], reach / limit)
            weights, units = block.weights, block.spread
        atoms = Atoms(family, weights, units)
        columns = self._columns(atoms, weights).transpose(1, 2, 0)
        squares, vectors = np.linalg.eigh(columns.conj() @ columns.transpose(0, 2, 1))
        inverse = np.where(squares > 1e-10 * squares[:, -1:], 1 / np.sqrt(np.maximum(squares, 1e-300)), 0)
        return atoms, (vectors * inverse[:, None]).transpose(0, 2, 1) @ columns

    def _state(self, atoms: tuple[Atoms, ...]) -> _State:
        """Solve for the amplitudes. The draws are independent, so one evaluation nudges a weight in all of them."""
        nudged = [self._nudged(some, _STEP) for some in atoms if len(some.weights)]
        rows = len(self.values)
        matrix = np.concatenate(
            [np.zeros((rows, 0)), *(c[:, 0].reshape(rows, -1) for c in nudged), *self.finite_columns], 1
        )
        if not matrix.any():
            return _State(atoms, self.values, matrix[:, :0], matrix[:, :0])
        left, singular, right = scipy.linalg.svd(matrix, full_matrices=False, check_finite=False, lapack_driver="gesvd")
        rank = int((singular > 1e-11 * singular[0]).sum())
        span, along = left[:, :rank], left[:, :rank].conj().T @ self.values
        amplitudes, slopes = right[:rank].conj().T @ (along / singular[:rank]), [matrix[:, :0]]
        for columns in nudged:
            own, amplitudes = np.split(amplitudes, [columns[0, 0].size])
            fields = np.einsum("rwdk,dk->rdw", columns, own.reshape(columns.shape[2:]))
            slopes.append((fields[..., 1:] - fields[..., :1]).reshape(rows, -1) / _STEP)
        return _State(atoms, self.values - span @ along, span, np.concatenate(slopes, axis=1))

    def _nudged(self, atoms: Atoms, step: float) -> np.ndarray:
        """(rows, 1 + weights, draws, neurons of a draw): as they are, and with each weight moved by `step`."""
        shifts = np.vstack([0 * atoms.units, np.diag(step * atoms.units)])
        columns = self._columns(atoms, (atoms.weights + shifts[:, None]).reshape(-1, len(atoms.units)))
        return columns.reshape(len(columns), len(shifts), len(atoms.weights), -1)

    def _refine(self, state: _State, steps: int) -> _State:
        """Levenberg-Marquardt on the inner weights, with the amplitudes projected out."""
        damping = 1e-3
        for _ in range(steps if state.slopes.size else 0):
            jacobian = state.jacobian
            ridge = damping * np.linalg.norm(jacobian, axis=0).max() * np.eye(jacobian.shape[1])
            wanted = np.r_[realified(state.residuals), np.zeros(len(ridge))]
            moved = self._state(_moved(state.atoms, np.linalg.lstsq(np.vstack([jacobian, ridge]), wanted)[0]))
            if moved.misfit >= state.misfit:
                damping *= 10
                if damping > 1 or state.misfit < Policy.exact_misfit / 2 * np.linalg.norm(self.values):
                    break
                continue
            state, damping, stalled = moved, damping / 10, moved.misfit > 0.995 * state.misfit
            if stalled:
                break
        return state

    def with_uncertain_weights(self, atoms: Sequence[Atoms], trial: DataTrial) -> tuple[Basis, Gaussian]:
        """The basis and posterior of a model whose inner weights are uncertain too.

        Each draw gets a twin for each weight, slightly moved and with no amplitude: their difference is its slope.
        """
        atoms, mean = [some for some in atoms if len(some.weights)], trial.posterior.mean
        size, twins, directions = len(mean), [], []
        start, end = sum(map(len, self.finite)), len(mean)
        for some, block in zip(atoms, trial.basis.blocks[len(self.finite) :], strict=True):
            for shift in np.diag(_TWIN_STEP * some.units):
                twins.append(self._block(some, some.weights + shift))
                for own in np.split(np.arange(len(block)), len(some.weights)):
                    directions.append((start + own, end + own))
                end += len(block)
            start += len(block)
        lift = np.zeros((end, size + len(directions)), mean.dtype)
        lift[:size, :size] = np.eye(size)
        amplitude = trial.posterior.amplitude
        for k, (own, twin) in enumerate(directions, size):
            lift[own, k], lift[twin, k] = -mean[own] / _TWIN_STEP / amplitude, mean[own] / _TWIN_STEP / amplitude
        basis = Basis((*trial.basis.blocks, *twins))
        linearised = Svd.of(basis.matrix(self.observations.rows) @ lift).condition(self.values)
        modes = linearised.at(trial.posterior.ratio, trial.posterior.noise).error_modes(self.seed)
        return basis, Gaussian(np.r_[mean, np.zeros(end - size)], lift @ modes)


def _with_best(state: _State, dictionaries: Sequence[tuple[Atoms, np.ndarray]]) -> tuple[Atoms, ...]:
    """Add the draw whose columns hold most of the residual."""
    gains = [np.linalg.norm(bases @ state.residuals.conj(), axis=1) for _, bases in dictionaries]
    k = int(np.argmax([gain.max() for gain in gains]))
    grown = replace(
        state.atoms[k], weights=np.vstack([state.atoms[k].weights, dictionaries[k][0].weights[gains[k].argmax()]])
    )
    return (*state.atoms[:k], grown, *state.atoms[k + 1 :])


def _moved(atoms: Sequence[Atoms], step: np.ndarray) -> tuple[Atoms, ...]:
    pieces = np.split(step / max(1, 2 * abs(step).max()), np.cumsum([some.weights.size for some in atoms])[:-1])
    return tuple(
        replace(a, weights=a.weights + a.units * p.reshape(a.weights.shape)) for a, p in zip(atoms, pieces, strict=True)
    )


def _voids(points: np.ndarray, reach: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Places for sources: around the data, and in their holes."""
    places = (2 * evenly(count, len(reach), seed) - 1) * np.geomspace(0.7, 4, count)[:, None]
    tree = scipy.spatial.KDTree(points / reach)
    spacing = tree.query(tree.data, 2)[0][:, 1].mean()
    distances = tree.query(places)[0]
    return places[distances >= min(3 * spacing, distances.max())] * reach
