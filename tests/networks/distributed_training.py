"""Run by torchrun: train the generated network.py on a share of the points each, and on all of them alone."""

import torch
from network import Network
from torch import distributed
from torch.nn.parallel import DistributedDataParallel


def trained(model, points):
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    for _ in range(5):
        optimiser.zero_grad()
        # Two forward passes before one backward pass, as with data and a boundary condition.
        misfit, edge = model(points) - points[:, :1].sin(), model(points * torch.tensor([0, 1]))
        (misfit.square().mean() + edge.square().mean()).backward()
        optimiser.step()
    return getattr(model, "module", model).state_dict()


distributed.init_process_group("gloo")
rank, count = distributed.get_rank(), distributed.get_world_size()
everything = torch.rand(200, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
together = trained(DistributedDataParallel(Network(a=0.5, seed=rank)), everything[rank::count])
torch.save({"together": together, "alone": trained(Network(a=0.5), everything)}, f"rank{rank}.pt")
distributed.destroy_process_group()
