"""Ways to choose the inner weights of a derivation's families. Each sees kinds, priors and geometry only."""

from collections.abc import Sequence

from codegen.harness.solving.layers import Layer
from codegen.harness.solving.layout import Layout, Strategy
from codegen.harness.solving.strategies.fronts import fronts
from codegen.harness.solving.strategies.lattices import lattices
from codegen.harness.solving.strategies.modes import modes
from codegen.harness.solving.strategies.pulses import pulses
from codegen.harness.solving.strategies.rings import rings
from codegen.harness.solving.strategies.shells import shells
from codegen.harness.solving.strategies.standing import standing_waves
from codegen.harness.solving.task import Task
from derive.family import Family


def strategies_for(task: Task, families: Sequence[Family]) -> list[Strategy]:
    """The one that can span every solution comes first."""
    fixed = tuple(Layer.whole(family) for family in families if family.is_finite)
    waves = [family for family in families if family.weights and not family.has_positions and family.kind != "ridge"]
    steady = [family for family in families if family.has_positions and not family.causal]
    causal = [family for family in families if family.causal]
    primary = [family for family in waves if family.primary]
    completed = [family for family in waves if family.primary or family.group == "boundary waves"]
    plain = [_once(Layout(fixed))] if fixed else []
    if steady and not causal:
        around = rings if len(task.spans) == 2 else shells
        return [around(task, steady, fixed), *plain, lattices(task, completed, fixed, 1)]
    general = [lattices(task, completed, fixed, 2)] if waves else []
    tuned = [modes(task, waves, fixed), standing_waves(task, primary, fixed)]
    tuned += [lattices(task, primary, fixed, 1), pulses(task, causal, completed, fixed)]
    tuned += [fronts(task, [family for family in families if family.group == "ridges"], fixed)]
    # Along a characteristic, the domain is longer by the distance that a wave travels.
    travel = 1 + task.spans.max() / task.spans.min()
    tuned += [lattices(task, primary, fixed, travel)] if completed != primary or travel > 2.5 else []
    tuned += [lattices(task, completed, fixed, 1)] if completed != primary else []
    return [*general, *plain, *tuned]


def _once(layout: Layout) -> Strategy:
    yield layout
