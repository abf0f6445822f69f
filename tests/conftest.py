"""The tests run side by side, one to a core, so the numerical libraries get one thread each."""

import os

import pytest

MOST_WORKERS = 4

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Each worker loads torch, so a machine with many cores would gain little and might run out of memory."""
    return min(os.cpu_count() or 1, MOST_WORKERS)
