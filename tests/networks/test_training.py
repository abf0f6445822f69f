"""No optimiser breaks the equation, and training works in one process or several."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from oracles import residual
from torch.testing import assert_close

import codegen
import derive

OPTIMISERS = {
    "SGD": lambda weights: torch.optim.SGD(weights, lr=1, momentum=0.9),
    "Adam": lambda weights: torch.optim.Adam(weights, lr=1),
    "LBFGS": lambda weights: torch.optim.LBFGS(weights, max_iter=4, line_search_fn="strong_wolfe"),
}


def train(network, optimiser, points, targets, steps):
    def loss():
        optimiser.zero_grad()
        value = (network(points) - targets).abs().square().mean()
        value.backward()
        if isinstance(optimiser, torch.optim.SGD):  # Or its steps grow until they overflow.
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        return value

    return [optimiser.step(loss).item() for _ in range(steps)][-1]


@pytest.mark.parametrize("name", OPTIMISERS)
def test_still_a_solution_after_violent_training(subject, name):
    network, points = subject.network, subject.points(20)
    before = network(points)
    train(network, OPTIMISERS[name](network.parameters()), points, 10 * torch.sin(99 * points[:, :1]), 6)
    assert (network(points) - before).norm() > 0.01 * before.norm()
    assert residual(network, subject.operator, points.numpy()) < 1e-10


@pytest.mark.parametrize("kind", ["sources", "bessel sources", "heat sources", "complex sources"])
def test_sources_stay_outside_the_domain(subject_of, kind):
    (layer,) = subject_of(kind).network.layers
    for signs in torch.cartesian_prod(*[torch.tensor([-1.0, 0, 1])] * 2):
        layer.weights.data[:] = 1e30 * signs
        positions = torch.stack(layer.inner(), -1) + layer.centre
        assert ((positions - 0.5).abs().amax(-1) > 0.6).all()


def test_a_coefficient_is_learnt():
    network = codegen.module("u_t = a u_xx", width=4, domain={"x": (0, 2), "t": (0, 1)}, params={"a": 1}, learn=["a"])
    points = torch.rand(60, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0)) * torch.tensor([2, 1])
    x, t = points.split(1, 1)
    optimiser = torch.optim.LBFGS(network.parameters(), max_iter=150, tolerance_change=0, line_search_fn="strong_wolfe")
    train(network, optimiser, points, torch.exp(-0.3 * 4 * t) * torch.sin(2 * x), 1)
    found = network.given.a.item()
    assert found == pytest.approx(0.3, rel=1e-2)
    assert residual(network, derive.parse("u_t = a u_xx", params={"a": found}), points.numpy()) < 1e-12


@pytest.mark.skipif(not torch.distributed.is_available(), reason="this build of torch has no distributed training")
def test_two_processes_train_as_one(tmp_path):
    domain = {"x": (0, 1), "t": (0, 1)}
    text = codegen.source("u_t = a u_xx + x", width=16, domain=domain, families=["waves", "sources"], learn=["a"])
    (tmp_path / "network.py").write_text(text)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    subprocess.run(
        [sys.executable, *torchrun, "--local-addr=127.0.0.1", Path(__file__).with_name("distributed_training.py")],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "GLOO_SOCKET_IFNAME": loopback},
        check=True,
        timeout=300,
    )
    first, second = (torch.load(tmp_path / f"rank{rank}.pt") for rank in range(2))
    assert first["alone"]["given.a"] != 0.5
    assert_close(first["together"], second["together"], rtol=0, atol=0)
    assert_close(first["together"], first["alone"], rtol=1e-10, atol=1e-12)
