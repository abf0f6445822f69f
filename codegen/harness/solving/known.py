"""The part of a field that answers the equation's sources: a proved formula, or an expansion in waves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codegen.harness.basis import Block
from codegen.harness.rows import Rows
from codegen.harness.solving.layout import Layout
from derive.operator import Orders

EXACT_EXPANSION = 1e-8


@dataclass(frozen=True)
class Known:
    unknowns: int
    parts: Sequence[tuple[Block, np.ndarray]] = ()
    """Blocks with their amplitudes, as `Workshop.source` takes them."""
    misfit: float = 0.0
    """What an expansion leaves of the sources, in units of the field."""
    share: float | None = None
    """The same, relative to the sources; None for a formula."""
    layout: Layout | None = None

    @property
    def is_exact(self) -> bool:
        return (self.share or 0) <= EXACT_EXPANSION

    @property
    def notes(self) -> tuple[str, ...]:
        if self.share is None:
            return ()
        return (f"the source is expanded in waves on the domain, with a relative error of {self.share:.1e}",)

    def jets(self, points: np.ndarray, orders: Orders = ()) -> np.ndarray:
        fields = (amplitudes @ block.jets(points, orders) for block, amplitudes in self.parts)
        return sum(fields, np.zeros((len(points), self.unknowns)))[:, None]

    def under(self, rows: Rows) -> np.ndarray:
        return rows.apply(self.jets)[:, 0] if self.parts else np.zeros(len(rows))
