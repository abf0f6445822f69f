"""The error estimate, and what the data leave free."""

from typing import Any

import numpy as np
import torch

from codegen.harness.fitting.observations import Observations

LEAST_ERROR = 1e-15
_FREE = 0.3
"""An unknown whose deviation exceeds this share of its size is not determined."""


def assess(model: Any, observations: Observations, probes: np.ndarray) -> tuple[float, list[str]]:
    """The relative error that the posterior expects of the determined unknowns, and a note on each other one."""
    inputs = torch.tensor(probes).to(next(model.buffers()))
    with torch.no_grad():
        field, modes, std = (np.nan_to_num(f(inputs).cpu().numpy()) for f in (model, model.modes, model.std))
    measured = {column.unknown for column in observations.columns if not any(column.orders)}
    variances, notes = (std**2).sum(0), []
    for k, name in enumerate(model.unknowns):
        if k not in measured and variances[k] > (_FREE / 10) ** 2 * np.sum(abs(field[:, k]) ** 2):
            field[:, k] -= field[:, k].mean()
            shape_variance = np.sum(abs(modes[:, k] - modes[:, k].mean(0)) ** 2)
            if shape_variance > _FREE**2 * np.sum(abs(field[:, k]) ** 2):
                notes.append(f"the data leave {name} free: its values are a guess, and `std` shows by how much")
                variances[k], field[:, k] = 0, 0
            elif shape_variance < variances[k] / 4:
                notes.append(f"the data determine {name} only up to a constant")
                variances[k] = shape_variance
    size = float(np.linalg.norm(field))
    spread = float(np.sqrt(variances.sum()))
    return max(spread / np.hypot(size, spread) if spread > 1e-100 else 0.0, LEAST_ERROR), notes
