"""Generated networks behave like any nn.Module."""

import copy
import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import codegen
import derive
from codegen import harness, loading


def test_single_precision(subject):
    points = subject.points(9)
    expected = subject.network(points), subject.network.derivative(points, "x")
    single = subject.network.to(torch.float32)
    for found, exact in zip((single(points.float()), single.derivative(points, "x")), expected, strict=True):
        assert found.dtype.to_real() == torch.float32
        assert (found - exact).norm() <= 2e-4 * exact.norm()
    assert single.features(points).dtype.to_real() == torch.float32


def test_every_tensor_follows_the_device(subject):
    """The meta device holds no numbers, and refuses to mix with tensors that stayed on the CPU."""
    if subject.kind in ("bessel sources", "computed"):
        pytest.skip("SciPy and NumPy need the numbers")
    points = subject.points(9)
    expected, features = subject.network(points), subject.network.features(points)
    network, points = subject.network.to("meta"), points.to("meta")
    for found, like in ((network(points), expected), (network.derivative(points, "x"), expected)):
        assert (found.device.type, found.shape, found.dtype) == ("meta", like.shape, like.dtype)
    assert network.features(points).shape == features.shape
    network(points).abs().sum().backward()
    assert all(parameter.grad.is_meta for parameter in network.parameters())


@pytest.mark.parametrize("shape", [(), (2, 3), (0,), (2, 0)])
def test_leading_dimensions_and_empty_batches(subject, shape):
    network, points = subject.network, subject.points(*shape).requires_grad_()
    calls = [network, network.features, lambda x: network.derivative(x, "x")]
    for call in calls + [network.std] * (subject.kind == "trained"):
        rows = call(points.view(-1, points.shape[-1]))
        assert_close(call(points), rows.reshape(*shape, *rows.shape[1:]))
    network(points).abs().sum().backward()
    assert points.grad.shape == points.shape
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_state_dict_carries_everything(subject):
    points, blank, file = subject.points(5), copy.deepcopy(subject.network), io.BytesIO()
    blank.to_empty(device="cpu")
    torch.save(subject.network.state_dict(), file)
    blank.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    assert torch.equal(blank(points), subject.network(points))


def test_a_deep_copy_is_independent(subject):
    points, twin = subject.points(5), copy.deepcopy(subject.network)
    before = subject.network(points)
    assert torch.equal(twin(points), before)
    torch.nn.init.zeros_(twin.layers[0].amplitudes)
    assert torch.equal(subject.network(points), before)
    assert not torch.equal(twin(points), before)


def test_pickling_into_a_new_process(subject_of):
    subjects = map(subject_of, ["waves", "roots", "bessel sources", "system", "complex", "computed", "trained"])
    jobs = [(subject.network, subject.points(4)) for subject in subjects]
    script = (
        "import pickle, sys; jobs = pickle.load(sys.stdin.buffer);"
        "pickle.dump([network(points).detach() for network, points in jobs], sys.stdout.buffer)"
    )
    answer = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(jobs), capture_output=True, check=True)
    assert_close(pickle.loads(answer.stdout), [network(points) for network, points in jobs], rtol=1e-12, atol=1e-14)


def test_a_network_outlives_the_cache_of_modules():
    network, points = codegen.module("u_t = u_xx", width=4), torch.ones(3, 2)
    for number in range(loading.KEPT_MODULES + 1):
        loading.run(f"number = {number}")
    assert_close(pickle.loads(pickle.dumps(network))(points), network(points))
    assert_close(torch.compile(network, fullgraph=True, backend="eager")(points), network(points))


def test_building_leaves_the_global_generator_alone():
    before = torch.get_rng_state()
    first, again, other = (codegen.module("u_t = u_xx", seed=seed)(torch.ones(1, 2)) for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(
    ("points", "message"),
    [(np.ones((3, 2)), "real tensor"), (torch.ones(3, 2) * 1j, "real tensor"), (torch.ones(2, 3), "columns x, t")],
)
def test_bad_points_are_refused(subject_of, points, message):
    with pytest.raises((TypeError, ValueError), match=message):
        subject_of("waves").network(points)


@pytest.mark.parametrize("device", ["cuda:99", "meta", "nonsense"])
def test_an_unusable_device_is_refused(device):
    problem = {"equation": "u_xx + u", "domain": {"x": [0, 1]}, "conditions": ["u = x on boundary"]}
    with pytest.raises(derive.Error, match="leave `device` out"):
        harness.solve(problem, device=device)
    with pytest.raises(derive.Error, match="leave `device` out"):
        harness.fit("u_xx + u", {"x": [0, 1, 2], "u": [0, 1, 1]}, device=device)
