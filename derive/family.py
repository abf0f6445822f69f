"""The central type: symbolic neurons that obey an equation, with the prior on their weights."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.operator import Field
from derive.priors import Position, Weight
from derive.roots import Root as Root
from derive.shapes import Finite, ParticularSolution, Ridges, Shape, Sources, Waves

type FamilyKind = Literal["finite", "exponential", "source", "ridge", "separable", "computed", "particular"]
type Part = Literal["whole", "real", "both"]

EVERYWHERE = "everywhere"


@dataclass(frozen=True)
class Chart:
    """The family's variables as functions of the coordinates, and a factor on every neuron."""

    maps: tuple[Expr, ...]
    gauge: Expr = sympy.S.One


@dataclass(frozen=True)
class Causal:
    """Sources must precede the domain along `axis`: `direction` * (variable - position) > 0."""

    axis: int
    direction: Expr
    diffusivity: Expr | None = None
    """D, if the source spreads along one other variable as exp(-distance² / (4 D age))."""


@dataclass(frozen=True)
class Computed:
    """The ODE whose solutions a network computes for itself, in place of the placeholders in `profiles`."""

    orders: tuple[int, ...]
    """The highest derivative of each unknown."""
    span: tuple[float, float]
    singular: tuple[bool, bool]
    """The ends at which only the smooth solutions are kept."""
    breaks: tuple[float, ...] = ()
    """Around the coefficients' narrow features, which a mesh that adapts to its own samples would pass over."""


@dataclass(frozen=True)
class Proviso:
    """The parameters must keep `where` from zero on a box, and no condition on them alone is known for that."""

    where: Expr
    spans: tuple[tuple[Symbol, float, float], ...]
    """Each coordinate in `where`, with its two ends."""


@dataclass(frozen=True)
class Family:
    """Neurons profile(X; w) * exp(rates(w) . X), one for each profile and each draw of the weights w.

    X are the `variables`: the coordinates themselves, unless there is a `chart`. A family without weights is a
    finite basis. Networks measure X from the centre of the domain along every variable of a chart, and along every
    coordinate on which the operator does not depend.
    """

    name: str
    kind: FamilyKind
    variables: tuple[Symbol, ...]
    profiles: tuple[Field, ...]
    rates: tuple[Expr, ...] | None = None
    weights: tuple[Weight, ...] = ()
    part: Part = "whole"
    """For a real equation: complex expressions give their "real" part, or "both" parts, as neurons."""
    group: str = "waves"
    """A name under which users pick the families that are meant to be used together."""
    primary: bool = True
    """Whether the default network and the derivation's kernel are made of this family."""
    root: Root | None = None
    chart: Chart | None = None
    causal: Causal | None = None
    computed: Computed | None = None
    conditions: tuple[Boolean, ...] = ()
    """What the parameters must satisfy for the neurons to be independent. The prover adds what the formulas need."""
    region: str = EVERYWHERE
    """Where the neurons are smooth solutions, in words. The prover sets it, whatever a rule wrote."""
    spelling: Callable[[], tuple[Field, ...]] | None = field(default=None, compare=False)
    """For a finite family: explicit solutions of the same span, where `neurons` does not give them.

    They are shown only if they are proved.
    """
    closed_kernel: Callable[[], Expr | sympy.Matrix] | None = field(default=None, compare=False)
    """E[sum of neuron(x) neuron(x')^H] in the coordinates and their primed twins, where it has a closed form.

    It is used only if it is proved to be that mean.
    """
    anchored: bool = False
    """Set by the prover if moving the origin would move a singularity. Networks then leave it where it is."""
    shape: Shape = Shape()
    provisos: tuple[Proviso, ...] = ()
    """Set by the prover. Networks and kernels check them numerically, once the parameters have values."""

    def __post_init__(self) -> None:
        if type(self.shape) is Shape or isinstance(self.shape, Finite) != self.is_finite:
            object.__setattr__(self, "shape", self._plain_shape())

    def _plain_shape(self) -> Shape:
        if self.is_finite:
            return ParticularSolution() if self.kind == "particular" else Finite()
        if self.has_positions:
            return Sources()
        return Ridges() if self.kind == "ridge" else Waves(is_separated=self.kind == "separable")

    @property
    def is_finite(self) -> bool:
        return not self.weights

    @property
    def has_positions(self) -> bool:
        return bool(self.position_axes)

    @property
    def position_axes(self) -> list[int]:
        """The variable along which each weight that is a position lies."""
        return [weight.prior.axis for weight in self.weights if isinstance(weight.prior, Position)]

    @property
    def neurons_per_draw(self) -> int:
        return len(self.profiles) * (2 if self.part == "both" else 1)

    @property
    def roots_per_draw(self) -> int:
        """How many roots one value of the weights has. A layer spends a draw on each."""
        return self.root.degree if self.root else 1

    @property
    def size(self) -> int | None:
        """The number of neurons of a finite family."""
        return self.neurons_per_draw * self.roots_per_draw if self.is_finite else None

    @cached_property
    def neurons(self) -> tuple[Field, ...]:
        """The neurons in the coordinates, before any real or imaginary part is taken."""
        wave = sympy.exp(sum(z * x for z, x in zip(self.rates, self.variables, strict=True))) if self.rates else 1
        charted = dict(zip(self.variables, self.chart.maps, strict=True)) if self.chart else {}
        gauge = self.chart.gauge if self.chart else 1
        return tuple(tuple(gauge * (entry * wave).xreplace(charted) for entry in profile) for profile in self.profiles)

    def provided(self, conditions: Iterable[Boolean]) -> Family:
        """With further conditions, each stated once."""
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))
