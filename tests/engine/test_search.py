"""The search loop, rows in parts, and the trace."""

import json
from dataclasses import dataclass, replace
from unittest.mock import patch

import numpy as np
import pytest

import derive
from codegen import cli, harness
from codegen.harness.linear import DampedQr, Gaussian
from codegen.harness.placement.trial import NO_MISSES, Stop, Trial
from codegen.harness.rows import Probe, Rows
from codegen.harness.search.grow import grow, replayed
from codegen.harness.search.judge import Judge, unforced
from codegen.harness.search.trace import Trace
from codegen.harness.space import Basis, Space

PLUCKED = {
    "equation": "u_tt = u_xx",
    "domain": {"x": [0, 1], "t": [0, 1]},
    "conditions": ["u = min(x, 1 - x) at t = 0", "u_t = 0 at t = 0", "u = 0 on boundary"],
    "tolerance": 1e-4,
}


@dataclass(frozen=True)
class Parabola(Judge):
    """A layout is a number here, and the best one is 5."""

    def __call__(self, layout):
        return Trial(layout, Basis(()), Gaussian(np.zeros(0), np.zeros(0)), 1, 1.0, -((layout - 5) ** 2), NO_MISSES)


def uphill(start, step):
    trial = yield start
    while (rival := (yield trial.layout + step)).score > trial.score:
        trial = rival
    return Stop("past the peak")


def test_proposers_are_sent_their_own_trials():
    runs = grow([uphill(1, 2), uphill(8, -2.5)], judge := Parabola(None, None, Trace(), unforced))
    assert [[trial.layout for trial in run.trials] for run in runs] == [[1, 3, 5, 7], [8, 5.5, 3]]
    assert [run.best.layout for run in runs] == [5, 5.5]
    assert [step.remark for step in judge.trace.steps] == ["", "", "", "past the peak", "", "", "past the peak"]


def test_a_controller_chooses_and_stops():
    def alternately(runs, trials):
        return runs[len(trials) % 2] if len(trials) < 3 else "enough"

    grow([uphill(1, 1), uphill(20, -1)], judge := Parabola(None, None, Trace(), unforced), alternately)
    assert [step.score for step in judge.trace.steps] == [-16, -225, -9]
    assert judge.trace.steps[-1].remark == "enough"


def test_a_layout_is_replayed_from_the_same_history():
    (run,) = grow([uphill(1, 2)], Parabola(None, None, Trace(), unforced))
    assert replayed(run, run.best, [uphill(1, 2.1)]) == pytest.approx(5.1)
    assert replayed(run, run.best, []) is None


def test_rows_join_two_parts_for_many_right_hand_sides():
    """A wall of two layers, with conductivities 1 and 4, under three pairs of temperatures."""
    (lines,) = derive.activations("u_xx").families
    block = Space(derive.parse("u_xx"), np.array([[0.0], [2.0]])).finite(lines)
    basis, ends = Basis((block, replace(block, part=1))), np.array([[1.0, 0, 5], [0, 1, -5]])

    def probe(x, part, order=0, factor=1.0):
        return Probe(np.array([[x]], float), {(0, (order,)): factor}, part)

    rows = [
        Rows("left", (probe(0, 0),), ends[:1], 2.0),
        Rows("right", (probe(2, 1),), ends[1:]),
        Rows("contact", (probe(1, 0), probe(1, 1, factor=-1)), np.zeros((1, 3))),
        Rows("flux", (probe(1, 0, 1), probe(1, 1, 1, -4)), np.zeros((1, 3))),
    ]
    values = np.concatenate([some.weighted(some.values) for some in rows])
    amplitudes = DampedQr.of(basis.matrix(rows), np.ones(4)).condition(values).mean
    for x, part, share in ((0.5, 0, 0.4), (1.5, 1, 0.9)):
        found = basis.jets(np.array([[x]]), part=part)[0, :, 0] @ amplitudes
        np.testing.assert_allclose(found, ends[0] + share * (ends[1] - ends[0]), atol=1e-13)


def renamed(rule):
    def anonymous(request):
        proposal = rule(request)
        families = (replace(family, name=f"f{k}", group=f"g{k}") for k, family in enumerate(proposal.families))
        return replace(proposal, families=tuple(families))

    return anonymous


def test_no_result_depends_on_a_name():
    x, y = np.random.default_rng(0).random((2, 80))

    def results():
        fitted = harness.fit("u_xx + u_yy", {"x": x, "y": y, "u": 20 + np.log((x - 1.2) ** 2 + y**2)})
        return [fit.predict([[0.3, 0.4]])[0, 0] for fit in (harness.solve(PLUCKED), fitted)]

    meant = results()
    with patch("derive.rules.STAGES", (tuple(map(renamed, derive.rules.STAGES[0])),)):
        assert results() == meant


def test_the_trace_and_the_progress_of_a_solve():
    calls = []
    trace = harness.solve(PLUCKED, progress=lambda *told: calls.append(told)).report.trace
    assert trace[-1].proposer == "fronts" and "below 1e-04" in trace[-1].remark
    assert len(calls) == len(trace) - 1 and all(0 <= share <= 1 for _, share in calls)
    assert min(step.misfit for step in trace) < 1e-4 < trace[0].misfit


def test_verbose_shows_the_trace(tmp_path, capsys):
    t = np.linspace(0, 2, 30)
    np.savetxt(path := tmp_path / "decay.csv", np.c_[t, np.exp(-3 * t)], delimiter=",", header="t,u", comments="")
    words = ["fit", "u_t + k u", str(path), "--learn", "k"]
    assert cli.main([*words, "--verbose"]) == 0
    assert "coefficients" in (text := capsys.readouterr().out) and text.startswith("tried")
    for more, is_shown in ((["--json"], False), (["--json", "-v"], True)):
        cli.main(words + more)
        assert ("trace" in json.loads(capsys.readouterr().out)) == is_shown


def test_data_from_the_same_seed_are_still_shuffled():
    generator = np.random.default_rng(0)
    x, t = generator.random((2, 60_000))
    fit = harness.fit(
        "u_t = 0.1 u_xx", {"x": x, "t": t, "u": np.sin(5 * x) * np.exp(-2.5 * t) + generator.normal(0, 0.01, len(x))}
    )
    at = generator.random((500, 2))
    truth = np.sin(5 * at[:, 0]) * np.exp(-2.5 * at[:, 1])
    assert 1 / 3 < np.linalg.norm(fit.predict(at)[:, 0] - truth) / np.linalg.norm(truth) / fit.report.error < 3


@pytest.mark.parametrize("seed", range(5, 8))
def test_the_error_in_the_corners_of_exact_data_is_reported(seed):
    points = np.random.default_rng(seed).random((4100, 2))
    truth = np.log((points[:, 0] - 0.6) ** 2 + (points[:, 1] + 0.1) ** 2) + np.hypot(*(points + 0.1).T) ** -2 * (
        points[:, 0] + 0.1
    )
    fit = harness.fit("u_xx + u_yy", {"x": points[:100, 0], "y": points[:100, 1], "u": truth[:100]})
    assert np.linalg.norm(fit.predict(points)[:, 0] - truth) / np.linalg.norm(truth) < 10 * fit.report.error
