"""The structure of a family, as its rule knew it. Code that places neurons asks for these types, never for a name."""

from dataclasses import dataclass

from sympy import Expr, ImmutableMatrix


@dataclass(frozen=True)
class Shape:
    """A family that states no shape gets the plain one that its weights allow."""


@dataclass(frozen=True)
class Finite(Shape):
    """A finite basis, without inner weights."""


@dataclass(frozen=True)
class Polynomials(Finite):
    """Polynomial solutions, which carry a field's trend beside the open-ended families."""


@dataclass(frozen=True)
class MergingModes(Finite):
    """The span of the primary families again, in a form that stays independent where two roots merge."""


@dataclass(frozen=True)
class ParticularSolution(Finite):
    """One solution of the equation with its sources."""


@dataclass(frozen=True)
class Waves(Shape):
    """Neurons that oscillate in space, with frequencies as weights."""

    is_separated: bool = False
    """Whether they are products of special functions, and not exponentials."""


@dataclass(frozen=True)
class BoundaryWaves(Waves):
    """They oscillate along one pair of faces of a box, or in time, and decay or travel away from those faces."""


@dataclass(frozen=True)
class GrowingWaves(Waves):
    """They have a real rate along space where the plain ones have an imaginary one."""


@dataclass(frozen=True)
class ComplexWaves(Waves):
    """Any complex rate along space. If they evolve in time, the weights are its imaginary and then its real parts."""


@dataclass(frozen=True)
class Sources(Shape):
    """Fundamental solutions, with their positions as weights."""

    order: int = 0
    """0 for monopoles and 1 for dipoles, which span nothing new but resolve a singular point sooner."""
    frame: ImmutableMatrix | None = None
    """F, if they depend on an offset d through the distance |Fᵀ d|."""


@dataclass(frozen=True)
class Ridges(Shape):
    """h(z · x + b), with a bias b as the last weight."""

    direction: tuple[Expr, ...] | None = None
    """z, in terms of the other weights, if it is real. Complex ridges span nothing that the waves do not."""
