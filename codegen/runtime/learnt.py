"""A network whose equation has coefficients that were found from data, and are uncertain."""

from types import SimpleNamespace

import torch
from torch import Tensor

from codegen.runtime.network import ExactNetwork


class LearntNetwork(ExactNetwork):
    """Its `std` includes how the field would differ if the coefficients did."""

    coefficient_modes: Tensor
    """(coefficients, modes): the root of their covariance."""
    amplitude_modes: Tensor
    """(neurons, modes, parts): how the amplitudes follow each such mode."""

    def deviations(self, rows: Tensor) -> Tensor:
        names, values = zip(*self.given.named_buffers(), strict=True)
        centre, drifts = torch.stack(values), []
        share = torch.finfo(centre.dtype).eps ** 0.4  # Balances rounding against the curvature.
        for mode in self.coefficient_modes.T:
            step = share / (mode / torch.where(centre == 0, mode, centre)).nan_to_num().abs().max().clamp(min=1e-200)
            sides = [SimpleNamespace(**dict(zip(names, centre + side * step * mode, strict=True))) for side in (1, -1)]
            above, below = (self.field(rows, (), given) for given in sides)
            drifts.append((above - below) / (2 * step))
        drift = torch.stack(drifts, -1) + self.combine(rows, self.amplitude_modes)
        return torch.cat([super().deviations(rows), drift], -1)
