import importlib
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import derive
from derive import driver
from derive.deadline import OutOfTime, time_limit


def spin(seconds=float("inf")):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        try:
            sum(range(1000))
        except Exception:
            continue


def limited(seconds, work, *arguments):
    with time_limit(seconds):
        work(*arguments)
    return "finished"


def test_the_limit_that_ran_out_is_the_one_that_reports():
    with pytest.raises(OutOfTime, match="0.05 s"), time_limit(0.05), time_limit(60):
        spin()


def test_each_thread_has_its_own_limit():
    with ThreadPoolExecutor(2) as pool:
        endless, short = pool.submit(limited, 0.05, spin), pool.submit(limited, 1e300, spin, 0.2)
    assert isinstance(endless.exception(), OutOfTime)
    assert short.result() == "finished"


def test_the_work_of_other_threads_does_not_count():
    def busy():
        end, matrix = time.thread_time() + 0.3, np.ones((200, 200))
        while time.thread_time() < end:
            matrix @ matrix

    with ThreadPoolExecutor(1) as pool:
        assert limited(0.1, lambda: pool.submit(busy).result()) == "finished"


def test_nothing_outlives_the_block():
    """The blocks end at about the moment at which their limits do."""
    threads, outcomes = threading.active_count(), set()
    for k in range(20):
        try:
            outcomes.add(limited(0.01, spin, 0.004 * k))
        except OutOfTime:
            outcomes.add("refused")
        assert threading.active_count() == threads
        assert not any(sys.monitoring.get_events(tool) for tool in (3, 4))
        spin(0.005)
    assert "finished" in outcomes


@pytest.fixture
def module(tmp_path, monkeypatch):
    def load(text):
        (tmp_path / "slow_module.py").write_text(text)
        return importlib.import_module("slow_module")

    monkeypatch.syspath_prepend(tmp_path)
    yield load
    sys.modules.pop("slow_module", None)


def test_an_import_is_not_interrupted(module):
    with pytest.raises(OutOfTime), time_limit(0.01):
        module("import time\nend = time.thread_time() + 0.2\nwhile time.thread_time() < end: pass\nis_whole = True")
        spin()
    assert sys.modules["slow_module"].is_whole


def test_a_limit_holds_inside_an_import(module):
    with pytest.raises(OutOfTime):
        module("from derive.deadline import time_limit\nwith time_limit(0.02):\n    while True: pass")


def test_the_limit_does_not_send_a_fit_to_another_method(monkeypatch):
    monkeypatch.setattr(driver, "TIME_LIMIT", 0.01)
    with pytest.raises(derive.Error, match="took more than") as refusal:
        derive.activations("diff(u, x, 20) + x u")
    assert not isinstance(refusal.value, driver.NoFamily)
