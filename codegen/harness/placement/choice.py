"""The proposers that suit a problem with conditions."""

from collections.abc import Sequence

from codegen.harness.placement.fronts import fronts
from codegen.harness.placement.lattices import lattices
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.layout import Placement
from codegen.harness.placement.modes import modes
from codegen.harness.placement.pulses import pulses
from codegen.harness.placement.rings import rings
from codegen.harness.placement.shells import shells
from codegen.harness.placement.standing import standing_waves
from codegen.harness.placement.trial import Placer
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from codegen.harness.space import Space
from derive.family import Family
from derive.shapes import BoundaryWaves, Sources, Waves


def proposers_for(problem: Problem, space: Space, families: Sequence[Family]) -> list[Placer]:
    """The one that can span every solution comes first, and then the finite families alone, if there are any."""
    fixed = tuple(PlacedLayer.whole(family) for family in families if family.is_finite)
    waves = [family for family in families if isinstance(family.shape, Waves)]
    sources = [family for family in families if isinstance(family.shape, Sources)]
    primary = [family for family in waves if family.primary]
    completed = [family for family in waves if family.primary or isinstance(family.shape, BoundaryWaves)]
    plain = [finite_basis(fixed)] if fixed else []
    if sources and not any(family.causal for family in sources):
        around = rings if len(problem.spans) == 2 else shells
        return [around(problem, sources, fixed), *plain, lattices(problem, space, completed, fixed, 1)]
    general = [lattices(problem, space, completed, fixed, Policy.general_period)] if waves else []
    tuned = [
        modes(problem, space, waves, fixed),
        standing_waves(problem, space, primary, fixed),
        lattices(problem, space, primary, fixed, 1),
        pulses(problem, space, [family for family in sources if family.causal], completed, fixed),
        fronts(problem, families, fixed),
    ]
    # Along a characteristic, the domain is longer by the distance that a wave travels.
    travel = 1 + problem.spans.max() / problem.spans.min()
    if completed != primary or travel > 1.25 * Policy.general_period:
        tuned.append(lattices(problem, space, primary, fixed, travel))
    if completed != primary:
        tuned.append(lattices(problem, space, completed, fixed, 1))
    return [*general, *plain, *tuned]


def finite_basis(layers: tuple[PlacedLayer, ...]) -> Placer:
    yield Placement(layers)
