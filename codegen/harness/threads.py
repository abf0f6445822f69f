"""One thread for the harness's many small factorisations."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads its BLAS, so that the controller finds it)
import torch
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limits = ExitStack()
_holders: list[None] = []


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold NumPy, SciPy and torch to one thread each, and restore them when the last holder leaves.

    Each has a pool whose idle threads spin. Used in turn on small arrays, the three starve one another.
    """
    with _lock:
        if not _holders:
            _limits.callback(torch.set_num_threads, torch.get_num_threads())
            _limits.enter_context(_controller().limit(limits=1, user_api="blas"))
            torch.set_num_threads(1)
        _holders.append(None)
    try:
        yield
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                _limits.close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
