"""Neurons as columns: generated layers with chosen weights. No torch type leaves this module."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial, reduce
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from codegen.emit.layers import layer_class
from codegen.emit.methods import parameter_names
from codegen.emit.networks import LayerPlan, trained_source
from codegen.harness.rows import Rows
from codegen.loading import run_class
from codegen.runtime.layer import Layer
from codegen.runtime.roots import polynomial_root
from codegen.runtime.wave_layer import WaveLayer
from derive import Error, Family, Operator
from derive.operator import Field, Orders
from derive.particular import particular_family

PROBES = 96
BLOCK_ENTRIES = 1 << 17
_particular_family = lru_cache(maxsize=8)(particular_family)
"""The same family each time, so that it is compiled once."""


@dataclass(frozen=True)
class Block:
    """One layer's neurons."""

    family: Family
    layer: Layer
    given: SimpleNamespace
    part: int = 0
    """The part of the domain in which they count."""

    def __len__(self) -> int:
        return self.layer.neurons

    @property
    def weights(self) -> np.ndarray:
        """The inner weights, (draws, weights); positions count from the centre of the domain."""
        return torch.stack(list(self.layer.inner()), -1).detach().cpu().numpy()

    @property
    def draws(self) -> int:
        return self.layer.draws

    @property
    def spread(self) -> np.ndarray:
        """A typical change of each inner weight."""
        return abs(self.layer.spread[0].cpu().numpy())

    @property
    def frequency(self) -> float:
        """The highest one of a finite family of exponentials, and otherwise zero."""
        if not self.family.is_finite or not isinstance(self.layer, WaveLayer):
            return 0.0
        return float(self.layer.exponents((), self.given)[: self.layer.dimension].abs().max())

    def jets(self, points: np.ndarray, orders: Orders = ()) -> np.ndarray:
        """The neurons or one of their derivatives: (n, neurons, unknowns)."""
        inputs = torch.tensor(points, dtype=torch.float64, device=self.layer.gain.device)
        step = max(BLOCK_ENTRIES // (self.layer.draws * self.layer.outputs), 16)
        with torch.no_grad():
            parts = [self.layer.features(rows, self.given, orders) for rows in inputs.split(step)]
        return (parts[0] if len(parts) == 1 else torch.cat(parts)).cpu().numpy()

    def rescale(self, factors: np.ndarray) -> None:
        """Multiply the neurons by `factors`, one for each draw or for each neuron."""
        self.layer.gain.mul_(self.layer.gain.new_tensor(factors).view(self.layer.draws, -1))


@dataclass(frozen=True)
class Basis:
    """Several blocks side by side."""

    blocks: tuple[Block, ...]

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def jets(self, points: np.ndarray, orders: Orders = (), part: int = 0) -> np.ndarray:
        """The neurons of other parts are zero."""
        columns = [
            block.jets(points, orders)
            if block.part == part
            else np.zeros((len(points), len(block), block.layer.outputs))
            for block in self.blocks
        ]
        return columns[0] if len(columns) == 1 else np.concatenate(columns, axis=1)

    def matrix(self, rows: Sequence[Rows]) -> np.ndarray:
        """The weighted rows applied to each neuron: (rows, neurons). Rows at the same points share their jets."""
        known: dict[tuple[int, Orders, int], np.ndarray] = {}

        def jets(points: np.ndarray, orders: Orders, part: int) -> np.ndarray:
            if (key := (id(points), orders, part)) not in known:
                known[key] = self.jets(points, orders, part)
            return known[key]

        def applied(some: Rows) -> np.ndarray:
            return some.weighted(reduce(np.add, (p.apply(partial(jets, part=p.part)) for p in some.probes)))

        return np.concatenate([np.zeros((0, len(self))), *map(applied, rows)])

    def at(self, space: Space) -> Basis:
        """The same inner weights, with that space's values of the parameters."""
        return Basis(tuple(replace(block, given=space.given) for block in self.blocks))

    def split(self, amplitudes: np.ndarray) -> list[np.ndarray]:
        return np.split(amplitudes, np.cumsum([len(block) for block in self.blocks])[:-1])


class Space:
    """Makes blocks for one operator, on the domain that `points` outline. Each family is compiled once.

    `values` are those of the operator's parameters, if it still has any.
    """

    def __init__(
        self, operator: Operator, points: np.ndarray, values: Mapping[str, float] | None = None, device: Any = None
    ) -> None:
        self.operator, self.points, self.values = operator, points, dict(values or {})
        self.device = _usable_device(device or "cpu")
        self.emphasis = self._tensor(np.ones(len(operator.unknowns)))
        """The weight of each unknown in a neuron's size."""
        self._classes: dict[int, tuple[Family, type[Layer]]] = {}
        self._frames: dict[Any, tuple[torch.Tensor, torch.Tensor]] = {}
        self._placed: dict[Any, Layer] = {}

    def at(self, values: Mapping[str, float]) -> Space:
        """The same, for other values of the parameters."""
        other = Space(self.operator, self.points, values, self.device)
        other._classes, other.probes, other.emphasis = self._classes, self.probes, self.emphasis
        other._frames = {chart: frame for chart, frame in self._frames.items() if chart is None}
        return other

    def in_units(self, units: np.ndarray) -> Space:
        """The same, with neurons of one size when each unknown counts in its unit."""
        other = self.at(self.values)
        other.emphasis = self._tensor(units.min() / units)
        return other

    def around(self, points: np.ndarray) -> Space:
        """The same, on another domain."""
        other = Space(self.operator, points, self.values, self.device)
        other._classes, other.emphasis = self._classes, self.emphasis
        return other

    @cached_property
    def given(self) -> SimpleNamespace:
        names = parameter_names(self.operator)
        return SimpleNamespace(**{names[s]: self._tensor(self.values.get(s.name, np.nan)) for s in names})

    @cached_property
    def probes(self) -> torch.Tensor:
        """A few of the points, with the extreme ones."""
        evenly = np.linspace(0, len(self.points) - 1, min(PROBES, len(self.points))).astype(int)
        return self._tensor(self.points[np.r_[evenly, self.points.argmin(0), self.points.argmax(0)]])

    @cached_property
    def extent(self) -> np.ndarray:
        return np.ptp(self.probes.cpu().numpy(), axis=0)

    def finite(self, family: Family) -> Block:
        """All neurons of a family without weights, each of unit size."""
        block = self._empty(family, (family.size or 0) // family.neurons_per_draw)
        block.layer.normalise(self.probes, self.given, self.emphasis)
        return block

    def drawn(self, family: Family, standard: np.ndarray, lengths: np.ndarray | None = None) -> Block:
        """Neurons of unit size under the prior for `lengths`, from `standard` numbers: (draws, weights)."""
        block = self._empty(family, len(standard))
        layer = block.layer
        layer.locate(self._tensor(standard), layer.lengths() if lengths is None else self._tensor(lengths), self.given)
        layer.normalise(self.probes, self.given, self.emphasis)
        return block

    def placed(
        self, family: Family, weights: np.ndarray, spread: np.ndarray | float = 0.0, normalise: bool = False
    ) -> Block:
        """Neurons with these inner weights, (draws, weights); positions count from the `frame`'s centre.

        Later training moves a weight in steps of `spread`, and never moves a position further than that.
        """
        block = self._empty(family, len(weights))
        block.layer.location.copy_(self._tensor(weights))
        block.layer.spread.copy_(self._tensor(spread))
        if normalise:
            block.layer.normalise(self.probes, self.given, self.emphasis)
        return block

    def particular(self, solution: Field) -> Block:
        """One neuron that is exactly this field."""
        return self._empty(_particular_family(self.operator, solution), 1)

    def frame(self, family: Family) -> tuple[np.ndarray, np.ndarray]:
        """The domain's centre and half extent in the family's variables."""
        if family.chart not in self._placed:
            self._placed[family.chart] = self._empty(family, 1).layer
        layer = self._placed[family.chart]
        return layer.centre.cpu().numpy(), layer.lengths().cpu().numpy()

    def chart(self, family: Family, points: np.ndarray) -> np.ndarray:
        """`points` in the family's variables, counted from the centre as positions are."""
        layer = self._empty(family, 1).layer
        variables = torch.stack(list(layer.chart(self._tensor(points).unbind(-1), self.given)), -1)
        return (variables - layer.centre).cpu().numpy()

    def source(
        self,
        basis: Basis,
        amplitudes: np.ndarray,
        fixed: Sequence[tuple[Block, np.ndarray]] = (),
        uncertainty: np.ndarray | None = None,
        origin: str = "",
        coefficient_modes: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> str:
        """The standalone file of the trained network.

        `fixed` blocks carry the source term, with their amplitudes. The posterior of `amplitudes` is their value plus
        `uncertainty`, (neurons, modes), times standard normal numbers. `coefficient_modes` are the same for the
        parameters, with the amplitudes' change along each.
        """
        parts = [*zip(basis.blocks, basis.split(amplitudes), strict=False), *fixed]
        is_complex = self.operator.is_complex or any(np.iscomplexobj(values) for _, values in parts)
        state: dict[str, np.ndarray] = {}
        for k, (block, values) in enumerate(parts):
            tensors = {name: tensor.cpu().numpy() for name, tensor in block.layer.state_dict().items()}
            tensors["amplitudes"] = _in_parts(values, is_complex)
            state |= {f"layers.{k}.{name}": tensor for name, tensor in tensors.items()}
        if uncertainty is not None:
            state["uncertainty"] = _in_parts(uncertainty, is_complex)
        if coefficient_modes is not None:
            state["coefficient_modes"] = coefficient_modes[0]
            state["amplitude_modes"] = _in_parts(coefficient_modes[1], is_complex)
        plans = [LayerPlan(block.family, len(block), k < len(basis.blocks)) for k, (block, _) in enumerate(parts)]
        return trained_source(self.operator, plans, self.values, state, origin)

    def _empty(self, family: Family, draws: int) -> Block:
        if id(family) not in self._classes:
            self._classes[id(family)] = family, run_class(layer_class("Neurons", self.operator, family), "Neurons")
        layer = self._classes[id(family)][1](draws * family.neurons_per_draw, trainable=False)
        layer = layer if self.device.type == "cpu" else layer.to(self.device)
        if family.chart not in self._frames:
            layer.place(self._tensor(self.points) if family.chart else self.probes, self.given)
            self._frames[family.chart] = layer.centre, layer.reach
        layer.centre, layer.reach = self._frames[family.chart]
        return Block(family, layer, self.given)

    def _tensor(self, values: Any) -> torch.Tensor:
        return torch.tensor(np.array(values, float), device=self.device)


def roots_in_turn(coefficients: Sequence[np.ndarray]) -> np.ndarray:
    """The root that a layer gives to each draw, from the coefficients of the draws' polynomials, highest first."""
    like = torch.zeros(len(coefficients[0]), dtype=torch.float64)
    return polynomial_root(list(map(torch.tensor, coefficients)), like).numpy()


def _usable_device(name: Any) -> torch.device:
    try:
        torch.zeros(1, dtype=torch.float64, device=name).item()
    except (AssertionError, ImportError, RuntimeError, TypeError) as failure:
        reason = str(failure).partition("\n")[0]
        raise Error(f"torch cannot compute in float64 on the device {name!r} ({reason}); leave `device` out") from None
    return torch.device(name)


def _in_parts(values: np.ndarray, is_complex: bool) -> np.ndarray:
    return np.stack([values.real, values.imag], -1) if is_complex else values[..., None]
