"""A kernel against Monte Carlo: the generated networks whose limit it is."""

import sympy
import torch

from codegen.emit.kernels import neuron_source
from codegen.kernels import kernel_module
from codegen.loading import run
from derive.errors import Error
from derive.kernels.neuron import Neuron

WIDTHS = (16, 128, 1024, 8192)
_NETWORKS, _POINTS = 24, 12


def errors_by_width(neuron: Neuron, kernel: sympy.Expr | sympy.Matrix) -> dict[int, float]:
    """The root mean square, over networks, of the relative distance of a network's own kernel from `kernel`."""
    if neuron.parameters:
        raise Error(f"drawing networks needs a value for {', '.join(map(str, neuron.parameters))}")
    generator = torch.Generator().manual_seed(0)
    points = 2 * torch.rand(_POINTS, len(neuron.coords), generator=generator, dtype=torch.float64) - 1
    limit, network = kernel_module(kernel, coords=neuron.coords)(points), run(neuron_source(neuron, 1, 0)).Network

    def distance(width: int, seed: int) -> torch.Tensor:
        features = network(width=width, seed=seed).features(points).detach().flatten(0, 1)
        return (features @ features.mH - limit).norm() / limit.norm()

    distances = {width: torch.stack([distance(width, seed) for seed in range(_NETWORKS)]) for width in WIDTHS}
    return {width: float(values.square().mean().sqrt()) for width, values in distances.items()}
