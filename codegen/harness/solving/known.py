"""The part of a field that answers the equation's sources: a proved formula, or an expansion in waves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codegen.harness.basis import Block
from codegen.harness.rows import Rows
from derive.operator import Orders


@dataclass(frozen=True)
class Known:
    unknowns: int
    parts: Sequence[tuple[Block, np.ndarray]] = ()
    """Blocks with their amplitudes, as `Workshop.source` takes them."""
    misfit: float = 0.0
    """What an expansion leaves of the sources, in units of the field."""
    share: float | None = None
    """The same, relative to the sources; None for a formula."""

    def jets(self, points: np.ndarray, orders: Orders = ()) -> np.ndarray:
        fields = (amplitudes @ block.jets(points, orders) for block, amplitudes in self.parts)
        return sum(fields, np.zeros((len(points), self.unknowns)))[:, None]

    def under(self, rows: Rows) -> np.ndarray:
        return rows.apply(self.jets)[:, 0] if self.parts else np.zeros(len(rows))
