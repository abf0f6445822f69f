"""What all judges share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from codegen.harness.placement.layout import Layout, Placement
from codegen.harness.placement.trial import Trial
from codegen.harness.problem import Problem
from codegen.harness.rows import Rows
from codegen.harness.search.trace import Trace
from codegen.harness.space import Block, Space
from derive.operator import Orders


@dataclass(frozen=True)
class Particular:
    """The part of a field that answers the equation's sources: a proved formula, or an expansion in waves."""

    parts: Sequence[tuple[Block, np.ndarray]] = ()
    """Blocks with their amplitudes."""
    layout: Placement | None = None
    """Of an expansion."""
    share: float = 0.0
    """What an expansion leaves of the sources, relative to them."""

    def field(self, points: np.ndarray, orders: Orders = ()) -> np.ndarray:
        """(n, unknowns), or a zero that broadcasts to that."""
        fields = (amplitudes @ block.jets(points, orders) for block, amplitudes in self.parts)
        return sum(fields, np.zeros((len(points), 1)))

    def targets(self, rows: Sequence[Rows]) -> np.ndarray:
        """The rows' weighted values, less what it accounts for."""

        def left(some: Rows) -> np.ndarray:
            own = some.apply(lambda points, orders: self.field(points, orders)[:, None])[:, 0] if self.parts else 0
            return some.weighted((some.values.T - own).T)

        return np.concatenate([left(some) for some in rows] or [np.zeros(0)])


def unforced(problem: Problem, space: Space) -> Particular:
    """No particular solution: for a homogeneous equation, and for collocation, whose rows hold the sources."""
    return Particular()


@dataclass(frozen=True)
class Judge[L: Layout, T: Trial](ABC):
    """Makes a layout's neurons, fits their amplitudes, and scores the result."""

    problem: Problem
    space: Space
    trace: Trace
    forcing: Callable[[Problem, Space], Particular]

    @property
    def particular(self) -> Particular:
        return self.forcing(self.problem, self.space)

    @abstractmethod
    def __call__(self, layout: L) -> T: ...
