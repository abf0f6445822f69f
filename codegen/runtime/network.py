"""The sum of the layers: what a generated `Network` is."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from codegen.runtime.layer import Layer
from codegen.runtime.tensors import unpack

STD_BLOCK = 1 << 20


def spelled_out_in(names: Sequence[str], typed: str) -> str:
    """The one of `names` that `typed` spells with Greek letters, as θ₁ does theta_1; or else `typed`."""
    plain = ""
    for letter in unicodedata.normalize("NFKC", str(typed)):
        words = unicodedata.name(letter, "unnamed").lower().replace("lamda", "lambda").split()
        plain += letter if words[0] != "greek" else words[-1].title() if letter.isupper() else words[-1]
    return next((name for name in names if name.replace("_", "") == plain.replace("_", "")), str(typed))


class ExactNetwork(nn.Module):
    """One hidden layer of solutions, followed by a linear map. Points are (..., coords)."""

    coords: tuple[str, ...]
    unknowns: tuple[str, ...]
    format = 1
    uncertainty: Tensor
    """(neurons, modes, parts): the amplitudes' posterior is their value plus this times standard normal numbers."""

    def __init__(self, layers: Sequence[Layer], given: Mapping[str, float], learn: Sequence[str] = ()) -> None:
        super().__init__()
        self.layers: Any = nn.ModuleList(layers)
        self.given: Any = nn.Module()
        for name, number in given.items():
            value = torch.tensor(float(number), dtype=torch.float64)
            if name in learn:
                self.given.register_parameter(name, nn.Parameter(value))
            else:
                self.given.register_buffer(name, value)

    def forward(self, points: Tensor) -> Tensor:
        """(..., coords) -> (..., unknowns)."""
        return self.field(points, ())

    def derivative(self, points: Tensor, *coords: str) -> Tensor:
        """The derivative along the named coordinates, as in `derivative(points, "x", "x")`: (..., unknowns)."""
        coords = tuple(name if name in self.coords else spelled_out_in(self.coords, name) for name in coords)
        if strangers := set(coords) - set(self.coords):
            raise ValueError(f"{', '.join(sorted(strangers))} is not among the coordinates {', '.join(self.coords)}")
        return self.field(points, tuple(coords.count(name) for name in self.coords))

    def features(self, points: Tensor) -> Tensor:
        """(..., neurons), or (..., neurons, unknowns) for a system. Any linear map of them is a solution."""
        values = self.neurons(self.rows(points))
        return values.reshape(*points.shape[:-1], *values.shape[1 : 2 if len(self.unknowns) == 1 else 3])

    def std(self, points: Tensor) -> Tensor:
        """The standard deviation of a fitted field, without the noise: (..., unknowns)."""
        if not hasattr(self, "uncertainty"):
            raise ValueError("this network has no uncertainty, because it was not fitted")
        rows = self.rows(points)
        result = rows.new_empty(len(rows), len(self.unknowns))
        step = max(STD_BLOCK // (len(self.uncertainty) * len(self.unknowns) + 1), 1)
        with torch.no_grad():
            for start in range(0, len(rows), step):
                result[start : start + step] = torch.linalg.vector_norm(
                    self.deviations(rows[start : start + step]), dim=-1
                )
        return result.view(*points.shape[:-1], len(self.unknowns))

    def modes(self, rows: Tensor) -> Tensor:
        """Independent solutions by which a fitted field may be off: (n, coords) -> (n, unknowns, modes)."""
        return self.combine(rows, self.uncertainty)

    def deviations(self, rows: Tensor) -> Tensor:
        return self.modes(rows)

    def combine(self, rows: Tensor, amplitudes: Tensor) -> Tensor:
        """The fields for `amplitudes`, (neurons, fields, parts): (n, unknowns, fields)."""
        amplitudes = torch.view_as_complex(amplitudes) if amplitudes.shape[-1] == 2 else amplitudes[..., 0]
        return self.neurons(rows).transpose(1, 2).to(amplitudes.dtype) @ amplitudes

    def neurons(self, rows: Tensor) -> Tensor:
        nothing = rows.new_zeros(len(rows), 0, len(self.unknowns))
        return torch.cat([nothing, *(layer.features(rows, self.given) for layer in self.layers if layer.trainable)], 1)

    def field(self, points: Tensor, orders: tuple[int, ...], given: Any = None) -> Tensor:
        rows, (first, *others) = self.rows(points), self.layers
        total = first(rows, given or self.given, orders)
        for layer in others:
            total = total + layer(rows, given or self.given, orders)
        if total.shape[1] > len(self.unknowns):
            total = torch.complex(total[:, 0::2], total[:, 1::2])
        return total if points.ndim == 2 else total.reshape(*points.shape[:-1], len(self.unknowns))

    def rows(self, points: Tensor) -> Tensor:
        if not isinstance(points, Tensor) or points.is_complex():
            raise TypeError(f"points must be a real tensor, not {getattr(points, 'dtype', '')} {type(points).__name__}")
        if points.ndim == 0 or points.shape[-1] != len(self.coords):
            wanted = f"(..., {len(self.coords)}), with columns {', '.join(self.coords)}"
            raise ValueError(f"points must have shape {wanted}, not {tuple(points.shape)}")
        rows = points if points.ndim == 2 else points.reshape(-1, len(self.coords))
        return rows.to(next(iter(self.layers)).gain.dtype)

    def draw(self, seed: int, domain: Sequence[tuple[float, float]] | None) -> None:
        """Draw the weights from the prior, scaled to the box `domain`."""
        generator, probes = torch.Generator().manual_seed(seed), None
        if domain is not None:
            low, high = torch.tensor(domain, dtype=torch.float64).T
            spread = torch.rand(256, len(low), generator=generator, dtype=torch.float64)
            probes = torch.lerp(low, high, (1.5 * spread - 0.25).clamp(0, 1))  # Clamped, so as to reach the faces.
        for layer in self.layers:
            if layer.trainable:
                layer.draw(generator, probes, self.given)
            else:
                layer.amplitudes[:, 0] = 1

    def restore(self, state: Mapping[str, str], **shapes: tuple[int, ...]) -> None:
        """Load the stored weights of a trained network, with further buffers of the given `shapes`."""
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape, dtype=torch.float64))
        tensors = self.state_dict()
        for name, text in state.items():
            tensors[name].copy_(unpack(text).view(tensors[name].shape))
