import json

import numpy as np
import pytest
import torch

import derive
from codegen.cli import main
from codegen.harness.baselines import Sampling, Training, compare
from codegen.harness.baselines.comparison import EXACT
from codegen.harness.baselines.networks import Shallow
from codegen.harness.problem.observations import Samples

BRIEF = Training(width=8, steps=5)


def medians(comparison, score):
    return {name: np.median(scores[score]) for name, scores in comparison.scores().items()}


def test_the_papers_experiment():
    sampling = Sampling("sin(0.51 x + 0.50001)", {"x": [0, "4 pi"]})
    comparison = compare("u_xx + 0.51^2 u", sampling=sampling, training=Training(steps=300), seeds=[0])
    residual, beyond = medians(comparison, "residual"), medians(comparison, "extrapolation")
    assert residual.pop(EXACT) < 1e-14 and min(residual.values()) > 1e-4
    assert residual["physics-informed tanh"] < residual["plain ReLU"] / 3
    assert beyond.pop(EXACT) < 0.3 < min(beyond.values())
    assert np.allclose(comparison.tasks[0].train.points[:, 0], np.linspace(0, 4 * np.pi, 11))


def test_the_scores_do_not_depend_on_the_units():
    metres = compare("u_xx + u", sampling=Sampling("cos(x)", {"x": [0, 6]}), training=BRIEF, seeds=[1])
    sampling = Sampling("10^6 cos((x - 5000)/1000)", {"x": [5000, 11000]})
    millimetres = compare("u_xx + u/10^6", sampling=sampling, training=BRIEF, seeds=[1])
    assert medians(millimetres, "error") == pytest.approx(medians(metres, "error"), rel=1e-4)


def test_the_physics_loss_sees_the_derivatives_that_autograd_does():
    generator = np.random.default_rng(0)
    samples = Samples(generator.random((6, 2)) * [3, 50], generator.normal(size=(6, 1)))
    network, points = Shallow(torch.tanh, samples, 5, 0), torch.tensor(samples.points, requires_grad=True)
    slope = network(points)[:, 0]
    for axis in (0, 1, 1):
        slope = torch.autograd.grad(slope.sum(), points, create_graph=True)[0][:, axis]
    assert torch.allclose(network.derivatives(points, {(1, 2)})[1, 2][:, 0], slope)


@pytest.mark.parametrize("equation", ["i u_t + u_xx", "u_t = v; v_t = -u + 1"])
def test_complex_equations_systems_and_sources(equation):
    comparison = compare(equation, sampling=Sampling(noise=0.01), training=BRIEF, seeds=[0])
    errors = medians(comparison, "error")
    assert errors.pop(EXACT) < 0.1 < min(errors.values())


def test_the_command_holds_data_out_and_draws(tmp_path, capsys):
    t = np.linspace(0, 9, 50)
    np.savetxt(table := tmp_path / "data.csv", np.c_[t, np.cos(t)], delimiter=",", header="t,u", comments="")
    plot = tmp_path / "compare.png"
    assert main(["compare", "u_tt + u", str(table), "--steps", "5", "--seeds", "2", "--plot", str(plot), "--json"]) == 0
    methods = json.loads(capsys.readouterr().out)["methods"]
    assert len(methods) == 5 and max(methods[EXACT]["extrapolation"]) < 1e-9
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("equation", "arguments", "message"),
    [
        ("u_xx + k u", {}, "needs a value for k"),
        ("u_xx + u", {"sampling": Sampling("sin(2 x)")}, "not proved to obey"),
        ("u_xx + u", {"seeds": []}, "from 1 to 100 seeds"),
        ("u_xx + u", {"data": {"x": [1, 2], "u": [1, 2]}}, "10 or more"),
        ("u_xx + u", {"data": {"x": [1], "u": [1]}, "sampling": Sampling(noise=0)}, "drop it or the data"),
    ],
)
def test_refusals(equation, arguments, message):
    with pytest.raises(derive.Error, match=message):
        compare(equation, **arguments)
