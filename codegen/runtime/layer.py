"""What all layers share: their weights, their prior, and their place in the domain."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from codegen.runtime.tensors import Value, columns

type Orders = tuple[int, ...]


class Layer(nn.Module):
    """The neurons of one family: `per_draw` of them for each draw of the inner weights.

    Each neuron is a solution for every value of `weights` and `amplitudes`, and nothing else is trained.
    `given` holds the equation's parameters as attributes.
    """

    dimension: int
    outputs = 1
    per_draw = 1
    part = "whole"
    """Real neurons are "whole" values, their "real" part or "both" parts. Otherwise neurons are "complex"."""
    laws: tuple[str, ...] = ()
    """The prior of each inner weight: "normal", "uniform", or the "position" of a source."""

    weights: Tensor
    amplitudes: Tensor
    location: Tensor
    spread: Tensor
    gain: Tensor
    centre: Tensor
    reach: Tensor

    def __init__(self, neurons: int, parts: int = 1, trainable: bool = True) -> None:
        """Amplitudes have two `parts` if the field is complex."""
        super().__init__()
        self.neurons, self.draws, self.trainable = neurons, math.ceil(neurons / self.per_draw), trainable
        inner = (self.draws, len(self.laws))
        for name, shape in (("weights", inner), ("amplitudes", (neurons, parts))):
            zeros = torch.zeros(shape, dtype=torch.float64)
            if trainable and zeros.numel():
                self.register_parameter(name, nn.Parameter(zeros))
            else:
                self.register_buffer(name, zeros)
        frame = (self.dimension,)
        for name, size in (("location", inner), ("spread", inner), ("centre", frame), ("reach", frame)):
            self.register_buffer(name, torch.zeros(size, dtype=torch.float64))
        self.register_buffer("gain", torch.ones(self.draws, self.per_draw, dtype=torch.float64))

    def prior(self, lengths: Sequence[Tensor], given: Any) -> Sequence[tuple[Value, Value]]:
        """Location and spread of each inner weight: mean and deviation, or start and length of the interval."""
        return ()

    def chart(self, coords: Sequence[Tensor], given: Any) -> Sequence[Tensor]:
        """The variables in which the neurons are written."""
        return coords

    def earlier(self, given: Any) -> tuple[int, Value] | None:
        """If sources must precede the domain: along which variable, and in which direction it runs."""
        return None

    def features(self, points: Tensor, given: Any, orders: Orders = ()) -> Tensor:
        """Each neuron, or its derivative of the given `orders`: (n, coords) -> (n, neurons, outputs)."""
        raise NotImplementedError

    def sizes(self, probes: Tensor, given: Any) -> Tensor:
        """How large the neurons are on a domain: (draws, per_draw, outputs)."""
        raise NotImplementedError

    def inner(self) -> Sequence[Tensor]:
        """The inner weights in the equation's units. A source stays within `spread` of its place outside the domain."""
        bounded = self.weights.tanh() if "position" in self.laws else self.weights
        return torch.addcmul(self.location, self.spread, bounded).unbind(-1)

    def scaled_amplitudes(self) -> Tensor:
        """(draws, per_draw, parts), with zeros for the neurons that an odd width leaves out."""
        missing = self.draws * self.per_draw - self.neurons
        padded = nn.functional.pad(self.amplitudes, (0, 0, 0, missing)) if missing else self.amplitudes
        return padded.view(self.draws, self.per_draw, -1) * self.gain.unsqueeze(2)

    @torch.no_grad()
    def place(self, probes: Tensor, given: Any) -> None:
        """Centre the layer on the domain that the points `probes` outline."""
        variables = columns(self.chart(probes.unbind(-1), given), probes[:, 0])
        low, high = variables[variables.isfinite().all(-1)].aminmax(dim=0)
        self.centre.copy_((low + high) / 2)
        self.reach.copy_((high - low) / 2)

    @torch.no_grad()
    def normalise(self, probes: Tensor, given: Any, emphasis: Tensor | float = 1.0) -> None:
        """`emphasis` weights each output, as the inverse of its unit."""
        self.gain.fill_(1)
        self.gain.copy_((1 / (self.sizes(probes, given) * emphasis).norm(dim=-1)).nan_to_num(nan=1, posinf=1))

    def lengths(self) -> Tensor:
        """Half the domain's extent. A variable without extent borrows that of the others."""
        known = self.reach[self.reach > 0]
        return torch.where(self.reach > 0, self.reach, known.log().mean().exp() if len(known) else 1)

    @torch.no_grad()
    def locate(self, standard: Tensor, lengths: Tensor, given: Any) -> None:
        """Set the inner weights from `standard` normal or uniform numbers, (draws, weights)."""
        if "position" in self.laws:
            self.surround(standard, lengths, given)
        elif self.laws:
            locations, spreads = zip(*self.prior(lengths.unbind(), given), strict=True)
            self.location.copy_(columns(locations, standard[:, 0]).real)
            self.spread.copy_(columns(spreads, standard[:, 0]).real)
            self.weights.copy_(standard)

    def surround(self, directions: Tensor, lengths: Tensor, given: Any) -> None:
        """Put sources on a shell `lengths` outside the domain's box, free to move half that far."""
        shell = directions / directions.abs().amax(-1, keepdim=True) * (self.reach + lengths)
        if causality := self.earlier(given):
            axis, direction = causality
            shell = directions * (self.reach + lengths) / 2
            shell[:, axis] = -direction * (self.reach[axis] + lengths[axis])
        self.location.copy_(shell)
        self.spread.copy_(lengths / 2)
        self.weights.zero_()

    @torch.no_grad()
    def draw(self, generator: torch.Generator, probes: Tensor | None, given: Any) -> None:
        """Draw all weights from the prior. On a domain, each neuron is also scaled to unit size."""
        options: dict[str, Any] = {"generator": generator, "dtype": torch.float64}
        if probes is not None:
            self.place(probes, given)
        standard = torch.randn(self.weights.shape, **options)
        for k, law in enumerate(self.laws):
            if law == "uniform":
                standard[:, k] = torch.rand(self.draws, **options)
        self.locate(standard, self.lengths(), given)
        if probes is not None:
            self.normalise(probes, given)
        share = self.neurons / self.per_draw if self.laws else 1
        self.amplitudes.copy_(torch.randn(self.amplitudes.shape, **options) / (share * self.amplitudes.shape[1]) ** 0.5)
