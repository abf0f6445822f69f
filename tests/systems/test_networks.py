"""Generated networks of systems, judged by autograd."""

import numpy as np
import pytest
import torch
from oracles import residual

import codegen
import derive
from codegen.loading import run


def some_params(operator):
    return {name.name: (3 + k) / 4 for k, name in enumerate(operator.parameters)}


def test_a_network_still_obeys_its_system_after_training_on_noise(system):
    params, rng = some_params(system.operator), np.random.default_rng(0)
    network = run(codegen.source(system, width=12)).Network(**params)
    points = rng.random((8, len(system.operator.coords)))
    inputs, optimiser = torch.tensor(points), torch.optim.SGD(network.parameters(), lr=0.05)
    targets = torch.tensor(rng.normal(size=(8, len(system.operator.unknowns))))
    (network(inputs) - targets).abs().square().mean().backward()
    optimiser.step()
    assert residual(network, derive.parse(system.operator, params=params), points) < 1e-12


@pytest.mark.parametrize(("name", "group"), [("stokes", "sources"), ("brinkman", "sources"), ("acoustics", "ridges")])
def test_other_groups_make_networks_too(named, name, group):
    operator = derive.parse(named(name).operator, params=some_params(named(name).operator))
    domain = dict.fromkeys(operator.coords, (0, 1))
    network = codegen.module(derive.activations(operator), width=12, domain=domain, families=group)
    assert residual(network, operator, np.random.default_rng(0).random((8, len(domain)))) < 1e-12
